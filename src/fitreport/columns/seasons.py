"""The quarter, the month and the weekday of dates or of years with decimals, as categories."""

import numpy as np

from fitreport.columns import clocks
from fitreport.errors import InputError
from fitreport.read.categories import without_unused_levels
from fitreport.read.table import Column

_LEVELS = {
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
CYCLE_DAYS = {"quarter": 365, "month": 365, "weekday": 7}
_EPOCH_WEEKDAY = 3  # 1970-01-01 was a Thursday


def cycles(time: Column) -> list[str]:
    """Those that the times are fine enough, and run long enough, to show."""
    if time.kind == "date":
        span = np.nanmax(time.values) - np.nanmin(time.values)
        # The first of a month falls on any weekday, which says nothing of that month.
        gaps = np.diff(np.unique(time.values[:500][time.present[:500]]))
        parts = ("month",) if len(gaps) > 5 and gaps.min() >= 28 else ("month", "weekday")
        return [part for part in parts if span >= max(1.9 * CYCLE_DAYS[part], 20)]
    if not clocks.is_year(time) or np.nanmax(time.values) - np.nanmin(time.values) < 1.7:
        return []
    step = np.median(np.diff(np.unique(time.values[time.present])))
    return ["month"] if step < 0.1 else ["quarter"] if step < 0.6 else []


def season(part: str, dates: Column | str) -> Column:
    if isinstance(dates, str) or not (
        dates.kind == "date" or (part != "weekday" and clocks.is_year(dates))
    ):
        raise InputError(f"{part}() takes a column of dates, as in {part}(date).")
    days = np.floor(np.nan_to_num(dates.on_own_clock.values)).astype(np.int64)
    if part == "weekday":
        codes = (days + _EPOCH_WEEKDAY) % 7
    else:
        if dates.kind == "date":
            months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        else:  # February may be rounded down to 1992.08
            months = np.floor(np.nan_to_num(dates.values) * 12 + 0.1).astype(np.int64)
        codes = months % 12 // (3 if part == "quarter" else 1)
    codes = np.where(dates.present, codes, -1).astype(np.int32)
    return without_unused_levels(Column("", "category", codes, _LEVELS[part]))
