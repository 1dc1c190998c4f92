"""Other models, compared on rows that they did not see."""
