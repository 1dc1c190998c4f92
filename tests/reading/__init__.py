"""A package, so that `reading` means these tests and not benchmarks/reading.py."""
