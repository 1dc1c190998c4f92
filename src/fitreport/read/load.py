"""From any source to a typed table. Each format's reader is imported when needed."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fitreport.errors import InputError, NoRows
from fitreport.numerics.arrays import Ints, Mask
from fitreport.read.categories import without_unused_levels
from fitreport.read.exclusion import excluded_names, excluded_places
from fitreport.read.formats.readers import read_part
from fitreport.read.formats.source import check_size
from fitreport.read.locate.layout import Layout
from fitreport.read.locate.totals import find_totals
from fitreport.read.names import match_column
from fitreport.read.places import Places
from fitreport.read.sources import urls
from fitreport.read.sources.locations import Locations
from fitreport.read.sources.parts import Data, Source
from fitreport.read.spellings import spellings
from fitreport.read.table import Column, LeftOut, Table
from fitreport.read.values.column_types import Untyped, type_columns
from fitreport.read.wording import listed
from fitreport.spec import Spec

if TYPE_CHECKING:
    from fitreport.read.stack.stack import Stack


@dataclass(frozen=True, eq=False)
class _Located:
    """A table's columns as they are written."""

    name: str
    sha256: str
    layout: Layout
    given: tuple[str, ...] = ()
    stack: "Stack | None" = None


def load(data: "Data | Source", spec: Spec) -> Table:
    """The table in one or several files, at a URL, on standard input ("-") or in a frame."""
    with _reading():
        return _typed(_located(data, spec), spec)


def load_with_spellings(source: Source, spec: Spec, name: str) -> tuple[Table, Column | None, Ints]:
    """The table; its column of this name as it is written, if it has one; and that one's lines."""
    with _reading():
        located = _located(source, spec)
        table, layout = _typed(located, spec), located.layout
        column = match_column(table.columns, name)
        if column is None and match_column([source.column for source in layout.columns], name):
            raise InputError(
                f"'each' names '{name}', which 'exclude' takes out of the table. "
                "Change one of the two."
            )
        sources = (s for s in layout.columns if column and s.column.name == column.name)
        return table, next(map(spellings, sources), None), layout.lines


@dataclass(frozen=True, eq=False)
class Whole:
    """A table with every row that was located, beside its columns as they are written."""

    table: Table
    sources: list[Untyped]
    totals: Mask
    _located: _Located

    @classmethod
    def of(cls, located: _Located, spec: Spec) -> "Whole":
        layout = located.layout
        with _reading():
            columns, _, totals, _ = _with_totals(located, spec, set())
        table = Table(
            located.name, located.sha256, tuple(columns), layout.lines, tuple(layout.left_out)
        )
        places = located.stack.places if located.stack else Places()
        return cls(replace(table, places=places), layout.columns, totals, located)

    def typed_again(self, spec: Spec) -> "Whole":
        labels = tuple(column.name for column in self.table.columns if column.kind == "category")
        return Whole.of(self._located, replace(spec, categorical=labels))


def load_whole(data: "Data", spec: Spec, labels: Sequence[str]) -> Whole:
    """`labels` name the columns that hold categories, if the table has them."""
    with _reading():
        located = _located(data, spec)
    heads = [source.column for source in located.layout.columns]
    present = (name for name in labels if match_column(heads, name))
    return Whole.of(located, replace(spec, categorical=(*spec.categorical, *present)))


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


def _located(data: object, spec: Spec) -> _Located:
    words: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if words and all(isinstance(word, str | os.PathLike) for word in words):
        data = Locations.of(words).source(spec.table)
    if not isinstance(data, Source):
        return _of_frame(data, spec)
    if data.stacked:
        return _of_stack(data, spec)
    layout, sha256, _ = read_part(data.parts[0], spec)
    return _Located(data.name, sha256.result(), layout, data.given)


