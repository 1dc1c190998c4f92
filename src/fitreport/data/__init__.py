"""From bytes to a typed table, and from the table to the columns of a model."""
