"""Numbers that were stored in single precision, which makes 0.30000001192 of 0.3."""

from dataclasses import replace

import numpy as np

from fitreport.read.table import Column

_GLANCE = 1_000
_LAST_BITS = 0xFF  # of 24, which halves, quarters and other exact fractions leave empty


def without_single_precision(column: Column) -> Column:
    """With the decimals that were meant. It goes by the values, since sources widen the type."""
    if column.kind != "number" or column.elapsed:
        return column
    for values in (column.values[:_GLANCE], column.values):
        single = values.astype(np.float32)
        if not np.array_equal(single, values, equal_nan=True):
            return column
    rows = np.flatnonzero(np.abs(values - np.round(values)) > 0)
    if not (single[rows].view(np.uint32) & _LAST_BITS).any():
        return column
    values = values.copy()
    for digits in (6, 7, 8):
        scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(values[rows]))))
        short = np.round(values[rows] * scale) / scale
        fits = short.astype(np.float32) == single[rows]
        values[rows[fits]], rows = short[fits], rows[~fits]
    return replace(column, values=values)
