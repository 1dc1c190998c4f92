"""What was asked: the one definition behind options, TOML keys and Python keywords."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from fitreport.errors import InputError, did_you_mean
from fitreport.spec.declaring import Option, flag, option
from fitreport.spec.values import (
    FORMATS,
    SECTIONS,
    is_file_name,
    list_word,
    months_and_days,
    slope_and_intercept,
    value_of,
)

__all__ = ["FORMATS", "OPTIONS", "SECTIONS", "Spec", "flag", "is_file_name", "list_word"]

_IMPLIED_FAMILIES = {"exposure": "poisson", "trials": "binomial", "event": "poisson"}


@dataclass(frozen=True)
class Spec:
    """Every choice that shapes one report. Build it with Spec.of, which validates."""

    y: str | None = option(
        "Model", "text", "EXPR", "The response. Two values give a logistic model.", short="-y"
    )
    x: tuple[str, ...] = option(
        "Model", "texts", "EXPR", "A predictor; the figures are about the first.", short="-x"
    )
    by: tuple[str, ...] = option("Model", "texts", "COL[,COL]", "Fit within these groups.")
    where: tuple[str, ...] = option("Model", "texts", "EXPR", "Keep only these rows.")
    last: str | None = option(
        "Model", "text", "SPAN", "Keep the rows within this span of the latest date, as in 90d."
    )
    also: tuple[str, ...] = option("Model", "texts", "EXPR", "A further response, in brief.")
    degree: int = option("Model", "integer", "N", "Fit a polynomial in the first predictor.", 1)
    no_intercept: bool = option("Model", "flag", "", "Fit through the origin.")
    predict: tuple[str, ...] = option("Model", "texts", "COL=V,V", "Predict at these values.")
    line: tuple[str, ...] = option(
        "Model", "texts", "SLOPE,INTERCEPT", "A rule of thumb to compare with the fitted line."
    )
    time: str | None = option("Model", "text", "COL", "The column that orders the rows.")
    id: str | None = option("Model", "text", "COL", "The column that names the rows.")
    confidence: float = option("Model", "number", "LEVEL", "The level of every interval.", 0.95)
    reference: tuple[str, ...] = option(
        "Model", "texts", "COL=LEVEL", "Compare the other levels with this one."
    )
    family: str | None = option("Model", "text", "NAME", "Fix it: gaussian, binomial or poisson.")
    as_typed: bool = option("Model", "flag", "", "Answer from the model exactly as it was typed.")

    exposure: str | None = option(
        "Rows", "text", "EXPR", "The response counts events over this much time or size."
    )
    trials: str | None = option(
        "Rows", "text", "EXPR", "The response counts successes out of this many."
    )
    count: str | None = option(
        "Rows", "text", "EXPR", "Each row stands for this many identical cases."
    )
    weight: str | None = option("Rows", "text", "EXPR", "Survey or precision weights.")
    event: str | None = option(
        "Rows", "text", "EXPR", "The response is a duration, finished only where this is true."
    )
    cluster: str | None = option(
        "Rows", "text", "COL", "Rows that share a value are not independent."
    )
    within: tuple[str, ...] = option(
        "Rows", "texts", "COL", "Compare rows only within these groups."
    )

    exclude: tuple[str, ...] = option(
        "Reading", "texts", "COL", "Keep a column out of the report; * matches any text."
    )
    categorical: tuple[str, ...] = option("Reading", "texts", "COL", "Treat a column as groups.")
    missing: tuple[str, ...] = option("Reading", "texts", "VALUE", "A value that means missing.")
    codes: tuple[str, ...] = option(
        "Reading", "texts", "COL", "Use the numbers behind an SPSS or Stata column's labels."
    )
    table: str | None = option("Reading", "text", "NAME", "The table or view of a database.")
    query: str | None = option("Reading", "text", "SQL", "A SELECT that gives the table.")
    timeout: float = option(
        "Reading", "number", "SECONDS", "The time limit of a download or a query.", 120
    )
    sheet: str | None = option("Reading", "text", "NAME", "The sheet of a workbook.")
    encoding: str | None = option("Reading", "text", "NAME", "The encoding of a text file.")
    delimiter: str | None = option("Reading", "text", "C", "The character between cells.")
    decimal: str | None = option("Reading", "text", "C", "The decimal mark: '.' or ','.")
    date_order: str | None = option("Reading", "text", "dmy|mdy", "How to read 01/02/2024.")
    elapsed: str | None = option("Reading", "text", "h:mm|m:ss", "How to read the time 12:34.")
    header_row: int | None = option("Reading", "integer", "N", "The header's row, from 1.")

    title: str | None = option("Appearance", "text", "TEXT", "The report's title.")
    author: str | None = option("Appearance", "text", "TEXT", "Who the report is from.")
    note: tuple[str, ...] = option("Appearance", "texts", "TEXT", "Your own words on page one.")
    sections: tuple[str, ...] = option(
        "Appearance", "texts", "LIST", "Page one and only these; summary alone gives one page."
    )
    logo: str | None = option("Appearance", "path", "FILE", "A PNG, JPEG or SVG for page one.")
    label: tuple[str, ...] = option("Appearance", "texts", "COL=Text", "What to call a column.")
    paper: str = option("Appearance", "text", "a4|letter", "The PDF's paper size.", "a4")
    templates: str | None = option(
        "Appearance", "path", "DIR", "Files here replace the built-in templates."
    )

    output: str = option("Output", "path", "DIR", "The folder to write to.", "reports", "-o")
    name: str | None = option("Output", "text", "NAME", "The files' name; else the data file's.")
    format: tuple[str, ...] = option(
        "Output", "texts", "LIST", "Which files to write; also docx, xlsx and csv.", FORMATS[:3]
    )
    email: tuple[str, ...] = option("Output", "texts", "ADDRESS", "Send the report here.")
    attach: tuple[str, ...] = option("Output", "texts", "LIST", "Formats to mail beside the PDF.")
    eml: str | None = option("Output", "path", "FILE", "Write the email to a file.")
    fail_on_warning: bool = option("Output", "flag", "", "Exit 4 when a check warns.")

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> "Spec":
        """A Spec from options, TOML keys or keywords. None stands for the default."""
        for key in keywords:
            if key not in OPTIONS:
                raise InputError(f"There is no option '{key}'.{did_you_mean(key, OPTIONS)}")
        given = ((key, value) for key, value in keywords.items() if value is not None)
        spec = cls(**{key: value_of(key, OPTIONS[key], value) for key, value in given})
        _refuse_contradictions(spec)
        return spec

    @property
    def rules_of_thumb(self) -> tuple[tuple[float, float], ...]:
        """Each --line as (slope, intercept)."""
        return tuple(filter(None, map(slope_and_intercept, self.line)))

    @property
    def has_figures(self) -> bool:
        return not {"html", "pdf", "docx"}.isdisjoint(self.format)

    @property
    def window(self) -> tuple[int, float] | None:
        """--last as calendar months and days."""
        return None if self.last is None else months_and_days(self.last)


OPTIONS: dict[str, Option] = {item.name: item.metadata["option"] for item in fields(Spec)}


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
