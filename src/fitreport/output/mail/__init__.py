"""A report as an email. Only `letter` loads the drawing and page code."""
