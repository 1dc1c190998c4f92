"""The answer as a value that holds no rows: it is saved in the JSON, and predicts for any table."""
