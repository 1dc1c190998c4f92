"""A table to the columns of a model: expressions, roles and the rows used."""
