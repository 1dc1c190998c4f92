"""From a file to a typed table, and from the table to the columns of a model.

`load` runs formats/, locate/ and values/ in turn; `dataset` then resolves the request.
"""
