"""Plain views of a loaded table, for comparing with what a test expects."""

import csv
import io

import numpy as np
import openpyxl

from fitreport.columns.selection import subset
from fitreport.read.categories import as_category
from fitreport.read.names import find_column
from fitreport.spec import Spec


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


def one_column(cells, name="v"):
    return text([[name, "n"], *[[cell, at * 7 % 11] for at, cell in enumerate(cells)]])


def workbook(rows, edit=lambda sheet: None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(out)
    return out.getvalue()


def where(table, condition):
    """The lines that meet it."""
    return subset(table, Spec.of({"where": condition})).lines.tolist()
