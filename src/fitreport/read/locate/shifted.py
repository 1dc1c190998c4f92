"""Rows with a cell too many or too few, whose values have slid into the wrong columns."""

import numpy as np

from fitreport.errors import InputError
from fitreport.numerics.arrays import Mask
from fitreport.read.cells import Rows
from fitreport.read.formats.grid import DELIMITER_NAMES
from fitreport.read.locate.profile import Census, Profile
from fitreport.read.wording import line_list


def has_value_for_text(profile: Profile, rows: Rows) -> Mask:
    """The rows with a number in a column that holds only words at the top of the table."""
    found = np.zeros(len(rows), bool)
    number = r"^[-+]?[0-9][0-9.,]*$"
    for at in profile.text_columns:
        column = profile.grid.columns[at]
        usual = column.take(np.setdiff1d(profile.head, rows[: len(profile.head)])).matching(number)
        if usual.sum() < 0.02 * len(usual):
            found |= column.take(rows).matching(number)
    return found


def find_shifted(
    profile: Profile, odd: Rows, census: Census, rows: Mask, width: int
) -> tuple[Mask, Mask]:
    """The rows that are too long, and too short. The census is of the `odd` rows."""
    grid = profile.grid
    beyond = np.zeros(len(rows), bool)
    for column in grid.columns[width:]:
        beyond |= column.filled
    suspects = np.flatnonzero(rows & (beyond | (grid.widths != width)))
    clashes = np.zeros(len(rows), bool)
    clashes[odd[census.texts > 0]] = True
    if len(suspects):
        clashes[suspects] |= has_value_for_text(profile, suspects)
    usual = np.bincount(grid.widths[rows]).argmax() if len(suspects) else width
    # Where every line is padded to one length, cells beyond the table are mostly side notes.
    is_padded = grid.widths == usual if usual > width else np.zeros(len(rows), bool)
    adjoins = grid.columns[width].filled if len(grid.columns) > width else beyond
    is_longer = grid.widths > max(width, usual)
    too_long = rows & ((is_padded & adjoins & clashes) | (is_longer & (beyond | clashes)))
    if too_long.sum() > max(3, rows.sum() / 5):
        raise more_cells_than_names(profile, np.flatnonzero(too_long))

    short = rows & (grid.widths < width)
    if short.any() and _omits_empty_ends(profile, rows, short, width):
        short &= clashes
    return too_long, short


def _omits_empty_ends(profile: Profile, rows: Mask, short: Mask, width: int) -> bool:
    """Whether short lines come from a program that stops at a row's last filled cell."""
    grid = profile.grid
    if grid.delimiter == " ":
        return False  # there, an empty cell anywhere shortens the line
    if short.sum() > max(3, rows.sum() / 5):
        return True  # too many to be accidents
    if (rows & ~short & ~grid.columns[width - 1].filled).any():
        return False
    return bool(short.sum() >= 3 or width - 1 not in profile.value_columns)


def more_cells_than_names(profile: Profile, rows: Rows) -> InputError:
    name = DELIMITER_NAMES.get(profile.grid.delimiter, "delimiter")
    return InputError(
        f"{profile.grid.place} has more cells (fields) than the header has names on "
        f"{line_list(rows + 1)}. Put quotes around values that hold a {name}, such as decimals or "
        "thousands, or name every column, also one of row names. --delimiter and "
        "--header-row override what was found."
    )