def _of_frame(frame: object, spec: Spec) -> _Located:
    import pandas as pd

    from fitreport.read.formats.arrow import read_stream
    from fitreport.read.formats.frames import content_hash, frame_layout

    if spec.table is not None or spec.query is not None:
        raise InputError("'table' and 'query' need a database's path or URL, not a DataFrame.")
    if not isinstance(frame, pd.DataFrame):
        if not hasattr(frame, "__arrow_c_stream__"):
            raise InputError(
                "The data must be a path, a URL, a list of those, a DataFrame or an Arrow stream, "
                f"not {type(frame).__name__}." + " Call its collect()." * hasattr(frame, "collect")
            )
        frame = read_stream("The DataFrame", frame)
    layout = frame_layout("The DataFrame", frame)
    return _Located("table", content_hash(layout.columns), layout)


def _of_stack(source: Source, spec: Spec) -> _Located:
    from fitreport.read.stack.fitting import Piece
    from fitreport.read.stack.stack import Stack

    pieces, empty, total = [], [], 0
    for part in source.parts:
        try:
            layout, sha256, size = read_part(part, spec)
        except NoRows:
            empty.append(part.name)
            continue
        except InputError as error:
            if f"'{part.name}'" in str(error):
                raise
            raise InputError(f"In '{part.name}': {error}") from None
        check_size(source.name, total := total + size)
        pieces.append(Piece(part, sha256.result(), layout))
    if not pieces:
        raise InputError(f"Every file is empty: {listed(empty)}. Check the export.")
    stack = Stack.of(pieces, empty, spec)
    layout = replace(stack.layout, notes=[*stack.layout.notes, *source.notes])
    whole = source.sha256({piece.part.name: piece.sha256 for piece in pieces})
    return _Located(source.name, whole, layout, source.given, stack)


def _with_totals(
    located: _Located, spec: Spec, excluded: set[str]
) -> tuple[list[Column], list[str], Mask, list[str]]:
    """All the columns, notes on them, the rows of totals, and the columns with false ones."""
    layout, stack = located.layout, located.stack
    if stack is None:
        columns, notes = type_columns(
            layout.columns, layout.lines, spec, layout.delimiter, excluded
        )
        return columns, notes, *find_totals(columns, layout.lines)
    from fitreport.read.stack.values import stacked_columns, stacked_totals

    columns, notes = stacked_columns(stack, spec, excluded)
    return columns, notes, *stacked_totals(stack, columns)


def _typed(located: _Located, spec: Spec) -> Table:
    layout, stack = located.layout, located.stack
    lines, left_out = layout.lines, list(layout.left_out)
    heads = [source.column for source in layout.columns]
    excluded = excluded_names(heads, spec)
    # The label that gives a total away is often in a column of names, which may be excluded.
    columns, typing_notes, totals, unsummed = _with_totals(located, spec, excluded)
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
    misfits = stack.misfits if stack else {}
    if doubtful := [c.name for c in columns if c.doubt and c.name not in misfits]:
        notes.append(f"Not used, since they can be read in more than one way: {listed(doubtful)}.")
    return Table(
        located.name,
        located.sha256,
        tuple(columns),
        lines,
        tuple(left_out),
        (*notes, *layout.cautions),
        excluded_places(heads, excluded),
        layout.cautions,
        stack.places if stack else Places(),
        (*located.given, *_query_words(spec.query, excluded)),
    )


def _query_words(query: str | None, excluded: set[str]) -> tuple[str, ...]:
    """As the report's command shows it: without a login, or the name of an excluded column."""
    if query is None:
        return ()
    # On one line, a comment would swallow the rest.
    query = re.sub(r"""('[^']*'|"[^"]*")|(?:\s|--[^\n]*)+""", lambda found: found[1] or " ", query)
    for name in excluded:
        query = re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", urls.HIDDEN, query)
    return "--query", urls.without_logins(query.strip())


def _rows_of(column: Column, kept: Mask, dropped_lines: set[int]) -> Column:
    stray = {line: text for line, text in column.stray.items() if line not in dropped_lines}
    return without_unused_levels(replace(column.at(np.flatnonzero(kept)), stray=stray))
