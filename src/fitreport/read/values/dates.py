"""Reading a column of text as dates, without ever guessing between day and month."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.cells import Cells
from fitreport.read.values.date_shapes import DateShape, date_shape
from fitreport.read.values.missing import means_missing
from fitreport.read.values.reading import Draft, Reading
from fitreport.read.values.shapes import Shaped, by_shape, whole_numbers

Integers = NDArray[np.int32]

_FIRST_SHORT_YEAR = 50  # 50 is 1950 and 49 is 2049, as in Excel
_SPREADSHEET_EPOCH = 25_569  # the serial number of 1970-01-01
_DATE_HEADER = re.compile(r"(?i:(?<![a-z])(date|datum|fecha)(?![a-z]))|[a-z]Date\b")
_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year"}


@dataclass(eq=False)
class _Parts:
    """Where `open` is set, `day` holds the first number and `month` the second."""

    year: Integers  # 0 where the cell is no date
    month: Integers
    day: Integers
    later: Floats  # days to add: the time of day, or weeks
    open: Mask
    short_year: Mask
    stray: Mask
    zone: Floats | None = None  # days ahead of UTC, NaN where not stated
    all_dotted: bool = True


def draft_dates(cells: Cells, date_order: str | None) -> Draft | None:
    """None for what only looks like dates, such as times with dots or seasons like 2011-12."""
    parts = _parse(cells)
    dated = parts.year > 0
    valid = ~np.isnan(_days(parts, "dmy"))
    if parts.open.any():
        valid |= ~np.isnan(_days(parts, "mdy"))
    seasons = (parts.month == (parts.year + 1) % 100) & (parts.day == 1)
    if valid.sum() <= 0.7 * dated.sum() or (seasons[dated].all() and np.ptp(parts.year[dated])):
        return None
    first, middle = parts.day[parts.open & valid], parts.month[parts.open & valid]
    proofs = [order for order, days in (("dmy", first), ("mdy", middle)) if (days > 12).any()]
    finish = partial(_finish, parts, bool(date_order), len(proofs) == 2)
    if len(proofs) == 1:
        return Draft("date", finish, proves=proofs[0])
    return Draft("date", finish, suggests=_likely_order(parts) if len(first) else "")


def dates_from_numbers(name: str, reading: Reading) -> Reading:
    """Numbers that are dates: 20240131, or a spreadsheet's day count in a column called date."""
    values = reading.values
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    called_date = _DATE_HEADER.search(name) is not None
    if called_date and low >= 10_000 and 30_000 <= high <= 60_000:
        remark = "The numbers in {columns} were read as a spreadsheet's dates: 45292 is 2024-01-01."
        return replace(reading, kind="date", values=values - _SPREADSHEET_EPOCH, remarks=(remark,))
    if not 1800_01_01 <= low <= high <= 2100_12_31 or reading.unit:
        return reading
    whole = np.nan_to_num(values).astype(np.int32)
    days = _civil_days(whole // 10_000, whole // 100 % 100, whole % 100)
    all_valid = np.array_equal(np.isnan(days) | (whole != values), np.isnan(values))
    # Serial numbers such as 20240101, 20240102 ... could be anything until a month turns.
    if all_valid and (called_date or (len(values) >= 10 and high - low > 70)):
        remark = "The numbers in {columns} were read as dates: 20240131 is 2024-01-31."
        return replace(reading, kind="date", values=days, remarks=(remark,))
    return reading


def _parse(cells: Cells) -> _Parts:
    count = len(cells)
    year, month, day = np.zeros((3, count), np.int32)
    is_open, short_year, stray = np.zeros((3, count), bool)
    parts = _Parts(year, month, day, np.zeros(count), is_open, short_year, stray)
    for shaped in by_shape(cells):
        form = date_shape(shaped.shape)
        if form:
            _add(parts, shaped, form)
        elif not means_missing(shaped.shape):
            stray[shaped.rows] = True
    return parts


def _add(parts: _Parts, shaped: Shaped, form: DateShape) -> None:
    characters, rows = shaped.characters(), shaped.rows
    read: dict[str, Any] = {
        part: whole_numbers(characters, places) for part, places in form.places.items()
    }
    year = read["year"]
    if len(form.places["year"]) == 2:
        year = year + np.where(year < _FIRST_SHORT_YEAR, 2000, 1900)
        parts.short_year[rows] = True
    parts.year[rows] = np.maximum(year, 1)
    month = 3 * read["quarter"] - 2 if "quarter" in read else form.month
    parts.month[rows] = read.get("month", read.get("middle", month))
    parts.day[rows] = read.get("day", read.get("first", 1))
    if "first" in read:
        parts.open[rows] = True
        parts.all_dotted &= form.dotted
    if "week" in read:
        # ISO weeks start on a Monday, and the first one holds 4 January.
        weekday = (_civil_days(parts.year[rows], np.int32(1), np.int32(4)) + 3) % 7
        known = (read["week"] >= 1) & (read["week"] <= 53)
        parts.later[rows] = np.where(known, 3 - weekday + 7 * (read["week"] - 1), np.nan)
    if "hour" in read:
        parts.later[rows] = _time_of_day(read, form)
    if form.zone_sign:
        if parts.zone is None:
            parts.zone = np.full(len(parts.year), np.nan)
        parts.zone[rows] = (
            form.zone_sign * (read["zone_hour"] + read.get("zone_minute", 0) / 60) / 24
        )


def _time_of_day(read: dict[str, Any], form: DateShape) -> Floats:
    hour, minute, second = read["hour"], read["minute"], read.get("second", 0)
    valid = (hour <= 24) & (minute < 60) & (second <= 60)
    if form.half:
        hour = np.where(hour > 12, hour, hour % 12 + (12 if form.half == "p" else 0))
    second = second + read.get("fraction", 0) / 10 ** len(form.places.get("fraction", ()))
    return np.where(valid, (hour * 3600 + minute * 60 + second) / SECONDS_PER_DAY, np.nan)


def _civil_days(year: Any, month: Any, day: Any) -> Floats:
    """Days since 1970, and NaN where the calendar has no such day."""
    months = (year - 1970) * 12 + month - 1
    lowest = months.min(initial=0)
    calendar = np.arange(lowest, months.max(initial=0) + 2).astype("datetime64[M]")
    starts = calendar.astype("datetime64[D]").astype(np.int32)
    start, end = starts[months - lowest], starts[months - lowest + 1]
    valid = (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(valid, start + day - 1, np.nan)


def _days(parts: _Parts, order: str) -> Floats:
    month, day = parts.month, parts.day
    if order == "mdy":
        month, day = np.where(parts.open, day, month), np.where(parts.open, month, day)
    return _civil_days(parts.year, month, day) + parts.later


def _likely_order(parts: _Parts) -> str:
    """The order of dates that fit both, where that is safe to say."""
    year, first, middle = parts.year[parts.open], parts.day[parts.open], parts.month[parts.open]
    if parts.all_dotted or (first == middle).all():
        return "dmy"  # no country writes the month first with dots
    for order, day, month in (("dmy", first, middle), ("mdy", middle, first)):
        # The first of every month or quarter, across a new year. The other reading would be the
        # same few days of January each year, and nothing else.
        if (day == 1).all() and year.min() < year.max():
            steps = np.diff(np.unique(year * 12 + month))
            if len(steps) >= 4 and np.median(steps) in (1, 3) and steps.max() <= 3:
                return order
    return ""


def _could_start_with_year(parts: _Parts, days: Floats) -> bool:
    """Whether 24-01-31 is likelier the year first, since that gives a much shorter span."""
    rows = parts.open & parts.short_year
    if not rows.any():
        return False
    other = _civil_days(parts.day[rows] + 2000, parts.month[rows], parts.year[rows] % 100)
    span = np.fmax.reduce(days[rows]) - np.fmin.reduce(days[rows])
    return not np.isnan(other).any() and bool(np.ptp(other) < span / 2)


def _finish(parts: _Parts, given: bool, mixed: bool, order: str) -> Reading:
    days = _days(parts, order)
    remarks, doubt = [], ""
    option = "--date-order dmy for the day first, or --date-order mdy for the month first."
    if parts.open.any():
        if mixed and not given:
            doubt = f"has dates with the day first and dates with the month first. Use {option}"
        elif not order:
            doubt = f"has dates in which day and month could be swapped. Use {option}"
        elif np.isnan(days[parts.open]).mean() > 0.3 and not mixed:
            doubt = f"has many dates that do not exist when read as {_ORDERS[order]}. Use {option}"
        elif not given and _could_start_with_year(parts, days):
            doubt = (
                f"has dates like 24-01-31, which could start with the year. If they do, save "
                f"the years with four digits. Otherwise use {option}"
            )
        else:
            remarks.append(f"Dates in {{columns}} were read as {_ORDERS[order]}.")
    if parts.short_year.any():
        remarks.append("Two-digit years in {columns} were read as 1950 to 2049.")
    stray = parts.stray | ((parts.year > 0) & np.isnan(days))
    if doubt:
        days = np.fmin(_days(parts, "dmy"), _days(parts, "mdy"))
        stray = parts.stray
    return Reading("date", days, stray, remarks=tuple(remarks), doubt=doubt, zones=parts.zone)
