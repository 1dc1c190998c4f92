"""Dates from their parts, and from numbers such as 20240131, 202401311345 and 45322."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from fitreport.numerics.arrays import Floats
from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.values.drafts import Parsed

SPREADSHEET_EPOCH = 25_569  # the serial number of 1970-01-01
_DATE_HEADER = re.compile(r"(?i:(?<![a-z])(date|datum|fecha)(?![a-z])|^day$)|[a-z]Date\b")
_TIME_HEADER = re.compile(r"(?i)time|stamp|zeit|month|monat|period|yyyy")
_SERIAL_HEADER = re.compile(r"(?i:(?<![a-z])(id|no|nr|number|code|ref|invoice))$|[a-z]I[Dd]$")
_OPEN_END = 9999_12_31  # how databases say "until further notice"
_EXAMPLES = {
    6: "202401 is January 2024",
    8: "20240131 is 2024-01-31",
    10: "2024013113 is 2024-01-31 13:00",
    12: "202401311345 is 2024-01-31 13:45",
    14: "20240131134510 is 2024-01-31 13:45:10",
    17: "20240131134510250 is 2024-01-31 13:45:10.25",
}


def civil_days(year: Any, month: Any, day: Any) -> Floats:
    """Days since 1970, and NaN where the calendar has no such day."""
    months = (year - 1970) * 12 + month - 1
    lowest = months.min(initial=0)
    calendar = np.arange(lowest, months.max(initial=0) + 2).astype("datetime64[M]")
    starts = calendar.astype("datetime64[D]").astype(np.int32)
    start, end = starts[months - lowest], starts[months - lowest + 1]
    valid = (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(valid, start + day - 1, np.nan)


def dates_from_numbers(name: str, parsed: Parsed) -> Parsed:
    """Numbers that are dates: run together from the year down, or a spreadsheet's day count."""
    values = parsed.values
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    called_date = _DATE_HEADER.search(name) is not None
    if called_date and low >= 10_000 and 30_000 <= high <= 60_000:
        remark = "The numbers in {columns} were read as a spreadsheet's dates: 45292 is 2024-01-01."
        return replace(parsed, kind="date", values=values - SPREADSHEET_EPOCH, remarks=(remark,))
    digits = len(f"{low:.0f}")
    if digits not in _EXAMPLES or parsed.unit or not 1800 <= low / 10 ** (digits - 4) < 2101:
        return parsed
    if high / 10 ** (digits - 4) >= 2101 and high // 10.0 ** (digits - 8) != _OPEN_END:
        return parsed
    days = _run_together(values, digits)
    is_named = called_date or (digits != 8 and _TIME_HEADER.search(name))
    # Serial numbers such as 20240101, 20240102 ... could be anything until a month or a day turns.
    is_evident = len(values) >= 10 and high - low > 70 and not _SERIAL_HEADER.search(name)
    if digits == 6 and is_evident:
        is_evident = len(np.unique(values % 100)) >= 12
    if (is_named or is_evident) and np.array_equal(np.isnan(days), np.isnan(values)):
        remark = f"The numbers in {{columns}} were read as dates: {_EXAMPLES[digits]}."
        return replace(parsed, kind="date", values=days, remarks=(remark,))
    return parsed


def _run_together(values: Floats, digits: int) -> Floats:
    """NaN where the digits are no moment."""
    whole = np.nan_to_num(values).astype(np.int64)
    rest = whole * 100 + 1 if digits == 6 else whole
    day, time = np.divmod(rest * 10 ** (17 - max(digits, 8)), 10**9)
    hour, minute, milliseconds = time // 10**7, time // 10**5 % 100, time % 10**5
    valid = (whole == values) & (hour <= 24) & (minute < 60) & (milliseconds < 61_000)
    seconds = hour * 3600 + minute * 60 + milliseconds / 1000
    days = civil_days(day // 10_000, day // 100 % 100, day % 100)
    return np.where(valid, days + seconds / SECONDS_PER_DAY, np.nan)
