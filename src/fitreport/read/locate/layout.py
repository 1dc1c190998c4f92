"""From a grid to the named columns of the table in it."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fitreport.errors import InputError
from fitreport.read.cells import Rows
from fitreport.read.formats.grid import Grid
from fitreport.read.locate.body import find_body
from fitreport.read.locate.header import Header, find_header
from fitreport.read.locate.header_rows import is_distinct
from fitreport.read.locate.profile import Profile
from fitreport.read.locate.shifted import more_cells_than_names
from fitreport.read.names import named_columns
from fitreport.read.table import Column, LeftOut
from fitreport.read.values.column_types import Untyped
from fitreport.read.wording import line_list


@dataclass(frozen=True, eq=False)
class Layout:
    columns: list[Untyped]
    lines: NDArray[np.int64]
    left_out: list[LeftOut]
    notes: list[str]
    delimiter: str = ""
    cautions: tuple[str, ...] = ()  # notes that belong on page one


def find_table(grid: Grid, header_line: int | None) -> Layout:
    if not grid.filled.any():
        raise InputError(f"{grid.place} is empty: it has no data. Check the export that wrote it.")
    header, profile = find_header(grid, header_line)
    labels = [grid.row(row) for row in header.label_rows]
    units = [""] * len(grid.columns) if header.units_row is None else grid.row(header.units_row)
    below = profile.head[(profile.head >= header.body_start) & profile.is_wide(profile.head)]
    if _lacks_name_for_row_names(profile, header, below):
        labels = [["", *row[:-1]] for row in labels]
    width = _width(profile, header, labels, below)
    body = find_body(profile, header, width)
    if not len(body.rows):
        if body.left_out:
            raise InputError(
                f"No row of {grid.place} has as many cells as the header. Check the file, or "
                "say how to read it with --delimiter and --header-row."
            )
        raise InputError(
            f"{grid.place} has only a header and no rows of data. Check the export, or say how "
            "to read it with --delimiter and --header-row."
        )
    heads = _heads([row[:width] for row in labels], units[:width])
    columns = []
    for at, (head, column) in enumerate(zip(heads, grid.columns, strict=False)):
        cells = column.take(body.rows)
        if len(cells.data) or any(row[at] for row in labels[-1:]):
            columns.append(Untyped(head, cells))
    if not columns:
        raise InputError(
            f"No table was found in {grid.place}. Give its first line with --header-row."
        )
    notes = [*grid.notes, *_header_notes(grid, header), *body.notes]
    return Layout(columns, body.rows + 1, body.left_out, notes, grid.delimiter)


def _lacks_name_for_row_names(profile: Profile, header: Header, below: Rows) -> bool:
    """R's write.table gives the first column, of row names, no place in the header."""
    grid = profile.grid
    # Between commas, the extra cell could as well be the decimals of the one before it.
    if len(header.label_rows) != 1 or not len(below) or grid.delimiter == ",":
        return False
    named = int(grid.widths[header.label_rows[0]])
    if named >= len(grid.columns) or (grid.widths[below] != named + 1).any():
        return False
    first = grid.columns[0].take(below).tolist()
    counts_rows = first == [str(number) for number in range(1, len(first) + 1)]
    is_names = 0 in profile.text_columns and is_distinct(first)
    return bool(grid.columns[named].take(below).filled.any()) and (counts_rows or is_names)


def _width(profile: Profile, header: Header, labels: list[list[str]], below: Rows) -> int:
    """How many columns the table has: those with names, and unnamed ones that are well filled."""
    grid = profile.grid
    if not labels:
        usual = np.bincount(grid.widths[below]).argmax() if len(below) else len(grid.columns)
        return min(int(usual), len(grid.columns))
    named = max(at + 1 for row in labels for at, cell in enumerate(row) if cell)
    room = max(named, int(grid.widths[header.label_rows].max()))
    for at in reversed(range(named, len(grid.columns))):
        filled = grid.columns[at].take(below).filled
        if filled.sum() > len(below) / 2:
            if at >= room:
                raise more_cells_than_names(profile, below[filled])
            return at + 1
    return named


def _heads(labels: list[list[str]], units: list[str]) -> list[Column]:
    """A column goes by its lowest label. The labels above it tell twins apart."""
    names, groups, aliases = [], [], []
    spanning = [""] * len(labels)
    for at in range(len(units)):
        stack = [row[at] for row in labels]
        spanning = [cell or before for cell, before in zip(stack, spanning, strict=True)]
        lowest = max((level for level, cell in enumerate(stack) if cell), default=0)
        name = stack[lowest].removesuffix(" 00:00:00") if stack else ""
        others = [cell for cell in (*stack[:lowest], units[at]) if cell]
        if at == 0 and re.match(r"#\s*\w", name):
            # The # of "# year" makes the line a comment; that of "# of rooms" belongs to the name.
            others += [name, name[1:].strip()]
            name = re.sub(r"^# +(?!of )", "", name)
        names.append(name)
        groups.append(" ".join(filter(None, spanning[:lowest])))
        aliases.append(tuple(others))
    heads = []
    for head, also, unit in zip(named_columns(names, groups), aliases, units, strict=True):
        unit = "" if unit in ("-", "–", "1", "#", head.name) else unit.strip("()[] ")
        heads.append(replace(head, aliases=also, unit=unit or head.unit))
    return heads


def _header_notes(grid: Grid, header: Header) -> list[str]:
    notes = []
    top = header.rows[0] if header.rows else header.body_start
    if not header.label_rows:
        notes.append(
            "No header was found, so the columns are called column_1, column_2 and so on. "
            "--header-row names one."
        )
    elif header.label_rows != [0]:
        notes.append(f"The column names are on {line_list(np.array(header.label_rows) + 1)}.")
    if grid.filled[:top].any():
        above = line_list(np.flatnonzero(grid.filled[:top]) + 1)
        notes.append(f"What is above the table, on {above}, was not read.")
    if header.units_row is not None:
        notes.append(f"The units are on line {header.units_row + 1}.")
    return notes
