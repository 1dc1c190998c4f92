"""What part a single row near the top of a table plays: names, group labels, units or a title."""

import re
from itertools import pairwise

import numpy as np

from fitreport.read.locate.profile import Profile
from fitreport.read.values.kinds import DATE, NUMBER, TEXT, kind_and_word
from fitreport.read.values.shapes import shape_of

_UNIT = re.compile(
    r"[(\[].*[)\]]|\D*[%$€£¥°‰µμ²³]\D*|#|\D*(1[,. ']?)?000\D*|in .{1,15}"
    r"|[^\W\d]{1,5}(\^?-?\d)?(\s?/\s?\w{1,6}(\^?\d)?)+"
    r"|(?i:[kmcnudhg]?(m[23]?|g|l|s|w|wh|v|a|pa|hz|j|n|b|mol|bar|eur|usd|gbp|chf)|[tkhcfd]|ha|min"
    r"|(sec(ond)?|minute|hour|hr|day|week|month|year|yr|lb|unit|dollar|euro|person|thousand"
    r"|million|count|point|degree|met(er|re)|gram|mile|item|piece)s?|people|percent|pct|pcs|number"
    r"|ppm|ppb|rpm|mph|mpg|psi|hp|oz|ft|in|deg ?[cf]?|k?cal|index|text|date|[ymd/.-]{6,10})"
)
_THOUSANDS = re.compile(r"\D*000\D*|1[,. ']?000 [a-zA-Z]+")  # '000, $000 and 1000 t
_LONGEST_UNIT = 20
_RULE = re.compile(r"[-=_:+ ]+")
_DASHES = ("-", "–", "—")


def is_distinct(cells: list[str]) -> bool:
    filled = [cell.casefold() for cell in cells if cell]
    return len(set(filled)) == len(filled)


def names_the_values(profile: Profile, row: int, share: float = 1) -> bool:
    """Whether the row has a name of its own for each column of values, or for that share."""
    cells = profile.value_cells(row)
    is_full = len({cell for cell in cells if cell}) >= share * len(cells)
    return is_full and bool(profile.is_wide(row) and not profile.comments[row])


def counts_up(cells: list[str]) -> bool:
    """Whether the numbers are labels in even steps: 0, 1, 2 or id, 400, 410, 420."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    words = [cell for cell in cells if _kind(cell) == TEXT]
    steps = {after - before for before, after in pairwise(numbers)}
    if len(numbers) + len(words) < sum(map(bool, cells)) or len(steps) != 1 or min(steps) <= 0:
        return False
    return numbers[:2] == [0, 1] or (len(numbers) > 2 and len(numbers) + len(words) > 3)


def is_title(profile: Profile, row: int) -> bool:
    """Whether the row has just one cell, at the table's left edge."""
    return bool(
        profile.grid.filled[row] == 1 and any(profile.grid.row(row)[: profile.left_edge + 1])
    )


def is_rule(profile: Profile, row: int) -> bool:
    """Whether the row is a line of dashes, or numbers the columns as yearbooks do."""
    cells = list(filter(None, profile.grid.row(row)))
    counted = [str(number) for number in range(1, max(len(cells), 3) + 1)]
    if [cell.strip("()[]") for cell in cells] == counted:
        return cells != counted or (
            bool(profile.text_columns) and not profile.has_usual_labels(row)
        )
    return all(map(_RULE.fullmatch, cells)) and not {*cells} <= {"-", ":"}


def is_group_row(profile: Profile, row: int) -> bool:
    """Whether the row, directly above the names, has labels that span them."""
    grid = profile.grid
    if row < 0 or not grid.filled[row] or profile.comments[row] or is_title(profile, row):
        return False
    # A title that its commas have split is seldom as long as the line below it.
    return bool(grid.widths[row] == grid.widths[row + 1] or not grid.columns[0][row])


def is_units_row(profile: Profile, names_row: int, row: int) -> bool:
    names, cells = profile.grid.row(names_row), profile.grid.row(row)
    # A cell merged down both rows repeats the name.
    own = {at: cell for at, cell in enumerate(cells) if cell not in ("", names[at])}
    above = [names[at] for at in own]
    if not own or row - names_row > 2 or not all(above) or len(set(above)) < 0.6 * len(above):
        return False
    words = [cell for cell in own.values() if cell not in _DASHES]
    if not words:
        return True
    if profile.has_usual_labels(row):
        return False
    measured = [own[at] for at in profile.value_columns if at in own and own[at] not in _DASHES]
    unknown = [cell for cell in measured if not _is_unit(cell)]
    if not measured or any(_kind(cell) in (NUMBER, DATE) and cell != "1" for cell in unknown):
        return False
    # A row with a word for every column could as well be the names, so it needs more evidence.
    is_full = len(words) >= profile.usual_filled and len(measured) < 3
    return 2 * len(unknown) + is_full <= len(measured)


def is_lower_labels(profile: Profile, upper: int, row: int) -> bool:
    """Whether the row names parts of some columns, as "before" and "after" do under "score"."""
    census = profile.census(np.array([row]))
    names, cells = profile.grid.row(upper), profile.grid.row(row)
    leading = (profile.left_edge, *profile.text_columns[:1])
    starts_bare = all(cells[at] in ("", names[at]) for at in leading)
    return bool(starts_bare and census.texts[0] > 1 and not census.values[0])


def names_the_index(profile: Profile, upper: int, row: int) -> bool:
    """Under two rows of labels, pandas gives the first column's name a row of its own."""
    if not is_title(profile, row) or profile.grid.widths[row] != profile.grid.widths[upper]:
        return False
    first = profile.grid.columns[profile.left_edge]
    is_named_over_values = profile.left_edge in profile.value_columns and _kind(first[row]) == TEXT
    return is_named_over_values or not first[upper]


def _is_unit(cell: str) -> bool:
    if _kind(cell) == TEXT:
        return len(cell) <= _LONGEST_UNIT and _UNIT.fullmatch(cell) is not None
    return _THOUSANDS.fullmatch(cell) is not None


def _kind(cell: str) -> int:
    return kind_and_word(shape_of(cell))[0]
