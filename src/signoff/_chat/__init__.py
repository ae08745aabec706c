"""The chat router: one core that knows no protocol, and a translator for each protocol."""
