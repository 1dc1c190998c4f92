"""--last: the rows within a span of the latest date."""

from dataclasses import replace

import numpy as np

from fitreport.columns import clocks
from fitreport.columns.calendar import is_joined
from fitreport.columns.variable import take
from fitreport.errors import InputError
from fitreport.read.categories import as_category
from fitreport.read.names import find_column
from fitreport.read.table import Column, LeftOut, Table
from fitreport.read.wording import listed
from fitreport.spec import Spec

_MARGIN = 1e-9  # of a day or a year: rounding must not let in the row that starts the span
_DAYS_IN_YEAR = 365.25


def latest(table: Table, spec: Spec) -> Table:
    """The span's start is outside it, so that 7d of daily rows has each weekday once."""
    if spec.window is None:
        return table
    months, days = spec.window
    clock = _clock(table, spec)
    # Whole days go by each row's own calendar, and hours by one clock.
    times = (clock if days % 1 else clock.on_own_clock).values
    last = int(np.nanargmax(times))
    if clock.kind == "date":
        start = _months_before(times[last], months) - days
    else:
        start = times[last] - months / 12 - days / _DAYS_IN_YEAR
    inside = times > start + _MARGIN
    if inside.all():
        return table
    end = f"{times[last]:.6g}"
    if clock.kind == "date":
        end = as_category(clock.at(np.array([last]))).levels[0][:10]
    span = f"{clock.name} is in the last {spec.last}, up to {end}"
    left_out = (
        LeftOut(f"not in the subset {span}", table.lines[~inside & clock.present], asked=True),
        LeftOut(f"{clock.name} is missing or no date", table.lines[~clock.present]),
    )
    rows = np.flatnonzero(inside)
    return replace(
        table,
        columns=tuple(take(column, rows) for column in table.columns),
        lines=table.lines[rows],
        left_out=(*table.left_out, *(part for part in left_out if len(part.lines))),
    )


def _clock(table: Table, spec: Spec) -> Column:
    if spec.time is not None:
        time = find_column(table, spec.time)
        if (time.kind == "date" and time.present.any()) or clocks.is_year(time):
            return time
    own = [c for c in table.columns if not (c.sources or c.hidden) and c.present.any()]
    found = (
        [column for column in own if column.kind == "date"]
        or list(filter(is_joined, table.columns))
        or list(filter(clocks.is_year, own))
    )
    if not found:
        raise InputError("--last needs a column of dates, and the table has none. Use --where.")
    if len(found) > 1:
        names = listed([column.name for column in found], "or")
        raise InputError(f"--last could go by {names}. Name the column of dates with --time.")
    return find_column(table, found[0].name)


def _months_before(moment: float, months: int) -> float:
    """The same day of that month; its last day if it is shorter, or if this is a month's last."""
    day = np.datetime64(int(moment // 1), "D")
    month = day.astype("datetime64[M]")
    first, following = ((month - months + step).astype("datetime64[D]") for step in (0, 1))
    is_last = (day + 1).astype("datetime64[M]") != month
    earlier = following - 1 if is_last else min(first + (day - month), following - 1)
    return float(earlier.astype(float)) + moment % 1
