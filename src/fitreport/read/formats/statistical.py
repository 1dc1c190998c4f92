"""SPSS, Stata and SAS files, with their labels. Their declared missing codes are missing."""

import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from fitreport.errors import InputError
from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.formats.frames import frame_layout
from fitreport.read.formats.spss_trial import crashes_its_reader
from fitreport.read.layout import Layout
from fitreport.read.names import match_column, no_such_column
from fitreport.read.sizes import check_shape
from fitreport.read.table import Column
from fitreport.read.values.missing import missing_numbers
from fitreport.spec import Spec

_READERS: dict[str, Any] = {
    "SPSS": pyreadstat.read_sav,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "XPORT": pyreadstat.read_xport,
}
_SPSS_START, _START = -141_428, -3_653  # 1582-10-14 and 1960-01-01, in days since 1970
_SECOND = 1 / SECONDS_PER_DAY
# Display formats, with a unit in days and where a date counts from. pyreadstat's own conversion
# leaves many of these as numbers, and makes one hour of twenty-five.
_CLOCKS: dict[str, tuple[tuple[str, float, int | None], ...]] = {
    "SPSS": (
        ("[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR", _SECOND, _SPSS_START),
        ("[DM]?TIME", _SECOND, None),
    ),
    "Stata": (
        ("%-?t[cC][Hh][^DdNnYy]*$", _SECOND / 1000, None),
        ("%-?t[cC]", _SECOND / 1000, _START),
        ("%-?t?d", 1, _START),
    ),
    "SAS": (
        ("DATETIME|DATEAMPM|MDYAMPM|NLDATM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)", _SECOND, _START),
        ("(E|B|IS)8601(D[TNXZ]|LX)", _SECOND, _START),
        (r"(TIME|TIMEAMPM|HHMM|MMSS|HOUR|(E|B|IS)8601TM)(?![A-Z])", _SECOND, None),
        (
            r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]"
            r"|(E|B|IS)8601DA|NLDATE|EURDFD[DE]|JULIAN)(?![A-Z])",
            1,
            _START,
        ),
    ),
}
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
_LONGEST_CAPTION = 50  # a whole question would swamp the sentences


def read_statistical(place: str, kind: str, data: bytes, spec: Spec) -> Layout:
    damaged = InputError(f"The {kind} file {place} is damaged or cut short. Save it again.")
    if kind == "SPSS" and crashes_its_reader(data, spec.encoding):
        raise damaged
    declared = _read(place, kind, data, spec, metadataonly=True)[1]
    check_shape(place, declared.number_rows or 0, declared.number_columns)
    frame, about = _read(place, kind, data, spec, disable_datetime_conversion=True)
    # A transport file does not count its rows, but it is made of cards of 80 bytes.
    if len(frame) < (declared.number_rows or 0) or (kind == "XPORT" and len(data) % 80):
        raise damaged
    names, captions = about.column_names, _captions(about.column_names_to_labels)
    heads = [Column(name, "number", np.empty(0), aliases=(captions[name],)) for name in names]
    coded = {_named(heads, name) for name in spec.codes}
    for name in names:
        labels = about.variable_value_labels.get(name, {})
        if labels and name not in coded:
            frame[name] = _with_labels(frame[name], labels, spec)
    layout = frame_layout(place, frame)
    columns = []
    for name, untyped in zip(names, layout.columns, strict=True):
        column = replace(untyped.column, aliases=tuple(filter(None, [captions[name]])))
        if len(captions[name]) <= _LONGEST_CAPTION:
            column = replace(column, caption=captions[name])
        if untyped.cells is None:
            column = _timed(column, kind, about.original_variable_types[name] or "")
        columns.append(replace(untyped, column=column, series=None))
    note = f"The file was read as {kind} data, and any codes that it declares missing are missing."
    return replace(layout, columns=columns, notes=[note])


def _read(place: str, kind: str, data: bytes, spec: Spec, **how: bool) -> tuple[pd.DataFrame, Any]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # of columns with one name
            frame, about = _READERS[kind](io.BytesIO(data), encoding=spec.encoding, **how)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise InputError(
            f"The {kind} file {place} is damaged or cut short ({error}). Save it again, or "
            "name the encoding of its text with --encoding."
        ) from None
    return frame, about


def _captions(labels: dict[str, str | None]) -> dict[str, str]:
    """Each variable's label, unless another has the same one or has it as its name."""
    texts = {name: " ".join((label or "").split()) for name, label in labels.items()}
    uses = Counter([*texts.values(), *texts])
    return {name: text if uses[text] == 1 else "" for name, text in texts.items()}


def _named(heads: list[Column], name: str) -> str:
    if (column := match_column(heads, name)) is None:
        raise no_such_column(heads, name)
    return column.name


def _with_labels(codes: "pd.Series[Any]", labels: dict[Any, str], spec: Spec) -> Any:
    """In the order of the codes. A scale with words only at its ends stays numbers."""
    codes = codes.mask(codes.isin([*missing_numbers(spec.missing), *spec.missing, ""]))
    places, present = pd.factorize(codes, sort=True)
    names = [labels.get(code, "").strip() for code in present]
    is_text = any(isinstance(code, str) for code in present[:1])
    if not is_text and 3 * sum(map(bool, names)) <= 2 * len(names):
        return codes
    uses = Counter(name.casefold() for name in names)
    written = [code if is_text else f"{code:.15g}" for code in present]
    levels = [
        f"{name} ({code})"
        if name and (uses[name.casefold()] > 1 or name in written) and name != code
        else name or code
        for name, code in zip(names, written, strict=True)
    ]
    return pd.Categorical.from_codes(places, pd.Index(levels), ordered=True)


def _timed(column: Column, kind: str, shown_as: str) -> Column:
    """Dates and lengths of time, which these files store as numbers with a display format."""
    values = column.values
    for pattern, unit, start in _CLOCKS.get(kind, _CLOCKS["SAS"]):
        if re.match(pattern, shown_as):
            days = values / round(1 / unit)
            if start is None:
                return replace(column, values=days, unit="days", elapsed=True)
            return replace(column, kind="date", values=days + start)
    if not (period := re.match("%-?t([wmqh])", shown_as)):
        return column
    counts = np.nan_to_num(values).astype(np.int64)
    if period[1] == "w":  # Stata's years have 52 weeks, from 1 January
        months, days = counts // 52 * 12, counts % 52 * 7
    else:
        months, days = counts * _STATA_MONTHS[period[1]], 0
    firsts = (np.datetime64("1960-01") + months).astype("datetime64[D]").astype(float)
    return replace(column, kind="date", values=np.where(np.isnan(values), np.nan, firsts + days))
