"""The moment that a report is dated."""

import datetime
import os

from fitreport.errors import InputError

FIXED_TIME = "SOURCE_DATE_EPOCH"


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
