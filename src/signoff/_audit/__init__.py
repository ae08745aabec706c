"""Verifying and exporting the audit trail, erasing runs, and backing up a store."""
