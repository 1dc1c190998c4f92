"""A year in one column and its month or quarter in another, joined into one clock."""

import re
from dataclasses import replace

import numpy as np

from fitreport.columns import clocks
from fitreport.columns.roles import is_whole, varies, words_of
from fitreport.numerics.arrays import Floats
from fitreport.read.table import Column, Table
from fitreport.read.values.calendar_words import MONTHS

_PART_NAMES = {
    12: re.compile(r"(^| )(month|mon|mo|mth|monat|mois|mes)( |$)"),
    4: re.compile(r"(^| )(quarter|qtr|q|quartal|trimestre)( |$)"),
}
_QUARTER = re.compile(r"(?i)(?:q|qtr|quarter) ?([1-4])")
JOINED = "year with decimals"  # in place of a formula


def with_joined_clock(table: Table) -> Table:
    """Otherwise the months would pass for the series of a panel, and a year for one moment."""
    columns = [c for c in table.columns if not (c.doubt or c.sources or c.hidden)]
    years = clocks.candidates(columns)
    if len(years) != 1 or not is_whole(year := years[0]):
        return table
    for part in columns:
        found = joined(year, part) if _spans_a_year(part) else None
        if found is not None and all(column.name != found.name for column in table.columns):
            return replace(table, columns=(*table.columns, found))
    return table


def joined(year: Column, part: Column) -> Column | None:
    if (share := _share_of_year(part)) is None:
        return None
    name, sources = f"{year.name} and {part.name}", frozenset([year.name, part.name])
    return Column(name, "number", year.values + share, sources=sources, formula=JOINED)


def is_joined(column: Column) -> bool:
    return column.formula == JOINED


def _spans_a_year(column: Column) -> bool:
    if column.kind == "category":
        return 2 < len(column.levels) <= 12
    parts = _parts_by_name(column)
    if not (parts and is_whole(column) and varies(column)):
        return False
    return bool(np.nanmin(column.values) == 1 and np.nanmax(column.values) == parts)


def _parts_by_name(column: Column) -> int:
    return next((n for n, name in _PART_NAMES.items() if name.search(words_of(column.name))), 0)


def _share_of_year(column: Column) -> Floats | None:
    if column.kind == "category":
        months = [MONTHS.get(level.casefold().rstrip(".")) for level in column.levels]
        quarters = [found and int(found[1]) for found in map(_QUARTER.fullmatch, column.levels)]
        for places, parts in ((months, 12), (quarters, 4)):
            if all(places):
                return np.asarray((np.array([*places, np.nan], float)[column.values] - 1) / parts)
        return None
    return (column.values - 1) / parts if (parts := _parts_by_name(column)) else None
