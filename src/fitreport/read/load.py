"""From a file or a DataFrame to a typed table. Each format's reader is imported when needed."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from fitreport.errors import InputError
from fitreport.numerics.arrays import Ints, Mask
from fitreport.read.categories import without_unused_levels
from fitreport.read.exclusion import excluded_names, excluded_places
from fitreport.read.formats.grid import Grid
from fitreport.read.formats.source import Format, read_source
from fitreport.read.locate.layout import Layout, find_table
from fitreport.read.locate.totals import find_totals
from fitreport.read.names import match_column
from fitreport.read.spellings import spellings
from fitreport.read.table import Column, LeftOut, Table
from fitreport.read.values.column_types import type_columns
from fitreport.read.wording import listed
from fitreport.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


def load(source: "str | os.PathLike[str] | pd.DataFrame", spec: Spec) -> Table:
    """The table in a file, on standard input ("-") or in a DataFrame."""
    with _reading():
        return _typed(*_located(source, spec), spec)


def load_with_spellings(
    path: os.PathLike[str], spec: Spec, name: str
) -> tuple[Table, Column | None, Ints]:
    """The table; its column of this name as it is written, if it has one; and that one's lines."""
    with _reading():
        file_name, sha256, layout = _located(path, spec)
        table = _typed(file_name, sha256, layout, spec)
        column = match_column(table.columns, name)
        if column is None and match_column([source.column for source in layout.columns], name):
            raise InputError(
                f"'each' names '{name}', which 'exclude' takes out of the table. "
                "Change one of the two."
            )
        sources = (s for s in layout.columns if column and s.column.name == column.name)
        return table, next(map(spellings, sources), None), layout.lines


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        # Overflow in a cell like 1e999, or in a trial sum, is no fault of the program.
        with np.errstate(all="ignore"):
            yield
    except MemoryError:
        raise InputError(
            "The table does not fit in memory. Save only the rows and columns that are needed."
        ) from None
    pa.default_memory_pool().release_unused()


def _located(source: object, spec: Spec) -> tuple[str, str, Layout]:
    """The table's name, its hash, and its columns as they are written."""
    if not isinstance(source, str | os.PathLike):
        from fitreport.read.formats.frames import content_hash, frame_layout

        layout = frame_layout("The DataFrame", source)
        return "table", content_hash(layout.columns), layout
    file, data = read_source(source)
    place = f"'{file.name}'"
    if file.format == "parquet":
        from fitreport.read.formats.frames import frame_layout, read_parquet

        layout = frame_layout(place, read_parquet(place, data))
    else:
        grid = _grid(place, file.format, data, spec)
        del data  # as large as the grid, and no longer needed
        layout = find_table(grid, spec.header_row)
    return file.name, file.sha256.result(), replace(layout, notes=[*file.notes, *layout.notes])


def _grid(place: str, format: Format, data: bytes, spec: Spec) -> Grid:
    from fitreport.read.formats.delimited import read_delimited, unwrapped

    if format == "text":
        return unwrapped(read_delimited(place, data, spec), spec)
    from fitreport.read.formats.workbook import read_workbook

    return unwrapped(read_workbook(place, data, spec.sheet), spec)


def _typed(name: str, sha256: str, layout: Layout, spec: Spec) -> Table:
    lines, left_out = layout.lines, list(layout.left_out)
    heads = [source.column for source in layout.columns]
    excluded = excluded_names(heads, spec)
    columns, typing_notes = type_columns(layout.columns, lines, spec, layout.delimiter, excluded)
    # The label that gives a total away is often in a column of names, which may be excluded.
    totals, unsummed = find_totals(columns, lines)
    columns = [column for column in columns if column.name not in excluded]
    if totals.any():
        left_out.append(LeftOut("a total or average row", lines[totals]))
        dropped = set(lines[totals].tolist())
        columns = [_rows_of(column, ~totals, dropped) for column in columns]
        lines = lines[~totals]
    notes = [*layout.notes, *typing_notes]
    if unsummed := [name for name in unsummed if name not in excluded]:
        notes.append(
            f"Rows labelled as totals in {listed(unsummed)} were kept, since they are not sums of "
            "the others. --where can leave them out."
        )
    if spec.missing:
        notes.append(f"Cells with {listed(spec.missing, 'or')} were read as missing.")
    if twins := list(dict.fromkeys(c.shared_name for c in columns if c.shared_name)):
        renamed = listed([column.name for column in columns if column.shared_name])
        notes.append(f"Columns that share a name, such as '{twins[0]}', are called {renamed}.")
    if doubtful := [column.name for column in columns if column.doubt]:
        notes.append(f"Not used, since they can be read in more than one way: {listed(doubtful)}.")
    places = excluded_places(heads, excluded)
    notes += layout.cautions
    return Table(
        name, sha256, tuple(columns), lines, tuple(left_out), tuple(notes), places, layout.cautions
    )


def _rows_of(column: Column, kept: Mask, dropped_lines: set[int]) -> Column:
    stray = {line: text for line, text in column.stray.items() if line not in dropped_lines}
    return without_unused_levels(replace(column.at(np.flatnonzero(kept)), stray=stray))
