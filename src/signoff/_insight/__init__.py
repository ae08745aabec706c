"""Reports on people's decisions: statistics, metrics, suggestions and training data."""
