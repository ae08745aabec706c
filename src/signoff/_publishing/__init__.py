"""Making a policy the store's current one, and checking the names that it uses."""
