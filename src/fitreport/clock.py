"""The moment that a report is dated, and spans of time as they are typed."""

import datetime
import os
import re

from fitreport.errors import InputError

FIXED_TIME = "SOURCE_DATE_EPOCH"

# In months and days. A bare m could be minutes or months.
_SPANS = {
    "min(ute)?s?": (0, 1 / 1440),
    "h|hours?": (0, 1 / 24),
    "d|days?": (0, 1),
    "w|weeks?": (0, 7),
    "mo|months?": (1, 0),
    "y|years?": (12, 0),
}


def report_time() -> datetime.datetime:
    return fixed_time() or datetime.datetime.now().astimezone()


def fixed_time() -> datetime.datetime | None:
    """What SOURCE_DATE_EPOCH says. Ask before scipy is imported or a PDF is made.

    scipy imports numpy.f2py, which calls int() on the variable, as fontTools does for each PDF.
    So an empty one, which means unset, is taken out of the environment.
    """
    text = os.environ.get(FIXED_TIME, "")
    if not text.strip():
        os.environ.pop(FIXED_TIME, None)
        return None
    try:
        if int(text) >= 0:
            return datetime.datetime.fromtimestamp(int(text), datetime.UTC)
    except (ValueError, OverflowError, OSError):
        pass
    raise InputError(
        f"{FIXED_TIME} must be whole seconds since 1970, not '{text}'. Correct it, or unset it."
    )


def months_and_days(text: str) -> tuple[int, float]:
    match = re.fullmatch(r"(\d{1,6}) *([a-z]+)", text.strip().lower())
    for words, (months, days) in _SPANS.items():
        if match and int(match[1]) and re.fullmatch(words, match[2]):
            return int(match[1]) * months, int(match[1]) * days
    raise InputError(
        "--last takes a whole number and a unit, as in 90min, 36h, 90d, 12w, 6mo or 2y, "
        f"not '{text}'."
    )
