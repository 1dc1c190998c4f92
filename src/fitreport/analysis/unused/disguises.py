"""Columns that are the response in disguise, and so explain it only by arithmetic."""

from collections.abc import Sequence

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats

_ROWS = 400
_MOST_TOGETHER = 30
_SPARE_ROWS = 8
_LEFT = 1e-3  # of the variation that the predictors leave: room for rounding, and no more
_OFTEN, _MOSTLY, _MOST_MISSING = 0.2, 0.7, 0.1  # shares of the rows
_SEVERAL_VALUES, _MANY_VALUES = 10, 30
_FEWEST_ON_A_SIDE = 5


def disguises(data: Dataset, fitted: Fitted, columns: Sequence[Variable]) -> set[str]:
    """The names of its parts, its restatements and its own earlier or later values."""
    numeric = [column for column in columns if column.kind == "number"]
    if data.success is not None:
        return {column.name for column in numeric if _was_cut(column.values, data.y)}
    y = data.response.plain(data.y)
    found = {c.name for c in numeric for form in (y, data.y) if _is_shifted(c.values, form)}
    found |= {column.name for column in numeric if _is_often_equal(column.values, y)}
    rows = np.unique(np.linspace(0, data.n - 1, _ROWS).astype(np.intp))
    known = [x.values[rows] for x in (*data.predictors, *data.sampling) if not x.categorical]
    matrix = fitted.design.matrix(fitted.frame.take(rows).columns)
    given = np.column_stack([np.ones(len(rows)), matrix, *known])
    pool = {column.name: column.values[rows] for column in numeric[:_MOST_TOGETHER]}
    found |= _parts(y[rows], given, pool)
    if y.min() > 0:  # in logs, products and ratios are sums too
        given = np.column_stack([given, *(np.log(x) for x in known if x.min() > 0)])
        logs = {f"log {name}": np.log(x) for name, x in pool.items() if not (x <= 0).any()}
        found |= {n.removeprefix("log ") for n in _parts(np.log(y[rows]), given, logs)}
        found |= _parts(np.log(y[rows]), given, pool)
    return found


def _was_cut(values: Floats, outcome: Floats) -> bool:
    """Whether the two outcomes are just its high and its low values."""
    one, other = (values[(outcome == side) & ~np.isnan(values)] for side in (0, 1))
    return min(len(one), len(other)) >= _FEWEST_ON_A_SIDE and (
        one.max() < other.min() or other.max() < one.min()
    )


def _is_often_equal(values: Floats, y: Floats) -> bool:
    """As a second measurement of it is, or a part that is often the whole."""
    if not y.any() or (values == y)[y != 0].mean() < _OFTEN:
        return False
    # Among a few small numbers, ties are common anyway.
    return len(np.unique(y)) >= _MANY_VALUES or not (values > y).any()


def _is_shifted(values: Floats, y: Floats) -> bool:
    values, y = values[:_ROWS], y[:_ROWS]
    return len(np.unique(y)) >= _SEVERAL_VALUES and any(
        np.mean(np.isclose(a[lag:], b[:-lag], atol=0)) > _MOSTLY
        for a, b in ((values, y), (y, values))
        for lag in (1, 2, 3, 4)
    )


def _parts(y: Floats, given: Floats, pool: dict[str, Floats]) -> set[str]:
    """Those that, alone or with others of the pool and the given columns, add up to y."""

    def adds_up(names: list[str]) -> bool:
        matrix = np.column_stack([given, *(pool[name] for name in names)])
        rows = np.isfinite(matrix).all(axis=1)
        if not names or rows.sum() < matrix.shape[1] + _SPARE_ROWS:
            return False
        return _left(y[rows], matrix[rows]) < _LEFT * _left(y[rows], given[rows])

    found = {name for name in pool if adds_up([name])}
    complete = [name for name, values in pool.items() if np.isnan(values).mean() < _MOST_MISSING]
    while adds_up(needed := [name for name in complete if name not in found]):
        for name in needed[::-1]:
            if adds_up(rest := [other for other in needed if other != name]):
                needed = rest
        found |= set(needed)
    return found


def _left(y: Floats, matrix: Floats) -> float:
    scaled = matrix / np.maximum(np.abs(matrix).max(axis=0), 1e-300)
    return float(np.linalg.norm(y - scaled @ np.linalg.lstsq(scaled, y, rcond=1e-10)[0]) ** 2)
