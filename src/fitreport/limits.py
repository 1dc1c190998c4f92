"""Sizes past which a request is refused. docs/files.md lists them for users."""

MAX_DEGREE = 12
MAX_TERMS = 1_000
MAX_MODEL_CELLS = 500_000_000  # rows times terms
MAX_GROUP_LEVELS = 1_000
MAX_WITHIN_LEVELS = 1_000_000
MAX_CASES = 1e15  # the sum of a --count or --trials column; beyond it, floats skip whole numbers
MAX_PREDICTIONS = 1_000
MAX_NOTES = 10
MAX_NOTE_LENGTH = 2_000  # characters, of all notes together
MAX_LOGO_BYTES = 5_000_000
LARGEST_VALUE = 1e60  # of a modelled column; its inverse is the smallest

MAX_BYTES = 2_000_000_000  # of a file, and of what it unpacks to; Arrow counts text in 31 bits
MAX_FILES = 10_000  # in a stack, whose bytes and cells count together
MAX_COLUMNS = 20_000
# With 24 GB of memory: a report takes about 170 bytes a row, 33 a cell, and 10 for a byte of JSON.
MAX_ROWS = 40_000_000
MAX_CELLS = 500_000_000  # rows times columns
MAX_JSON_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000  # from A1 to a sheet's last cell, which are all held in memory
MAX_CELL_BYTES = 1_000_000
MAX_EXPRESSION_LENGTH = 10_000
MAX_EXPRESSION_DEPTH = 100

# Excel's own. docs/formats.md lists these.
MAX_SHEET_ROWS = 1_048_575  # below the header
MAX_SHEET_COLUMNS = 16_384

# docs/builds.md and docs/email.md list these.
MAX_REPORT_SECONDS = 3_600  # for one report of a build
MAX_SETTLING_SECONDS = 60  # of waiting for data that is still being written
MAX_LOCK_SECONDS = 3_600  # of waiting for another build of the same folder
MAX_MESSAGE_MEGABYTES = 20  # as sent; large mail services stop at 20 to 35
