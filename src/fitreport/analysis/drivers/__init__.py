"""What drives the response, when no predictor is named."""
