"""Where a table lives, and getting its bytes from there.

A build's own process imports `locations`, `listing`, `parts` and `urls`: they load no numpy.
"""
