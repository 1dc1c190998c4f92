"""Stacks, other formats, databases and downloads."""
