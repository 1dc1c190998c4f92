"""Each plan's data: waited for, fetched, and split by `each`."""
