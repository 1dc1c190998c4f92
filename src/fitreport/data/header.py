"""Finding the rows that name a grid's columns and give their units."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fitreport.data.cells import Rows
from fitreport.data.grid import Grid
from fitreport.data.kinds import TEXT, kind_and_word
from fitreport.data.profile import Profile, profile_of
from fitreport.data.shapes import shape_of
from fitreport.errors import InputError

_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%$€£¥°‰µμ²³].*|[-–#1]|\w{1,5}(\^?-?\d)?(\s?/\s?\w{1,6}(\^?\d)?)+|in .{1,15}"
    r"|(?i:[kmcnudhg]?(m[23]?|g|l|s|w|wh|v|a|pa|hz|j|n|b|mol|bar|eur|usd|gbp|chf)|[tkhcfd]|ha|min"
    r"|(sec(ond)?|minute|hour|hr|day|week|month|year|yr|lb|unit|dollar|euro|person|thousand"
    r"|million|count|point|degree|met(er|re)|gram|mile|item|piece)s?|people|percent|pct|pcs|number"
    r"|ppm|ppb|rpm|mph|mpg|psi|hp|oz|ft|in|deg ?[cf]?|k?cal|index|text|date|[ymd/.-]{6,10})"
)
_RULE = re.compile(r"[-=_:+ ]{2,}")
_FEWEST_ROWS = 5  # with fewer, what precedes a header is a preamble and not a table of its own


@dataclass(frozen=True, eq=False)
class Header:
    label_rows: list[int]  # top down; none if the table starts with data
    units_row: int | None
    body_start: int

    @property
    def rows(self) -> list[int]:
        return [*self.label_rows, *([] if self.units_row is None else [self.units_row])]


def find_header(grid: Grid, given_line: int | None) -> tuple[Header, Profile]:
    if given_line is not None:
        if given_line > len(grid.filled) or not grid.filled[given_line - 1]:
            raise InputError(
                f"{grid.place} has nothing on line {given_line}. --header-row takes the line "
                "with the column names, counted from 1."
            )
        profile = profile_of(grid, given_line)
        return _with_rows_below(profile, [given_line - 1], sub_labels=False), profile
    profile = profile_of(grid)
    head = profile.head
    above, first_data = _split_at_data(profile)
    if first_data is not None and _is_header_of_numbers(profile, above, first_data):
        main: int | None = first_data
    else:
        main = _main_row(profile, above, first_data)
    if main is None:
        return Header([], None, int(head[0]) if first_data is None else first_data), profile
    labels = [main]
    while len(labels) < 3 and _is_group_row(profile, labels[0] - 1):
        labels.insert(0, labels[0] - 1)
    return _with_rows_below(profile, labels, sub_labels=True), profile


def is_distinct(cells: list[str]) -> bool:
    filled = [cell.casefold() for cell in cells if cell]
    return len(set(filled)) == len(filled)


def _split_at_data(profile: Profile) -> tuple[Rows, int | None]:
    """The rows above the table's first row of data, and that row."""
    head, filled = profile.head, profile.grid.filled
    census = profile.census(head)
    wide = profile.is_wide(head) & ~profile.comments[head]
    is_data = wide & (census.values > 0) & (census.values >= census.texts)
    if not is_data.any():
        return head, None
    first, start = int(is_data.argmax()), 0
    follows_gap = np.diff(head, prepend=head[0]) > 1
    wider = filled[head] > np.maximum.accumulate(np.r_[0, filled[head][:-1]])
    is_words = (census.values == 0) & (census.texts > 0)
    # Details such as "Year,2024" above the header look like data too.
    for at in np.flatnonzero(wide & (is_words | follows_gap | wider))[:60].tolist():
        before, after = np.flatnonzero(is_data[:at]), np.flatnonzero(is_data[at + 1 :])
        before = before[before >= start]
        if not len(before) or not len(after):
            continue
        if not (is_words[at] or profile.names_periods(head[at])):
            continue
        cells = profile.grid.row(head[at])
        repeats = any(profile.grid.row(row) == cells for row in head[max(first - 3, 0) : first + 1])
        if repeats or not is_distinct(cells) or profile.has_usual_labels(head[at]):
            continue
        is_slight = len(before) < min(_FEWEST_ROWS, len(after)) or is_words[start:at].sum() > 3
        is_apart = follows_gap[at] or bool((census.texts[before] > 0).all())
        if (wider[at] and len(before) < max(30, len(after))) or (is_slight and is_apart):
            start = at
            first = at if is_data[at] else at + 1 + int(after[0])
    return head[start:first], int(head[first])


def _names_all_values(profile: Profile, row: int, share: float = 1) -> bool:
    """Whether the row has a name of its own for each column of values, or for that share."""
    cells = profile.value_cells(row)
    return len({cell for cell in cells if cell}) >= share * len(cells) and bool(
        profile.is_wide(row) and not profile.comments[row]
    )


def _is_header_of_numbers(profile: Profile, above: Rows, row: int) -> bool:
    """Whether what looks like the first row of data is a header, like "Country,2019,2020"."""
    cells = [cell for cell in profile.value_cells(row) if cell]
    is_named = any(_names_all_values(profile, other, 0.6) for other in above[-3:])
    if profile.names_periods(row):
        lacks_label = any(not profile.grid.columns[at][row] for at in profile.text_columns[:1])
        return not is_named or (lacks_label and len(cells) > 1)
    if is_named or profile.has_usual_labels(row):
        return False
    words = profile.census(np.array([row])).texts[0]
    later = profile.head[profile.head > row][:5]
    return bool(words) or (
        _counts_up(profile.grid.row(row))
        and not any(_counts_up(profile.grid.row(other)) for other in later)
    )


