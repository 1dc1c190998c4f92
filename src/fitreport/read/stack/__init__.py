"""Several files as one table. `stack` is the place to start reading."""
