"""What was asked: the one definition behind options, TOML keys and Python keywords."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from fitreport.clock import months_and_days
from fitreport.errors import InputError, did_you_mean
from fitreport.limits import MAX_DEGREE, MAX_NOTE_LENGTH, MAX_NOTES, MAX_REPORT_SECONDS
from fitreport.shell import shell_word

FORMATS = ("html", "pdf", "json", "docx", "xlsx", "csv")
SECTIONS = (
    *("summary", "drivers", "data", "relationships", "answer", "model", "predictions"),
    *("forecast", "rows", "past-builds", "diagnostics", "groups", "alternatives"),
    *("further-responses", "review"),
)
FAMILIES = ("gaussian", "binomial", "poisson")
PAPERS = ("a4", "letter")

_PAIRS = ("predict", "label", "reference")  # COL=something, or in Python and TOML a dict
_IMPLIED_FAMILIES = {"exposure": "poisson", "trials": "binomial", "event": "poisson"}

ValueKind = Literal["text", "texts", "path", "integer", "number", "flag"]


@dataclass(frozen=True)
class Option:
    """How one field of Spec appears on the command line."""

    group: str
    kind: ValueKind
    metavar: str
    help: str
    short: str = ""


def _option(
    group: str, kind: ValueKind, metavar: str, help: str, default: Any = None, short: str = ""
) -> Any:
    if default is None:
        default = {"texts": (), "flag": False}.get(kind)
    return field(default=default, metadata={"option": Option(group, kind, metavar, help, short)})


@dataclass(frozen=True)
class Spec:
    """Every choice that shapes one report. Build it with Spec.of, which validates."""

    y: str | None = _option(
        "Model", "text", "EXPR", "The response. Two values give a logistic model.", short="-y"
    )
    x: tuple[str, ...] = _option(
        "Model", "texts", "EXPR", "A predictor; the figures are about the first.", short="-x"
    )
    by: tuple[str, ...] = _option("Model", "texts", "COL[,COL]", "Fit within these groups.")
    where: tuple[str, ...] = _option("Model", "texts", "EXPR", "Keep only these rows.")
    last: str | None = _option(
        "Model", "text", "SPAN", "Keep the rows within this span of the latest date, as in 90d."
    )
    also: tuple[str, ...] = _option("Model", "texts", "EXPR", "A further response, in brief.")
    degree: int = _option("Model", "integer", "N", "Fit a polynomial in the first predictor.", 1)
    no_intercept: bool = _option("Model", "flag", "", "Fit through the origin.")
    predict: tuple[str, ...] = _option("Model", "texts", "COL=V,V", "Predict at these values.")
    line: tuple[str, ...] = _option(
        "Model", "texts", "SLOPE,INTERCEPT", "A rule of thumb to compare with the fitted line."
    )
    time: str | None = _option("Model", "text", "COL", "The column that orders the rows.")
    id: str | None = _option("Model", "text", "COL", "The column that names the rows.")
    confidence: float = _option("Model", "number", "LEVEL", "The level of every interval.", 0.95)

    exclude: tuple[str, ...] = _option(
        "Reading", "texts", "COL", "Keep a column out of the report; * matches any text."
    )
    reference: tuple[str, ...] = _option(
        "Model", "texts", "COL=LEVEL", "Compare the other levels with this one."
    )
    family: str | None = _option("Model", "text", "NAME", "Fix it: gaussian, binomial or poisson.")
    as_typed: bool = _option("Model", "flag", "", "Answer from the model exactly as it was typed.")

    exposure: str | None = _option(
        "Rows", "text", "EXPR", "The response counts events over this much time or size."
    )
    trials: str | None = _option(
        "Rows", "text", "EXPR", "The response counts successes out of this many."
    )
    count: str | None = _option(
        "Rows", "text", "EXPR", "Each row stands for this many identical cases."
    )
    weight: str | None = _option("Rows", "text", "EXPR", "Survey or precision weights.")
    event: str | None = _option(
        "Rows", "text", "EXPR", "The response is a duration, finished only where this is true."
    )
    cluster: str | None = _option(
        "Rows", "text", "COL", "Rows that share a value are not independent."
    )
    within: tuple[str, ...] = _option(
        "Rows", "texts", "COL", "Compare rows only within these groups."
    )

    categorical: tuple[str, ...] = _option("Reading", "texts", "COL", "Treat a column as groups.")
    missing: tuple[str, ...] = _option("Reading", "texts", "VALUE", "A value that means missing.")
    codes: tuple[str, ...] = _option(
        "Reading", "texts", "COL", "Use the numbers behind an SPSS or Stata column's labels."
    )
    table: str | None = _option("Reading", "text", "NAME", "The table or view of a database.")
    query: str | None = _option("Reading", "text", "SQL", "A SELECT that gives the table.")
    timeout: float = _option(
        "Reading", "number", "SECONDS", "The time limit of a download or a query.", 120
    )
    sheet: str | None = _option("Reading", "text", "NAME", "The sheet of a workbook.")
    encoding: str | None = _option("Reading", "text", "NAME", "The encoding of a text file.")
    delimiter: str | None = _option("Reading", "text", "C", "The character between cells.")
    decimal: str | None = _option("Reading", "text", "C", "The decimal mark: '.' or ','.")
    date_order: str | None = _option("Reading", "text", "dmy|mdy", "How to read 01/02/2024.")
    elapsed: str | None = _option("Reading", "text", "h:mm|m:ss", "How to read the time 12:34.")
    header_row: int | None = _option("Reading", "integer", "N", "The header's row, from 1.")

    title: str | None = _option("Appearance", "text", "TEXT", "The report's title.")
    author: str | None = _option("Appearance", "text", "TEXT", "Who the report is from.")
    note: tuple[str, ...] = _option("Appearance", "texts", "TEXT", "Your own words on page one.")
    sections: tuple[str, ...] = _option(
        "Appearance", "texts", "LIST", "Page one and only these; summary alone gives one page."
    )
    logo: str | None = _option("Appearance", "path", "FILE", "A PNG, JPEG or SVG for page one.")
    label: tuple[str, ...] = _option("Appearance", "texts", "COL=Text", "What to call a column.")
    paper: str = _option("Appearance", "text", "a4|letter", "The PDF's paper size.", "a4")
    templates: str | None = _option(
        "Appearance", "path", "DIR", "Files here replace the built-in templates."
    )

    output: str = _option("Output", "path", "DIR", "The folder to write to.", "reports", "-o")
    name: str | None = _option("Output", "text", "NAME", "The files' name; else the data file's.")
    format: tuple[str, ...] = _option(
        "Output", "texts", "LIST", "Which files to write; also docx, xlsx and csv.", FORMATS[:3]
    )
    email: tuple[str, ...] = _option("Output", "texts", "ADDRESS", "Send the report here.")
    attach: tuple[str, ...] = _option("Output", "texts", "LIST", "Formats to mail beside the PDF.")
    eml: str | None = _option("Output", "path", "FILE", "Write the email to a file.")
    fail_on_warning: bool = _option("Output", "flag", "", "Exit 4 when a check warns.")

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Spec":
        """A Spec from options, TOML keys or keywords. None stands for the default."""
        for key in keywords:
            if key not in OPTIONS:
                raise InputError(f"There is no option '{key}'.{did_you_mean(key, OPTIONS)}")
        given = {key: _coerce(key, value) for key, value in keywords.items() if value is not None}
        for key in given.keys() & {"format", "attach", "sections"}:
            parts = ",".join(given[key]).split(",") if given[key] or key == "format" else []
            given[key] = tuple(dict.fromkeys(map(list_word, parts)))
        if "note" in given:
            given["note"] = tuple(" ".join(text.split()) for text in given["note"] if text.strip())
        for key in given.keys() & {"paper", "family"}:
            given[key] = given[key].lower()
        spec = cls(**given)
        _validate(spec)
        return spec

    @property
    def rules_of_thumb(self) -> tuple[tuple[float, float], ...]:
        """Each --line as (slope, intercept)."""
        return tuple(_slope_and_intercept(text) for text in self.line)

    @property
    def has_figures(self) -> bool:
        return not {"html", "pdf", "docx"}.isdisjoint(self.format)

    @property
    def window(self) -> tuple[int, float] | None:
        """--last as calendar months and days."""
        return None if self.last is None else months_and_days(self.last)

    def _choices(self, excluded: tuple[str, ...]) -> dict[str, Any]:
        """What shapes the report and is not a default, without what is private."""
        shown = replace(self, exclude=excluded)
        return {
            key: getattr(shown, key)
            for key, option in OPTIONS.items()
            if option.group != "Output"
            and option.kind != "path"
            and key not in ("query", "timeout")
            and getattr(shown, key) != getattr(Spec, key)
        }

    def command(self, given: tuple[str, ...], excluded: tuple[str, ...]) -> str:
        """The command that repeats this analysis, from Table.given and Table.excluded."""
        words = ["fitreport", *given]
        for key, value in self._choices(excluded).items():
            for item in value if isinstance(value, tuple) else (value,):
                words += [flag(key)] if item is True else [flag(key), str(item)]
        return " ".join(map(shell_word, words))

    def call(self, excluded: tuple[str, ...]) -> str:
        """The Python call that repeats this analysis on a DataFrame."""
        choices = self._choices(excluded).items()
        keywords = [
            f"{key}={list(value) if isinstance(value, tuple) else value!r}"
            for key, value in choices
        ]
        return f"fitreport.report({', '.join(['table', *keywords])})"


OPTIONS: dict[str, Option] = {item.name: item.metadata["option"] for item in fields(Spec)}


def flag(key: str) -> str:
    """An option as users type it."""
    return f"-{key}" if len(key) == 1 else "--" + key.replace("_", "-")


def list_word(text: str) -> str:
    """An item of a LIST. A section can also be given by its heading, such as "The model"."""
    return "-".join(text.lower().split()).removeprefix("the-")


def _coerce(key: str, value: object) -> Any:
    kind = OPTIONS[key].kind
    if kind == "texts":
        return _texts(key, value)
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


def _texts(key: str, value: object) -> tuple[str, ...]:
    """Repeatable options as typed, from the lists, pairs and dicts that Python and TOML allow."""
    if isinstance(value, Mapping):
        if key not in _PAIRS:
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


def _slope_and_intercept(text: str) -> tuple[float, float]:
    try:
        slope, intercept = map(float, text.split(","))
    except ValueError:
        slope = intercept = math.nan
    if not math.isfinite(slope + intercept):
        raise InputError(f"--line takes a slope and an intercept, as in 0.15,1.1, not '{text}'.")
    return slope, intercept


def _validate(spec: Spec) -> None:
    if not 0.5 <= spec.confidence < 1:
        raise InputError(
            f"--confidence must be at least 0.5 and below 1, as in 0.95, not {spec.confidence:g}."
        )
    if not 1 <= spec.degree <= MAX_DEGREE:
        raise InputError(f"--degree must be from 1 to {MAX_DEGREE}, not {spec.degree}.")
    if spec.header_row is not None and spec.header_row < 1:
        raise InputError(f"--header-row counts from 1, so it cannot be {spec.header_row}.")
    choices = (
        ("format", spec.format, FORMATS),
        ("attach", spec.attach, FORMATS),
        ("sections", spec.sections, SECTIONS),
        ("paper", [spec.paper], PAPERS),
        ("family", [spec.family], FAMILIES),
        ("decimal", [spec.decimal], (".", ",")),
        ("date_order", [spec.date_order], ("dmy", "mdy")),
        ("elapsed", [spec.elapsed], ("h:mm", "m:ss")),
    )
    for key, given, allowed in choices:
        for value in given:
            if value is not None and value not in allowed:
                listed = " or ".join(f"'{choice}'" for choice in allowed)
                raise InputError(f"{flag(key)} takes {listed}, not '{value}'.")
    for key in _PAIRS:
        for text in getattr(spec, key):
            if "=" not in text:
                raise InputError(f"--{key} takes {OPTIONS[key].metavar}, not '{text}'.")
    if len(spec.note) > MAX_NOTES or sum(map(len, spec.note)) > MAX_NOTE_LENGTH:
        raise InputError(
            f"Page one has room for {MAX_NOTES} notes of {MAX_NOTE_LENGTH:,} characters in all. "
            "Shorten --note."
        )
    for text in spec.line:
        _slope_and_intercept(text)
    if spec.last is not None:
        months_and_days(spec.last)
    if not 0 < spec.timeout <= MAX_REPORT_SECONDS:
        raise InputError(
            f"--timeout takes up to {MAX_REPORT_SECONDS:,} seconds, not {spec.timeout:g}."
        )
    _refuse_contradictions(spec)
    if spec.name is not None and not is_file_name(spec.name):
        raise InputError(
            f"--name must be a plain file name, not '{spec.name}'. Choose the folder with -o."
        )


def _refuse_contradictions(spec: Spec) -> None:
    if spec.table is not None and spec.query is not None:
        raise InputError("--table and --query both choose the rows. Keep one of them.")
    given = [key for key in _IMPLIED_FAMILIES if getattr(spec, key) is not None]
    if len(given) > 1:
        raise InputError(
            f"--{given[0]} and --{given[1]} say different things about what the response is. Keep "
            "one of them."
        )
    if given and spec.family not in (None, implied := _IMPLIED_FAMILIES[given[0]]):
        raise InputError(
            f"--{given[0]} needs the {implied} family, not {spec.family}. Drop --family."
        )
    if spec.no_intercept and (spec.within or spec.event is not None):
        other = "--within gives each group" if spec.within else "--event gives the rate"
        raise InputError(f"{other} a level of its own, so it cannot go with --no-intercept.")


def is_file_name(name: str) -> bool:
    """Whether the name stays inside its folder, and can be a file's, on every system."""
    return (
        0 < len(name.encode(errors="replace")) <= 200
        and name.strip(". ") != ""
        and all(character >= " " and character not in '/\\:*?"<>|' for character in name)
    )
