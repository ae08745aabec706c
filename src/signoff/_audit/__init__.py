"""The audit trail, and the care of stored data: verifying, exporting, erasing and backing up."""
