"""A new result beside the earlier ones."""
