"""The statistics of one dataset: the typed model, the choice of the answer, and what it says."""
