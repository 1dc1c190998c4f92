"""Rows that sum up other rows, and must not be fitted with them. Start at `finding`."""
