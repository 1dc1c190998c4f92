"""The columns that order rows in time, and those that name a panel's series."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fitreport.columns.roles import CODE_NAME, counts_up, is_identifier, is_whole, varies, words_of
from fitreport.numerics.arrays import Floats, Ints, few_distinct
from fitreport.read.table import Column, Table

C = TypeVar("C", bound=Column)

_LARGEST = 1e15  # of a counter
REGULAR = 0.7  # the share of steps in time that must be of the usual length
_PERIOD_NAME = re.compile(
    r"^(t|time|zeit|temps|tiempo|period|step|tick|wave)"
    r"( ?(step|point|no|nr|num|number|index|idx|id))?$|"
    r"(^| )(day|week|wk|month|quarter|qtr|year|hour|period|tag|woche|monat|jour|semaine|mois|"
    r"semana|mes)( (no|nr|num|number|index|idx|id))?$"
)
_TRAIT_NAME = re.compile(r"built|build|constr|born|birth|found|model|made|manuf|remod|renov|hire")
_YEAR_NAME = re.compile(
    r"(?i)(^|[\W_])(year|yr|fy|jahr|jaar|année|annee|año|anno|ano|år)($|[\W_])|^(time|date)$"
)
ROW_ORDER = "row number"  # in place of a formula


def is_year(column: Column) -> bool:
    """Years, whole or with decimals, by their range and either their name or their even steps."""
    if column.kind != "number" or not _lies_between(column, 1500, 2200):
        return False
    return bool(_YEAR_NAME.search(column.name)) or counts_up(column) or _in_parts_of_years(column)


def _lies_between(column: Column, low: float, high: float) -> bool:
    parts = (column.values[:100], column.values)
    return not any(((part < low) | (part > high)).any() for part in parts) and bool(
        column.present.any()
    )


def _in_parts_of_years(column: Column) -> bool:
    steps = np.diff(column.values[:100])
    return len(steps) > 7 and any((np.abs(steps * parts - 1) < 0.13).all() for parts in (4, 12))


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


def _is_regular(distinct: Floats) -> bool:
    steps = np.diff(distinct)
    usual = np.median(steps) if len(steps) else 0
    return bool(usual and np.mean(np.abs(steps / usual - 1) < 0.15) >= REGULAR)


def _is_even(rows: Ints) -> bool:
    """Whether periods have the same number of rows, as they do by design and not by chance."""
    return bool(np.mean(rows == np.median(rows)) >= REGULAR)


def counts_rows(column: Column) -> bool:
    """Whether it goes up by one from row to row, but for a few that are left out."""
    if column.kind != "number" or not _lies_between(column, -_LARGEST, _LARGEST):
        return False
    return all(
        (steps > 0).all() and np.mean(steps == 1) >= REGULAR
        for steps in (np.diff(column.values[:200]), np.diff(column.values))
    ) and bool(column.values[0] <= 1 or is_identifier(column) or _is_named_period(column))


def ticks(column: Column) -> bool:
    """Whether it rises by the same step in every row, which a sorted measurement never does."""
    if column.kind != "number" or not _lies_between(column, -_LARGEST, _LARGEST):
        return False
    steps = (np.diff(part) for part in (column.values[:200], column.values))
    return all(0 < one.max() < 1.2 * one.min() for one in steps)


def _is_named_period(column: Column) -> bool:
    return bool(_PERIOD_NAME.search(words_of(column.name)))


def counts_periods(column: Column) -> bool:
    """Whether it numbers evenly filled periods, and is named as if it did."""
    if column.kind != "number" or not _is_named_period(column) or not column.present.all():
        return False
    if not _lies_between(column, -_LARGEST, _LARGEST):
        return False
    distinct, rows = np.unique(column.values, return_counts=True)
    # The months of several years repeat too, but do not stand together.
    together = np.count_nonzero(np.diff(column.values)) < len(distinct)
    in_turn = together or len(distinct) not in (7, 12, 24)
    return len(distinct) >= 6 and in_turn and _is_regular(distinct) and _is_even(rows)


def file_order(table: Table, after: int = 0) -> Column:
    name, taken = "row number", {column.name for column in table.columns}
    while name in taken:
        name += "_"
    return Column(name, "number", after + np.arange(1.0, len(table.lines) + 1), formula=ROW_ORDER)


def is_trait(year: Column, columns: Sequence[Column]) -> bool:
    """Whether a year describes its row, as a house's does, and does not say when it was seen."""
    values = year.values[year.present]
    distinct, period, rows = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) < 2 or (_is_regular(distinct) and _is_even(rows)):
        return False
    if _TRAIT_NAME.search(words_of(year.name)):
        return True
    steps = np.diff(values)
    if min(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)) <= 0.02 * len(distinct):
        return False  # records pile up in the order in which they are made
    if len(distinct) == len(values):
        return not _is_named_period(year)
    others = [column for column in columns if column is not year]
    return not year.present.all() or series_column(others, period, len(distinct)) is None
