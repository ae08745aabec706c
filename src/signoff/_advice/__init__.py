"""What helps a reviewer to judge a call: its risk, and what people decided of similar calls."""
