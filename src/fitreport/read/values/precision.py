"""Numbers that were stored in single precision, which makes 0.30000001192 of 0.3."""

from dataclasses import replace

import numpy as np

from fitreport.read.table import Column

_GLANCE = 1_000
_POWERS = 10.0 ** np.arange(54)
_LAST_BITS = 0xFF  # of 24, which halves, quarters and other exact fractions leave empty


def without_single_precision(column: Column) -> Column:
    """With the decimals that were meant. It goes by the values, since sources widen the type."""
    if column.kind != "number" or column.elapsed:
        return column
    values, glance = column.values, column.values[:_GLANCE]
    if not np.array_equal(glance.astype(np.float32), glance, equal_nan=True):
        return column
    if not (has_fraction := np.floor(values) < values).any():
        return column
    single = values.astype(np.float32)
    bits = np.bitwise_or.reduce(single.view(np.uint32), where=has_fraction)
    if not bits & _LAST_BITS or ((single != values) & has_fraction).any():
        return column
    # Seven digits, and then six, which are better where they fit too.
    decimals = 6 - np.floor(np.log10(np.abs(np.where(has_fraction, single, 1))))
    scale = _POWERS[decimals.astype(np.intp)]
    meant = values.copy()
    for _ in range(2):
        short = np.rint(values * scale) / scale
        np.copyto(meant, short, where=has_fraction & (short.astype(np.float32) == single))
        scale /= 10
    return replace(column, values=meant)
