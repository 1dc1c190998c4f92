"""Builds. The folder is not called build, because pytest never looks in one of that name."""
