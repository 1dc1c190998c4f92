"""Rows in an order in time that no date gives: by a counter, or as they stand in the file."""

from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Reading
from fitreport.checks.independence import FEWEST_PAIRS, LEAST_SERIAL
from fitreport.checks.trend import CLEAR_DRIFT
from fitreport.checks.verdict import HINT, SURE
from fitreport.columns import clocks
from fitreport.columns.dataset import Dataset
from fitreport.columns.sorting import Sorting
from fitreport.numerics.arrays import Floats, Ints, correlation
from fitreport.numerics.serial import serial_within
from fitreport.read.table import Column

_LEAST_TREND = 0.3  # a correlation with the order
_LEAST_APART = 0.01  # of the predictor's variance, from the order itself
_LEAST_PRODUCT = 0.17  # of the two correlations: the variance of a slope is then 1.4 times as large


@dataclass(frozen=True, eq=False)
class Sequence:
    """An order that may be one in time."""

    column: Column | None  # None for the file's own
    values: Floats
    is_time: bool  # a date or a year, or a counter whose name says so

    @classmethod
    def of(cls, data: Dataset) -> "Sequence":
        if data.time is not None and data.order is not None:
            return cls(data.time, data.order.period.astype(float), True)
        outcome = {data.response.name, *data.response.sources}
        columns = [
            column
            for column in (*data.predictors, *data.unpooled)
            if not (column.name in outcome or column.sources or column.doubt)
        ]
        if (named := next(filter(clocks.counts_periods, columns), None)) is not None:
            return cls(named, named.values, True)
        counters = (*filter(clocks.counts_rows, columns), *filter(clocks.ticks, data.spare))
        counter = next(iter(counters), None)
        return cls(counter, data.lines.astype(float) if counter is None else counter.values, False)

    def followed(self, reading: Reading, as_predictor: bool = False) -> Reading | None:
        column, table = self.column, reading.table
        if column is None:
            column = clocks.file_order(table)
            reading = replace(reading, table=replace(table, columns=(*table.columns, column)))
        more = (column.name,) * as_predictor
        return reading.with_options(time=column.name, x=(*reading.predictors, *more))


def in_sequence(reading: Reading) -> Assumed | None:
    data, fit, drawn = reading.data, reading.fitted.fit, reading.data.sampling
    if data.time or drawn.cluster or drawn.within or drawn.count or drawn.event:
        return None
    if data.n <= FEWEST_PAIRS or fit.exact or fit.diverging is not None or data.copies is not None:
        return None
    sequence = Sequence.of(data)
    rows = np.argsort(sequence.values, kind="stable")
    if not np.diff(sequence.values[rows]).all():
        return None
    if not (_echoes if sequence.is_time else _echoes_unexplained)(reading, rows):
        return None
    if (timed := sequence.followed(reading)) is None:
        return None
    if not (timed.diagnosis.dependent or timed.diagnosis.trend):
        return None
    if sequence.is_time and timed.data.time is not None:
        return Assumed(
            timed,
            f"In order of {timed.data.time.label}, each row resembles the one before it, so the "
            "answer treats the rows as a series in time. That widens the intervals.",
        )
    return Assumed(
        timed,
        "Neighbouring rows resemble one another, as they do in a series in time. The answer "
        "allows for that, which widens the intervals."
        + " If the file is merely sorted, use --as-typed."
        * bool(timed.diagnosis.spurious_trend),
    )


def _echoes(reading: Reading, rows: Ints) -> bool:
    residuals = reading.fitted.fit.levelled[rows]
    if serial_within(residuals).r >= LEAST_SERIAL:
        return True
    return _drift_together(reading.data.focus.values[rows].astype(float), residuals)


def _drift_together(x: Floats, residuals: Floats) -> bool:
    """Whether the predictor has a trend, and the response more of one than that accounts for."""
    place, root = np.arange(len(x), dtype=float), np.sqrt(len(x))
    own, left = correlation(x, place), correlation(residuals, place)
    error = np.sqrt(max(1 - own**2, _LEAST_APART)) / root
    return bool(
        abs(own) > max(CLEAR_DRIFT / root, _LEAST_TREND) and abs(left) > CLEAR_DRIFT * error
    )


def _echoes_unexplained(reading: Reading, rows: Ints) -> bool:
    """Whether neighbours are alike beyond what sorting the file would have made them."""
    data = reading.data
    if not _echoes(reading, rows):
        return False
    sorting = Sorting.of(data, rows)
    if sorting.by_the_model or sorting.lists_things:
        return False
    residuals = np.zeros(data.n)
    kept = np.delete(np.arange(data.n), reading.diagnosis.odd.dropped)
    residuals[kept] = reading.diagnosis.working.levelled  # without odd rows and any curve
    residuals = sorting.remainder(residuals[rows])
    if _drift_together(sorting.remainder(data.focus.values[rows].astype(float)), residuals):
        return True
    found = serial_within(residuals, sorting.runs)
    for x in data.predictors:
        values = x.values[rows].astype(float)
        # A predictor that is in order by design is no second witness to an order in time.
        designed = clocks.counts_rows(x) or not np.diff(values)[np.diff(sorting.runs) == 0].any()
        own = serial_within(values, None if designed else sorting.runs)
        clear = found.p < SURE if designed else max(found.p, own.p) < HINT
        # Alike errors mislead only about a predictor whose neighbours are alike too.
        if clear and found.r * own.r >= _LEAST_PRODUCT:
            return True
    return False
