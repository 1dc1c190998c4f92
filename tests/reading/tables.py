"""Plain views of a loaded table, for comparing with what a test expects."""

import csv
import io

import numpy as np

from fitreport.read.categories import as_category
from fitreport.read.names import find_column


def shown(column):
    """Numbers as floats, dates and levels as text, and None where missing."""
    if column.kind == "number":
        return [None if np.isnan(value) else value for value in column.values.tolist()]
    column = as_category(column)
    return [column.levels[code] if code >= 0 else None for code in column.values]


def values(table, name):
    return shown(find_column(table, name))


def content(table):
    return {column.name: shown(column) for column in table.columns}


def left_out(table):
    return sorted(line for rows in table.left_out for line in rows.lines.tolist())


def text(rows, delimiter=",", end="\n", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=end, **options).writerows(rows)
    return out.getvalue()
