"""The first predictor's line in each group of a column."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Floats
from fitreport.numerics.inference import Estimate, Estimates


@dataclass(frozen=True, eq=False)
class GroupLine:
    slope: Estimate
    centre: float
    height: float
    covariance: Floats  # of the height and the slope
    df: float
    x_range: tuple[float, float]

    @property
    def intercept(self) -> float:
        return self.height - self.slope.value * self.centre

    @property
    def intercept_se(self) -> float:
        """Rough, and only for the digits that it deserves."""
        return math.hypot(math.sqrt(max(self.covariance[0, 0], 0)), self.centre * self.slope.se)

    def band(self, x: Floats, confidence: float) -> Estimates:
        rows = np.array([np.ones(len(x)), x - self.centre])
        se = np.sqrt(np.maximum(((self.covariance @ rows) * rows).sum(axis=0), 0))
        return Estimates.of(self.height + self.slope.value * rows[1], se, self.df, confidence)


@dataclass(frozen=True, eq=False)
class Group:
    codes: tuple[int, ...]  # its level in each of the grouping's columns
    level: tuple[str, ...]
    n: int
    line: GroupLine | None  # None for a group that is too small or too uniform


@dataclass(frozen=True, eq=False)
class Grouping:
    by: tuple[Variable, ...]
    groups: tuple[Group, ...]
    asked: bool
    p_alone: float = math.nan  # the robust test that the slopes are equal
    p_classical: float = math.nan
    common: Estimate | None = None  # one slope within all groups
    sizeable: bool = False  # the slopes are far enough apart to matter
    p: float = math.nan  # adjusted for the scan, if it was found by one
    slopes_differ: bool = False
    reversal: bool = False
    vanishes: bool = False  # the overall slope is clear, and is not there within groups

    @property
    def fitted(self) -> list[tuple[Group, GroupLine]]:
        return [(group, group.line) for group in self.groups if group.line is not None]

    @property
    def surest_gap(self) -> tuple[int, int]:
        """The places in `fitted` of a high and a low slope. A small group's is often extreme."""
        slopes, errors = np.array([(line.slope.value, line.slope.se) for _, line in self.fitted]).T
        gaps = np.subtract.outer(slopes, slopes) / (
            np.hypot.outer(errors, errors) + 1e-12 * np.ptp(slopes)
        )
        return divmod(int(gaps.argmax()), len(slopes))

    @property
    def notable(self) -> bool:
        return self.slopes_differ or self.reversal or self.vanishes

    @property
    def column(self) -> Variable:
        """The groups as one column."""
        if len(self.by) == 1:
            return self.by[0]
        inner, outer = self.by
        codes = np.full((len(inner.levels), len(outer.levels)), -1)
        for place, group in enumerate(self.groups):
            codes[group.codes] = place
        return replace(
            inner,
            name=f"{inner.name},{outer.name}",
            label=f"{inner.label} and {outer.label}",
            symbol=f"{inner.symbol} and {outer.symbol}",
            values=codes[inner.values, outer.values],
            levels=tuple(", ".join(group.level) for group in self.groups),
            sources=frozenset(),
        )
