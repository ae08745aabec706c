"""The database: its schema and migrations, transactions, and loading and saving a run."""
