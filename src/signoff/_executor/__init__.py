"""Taking a call through the gate and running it, for every entry point."""
