"""What a build tells its readers: the index, the reports' mail and notices."""
