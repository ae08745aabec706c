"""What the decisions add up to: statistics, metrics, suggestions and training data."""
