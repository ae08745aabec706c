"""Slack: an app or an incoming webhook."""
