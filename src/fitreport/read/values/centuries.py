"""The centuries of two-digit years."""

import re

import numpy as np
from numpy.typing import NDArray

Years = NDArray[np.int32]

# Fixed, so that a file reads the same on any day.
_USUAL_LAST = 2049
_SOON = 2032
_PAST = re.compile(r"(?i)birth|born|(?<![a-z])dob|geb|naiss|nacim|died|death|hire|found|built")
_FUTURE = re.compile(r"(?i)matur|expir|due|forecast|project(ed|ion)|retire|until")
_WIDE_GAP = 15  # years without a date


def with_centuries(name: str, short: Years, full: Years) -> Years | None:
    """The years that keep the column together, or None if no choice clearly does.

    `full` are the column's years that have four digits.
    """
    last = _SOON if _PAST.search(name) else _USUAL_LAST
    steps = (np.diff(short) + 50) % 100 - 50
    run = np.r_[0, np.cumsum(steps)] + short[0]
    if np.ptp(run) >= 90 and np.abs(steps).max() <= 10 and steps.min() * steps.max() >= 0:
        years = run  # rows in order can span more than a century
    else:
        first = _first_year(np.union1d(short, full % 100), last % 100)
        if first is None:
            return None
        years = short + 100 * (short < first)
    if len(full):
        shift = 100 * round(float(np.median(full) - np.median(years)) / 100)
    elif _FUTURE.search(name):
        shift = (2060 - years.min()) // 100 * 100
    elif years.min() // 100 < years.max() // 100:
        shift = 2000 - years.max() // 100 * 100
    else:
        shift = min(last - years.max(), _SOON - years.min()) // 100 * 100
    return np.asarray(years + shift, np.int32)


def _first_year(seen: Years, usual_last: int) -> int | None:
    """Where the years start, on a circle of 100: after the widest gap."""
    gaps = (seen - np.roll(seen, 1) - 1) % 100 + 1
    usual, widest = int(np.searchsorted(seen, usual_last, "right")) % len(seen), gaps.argmax()
    if 2 * gaps[usual] > gaps[widest] and gaps[usual] >= (_WIDE_GAP if usual != widest else 3):
        return int(seen[usual])
    is_clear = gaps[widest] >= min(2 * _WIDE_GAP, 2 * np.sort(gaps)[-2] + 1)
    return int(seen[widest]) if is_clear else None
