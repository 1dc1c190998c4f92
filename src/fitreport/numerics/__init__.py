"""Arrays in, results out. Nothing here knows of files, figures or words."""
