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
from fitreport.read.values.centuries import with_centuries
from fitreport.read.values.date_numbers import SPREADSHEET_EPOCH, civil_days
from fitreport.read.values.date_shapes import DateShape, date_shape
from fitreport.read.values.drafts import Draft, Parsed
from fitreport.read.values.missing import means_missing
from fitreport.read.values.shapes import Shaped, by_shape, digit_places, whole_numbers

Integers = NDArray[np.int32]

SERIAL_SHAPE = re.compile(r"9{5}([.,]9{1,11})?")
_VERSION_HEADER = re.compile(r"(?i)(version|firmware|build|release)$")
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
    knows_century: bool = True


def draft_dates(name: str, cells: Cells, date_order: str | None) -> Draft | None:
    """None for what only looks like dates, such as the version 1.2.10 or the season 2011-12."""
    parts = _parse(cells)
    if parts.short_year.any():
        if (parts.all_dotted and _VERSION_HEADER.search(name)) or _lacks_its_year(cells, parts):
            return None
        _add_centuries(name, parts)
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


def _lacks_its_year(cells: Cells, parts: _Parts) -> bool:
    """Whether Jan-05 is a day: its number runs through a month, and changes more than the name."""
    numbers, months = parts.year[parts.short_year] % 100, parts.month[parts.short_year]
    return bool(
        1 <= numbers.min() <= 7
        and 28 <= numbers.max() <= 31
        and np.count_nonzero(np.diff(numbers)) > np.count_nonzero(np.diff(months))
        and cells.matching(r"^\pL+-[0-9]{2}$")[parts.short_year].all()
    )


def _parse(cells: Cells) -> _Parts:
    """Each text once, since a million rows have a few hundred days."""
    distinct, places = cells.distinct()
    parts = _parse_each(distinct)
    arrays = {name: part for name, part in vars(parts).items() if isinstance(part, np.ndarray)}
    return replace(parts, **{name: part[places] for name, part in arrays.items()})  # type: ignore[arg-type]


def _parse_each(cells: Cells) -> _Parts:
    count = len(cells)
    year, month, day = np.zeros((3, count), np.int32)
    is_open, short_year, stray = np.zeros((3, count), bool)
    parts = _Parts(year, month, day, np.zeros(count), is_open, short_year, stray)
    for shaped in by_shape(cells):
        form = date_shape(shaped.shape)
        if form:
            _add(parts, shaped, form)
        elif SERIAL_SHAPE.fullmatch(shaped.shape):
            _add_serials(parts, shaped)
        elif not means_missing(shaped.shape):
            stray[shaped.rows] = True
    return parts


def _add_serials(parts: _Parts, shaped: Shaped) -> None:
    """Among dates, 45322 is one that a spreadsheet converted and then showed as a number."""
    places = digit_places(shaped.shape, (0, len(shaped.shape)))
    serials = whole_numbers(shaped.characters(), places) / 10.0 ** (len(places) - 5)
    is_date = (serials >= 20_000) & (serials <= 60_000)
    parts.stray[shaped.rows[~is_date]] = True
    rows, (whole, later) = shaped.rows[is_date], np.divmod(serials[is_date] - SPREADSHEET_EPOCH, 1)
    days = whole.astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    parts.year[rows], parts.month[rows] = np.divmod(months.astype(int) + 1970 * 12, 12)
    parts.month[rows] += 1
    parts.day[rows], parts.later[rows] = (days - months).astype(int) + 1, later


def _add_centuries(name: str, parts: _Parts) -> None:
    short = parts.short_year
    full = parts.year[~short & (parts.year >= 1000) & (parts.year < 9999)]
    years = with_centuries(name, parts.year[short] % 100, full)
    parts.knows_century = years is not None
    if years is not None:
        parts.year[short] = years


def _add(parts: _Parts, shaped: Shaped, form: DateShape) -> None:
    characters, rows = shaped.characters(), shaped.rows
    read: dict[str, Any] = {
        part: whole_numbers(characters, places) for part, places in form.places.items()
    }
    year = read["year"]
    if len(form.places["year"]) == 2:
        year = year + 2000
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
        weekday = (civil_days(parts.year[rows], np.int32(1), np.int32(4)) + 3) % 7
        known = (read["week"] >= 1) & (read["week"] <= 53)
        parts.later[rows] = np.where(known, 3 - weekday + 7 * (read["week"] - 1), np.nan)
    if "hour" in read:
        parts.later[rows] = _time_of_day(read, form)
    if form.zone_sign or form.zone is not None:
        if parts.zone is None:
            parts.zone = np.full(len(parts.year), np.nan)
        hours = form.zone_sign * (read.get("zone_hour", 0) + read.get("zone_minute", 0) / 60)
        parts.zone[rows] = (hours if form.zone_sign else form.zone or 0) / 24


