"""A run's state and its transitions, with the records, errors and digests. No store is used."""
