"""What the columns outside the model would add to it."""
