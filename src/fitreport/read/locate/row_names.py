"""A header that is one cell short, as R writes it: the first column, of row names, has no place."""

import re
from itertools import pairwise

from fitreport.read.cells import Cells, Rows
from fitreport.read.locate.header import Header
from fitreport.read.locate.profile import Profile

_NAMES_ROWS = re.compile(r"(?i)id|no|nr|#|index|row|year|date")


def lacks_name_for_row_names(profile: Profile, header: Header, below: Rows) -> bool:
    """`below` are the first rows of data."""
    grid = profile.grid
    if len(header.label_rows) != 1 or not len(below):
        return False
    named = int(grid.widths[header.label_rows[0]])
    if named >= len(grid.columns) or (grid.widths[below] != named + 1).any():
        return False
    columns = [column.take(below) for column in grid.columns[: named + 1]]
    first = columns[0]
    if not columns[-1].filled.any() or len(first.distinct()[0]) < len(first):
        return False
    if grid.quoted_start:
        return True
    is_counter = first.tolist() == [str(number) for number in range(1, len(first) + 1)]
    if _NAMES_ROWS.fullmatch(grid.columns[0][header.label_rows[0]]):
        return False  # the first column has its name, so it is a later one that has none
    if grid.delimiter == "," and any(_may_be_one(*pair) for pair in pairwise(columns[is_counter:])):
        return False
    return 0 in profile.text_columns or bool(first.matching(r"^[0-9]+$|^[0-9]{4}-").all())


def _may_be_one(left: Cells, right: Cells) -> bool:
    """Whether a comma without quotes may have split 12,5 or 1,234.5 into these two."""
    ends = right.matching(r"^([0-9]+|[0-9]{3}\.[0-9]+) ?[^0-9.]{0,3}$")
    return bool((left.matching(r"^[^0-9]{0,2}[0-9]+(\.[0-9]{3})*$") & ends).all())
