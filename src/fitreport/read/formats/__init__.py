"""From bytes to a grid of cells, for each kind of file."""
