"""From a grid to the named columns of the table in it."""

import re
from dataclasses import replace

import numpy as np

from fitreport.errors import InputError, NoRows
from fitreport.read.cells import Rows
from fitreport.read.formats.grid import Grid
from fitreport.read.layout import Layout, Untyped
from fitreport.read.locate.body import find_body
from fitreport.read.locate.header import Header, find_header
from fitreport.read.locate.profile import Profile
from fitreport.read.locate.row_names import lacks_name_for_row_names
from fitreport.read.locate.shifted import more_cells_than_names
from fitreport.read.names import named_columns
from fitreport.read.table import Column
from fitreport.read.units import is_unit
from fitreport.read.wording import line_list

_ANSWER_LABELS = ("Response", "Open-Ended Response")


def find_table(grid: Grid, header_line: int | None) -> Layout:
    if not grid.filled.any():
        raise InputError(f"{grid.place} is empty: it has no data. Check the export that wrote it.")
    header, profile = find_header(grid, header_line)
    labels = [grid.row(row) for row in header.label_rows]
    if len(labels) > 1:  # a survey's "Response" says less than the question above it
        labels[-1] = ["" if cell in _ANSWER_LABELS else cell for cell in labels[-1]]
    units = [""] * len(grid.columns) if header.units_row is None else grid.row(header.units_row)
    below = profile.head[(profile.head >= header.body_start) & profile.is_wide(profile.head)]
    if lacks_name_for_row_names(profile, header, below):
        labels = [["", *row[:-1]] for row in labels]
    width = _width(profile, header, labels, below)
    body = find_body(profile, header, width)
    if not len(body.rows):
        if body.left_out:
            raise InputError(
                f"No row of {grid.place} has as many cells as the header. Check the file, or "
                "say how to read it with --delimiter and --header-row."
            )
        raise NoRows(
            f"{grid.place} has only a header and no rows of data. Check the export, or say how "
            "to read it with --delimiter and --header-row."
        )
    heads = _heads([row[:width] for row in labels], units[:width])
    columns = []
    for at, (head, column) in enumerate(zip(heads, grid.columns, strict=False)):
        cells = column.take(body.rows)
        if len(cells.data) or any(row[at] for row in labels[-1:]):
            columns.append(Untyped(_marked(head, at, grid, body.rows), cells))
    if not columns:
        raise InputError(
            f"No table was found in {grid.place}. Give its first line with --header-row."
        )
    notes = [*grid.notes, *_header_notes(grid, header), *body.notes]
    if any(untyped.column.hidden for untyped in columns):
        notes.append("The sheet's hidden columns take part only where an option names them.")
    cautions = (*grid.cautions, *body.cautions, *_hidden_rows(grid, body.rows))
    return Layout(columns, body.rows + 1, body.left_out, notes, grid.delimiter, cautions)


def _marked(head: Column, at: int, grid: Grid, rows: Rows) -> Column:
    """With what the sheet says of the column."""
    head = replace(head, hidden=any(at in span for span in grid.marks.hidden_columns))
    if at not in grid.marks.uncalculated:
        return head
    lines = np.intersect1d(grid.marks.uncalculated[at], rows) + 1
    doubt = (
        f"The column '{head.name}' holds formulas that were never calculated. Open the workbook "
        "in a spreadsheet, recalculate it and save it."
    )
    stray = dict.fromkeys(lines.tolist(), "a formula never calculated")
    return replace(head, stray=stray, doubt=doubt * (2 * len(lines) > len(rows)))


def _hidden_rows(grid: Grid, rows: Rows) -> list[str]:
    hidden = np.zeros(len(grid.widths), bool)
    for span in grid.marks.hidden_rows:
        hidden[span.start : span.stop] = True
    if not hidden[rows].any():
        return []
    return [
        "The sheet has hidden or filtered rows. They were read like the visible ones; --where "
        "chooses rows."
    ]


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
        if len(unit) > 2 and unit.istitle() and not is_unit(unit):  # "(North)" under "Sales"
            unit = ""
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
