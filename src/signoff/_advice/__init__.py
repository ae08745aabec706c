"""Advice for a reviewer: a call's risk, and what people decided about similar calls."""
