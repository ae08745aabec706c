"""A Python function as a tool: its options, its parameters and its results."""
