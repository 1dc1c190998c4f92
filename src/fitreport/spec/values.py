"""One option's value, from a command, TOML or Python: in one form, and checked by itself."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from fitreport.errors import InputError
from fitreport.limits import MAX_DEGREE, MAX_NOTE_LENGTH, MAX_NOTES, MAX_REPORT_SECONDS
from fitreport.spec.declaring import Option, flag

FORMATS = ("html", "pdf", "json", "docx", "xlsx", "csv")
SECTIONS = (
    *("summary", "drivers", "data", "relationships", "answer", "model", "predictions"),
    *("forecast", "rows", "past-builds", "diagnostics", "groups", "alternatives"),
    *("further-responses", "review"),
)

_CHOICES = {
    "format": FORMATS,
    "attach": FORMATS,
    "sections": SECTIONS,
    "paper": ("a4", "letter"),
    "family": ("gaussian", "binomial", "poisson"),
    "decimal": (".", ","),
    "date_order": ("dmy", "mdy"),
    "elapsed": ("h:mm", "m:ss"),
}
# In months and days. A bare m could be minutes or months.
_SPANS = {
    "min(ute)?s?": (0, 1 / 1440),
    "h|hours?": (0, 1 / 24),
    "d|days?": (0, 1),
    "w|weeks?": (0, 7),
    "mo|months?": (1, 0),
    "y|years?": (12, 0),
}


def value_of(key: str, option: Option, given: object) -> Any:
    value = _coerced(key, option, given)
    if option.metavar == "LIST" and (value or key == "format"):
        value = tuple(dict.fromkeys(map(list_word, ",".join(value).split(","))))
    elif key == "note":
        value = tuple(" ".join(text.split()) for text in value if text.strip())
    elif key in ("paper", "family"):
        value = value.lower()
    for item in value if option.kind == "texts" else (value,):
        if fault := _fault(key, option, item):
            raise InputError(f"{flag(key)} {fault}")
    if key == "note" and (len(value) > MAX_NOTES or sum(map(len, value)) > MAX_NOTE_LENGTH):
        raise InputError(
            f"Page one has room for {MAX_NOTES} notes of {MAX_NOTE_LENGTH:,} characters in all. "
            "Shorten --note."
        )
    return value


def _fault(key: str, option: Option, value: Any) -> str:
    """What is wrong with it, reading on from the option's name."""
    if key in _CHOICES and value not in _CHOICES[key]:
        return f"takes {' or '.join(map(repr, _CHOICES[key]))}, not '{value}'."
    if option.takes_pairs and "=" not in value:
        return f"takes {option.metavar}, not '{value}'."
    match key:
        case "confidence" if not 0.5 <= value < 1:
            return f"must be at least 0.5 and below 1, as in 0.95, not {value:g}."
        case "degree" if not 1 <= value <= MAX_DEGREE:
            return f"must be from 1 to {MAX_DEGREE}, not {value}."
        case "header_row" if value < 1:
            return f"counts from 1, so it cannot be {value}."
        case "timeout" if not 0 < value <= MAX_REPORT_SECONDS:
            return f"takes up to {MAX_REPORT_SECONDS:,} seconds, not {value:g}."
        case "name" if not is_file_name(value):
            return f"must be a plain file name, not '{value}'. Choose the folder with -o."
        case "line" if slope_and_intercept(value) is None:
            return f"takes a slope and an intercept, as in 0.15,1.1, not '{value}'."
        case "last" if months_and_days(value) is None:
            return (
                "takes a whole number and a unit, as in 90min, 36h, 90d, 12w, 6mo or 2y, "
                f"not '{value}'."
            )
    return ""


def list_word(text: str) -> str:
    """An item of a LIST. A section can also be given by its heading, such as "The model"."""
    return "-".join(text.lower().split()).removeprefix("the-")


def _coerced(key: str, option: Option, value: object) -> Any:
    kind = option.kind
    if kind == "texts":
        return _texts(key, option, value)
    if kind == "flag" and isinstance(value, bool):
        return value
    if not isinstance(value, bool):
        if kind == "path" and isinstance(value, str | os.PathLike):
            return os.fspath(value)
        if kind == "text" and isinstance(value, str | int):
            return str(value)
        if kind == "integer" and hasattr(value, "__index__"):
            return value.__index__()
        if kind == "number" and isinstance(value, int | float):
            return float(value)
    wanted = {"flag": "true or false", "integer": "a whole number", "number": "a number"}
    raise InputError(f"'{key}' takes {wanted.get(kind, 'one piece of text')}, not {value!r}.")


def _texts(key: str, option: Option, value: object) -> tuple[str, ...]:
    """Repeatable options as typed, from the lists, pairs and dicts that Python and TOML allow."""
    if isinstance(value, Mapping):
        if not option.takes_pairs:
            raise InputError(f"'{key}' takes text or a list, not a table of keys.")
        return tuple(f"{name}={_joined(item)}" for name, item in value.items())
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if key == "line" and items and all(isinstance(item, int | float) for item in items):
        items = [items]
    return tuple(_joined(item) for item in items)


def _joined(value: object) -> str:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    return ",".join(map(str, value))


def slope_and_intercept(text: str) -> tuple[float, float] | None:
    try:
        slope, intercept = map(float, text.split(","))
    except ValueError:
        return None
    return (slope, intercept) if math.isfinite(slope + intercept) else None


def months_and_days(text: str) -> tuple[int, float] | None:
    match = re.fullmatch(r"(\d{1,6}) *([a-z]+)", text.strip().lower())
    for words, (months, days) in _SPANS.items():
        if match and int(match[1]) and re.fullmatch(words, match[2]):
            return int(match[1]) * months, int(match[1]) * days
    return None


def is_file_name(name: str) -> bool:
    """Whether the name stays inside its folder, and can be a file's, on every system."""
    return (
        0 < len(name.encode(errors="replace")) <= 200
        and name.strip(". ") != ""
        and all(character >= " " and character not in '/\\:*?"<>|' for character in name)
    )
