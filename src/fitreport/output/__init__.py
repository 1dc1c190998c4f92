"""A document as HTML, PDF, files and mail."""
