"""Delimited and aligned text. `delimited` is the place to start reading."""
