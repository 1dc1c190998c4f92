"""Codes such as -999 that stand for "missing" but were read as measurements."""

import re

import numpy as np

from fitreport.read.table import Column

_NINES = re.compile(r"-9+(\.9+)?|99+(\.9+)?|-?9{2,}[0-8]|9\.9{2,}")
_OTHER_CODES = re.compile(r"-?(7{2,}|8{2,})|-[1-9]0*|-?3276[78]|65535|-?214748364[78]|-?1e\+\d+")
_FEWEST_OTHERS = 5


def suspect_code(column: Column) -> tuple[float, int] | None:
    """A repeated, code-like lowest or highest value far from all the others, and its count."""
    if column.kind != "number" or not len(column.values):
        return None
    values = column.values
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        spelled = f"{extreme:.12g}"
        nines = _NINES.fullmatch(spelled)
        if not (nines or _OTHER_CODES.fullmatch(spelled)):
            continue
        is_code = values == extreme
        count = int(is_code.sum())
        others = values[~is_code & column.present]
        if count < 2 or len(others) < _FEWEST_OTHERS:
            continue
        low, high = float(others.min()), float(others.max())
        if low == high:
            continue
        gap = max(low - float(extreme), float(extreme) - high)
        # A skewed column's range can dwarf the gap, so a lone negative among values that are
        # otherwise never negative is enough, as is a wide gap beside the bulk of the values.
        out_of_sign = extreme <= -99 and low >= 0
        if out_of_sign or gap > (high - low) * (0.5 if nines else 2):
            return float(extreme), count
        first, third = np.quantile(others[:: max(1, len(others) // 10_000)], [0.25, 0.75])
        if abs(extreme) >= 99 and gap > max(5 * (third - first), (high - low) / 2):
            return float(extreme), count
    return None
