"""The statistics of one dataset: what is fitted, tested and compared, as plain results."""
