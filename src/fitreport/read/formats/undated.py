"""Dates that JSON or a database holds as numbers, such as 20240131."""

import math
import re
from dataclasses import replace

import numpy as np

from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.cells import Cells
from fitreport.read.layout import Layout, Untyped
from fitreport.read.values.date_numbers import dates_from_numbers
from fitreport.read.values.drafts import Parsed

_MOMENT_HEADER = re.compile(r"(?i:date|time|stamp|^day$|_at$)|[a-z]At$")
_MILLISECONDS = 3e11, 4e12  # since 1970, as pandas and JavaScript write them: 1979 to 2096


def with_dates(layout: Layout) -> Layout:
    return replace(layout, columns=list(map(_dated, layout.columns)))


def _dated(untyped: Untyped) -> Untyped:
    column, values = untyped.column, untyped.column.values
    if untyped.cells or untyped.digits or column.kind != "number" or not column.present.any():
        return untyped
    parsed = Parsed("number", values, np.zeros(len(values), bool), column.unit)
    if dates_from_numbers(column.name, parsed).kind == "date":
        # As text, it is typed like a CSV's column, whatever the options make of it.
        texts = ["" if math.isnan(v) else repr(v).removesuffix(".0") for v in values.tolist()]
        return Untyped(column, Cells.of(texts))
    low, high = _MILLISECONDS
    if _MOMENT_HEADER.search(column.name) and low < np.nanmin(values) <= np.nanmax(values) < high:
        return Untyped(replace(column, kind="date", values=values / (1000 * SECONDS_PER_DAY)))
    return untyped
