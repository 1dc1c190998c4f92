"""Sorting the rows below a header into data, broken rows, and everything else."""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Mask
from fitreport.read.cells import Rows
from fitreport.read.formats.grid import DELIMITER_NAMES
from fitreport.read.locate.header import Header
from fitreport.read.locate.header_rows import is_distinct
from fitreport.read.locate.profile import Census, Profile, unlike_values
from fitreport.read.locate.shifted import find_shifted, has_value_for_text
from fitreport.read.locate.titles import separate_tables
from fitreport.read.table import LeftOut
from fitreport.read.wording import line_list

_COLUMNS_COMPARED = 8
_BLOCKS_EXAMINED = 100


@dataclass(frozen=True, eq=False)
class Body:
    rows: Rows
    left_out: list[LeftOut]
    notes: list[str]
    cautions: list[str]  # for page one


def find_body(profile: Profile, header: Header, width: int) -> Body:
    """`width` is how many cells a row of the table has."""
    grid = profile.grid
    inside = np.arange(len(grid.filled)) >= header.body_start
    blank = grid.filled == 0
    repeated = inside & _repeats(profile, header)
    rows = inside & ~blank & ~repeated & ~profile.comments

    # Only the few rows that stand out are looked at cell by cell.
    odd = (grid.filled <= max(profile.usual_filled // 2, 1)) | (grid.widths != width)
    for at, word in profile.value_columns.items():
        odd |= unlike_values(grid.columns[at], profile.head, word)
    odd = np.flatnonzero(odd & rows)
    census = profile.census(odd)

    remarks = _remarks(profile, odd, census, rows, blank | repeated, width)
    rows &= ~remarks
    foreign = _other_tables(profile, header, odd, census, rows, repeated, width)
    end, pooled = separate_tables(profile, header, rows & ~foreign, repeated)
    foreign[end:] = ~blank[end:]
    rows &= ~foreign
    repeated[end:] = remarks[end:] = inside[end:] = False
    too_long, too_short = find_shifted(profile, odd, census, rows, width)

    cause = f"a {DELIMITER_NAMES.get(grid.delimiter, 'delimiter')}" if grid.delimiter else "a cell"
    reasons = {
        f"more cells than the header, as if {cause} too many had shifted them": too_long,
        f"fewer cells than the header, as if {cause} were lost": too_short,
    }
    kept = np.flatnonzero(rows & ~too_long & ~too_short)
    between = np.zeros_like(blank)
    between[header.body_start : kept.max(initial=0)] = True
    skipped = {
        "Notes and comments were skipped on {}.": remarks | (inside & profile.comments),
        "The header is repeated on {}; the rows after it were read too.": repeated,
        "Blank rows were skipped on {}.": blank & between,
    }
    cautions = []
    if foreign.any():
        cautions.append(
            "The file has further tables, or other rows below this one. What is on "
            f"{line_list(np.flatnonzero(foreign) + 1, 2)} was not read; --header-row can choose it."
        )
    if pooled:
        cautions.append(
            "The file lists its rows under several titles; they were read as one table."
        )
    return Body(
        kept,
        [LeftOut(reason, np.flatnonzero(m) + 1) for reason, m in reasons.items() if m.any()],
        [text.format(line_list(np.flatnonzero(m) + 1)) for text, m in skipped.items() if m.any()],
        cautions,
    )


def _repeats(profile: Profile, header: Header) -> Mask:
    """The rows that equal one of the header's, as in pasted files and printed pages."""
    grid = profile.grid
    repeated = np.zeros(len(grid.filled), bool)
    for row in header.rows:
        same = np.flatnonzero(grid.filled == grid.filled[row])
        named = [(at, cell) for at, cell in enumerate(grid.row(row)) if cell]
        for at, cell in named[:_COLUMNS_COMPARED]:
            column = grid.columns[at]
            same = same[(column.lengths == len(cell.encode()))[same]]
            same = same[column.take(same).lowered().among([cell.lower()])]
            same = same[same != row]
            if not len(same):
                break
        repeated[same] = True
    return repeated


def _remarks(
    profile: Profile, odd: Rows, census: Census, rows: Mask, apart: Mask, width: int
) -> Mask:
    """Headings within the table and footnotes below it: rows of words, without values."""
    grid = profile.grid
    is_lone = (grid.filled[odd] == 1) & (profile.usual_filled > 1)
    is_short = grid.widths[odd] < width
    is_thin = is_lone | ~profile.is_wide(odd) | is_short
    wordy = (census.values == 0) & ((census.missing == 0) | is_lone)
    solid = rows.copy()
    solid[odd[wordy & is_thin]] = False
    is_below = odd > np.flatnonzero(solid).max(initial=-1)
    # One label with nothing beside it may be a row whose values are missing.
    after = np.minimum(odd + 1, len(apart) - 1)
    stands_alone = is_short | apart[odd - 1] | apart[after] | ((census.texts > 0) & (width > 2))
    # So may be the table's last rows. The footnotes begin with the first row that is not.
    begins = is_below & (is_lone | is_short | (census.texts > 0))
    for at in np.flatnonzero(is_below & apart[odd - 1])[:_BLOCKS_EXAMINED]:
        begins[at] |= not profile.has_usual_labels(odd[at])
    is_footnote = np.logical_or.accumulate(begins)
    remarks = np.zeros(len(rows), bool)
    remarks[odd[wordy & is_thin & (is_footnote | (is_lone & stands_alone))]] = True
    return remarks


def _other_tables(
    profile: Profile,
    header: Header,
    odd: Rows,
    census: Census,
    rows: Mask,
    repeated: Mask,
    width: int,
) -> Mask:
    """The rows of further tables, which have a header of their own or fewer columns."""
    grid = profile.grid
    foreign = np.zeros(len(rows), bool)
    if not rows.any():
        return foreign
    first = int(rows.argmax())
    after_gap = np.flatnonzero(rows[1:] & ~rows[:-1]) + 1
    after_gap = after_gap[(after_gap > first) & ~repeated[after_gap - 1]]
    gap_starts = np.r_[np.flatnonzero(rows[:-1] & ~rows[1:]) + 1, len(rows)]
    if len(after_gap) > max(3, rows.sum() / 3):
        after_gap = after_gap[:0]  # double spacing, in which a gap means nothing
    wordy = odd[(census.texts > 0) & (census.values == 0) & rows[odd] & (odd > first)]
    wordy_after_gap = np.intersect1d(wordy, after_gap)
    picks = (wordy_after_gap, after_gap, wordy)
    resumptions = np.r_[np.flatnonzero(repeated), len(rows)]
    names = {cell.casefold() for row in header.label_rows for cell in grid.row(row) if cell}
    for row in np.unique(np.concatenate([pick[:_BLOCKS_EXAMINED] for pick in picks])).tolist():
        if foreign[row]:
            continue
        block = np.arange(row, gap_starts[np.searchsorted(gap_starts, row, "right")])
        cells = grid.row(row)
        is_apart = row in after_gap
        is_narrow = _is_narrower(profile, block[:50], np.flatnonzero(rows[:row])[-50:])
        is_labels = row in wordy or (is_apart and profile.names_periods(row))
        is_labels = is_labels and is_distinct(cells) and not profile.has_usual_labels(row)
        shares_name = any(cell.casefold() in names for cell in cells)
        if is_labels and (shares_name or is_narrow or (is_apart and profile.is_wide(row))):
            foreign[row : resumptions[np.searchsorted(resumptions, row)]] = True
        elif is_apart and is_narrow and _misfits(profile, block, width):
            foreign[block] = True
    return foreign & rows


def _is_narrower(profile: Profile, block: Rows, earlier: Rows) -> bool:
    """Whether the block leaves the table's last column empty, which the rows before it fill."""
    for column in reversed(profile.grid.columns):
        if column.take(block).filled.any():
            return False
        if column.take(earlier).filled.mean() > 0.9:
            return True
    return False


def _misfits(profile: Profile, block: Rows, width: int) -> bool:
    is_short = (profile.grid.widths[block] < width).all() and not profile.has_usual_labels(block[0])
    census = profile.census(block[:1])
    is_words = census.texts[0] > census.values[0]
    return bool(is_short or is_words or has_value_for_text(profile, block[:1])[0])
