"""Runs that any process can resume by their id: the built-in agent, and workflows."""
