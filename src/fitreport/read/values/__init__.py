"""Reading each column's text as numbers, dates or categories."""
