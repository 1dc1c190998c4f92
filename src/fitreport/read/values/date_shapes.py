"""What the shape of a date says: where its year, month, day and time are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from fitreport.read.values.calendar_words import MONTHS, WEEKDAYS
from fitreport.read.values.shapes import LONGEST_VALUE, digit_places

_YEAR = r"(?P<year>9999)"
_ANY_YEAR = r"'?(?P<year>9999|99)"
_MONTH = r"(?P<month>99?)"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|er)?"
_WEEKDAY = r"(?:(?P<weekday>[^\W\d_]{2,10})\.?,?\s+)??"
_TIME = (
    r"(?:(?:T|,?\s+|_|\s+at\s+)(?P<hour>99?)[:.](?P<minute>99)"
    r"(?:[:.](?P<second>99)(?:[.,](?P<fraction>9{1,9}))?)?\s*(?P<half>[ap]\.?m\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:(?P<sign>[-+])(?P<zone_hour>99):?(?P<zone_minute>99)?)?)?"
)
_DAYS = (
    rf"{_YEAR}(?P<by>[-/. ]|\. ){_MONTH}(?P=by){_DAY}\.?",
    rf"(?P<first>99?)(?P<by>[-/.]|\. )(?P<middle>99?)(?P=by){_ANY_YEAR}",
    rf"{_DAY}\.?[-/ ]?(?:de |of )?{_NAME}[-/, ]*(?:de )?{_ANY_YEAR}",
    rf"{_NAME}[-/ ]+{_DAY}(?:[-/, ]+){_ANY_YEAR}",
    rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
    rf"{_YEAR}[年년] ?{_MONTH}[月월] ?{_DAY}[日일]",
)
_PERIODS = (
    rf"{_YEAR}(?:[-/]|[- ]?m)(?P<month>99)",
    rf"{_YEAR}(?:m|年){_MONTH}月?",
    rf"{_MONTH}[-/]{_YEAR}",
    rf"{_NAME}[-/, ]*{_YEAR}",
    rf"{_NAME}(?:-| ?')(?P<year>99)",
    rf"{_YEAR}[-/ ]?{_NAME}",
    rf"{_YEAR}[-/ ]?q(?P<quarter>9)",
    rf"q(?P<quarter>9)[-/ ]{_YEAR}",
    rf"{_YEAR}-?w(?P<week>99)",
)


@dataclass(frozen=True)
class DateShape:
    # Byte positions by part. "first" and "middle" are a day and a month in unknown order.
    places: Mapping[str, tuple[int, ...]]
    month: int = 1  # from its name
    half: str = ""  # "a" or "p", on a twelve-hour clock
    zone_sign: int = 0
    dotted: bool = False


@lru_cache(maxsize=4096)
def date_shape(shape: str) -> DateShape | None:
    # Most cells are numbers or words, which need not pay for compiling the patterns.
    if len(shape) > LONGEST_VALUE or "99" not in shape or re.fullmatch(r"-?9*[.,]?9*", shape):
        return None
    for pattern in _patterns():
        match = pattern.fullmatch(shape)
        if not match:
            continue
        parts = {part: text.lower() for part, text in match.groupdict().items() if text}
        if parts.get("name", "jan") in MONTHS and parts.get("weekday", "mon") in WEEKDAYS:
            return DateShape(
                {
                    part: digit_places(shape, match.span(part))
                    for part in parts
                    if "9" in parts[part]
                },
                MONTHS[parts.get("name", "jan")],
                parts.get("half", "")[:1],
                {"+": 1, "-": -1}.get(parts.get("sign", ""), 0),
                parts.get("by", "").startswith("."),
            )
    return None


@lru_cache(maxsize=1)
def _patterns() -> list[re.Pattern[str]]:
    days = [_WEEKDAY + day + _TIME for day in _DAYS]
    return [re.compile(pattern, re.IGNORECASE) for pattern in (*days, *_PERIODS)]
