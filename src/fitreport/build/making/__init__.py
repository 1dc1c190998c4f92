"""The jobs that make reports, and the processes that run them."""
