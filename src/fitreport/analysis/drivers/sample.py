"""The rows that the search uses: of a large table, a sample that their order cannot change."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints, dense_codes

_ROWS = (40_000, 200_000)  # the larger is for rare outcomes
_EVENTS = 2_000
_MOST_HASHED = 40
_ODD = np.uint64(0x9E3779B97F4A7C15)


def sampled(data: Dataset) -> Dataset:
    rarer = min(int(np.count_nonzero(data.y != end)) for end in (0, data.y.max()))
    size = int(np.clip(_EVENTS * data.n / max(rarer, 1), *_ROWS))
    if data.n <= 1.25 * size:
        return data
    # Small groups must stay whole, or there would be nothing to compare within them.
    groups = [c for c in data.sampling.within if dense_codes(c.values).max() > size / 50][:1]
    columns = sorted(data.unpooled, key=lambda column: column.name)[:_MOST_HASHED]
    keys = _hashed(groups) if groups else _told_apart(_hashed([data.response, *columns]))
    return _taken(data, np.flatnonzero(keys <= np.partition(keys, size - 1)[size - 1]))


def _mixed(keys: np.ndarray) -> np.ndarray:
    keys = (keys ^ (keys >> np.uint64(32))) * _ODD
    return np.asarray(keys ^ (keys >> np.uint64(29)))


def _hashed(columns: list[Variable]) -> np.ndarray:
    keys = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        if column.categorical:
            texts = [zlib.crc32(level.encode(errors="replace")) for level in (*column.levels, "")]
            keys += np.array(texts, np.uint64)[column.values]
        else:
            keys += np.nan_to_num(column.values).view(np.uint64)
        keys = _mixed(keys)
    return _mixed(keys)


def _told_apart(keys: np.ndarray) -> np.ndarray:
    """Equal rows are numbered, so that they are not all in or all out."""
    order = np.argsort(keys)
    earlier = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    keys[order] += earlier.astype(np.uint64) * _ODD
    return _mixed(_mixed(keys))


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
