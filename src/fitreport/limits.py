"""Sizes past which a request is refused. docs/files.md lists them for users."""

MAX_DEGREE = 12
MAX_TERMS = 1_000
MAX_MODEL_CELLS = 500_000_000  # rows times terms
MAX_GROUP_LEVELS = 1_000
MAX_PREDICTIONS = 1_000
