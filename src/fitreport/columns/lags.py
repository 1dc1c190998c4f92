"""For lag(): the row that lies some periods earlier in the same series."""

import numpy as np

from fitreport.columns import clocks
from fitreport.errors import InputError
from fitreport.numerics.arrays import Floats, Ints, crossed, dense_codes
from fitreport.read.names import find_column, match_column
from fitreport.read.table import Column, Table
from fitreport.spec import Spec


def earlier_rows(table: Table, spec: Spec, periods: int) -> Ints:
    """For each row, its place; -1 where the series has no row then."""
    time = _time(table, spec)
    dated = np.flatnonzero(time.present)
    period = _periods(time, time.values[dated].astype(float))
    keys = _series(table, spec, time, dated, period) * (period.max() + periods + 1) + period
    order = np.argsort(keys)
    places = np.minimum(np.searchsorted(keys[order], keys - periods), len(keys) - 1)
    rows = np.full(len(time.values), -1)
    rows[dated] = np.where(keys[order][places] == keys - periods, dated[order][places], -1)
    return rows


def _time(table: Table, spec: Spec) -> Column:
    if spec.time is not None:
        return clocks.in_order_of_appearance(find_column(table, spec.time))
    found = clocks.candidates([c for c in table.columns if not (c.doubt or c.sources or c.hidden)])
    if len(found) != 1:
        raise InputError("lag() needs the one column that orders the rows. Name it with --time.")
    return found[0]


def _periods(time: Column, values: Floats) -> Ints:
    """Numbered so that a period without any row leaves a gap."""
    distinct, codes = np.unique(values, return_inverse=True)
    steps = np.diff(distinct)
    if time.kind == "date" and len(distinct) > 10 and (distinct % 1 == 0).all():
        days = distinct.astype("datetime64[D]")
        if np.median(steps) == 1 and np.is_busday(days).all():
            steps = np.busday_count(days[:-1], days[1:]).astype(float)
    lengths = steps / np.median(steps) if len(steps) else steps
    if len(steps) and np.mean(np.abs(lengths - 1) < 0.15) >= clocks.REGULAR:
        return np.asarray(
            np.append(0, np.cumsum(np.clip(np.round(lengths), 1, 1e6))).astype(np.intp)[codes]
        )
    return codes


def _series(table: Table, spec: Spec, time: Column, dated: Ints, period: Ints) -> Ints:
    def is_panel(series: Ints) -> bool:
        return bool(np.diff(np.sort(series * (period.max() + 1) + period)).all())

    series = np.zeros(len(dated), np.intp)
    for name in filter(None, (spec.cluster, *spec.within, *spec.by)):
        column = match_column(table.columns, name)
        if column is not None and column.name != time.name and not is_panel(series):
            codes = dense_codes(np.nan_to_num(column.values[dated], nan=-1))
            series = crossed(series, codes)
    if is_panel(series):
        return series
    columns = [
        Column(c.name, c.kind, c.values[dated], c.levels) for c in table.columns if not c.hidden
    ]
    ranks = dense_codes(period)
    if (found := clocks.series_column(columns, ranks, int(ranks.max()) + 1)) is None:
        raise InputError(
            "lag() cannot tell which earlier row is meant, since several rows share a value of "
            f"'{time.name}'. Name the columns that make up a series with --cluster or --within."
        )
    return dense_codes(found.values)
