"""The course of a fitted curve: where it starts, turns or levels off, and ends."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitreport.analysis.values import observed_quantiles, round_places
from fitreport.columns.variable import Variable
from fitreport.model.averages import Averages
from fitreport.model.effects import Profile, profile
from fitreport.model.fitted import Fitted
from fitreport.model.terms import LevelShift
from fitreport.numerics.arrays import Floats

_SMALL_MOVE = 0.12  # of the curve's whole rise and fall
_STRAIGHT, _FLAT_MOVE = 1 / 3, 1.6  # times that small move
_FLAT = 1 / 6  # of the slope on the other side of the knee
_SURE_OF_TURN = 0.02  # the p of the move on either side
_ENDS = 0.02  # of the rows, at either end, where a curve is least sure

Shape = Literal[
    "bends", "levels off", "starts flat", "flattens", "steepens", "turns", "wavers", "steps"
]


@dataclass(frozen=True, eq=False)
class Course:
    shape: Shape
    way: int  # 1 if it rises, or rises first; else -1
    marks: Profile  # at round values near rows: the start, any turn or knee, and the end

    @property
    def widest(self) -> tuple[int, int]:
        """The lowest and the highest mark, the later one first."""
        values = self.marks.means.value
        first, second = sorted((int(values.argmin()), int(values.argmax())))
        return second, first


def course(fitted: Fitted, column: Variable, confidence: float) -> Course:
    averages, values = Averages(fitted, column.name), fitted.frame[column.name]
    if isinstance(term := fitted.design.own[column.name], LevelShift):
        marks = profile(fitted, averages, np.array([values.min(), term.at]), confidence)
        return Course("steps", 1 if marks.means.value[1] > marks.means.value[0] else -1, marks)
    # The course is read where the rows are, so nothing is said of a gap between them.
    x = np.unique(observed_quantiles(values, np.linspace(_ENDS, 1 - _ENDS, 97)))
    x = x if len(x) > 2 else np.unique(observed_quantiles(np.unique(values), np.linspace(0, 1, 9)))
    along = profile(fitted, averages, x, confidence)
    if np.isnan(along.means.value).any():
        return Course("bends", 1, along)
    shape, way, places = _read(along)
    rounded = round_places(column, x[places])
    at = rounded if np.diff(rounded).all() else x[places]
    return Course(shape, way, profile(fitted, averages, at, confidence))


def _read(along: Profile) -> tuple[Shape, int, list[int]]:
    x, y, last = along.x, along.means.value, len(along.x) - 1
    small = _SMALL_MOVE * float(np.ptp(y))
    turns = _turns(y, small)
    # A turn is claimed only if the data are sure of the moves on both sides of it.
    while turns:
        stops = [0, *turns, last]
        ps = [along.compare(b, a).linear.p for a, b in itertools.pairwise(stops)]
        if not (doubt := float(np.nan_to_num(ps).max())) > _SURE_OF_TURN:
            break
        weakest = ps.index(doubt)
        turns = [turn for turn in turns if turn not in stops[weakest : weakest + 2]]
    if len(turns) > 1:
        return "wavers", 1, sorted((int(y.argmin()), int(y.argmax())))
    way = 1 if y[turns[0] if turns else -1] > y[0] else -1
    if turns:
        return "turns", way, [0, turns[0], last]
    bulge = np.abs(y - np.interp(x, x[[0, -1]], y[[0, -1]]))
    if bulge.max() < _STRAIGHT * small or last < 2:
        return "bends", way, [0, last]
    knee = int(np.clip(bulge.argmax(), 1, last - 1))
    before, after = way * (y[knee] - y[0]), way * (y[-1] - y[knee])
    early, late = before / (x[knee] - x[0]), after / (x[-1] - x[knee])
    if late < _FLAT * early and after < _FLAT_MOVE * small:
        return "levels off", way, [0, knee, last]
    if early < _FLAT * late and before < _FLAT_MOVE * small:
        return "starts flat", way, [0, knee, last]
    return "flattens" if late < early else "steepens", way, [0, knee, last]


def _turns(y: Floats, small: float) -> list[int]:
    """Where the curve turns back by more than a small amount."""
    turns, extreme, way = [], 0, 0.0
    for index, value in enumerate(y):
        if way == 0:
            if abs(value - y[0]) > small:
                way, extreme = math.copysign(1, value - y[0]), index
        elif (value - y[extreme]) * way > 0:
            extreme = index
        elif (y[extreme] - value) * way > small:
            turns.append(extreme)
            way, extreme = -way, index
    return turns
