"""Channels: notifying people and programs of reviews, and taking decisions from outside."""
