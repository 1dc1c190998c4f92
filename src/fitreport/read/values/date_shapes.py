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
# Hours ahead of UTC. Of a name that several zones share, only the change to summer time matters.
_ZONES = {
    **{"z": 0, "utc": 0, "gmt": 0, "bst": 1, "wet": 0, "west": 1, "cet": 1, "cest": 2, "mez": 1},
    **{"mesz": 2, "eet": 2, "eest": 3, "msk": 3, "ist": 5.5, "sgt": 8, "hkt": 8, "jst": 9},
    **{"kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "est": -5, "edt": -4, "cst": -6},
    **{"cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
_CLOCK = (
    r"(?P<hour>99?)(?:(?P<mark>[-:.h]?)(?P<minute>99)"
    r"(?:(?:(?P=mark)|[:.])(?P<second>99)(?:[.,:](?P<fraction>9{1,9}))?)?)?"
    r"\s*(?P<half>[ap]\.?\s?m\.?)?\s*(?P<zone>[a-z]{1,4})?"
    r"\s*(?:(?P<sign>[-+])(?P<zone_hour>99?):?(?P<zone_minute>99)?)?"
    r"(?:\[[\w/]+\]| [a-z]{3,4}| \(\D+\))?"
)
# After a hyphen, a few digits are more likely a serial number.
_TIME = rf"(?:(?:T|,?\s+|[_:]|\s+(?:at|-)\s+|-(?=99[-:.]99|9{{6}})){_CLOCK})?"
_DAYS = (
    rf"{_YEAR}(?P<month>99)(?P<day>99)(?=[^9])",
    rf"{_YEAR}(?P<by>[-/.:_ ]|\. ){_MONTH}(?P=by){_DAY}\.?",
    rf"(?P<first>99?)(?P<by>[-/.]|\. )(?P<middle>99?)(?P=by){_ANY_YEAR}",
    rf"{_DAY}\.?[-/ ]?(?:de |of )?{_NAME}[-/, ]*(?:de )?{_ANY_YEAR}",
    rf"{_NAME}[-/ ]+{_DAY}(?:[-/, ]+){_ANY_YEAR}",
    rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
    rf"{_YEAR}[年년] ?{_MONTH}[月월] ?{_DAY}[日일]",
)
_YEAR_LAST = rf"{_WEEKDAY}{_NAME} +{_DAY} (?=99:){_CLOCK} {_YEAR}"  # Wed Jan 31 13:45:10 2024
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
    zone: float | None = None  # in hours, from its name
    zone_sign: int = 0  # of an offset in digits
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
        known = (("name", MONTHS), ("weekday", WEEKDAYS), ("zone", _ZONES))
        if all(parts[part] in words for part, words in known if part in parts):
            return DateShape(
                {
                    part: digit_places(shape, match.span(part))
                    for part in parts
                    if "9" in parts[part]
                },
                MONTHS[parts.get("name", "jan")],
                parts.get("half", "")[:1],
                _ZONES.get(parts.get("zone", "")),
                {"+": 1, "-": -1}.get(parts.get("sign", ""), 0),
                parts.get("by", "").startswith("."),
            )
    return None


@lru_cache(maxsize=1)
def _patterns() -> list[re.Pattern[str]]:
    days = [_WEEKDAY + day + _TIME for day in _DAYS]
    return [re.compile(pattern, re.IGNORECASE) for pattern in (*days, _YEAR_LAST, *_PERIODS)]
