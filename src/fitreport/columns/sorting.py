"""What a file was sorted by. Sorting makes neighbours alike, as an order in time does."""

from dataclasses import dataclass

import numpy as np

from fitreport.columns import clocks
from fitreport.columns.dataset import Dataset
from fitreport.numerics.arrays import Floats, Ints, Mask, sums_by
from fitreport.read.table import Column

_GLANCE = 5_000
_ONE_WAY = 0.95  # of the steps, since a sorted file may have been added to
_FEWEST_STEPS = 8


@dataclass(frozen=True, eq=False)
class Sorting:
    runs: Ints  # stretches of rows that share their groups
    keys: tuple[Floats, ...]  # the other columns that only rise, or only fall, within those
    by_the_model: bool  # the response or a predictor is such a column
    lists_things: bool  # the rows have names, as countries do and periods do not

    @classmethod
    def of(cls, data: Dataset, rows: Ints) -> "Sorting":
        spare = {column.name for column in data.spare}
        columns = {
            column.name: np.nan_to_num(column.values[rows].astype(float)).clip(-1e100, 1e100)
            for column in data.unpooled
            if column.name == data.response.name
            or not (clocks.counts_rows(column) or (column.name in spare and clocks.ticks(column)))
        }
        borders = np.zeros(len(rows) - 1, dtype=bool)
        for name, values in columns.items():
            if name != data.response.name and _comes_in_runs(values):
                borders |= np.diff(values) != 0
        amounts = (c.name for c in data.unpooled if c.name in columns and not c.categorical)
        keys = {name: columns[name] for name in amounts if _one_way(columns[name], ~borders)}
        modelled = any(c.inputs & keys.keys() for c in (data.response, *data.predictors))
        return cls(
            np.append(0, np.cumsum(borders)),
            tuple(keys.values()),
            modelled or _comes_in_runs(data.y[rows]),
            any(map(_names_things, data.unpooled)),
        )

    def centred(self, values: Floats) -> Floats:
        sizes = np.bincount(self.runs)
        return np.asarray(values - (sums_by(self.runs, values, len(sizes)) / sizes)[self.runs])

    def remainder(self, values: Floats) -> Floats:
        """What neither the groups nor a smooth curve in the sorted columns accounts for."""
        values = self.centred(values)
        if not self.keys:
            return values
        scaled = ((key - key.mean()) / (key.std() or 1) for key in self.keys[:3])
        curves = np.array([self.centred(z**power) for z in scaled for power in (1, 2, 3)]).T
        return np.asarray(values - curves @ np.linalg.lstsq(curves, values, rcond=None)[0])


def _names_things(column: Column) -> bool:
    if len(column.levels) < max(0.8 * len(column.values), 13):
        return False
    labels = column.levels[:200]
    return 2 * sum(any(map(str.isdigit, label)) for label in labels) < len(labels)


def _comes_in_runs(values: Floats) -> bool:
    """Whether it changes from row to row less than half as often as it would if shuffled."""
    shuffled = np.random.default_rng(0).choice(values, _GLANCE)
    return bool(np.mean(np.diff(values) != 0) < 0.5 * np.mean(np.diff(shuffled) != 0))


def _one_way(values: Floats, inside: Mask) -> bool:
    steps = np.diff(values)[inside]
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(up + down >= _FEWEST_STEPS and max(up, down) >= _ONE_WAY * (up + down))
