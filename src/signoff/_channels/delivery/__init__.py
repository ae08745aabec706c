"""The stored side of channels: what is to be sent to whom, and what has been. No network I/O."""
