"""The columns that order rows in time, and those that name a panel's series."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fitreport.columns.roles import CODE_NAME, counts_up, is_whole, varies
from fitreport.numerics.arrays import Ints, few_distinct
from fitreport.read.table import Column

C = TypeVar("C", bound=Column)

_YEAR_NAME = re.compile(
    r"(?i)(^|[\W_])(year|yr|fy|jahr|jaar|année|annee|año|anno|ano|år)($|[\W_])|^(time|date)$"
)


def is_year(column: Column) -> bool:
    """Years, whole or with decimals, by their range and either their name or their counting up."""
    if column.kind != "number" or not (_YEAR_NAME.search(column.name) or counts_up(column)):
        return False
    return bool(1500 <= np.fmin.reduce(column.values) <= np.fmax.reduce(column.values) <= 2200)


def candidates(columns: Sequence[C]) -> list[C]:
    """The columns that could order the rows: the dates or, without any, the years."""
    dates = [column for column in columns if column.kind == "date" and varies(column)]
    years = [column for column in columns if is_year(column) and varies(column)]
    copies = all(np.array_equal(year.values, years[-1].values) for year in years)
    return dates or (years[-1:] if copies else years)


def in_order_of_appearance(time: C) -> C:
    """Text such as "2024 Q1" or "Week 3" is taken in the order in which it first appears."""
    if time.kind != "category":
        return time
    codes, first_rows = np.unique(time.values[time.present], return_index=True)
    order = codes[np.argsort(first_rows)]
    places = np.full(len(time.levels) + 1, -1)
    places[order] = np.arange(len(order))
    return replace(time, values=places[time.values], levels=tuple(time.levels[c] for c in order))


def series_column(columns: Sequence[C], period: Ints, periods: int) -> C | None:
    """In a panel, the column with one row for each of its values in each period."""
    if periods == len(period):
        return None
    busiest = np.bincount(period).max()
    for column in columns:
        named = column.kind == "category" or CODE_NAME.search(column.name)
        if 0 < len(column.levels) < busiest or not column.present.all():
            continue
        # A plain number must show itself to be a code by filling most of the grid of periods.
        if column.kind != "category" and not (
            is_whole(column)
            and (named or few_distinct(column.values, int(1.3 * busiest)) is not None)
        ):
            continue
        distinct, codes = np.unique(column.values, return_inverse=True)
        if 2 * len(distinct) <= len(codes) and np.diff(np.sort(codes * periods + period)).all():
            return column
    return None
