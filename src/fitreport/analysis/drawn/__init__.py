"""The values that figures show."""
