"""The month and the weekday of a column of dates, as categories."""

import numpy as np

from fitreport.errors import InputError
from fitreport.read.categories import without_unused_levels
from fitreport.read.table import Column

_LEVELS = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
CYCLE_DAYS = {"month": 365, "weekday": 7}
_EPOCH_WEEKDAY = 3  # 1970-01-01 was a Thursday


def season(part: str, dates: Column | str) -> Column:
    if isinstance(dates, str) or dates.kind != "date":
        raise InputError(f"{part}() takes a column of dates, as in {part}(date).")
    days = np.floor(np.nan_to_num(dates.values)).astype(np.int64)
    if part == "month":
        codes = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12
    else:
        codes = (days + _EPOCH_WEEKDAY) % 7
    codes = np.where(dates.present, codes, -1).astype(np.int32)
    return without_unused_levels(Column("", "category", codes, _LEVELS[part]))
