"""How a program reaches the store: directly, or through a server's HTTP API."""
