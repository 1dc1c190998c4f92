"""The rows that the search uses: of a large table, a sample that their order cannot change."""

from dataclasses import replace
from functools import cache

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints, dense_codes
from fitreport.read.hashes import hashed, told_apart

_ROWS = (40_000, 200_000)  # the larger is for rare outcomes
_EVENTS = 2_000
_MOST_HASHED = 40


def sampled(data: Dataset) -> Dataset:
    rarer = min(int(np.count_nonzero(data.y != end)) for end in (0, data.y.max()))
    size = int(np.clip(_EVENTS * data.n / max(rarer, 1), *_ROWS))
    if data.n <= 1.25 * size:
        return data
    # Small groups must stay whole, or there would be nothing to compare within them.
    groups = [c for c in data.sampling.within if dense_codes(c.values).max() > size / 50][:1]
    columns = sorted(data.unpooled, key=lambda column: column.name)[:_MOST_HASHED]
    keys = hashed(groups) if groups else told_apart(hashed([data.response, *columns]))
    return _taken(data, np.flatnonzero(keys <= np.partition(keys, size - 1)[size - 1]))


def _taken(data: Dataset, rows: Ints) -> Dataset:
    @cache  # a column that has several roles stays one object
    def cut(column: Variable) -> Variable:
        return column.at(rows)

    return replace(
        data,
        lines=data.lines[rows],
        response=cut(data.response),
        sampling=data.sampling.each(cut),
        cases_each=None if data.cases_each is None else data.cases_each[rows],
        columns=tuple(map(cut, data.columns)),
        unpooled=tuple(map(cut, data.unpooled)),
        row_names=data.row_names and cut(data.row_names),
        groupings=(),
        time=data.time and cut(data.time),
    )
