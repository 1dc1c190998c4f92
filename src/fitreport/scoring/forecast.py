"""Predictions for the times after a series ends, from its recent trend and its seasons."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fitreport.model.families import Family
from fitreport.model.frame import Columns
from fitreport.model.predict import Intervals, Model, predict
from fitreport.numerics.arrays import Floats
from fitreport.scoring.inputs import Remark


@dataclass(frozen=True, eq=False)
class Clock:
    """Counts whole periods from the series' last one, which is 0."""

    column: str
    last: float  # on its scale
    step: float
    scale: Literal["values", "months"] = "values"
    part: str | None = None  # a column of months or quarters, beside one of years
    shares: Floats | None = None  # of a year, for each value or level of that

    def times(self, columns: Columns) -> Floats:
        values = np.asarray(columns[self.column], float)
        if self.part is None or self.shares is None:
            return values
        return np.asarray(
            values + self.shares.take(columns[self.part].astype(np.intp), mode="clip")
        )

    def periods(self, times: Floats) -> Floats:
        if self.scale == "months":
            days = np.floor(times.clip(-1e7, 1e7)).astype(np.int64).astype("datetime64[D]")
            times = days.astype("datetime64[M]").astype(np.int64).astype(float)
        return np.asarray(np.floor((times - self.last) / self.step + self.rounding))

    @property
    def rounding(self) -> float:
        """A date belongs to the period that it falls in, and a rounded decimal to the nearest."""
        return 1e-3 if self.scale == "months" or self.last % 1 == self.step % 1 == 0 else 0.5

    def time_of(self, periods: Floats) -> Floats:
        places = self.last + periods * self.step
        if self.scale == "values":
            return places
        return places.astype(np.int64).astype("datetime64[M]").astype("datetime64[D]").astype(float)


def possible(family: Family, values: Floats) -> Floats:
    """A series that grows may pass the highest value so far."""
    low, high = family.bounds
    return np.asarray(np.clip(values, low, np.inf if family.link.name == "log" else high))


@dataclass(frozen=True, eq=False)
class Forecast:
    clock: Clock
    ends: Floats  # a row each for the mean and the two ends of its range, by periods ahead
    cycle: int  # periods after which its seasons repeat
    scatter: bool  # a period has several rows, which scatter about its mean
    held: dict[str, float]  # the model's columns of time, at the series' end
    usual: dict[str, float]  # its other columns, at the values that the series is adjusted to

    def at(self, ahead: Floats) -> Floats:
        """Past its last period, the last cycle repeats with the same rise, and the range widens."""
        count = self.ends.shape[1]
        cycles = np.maximum(np.ceil((ahead - count) / self.cycle), 0)
        place = (ahead - cycles * self.cycle - 1).astype(np.intp)
        mean, low, high = self.ends[:, place]
        moved = mean + cycles * (self.ends[0, -1] - self.ends[0, -1 - self.cycle])
        wider = ahead / (place + 1)
        return np.array([moved, moved - (mean - low) * wider, moved + (high - mean) * wider])

    def over(self, model: Model, columns: Columns, found: Intervals) -> Intervals:
        """The model's own predictions, with those for future rows replaced."""
        count, link = len(found.mean), model.family.link
        ahead = np.broadcast_to(self.clock.periods(self.clock.times(columns)), count)
        if not len(rows := np.flatnonzero(ahead > 0)):
            return found
        own = {name: values[rows % len(values)] for name, values in columns.items()}
        own |= {
            name: np.full(len(rows), value, own[name].dtype) for name, value in self.held.items()
        }
        usual = own | {
            k: np.full(len(rows), value, own[k].dtype) for k, value in self.usual.items()
        }
        base, other = (link.mean(model.matrix(one) @ model.beta) for one in (usual, own))
        size = own.get(model.size or "", np.ones(1))
        mean, low, high = (link.carry(end, base, other) * size for end in self.at(ahead[rows]))
        now = predict(model, own)
        below, above = (np.zeros(len(rows)) * now.row_low,) * 2  # NaN if rows have no range
        if self.scatter:
            growth = mean / now.mean if link.name == "log" else 1.0
            below, above = (now.mean - now.row_low) * growth, (now.row_high - now.mean) * growth
        new = (
            mean,
            low,
            high,
            mean - np.hypot(mean - low, below),
            mean + np.hypot(high - mean, above),
        )
        old = [np.array(np.broadcast_to(values, count)) for values in vars(found).values()]
        for values, ends in zip(old, new, strict=True):
            values[rows] = possible(model.family, ends / size) * size
        return Intervals(*old)

    def remarks(self, columns: Columns, remarks: list[Remark]) -> list[Remark]:
        """A future time is outside the data by its nature."""
        ahead = self.clock.periods(self.clock.times(columns))
        own = f"{self.clock.column} is outside"
        kept = [
            replace(r, rows=r.rows & (ahead <= 0)) if r.text.startswith(own) else r for r in remarks
        ]
        return [*kept, Remark(ahead > 0, "a forecast, outside the range of the data's dates")]
