"""What earlier builds left, whose it is, and whether it is still current."""
