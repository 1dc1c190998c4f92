"""The first predictor's slope within groups."""
