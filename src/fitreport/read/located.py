"""From any source to the table in it, not yet typed. Each reader is imported when needed."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from fitreport.errors import InputError, NoRows
from fitreport.numerics.arrays import Mask
from fitreport.read.formats.readers import read_part
from fitreport.read.layout import Layout
from fitreport.read.places import Places
from fitreport.read.sizes import check_size
from fitreport.read.sources.locations import Locations
from fitreport.read.sources.parts import Source
from fitreport.read.stack.copies import find_copies
from fitreport.read.stack.matching import Piece
from fitreport.read.stack.stack import Stack
from fitreport.read.stack.typing_by_file import stacked_columns, stacked_totals
from fitreport.read.table import Column
from fitreport.read.totals.finding import find_totals
from fitreport.read.values.column_types import type_columns
from fitreport.read.wording import listed
from fitreport.spec import Spec


@dataclass(frozen=True, eq=False)
class Located:
    name: str
    sha256: str
    layout: Layout
    given: tuple[str, ...] = ()
    stack: Stack | None = None

    @property
    def places(self) -> Places:
        return self.stack.places if self.stack else Places()

    def typed(
        self, spec: Spec, excluded: set[str]
    ) -> tuple[list[Column], list[str], Mask, list[str]]:
        """All the columns, notes on them, the rows of totals, and the columns with false ones."""
        layout = self.layout
        if self.stack is None:
            columns, notes = type_columns(
                layout.columns, layout.lines, spec, layout.delimiter, excluded
            )
            return columns, notes, *find_totals(columns, layout.lines)
        columns, notes = stacked_columns(self.stack, spec, excluded)
        return columns, notes, *stacked_totals(self.stack, columns)

    def copies(self, columns: Sequence[Column], totals: Mask) -> tuple[Mask, list[str]]:
        if self.stack is None:
            return np.zeros(len(self.layout.lines), bool), []
        return find_copies(self.stack, columns, totals)


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """Around any step of reading."""
    try:
        # Overflow in a cell like 1e999, or in a trial sum, is no fault of the program.
        with np.errstate(all="ignore"):
            yield
    except MemoryError:
        raise InputError(
            "The table does not fit in memory. Save only the rows and columns that are needed."
        ) from None
    pa.default_memory_pool().release_unused()


def locate(data: object, spec: Spec) -> Located:
    words: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if words and all(isinstance(word, str | os.PathLike) for word in words):
        data = Locations.of(words).source(spec.table)
    if not isinstance(data, Source):
        return _of_frame(data, spec)
    if data.stacked:
        return _of_stack(data, spec)
    layout, sha256, _ = read_part(data.parts[0], spec)
    return Located(data.name, sha256.result(), layout, data.given)


def _of_frame(frame: object, spec: Spec) -> Located:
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
    return Located("table", content_hash(layout.columns), layout)


def _of_stack(source: Source, spec: Spec) -> Located:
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
    return Located(source.name, whole, layout, source.given, stack)
