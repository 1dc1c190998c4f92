"""The files' columns end to end, still as they are written."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from fitreport.numerics.arrays import Floats
from fitreport.read.categories import SECONDS_PER_DAY, as_category
from fitreport.read.cells import Cells, to_arrow
from fitreport.read.layout import Untyped
from fitreport.read.table import Column
from fitreport.read.values.precision import without_single_precision
from fitreport.read.values.zones import with_zones


def one_column(by_file: Sequence[Untyped | None], sizes: Sequence[int]) -> Untyped:
    """None stands for a file without the column."""
    known = [untyped for untyped in by_file if untyped is not None]
    filled = [
        replace(s, column=without_single_precision(s.column)) if s and _has_values(s) else None
        for s in by_file
    ]
    present = [untyped for untyped in filled if untyped is not None] or known
    head = replace(
        present[0].column,
        hidden=any(untyped.column.hidden for untyped in known),
        stray={line: text for untyped in known for line, text in untyped.column.stray.items()},
    )
    kinds = {
        (s.column.kind, s.column.elapsed) if s.cells is None and s.digits is None else None
        for s in present
    }
    pairs = list(zip(filled, sizes, strict=True))
    if len(kinds) == 1 and None not in kinds and head.kind != "category":
        columns = [s.column if s else replace(head, values=np.full(n, np.nan)) for s, n in pairs]
        values = np.concatenate([column.on_own_clock.values for column in columns])
        column = replace(head, values=values)
        if any(column.written for column in columns):
            column = with_zones(column, np.concatenate(list(map(zones_of, columns))))
        return Untyped(column)
    cells = _end_to_end([_cells(s) if s else repeated([""], [n]) for s, n in pairs])
    order = Counter(chain.from_iterable(s.column.levels for s in present if s.is_category))
    head = replace(head, kind="number", values=np.empty(0), levels=tuple(order), elapsed=False)
    unit = next((s.column.unit for s in present if not s.column.elapsed), "")
    return Untyped(replace(head, unit=unit), cells, all(s.is_category for s in present))


def repeated(texts: Sequence[str], counts: Sequence[int]) -> Cells:
    return Cells.of(texts).rearranged(np.repeat(np.arange(len(texts)), counts))


def zones_of(column: Column) -> Floats:
    """How many days each row's clock is ahead of UTC; NaN where that is not stated."""
    if column.written is None or column.written.local is None:
        return np.full(len(column.values), np.nan)
    ahead: Floats = column.written.zone + column.written.local - column.values
    return np.round(ahead * 1440) / 1440


def _has_values(untyped: Untyped) -> bool:
    return bool(untyped.column.present.any() if untyped.cells is None else len(untyped.cells.data))


def _end_to_end(parts: Sequence[Cells]) -> Cells:
    text = pa.concat_arrays([cells.text for cells in parts])
    if all(cells.stored is None for cells in parts):
        return Cells(text)
    stored = (np.full(len(c), np.nan) if c.stored is None else c.stored for c in parts)
    return Cells(text, np.concatenate(list(stored)))


def _cells(untyped: Untyped) -> Cells:
    """A typed column as another file might have written it."""
    column = untyped.column
    if (cells := untyped.cells or untyped.digits) is not None:
        return cells
    if column.kind == "number" and not column.elapsed:
        text = to_arrow(column.values).cast(pa.string())
        return Cells(text, column.values).emptied(~column.present)
    if column.elapsed:
        texts = [_hours_minutes_seconds(days) for days in np.nan_to_num(column.values).tolist()]
        return Cells.of(texts).emptied(~column.present)
    labels = as_category(column)
    cells = Cells.of([*labels.levels, ""]).rearranged(labels.values % (len(labels.levels) + 1))
    if column.written is None:
        return cells
    minutes = np.nan_to_num(zones_of(column) * 1440).round().astype(int).tolist()
    zones = (f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in minutes)
    return Cells.of(
        [text and text + zone for text, zone in zip(cells.tolist(), zones, strict=True)]
    )


def _hours_minutes_seconds(days: float) -> str:
    minutes, seconds = divmod(round(abs(days) * SECONDS_PER_DAY, 6), 60)
    return f"{'-' * (days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
