"""A source to a typed table. `load` is the place to start reading.

sources/ fetches bytes, formats/ makes a grid or columns of them, locate/ finds the table in a grid,
stack/ joins several tables, values/ types the columns, and totals/ finds the summary rows.
"""