def _time_of_day(read: dict[str, Any], form: DateShape) -> Floats:
    hour, minute, second = read["hour"], read.get("minute", 0), read.get("second", 0)
    valid = (hour <= 24) & (minute < 60) & (second <= 60)
    if form.half:
        hour = np.where(hour > 12, hour, hour % 12 + (12 if form.half == "p" else 0))
    second = second + read.get("fraction", 0) / 10 ** len(form.places.get("fraction", ()))
    return np.where(valid, (hour * 3600 + minute * 60 + second) / SECONDS_PER_DAY, np.nan)


def _days(parts: _Parts, order: str) -> Floats:
    month, day = parts.month, parts.day
    if order == "mdy":
        month, day = np.where(parts.open, day, month), np.where(parts.open, month, day)
    return civil_days(parts.year, month, day) + parts.later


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
    """Whether 24-01-31 is likelier the year first, which gives a far shorter span, or order."""
    rows = parts.open & parts.short_year
    if not rows.any():
        return False
    other = civil_days(parts.day[rows] + 2000, parts.month[rows], parts.year[rows] % 100)
    span = np.fmax.reduce(days[rows]) - np.fmin.reduce(days[rows])
    if np.isnan(other).any():
        return False
    gains_order = len(other) > 9 and _is_sorted(other) and not _is_sorted(days[rows])
    return gains_order or bool(np.ptp(other) < span / 2)


def _is_sorted(days: Floats) -> bool:
    steps = np.diff(days)
    return not ((steps > 0).any() and (steps < 0).any())


def _unswapped(parts: _Parts, days: Floats, remarks: list[str]) -> tuple[Floats, str]:
    """The days and any doubt, where a spreadsheet may have converted the dates that it could.

    One that expects the other order turns 03/04 into a date, wrongly, and leaves 13/04 as text.
    """
    dated = ~np.isnan(days)
    converted, left = dated & ~parts.open, dated & parts.open
    is_either = (parts.day <= 12) & (parts.month <= 12)
    if not converted.any() or (is_either != converted)[dated].any():
        return days, ""
    swapped = np.where(
        converted, civil_days(parts.year, parts.day, parts.month) + parts.later, days
    )
    if np.array_equal(swapped, days, equal_nan=True):
        return days, ""
    jumps, jumps_if_swapped = (np.abs(np.diff(one[dated])).sum() for one in (days, swapped))
    is_no_accident = 0.4 ** converted.sum() * 0.6 ** left.sum() < 1e-4 and converted.sum() >= 5
    if jumps_if_swapped < jumps * (1.25 if is_no_accident else 0.5):
        remarks.append(
            "A spreadsheet had swapped day and month in the dates of {columns} that it converted, "
            "and left the others as text. They were swapped back."
        )
        return swapped, ""
    if jumps_if_swapped > 2 * jumps:
        return days, ""
    return days, (
        "mixes real dates with dates as text, as if a spreadsheet had converted those that it "
        "could and swapped their day and month. Import the original file again with this column "
        "as text, or write all the dates in one form."
    )


def _finish(parts: _Parts, given: bool, mixed: bool, order: str) -> Parsed:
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
    if parts.open.any() and not doubt:
        days, doubt = _unswapped(parts, days, remarks)
    if not parts.knows_century:
        doubt = doubt or (
            "has two-digit years from all over a century, so it is not clear which come first. "
            "Save the years with four digits."
        )
    elif parts.short_year.any():
        centuries = " and ".join(f"{c}00s" for c in np.unique(parts.year[parts.short_year] // 100))
        remarks.append(f"Two-digit years in {{columns}} were read as in the {centuries}.")
    if parts.zone is not None and np.fmin.reduce(parts.zone) < np.fmax.reduce(parts.zone):
        remarks.append("The times in {columns} differ in zone; each row keeps its own day.")
    stray = parts.stray | ((parts.year > 0) & np.isnan(days))
    if doubt:
        days = np.fmin(_days(parts, "dmy"), _days(parts, "mdy"))
        stray = parts.stray
    return Parsed("date", days, stray, remarks=tuple(remarks), doubt=doubt, zones=parts.zone)
