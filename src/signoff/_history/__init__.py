"""Looking back: what the inbox shows of a review, of a run and of the audit log."""