def _counts_up(cells: list[str]) -> bool:
    """Whether the numbers are labels in even steps: 0, 1, 2 or 400, 410, 420."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,9}", cell)]
    words = [cell for cell in cells if kind_and_word(shape_of(cell))[0] == TEXT]
    steps = {after - before for before, after in pairwise(numbers)}
    is_whole_row = len(numbers) + len(words) == sum(map(bool, cells))
    is_long = len(numbers) > 3 or (len(numbers) == 3 and bool(words))
    return (
        is_whole_row and len(steps) == 1 and min(steps) > 0 and (is_long or numbers[:2] == [0, 1])
    )


def _main_row(profile: Profile, above: Rows, first_data: int | None) -> int | None:
    """The lowest row above the data that names most of the columns."""
    filled = profile.grid.filled
    if first_data is None:
        widest = filled[above][~profile.comments[above]].max(initial=0)
        full = above[(filled[above] >= min(profile.usual_filled, widest)) & profile.is_wide(above)]
        return next((int(row) for row in full if not profile.comments[row]), None)
    census = profile.census(above)
    candidates = above[
        (census.texts > census.values) & (2 * filled[above].astype(int) >= profile.usual_filled)
    ]
    main = None
    for row in candidates[-30:].tolist():
        if profile.comments[row]:
            # As in "# year,mean", or a first column called "#".
            rival = 0 if main is None or profile.comments[main] else filled[main]
            is_header = profile.usual_filled <= filled[row] > rival
        elif main is not None and _names_all_values(profile, main):
            is_header = not (
                filled[row] < filled[main]
                or profile.has_usual_labels(row)
                or _is_units_row(profile, main, row)
            )
        else:
            is_header = (
                main is None
                or not _is_units_row(profile, main, row)
                or (filled[row] > filled[main])
            )
            is_header &= filled[row] > 1 or profile.usual_filled == 1 or not _is_title(profile, row)
        main = row if is_header else main
    return main


def _is_title(profile: Profile, row: int) -> bool:
    """Whether the row has just one cell, at the table's left edge."""
    edge = min([*profile.value_columns, *profile.text_columns], default=0)
    cells = profile.grid.row(row)
    return bool(profile.grid.filled[row] == 1 and any(cells[: edge + 1]))


def _is_group_row(profile: Profile, row: int) -> bool:
    grid = profile.grid
    if row < 0 or not grid.filled[row] or profile.comments[row] or _is_title(profile, row):
        return False
    # A title that its commas have split has fewer cells than the line below it.
    return bool(grid.widths[row] >= grid.widths[row + 1] or not grid.columns[0][row])


def _is_units_row(profile: Profile, names_row: int, row: int) -> bool:
    names, cells = profile.grid.row(names_row), profile.grid.row(row)
    # A cell merged down both rows repeats the name.
    own = [(name, cell) for name, cell in zip(names, cells, strict=True) if cell not in ("", name)]
    units = [cell for _, cell in own]
    if not own or not all(name for name, _ in own) or row - names_row > 2:
        return False
    if len({name for name, _ in own}) < 0.6 * len(own) or profile.has_usual_labels(row):
        return False
    measured = [cell for cell in profile.value_cells(row) if cell in units]
    values = [cell for cell in measured if cell != "1" and kind_and_word(shape_of(cell))[0] > 1]
    if any(
        kind_and_word(shape_of(cell))[0] != TEXT
        and not re.fullmatch(r"\W*1?[,. ']?000\W*\w*", cell)
        for cell in values
    ):
        return False
    if not values:
        return bool(measured) and set(units) == {"-"} and len(units) < profile.usual_filled
    known = sum(bool(_UNIT.fullmatch(cell)) and len(cell) <= 20 for cell in values)
    return 2 * known >= len(values) + (len(units) >= profile.usual_filled and len(values) < 3)


def _with_rows_below(profile: Profile, labels: list[int], sub_labels: bool) -> Header:
    """The header with what follows its main row: lower labels, units, a rule of dashes."""
    grid, units_row = profile.grid, None
    row = labels[-1] + 1
    for row in range(labels[-1] + 1, labels[-1] + 5):
        if row >= len(grid.filled) or not grid.filled[row] or profile.comments[row]:
            break
        cells = grid.row(row)
        if all(_RULE.fullmatch(cell) for cell in cells if cell):
            continue
        if units_row is None and _is_units_row(profile, labels[-1], row):
            units_row = row
        elif sub_labels and units_row is None and _is_lower_labels(profile, labels[-1], row):
            labels = [*labels, row]
        else:
            break
    return Header(labels, units_row, row)


def _is_lower_labels(profile: Profile, upper: int, row: int) -> bool:
    census = profile.census(np.array([row]))
    names, cells = profile.grid.row(upper), profile.grid.row(row)
    edge = min([*profile.value_columns, *profile.text_columns], default=0)
    starts_bare = all(cells[at] in ("", names[at]) for at in (edge, *profile.text_columns[:1]))
    return bool(starts_bare and census.texts[0] > 1 and not census.values[0])
