"""`Signoff`, and the parts of it that read and steer: `so.reviews`, `so.runs` and the rest."""
