"""Finding the rows that name a grid's columns and give their units."""

from dataclasses import dataclass

import numpy as np

from fitreport.errors import InputError
from fitreport.read.cells import Rows
from fitreport.read.formats.grid import Grid
from fitreport.read.locate.header_rows import (
    counts_up,
    is_distinct,
    is_group_row,
    is_lower_labels,
    is_rule,
    is_title,
    is_units_row,
    names_the_index,
    names_the_values,
)
from fitreport.read.locate.profile import Profile, profile_of

_SURVEY_CODES = r"""^\{["']ImportId["']:"""  # Qualtrics' third header row, which is for programs
_MOST_CANDIDATES = 60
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
    codes = np.flatnonzero(
        grid.columns[0].take(np.arange(min(len(grid.widths), 4))).matching(_SURVEY_CODES)
    )
    if len(codes) and 0 < (given_line or 1) <= (row := int(codes[0])):
        # The question's name and its wording are above.
        labels = [given_line - 1] if given_line else [*range(max(row - 2, 0), row)]
        return Header(labels, None, row + 1), profile_of(grid, row + 1)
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
        # Without a header, the rows before the first values are data too, unless they are titles.
        wide = above[profile.is_wide(above) & ~profile.comments[above]]
        starts = [row for row in wide.tolist() if profile.has_usual_labels(row)]
        return Header(
            [], None, min([*starts, head[0] if first_data is None else first_data])
        ), profile
    labels = [main]
    while len(labels) < 3 and is_group_row(profile, labels[0] - 1):
        labels.insert(0, labels[0] - 1)
    return _with_rows_below(profile, labels, sub_labels=True), profile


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
    for at in np.flatnonzero(wide & (is_words | follows_gap | wider))[:_MOST_CANDIDATES].tolist():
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
        is_details = is_words[start:at].sum() > 2
        is_slight = is_details or len(before) < min(_FEWEST_ROWS, len(after))
        is_apart = follows_gap[at] or bool((census.texts[before] > 0).all())
        is_larger = wider[at] and (is_details or len(before) < max(_FEWEST_ROWS, len(after)))
        if is_larger or (is_slight and is_apart):
            start = at
            first = at if is_data[at] else at + 1 + int(after[0])
    return head[start:first], int(head[first])


def _is_header_of_numbers(profile: Profile, above: Rows, row: int) -> bool:
    """Whether what looks like the first row of data is a header, like "Country,2019,2020"."""
    grid = profile.grid
    is_named = any(names_the_values(profile, other, 0.6) for other in above[-3:])
    if profile.names_periods(row):
        lacks_label = any(not grid.columns[at][row] for at in profile.text_columns[:1])
        is_apart = len(above) > 0 and row - above[-1] > 1
        return not is_named or (
            (lacks_label or is_apart) and bool(profile.census(np.array([row])).values[0] > 1)
        )
    if is_named or profile.has_usual_labels(row):
        return False
    if profile.census(np.array([row])).texts[0]:
        return True
    if not profile.text_columns and profile.is_wide(above[-1:]).any():
        return False
    later = profile.head[profile.head > row][:5]
    return counts_up(grid.row(row)) and not any(counts_up(grid.row(other)) for other in later)


def _main_row(profile: Profile, above: Rows, first_data: int | None) -> int | None:
    """The lowest row above the data that names most of the columns."""
    filled = profile.grid.filled
    if first_data is None:
        wide = above[profile.is_wide(above) & ~profile.comments[above]]
        return next((int(row) for row in wide if filled[row] >= 0.75 * profile.usual_filled), None)
    census = profile.census(above)
    is_wordy = (census.texts > census.values) | (census.values == 0)
    is_long = filled[above] >= (profile.usual_filled + 1) // 2
    main = None
    for row in above[is_wordy & is_long].tolist()[:_MOST_CANDIDATES]:
        if _takes_over(profile, main, row):
            main = row
    return main


def _takes_over(profile: Profile, main: int | None, row: int) -> bool:
    """Whether a row of words is likelier the header than the best one above it."""
    filled, usual = profile.grid.filled, profile.usual_filled
    rival = None if main is None or profile.comments[main] else main
    if profile.comments[row]:
        # As in "# year,mean", or a first column called "#".
        return bool(filled[row] >= usual and (rival is None or filled[row] > filled[rival]))
    if (usual > 1 and is_title(profile, row)) or is_rule(profile, row):
        return False
    census = profile.census(np.array([row]))
    has_words = bool(census.texts[0])
    if main is None:
        return has_words or not profile.has_usual_labels(row)
    if not has_words or (filled[row] <= filled[main] and is_units_row(profile, main, row)):
        return False
    if filled[main] < usual and not names_the_values(profile, main):
        return True
    # Right under a full header, a row with a number or one word throughout is data with strays.
    has_number = census.values[0] > 0 and not profile.names_periods(row)
    is_one_word = len(set(profile.grid.row(row)) - {""}) == 1 < filled[row]
    is_data = row == main + 1 and (has_number or is_one_word)
    if (is_data or filled[row] < min(filled[main], usual)) and names_the_values(profile, main):
        return False
    return not profile.has_usual_labels(row)


def _with_rows_below(profile: Profile, labels: list[int], sub_labels: bool) -> Header:
    """The header with what follows its main row: lower labels, units, a rule of dashes."""
    grid, units_row = profile.grid, None
    row = labels[-1] + 1
    end = min(row + 4, len(grid.filled))
    while row < end and grid.filled[row] and not profile.comments[row]:
        if is_rule(profile, row):
            pass
        elif len(labels) > 1 and names_the_index(profile, labels[-1], row):
            labels = [*labels, row]
        elif units_row is None and is_units_row(profile, labels[-1], row):
            units_row = row
        elif sub_labels and units_row is None and is_lower_labels(profile, labels[-1], row):
            labels = [*labels, row]
        else:
            break
        row += 1
    return Header(labels, units_row, row)
