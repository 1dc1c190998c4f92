"""A source to a typed table. `load` runs formats/, locate/ and values/ in turn."""
