"""The tables. A change here needs a migration, and a test compares the two."""
