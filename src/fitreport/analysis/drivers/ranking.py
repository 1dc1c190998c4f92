"""What the report says of the drivers. Text and charts only read this."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.analysis.drawn.binned import Means, means_at, means_in_bins
from fitreport.analysis.drivers.candidates import SetAside
from fitreport.analysis.goodness import area_under_curve
from fitreport.analysis.rivals.trials import FOLDS
from fitreport.analysis.values import observed_quantiles, round_places
from fitreport.columns.privacy import FEWEST_TO_NAME, MISSING_LEVEL, RARE_LEVELS
from fitreport.columns.variable import Variable
from fitreport.model.averages import Averages
from fitreport.model.effects import Comparison, Profile, profile
from fitreport.model.errors import Clustered, Folds
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns, Values
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import Floats, Ints, mean_of

_LOW_AND_HIGH = [0.1, 0.9]
_LOW_TO_HIGH = [0.025, 0.2, 0.35, 0.5, 0.65, 0.8, 0.975]
_MOSTLY = 0.45
_ROWS, _ROWS_FOR_A_PAIR = 8_000, 1_000  # that are averaged over, where each must be gone through
_ONE_WAY = 0.7  # of a curve's whole rise and fall, that its ends must span to stand for it
_LEAST_SHARE = 0.03  # of the rows, for a level to stand for its column
_MOST_LEVELS = 12
_USEFUL, _EXACT = 0.2, 0.999  # shares of the miss of guessing that the model removes


@dataclass(frozen=True, eq=False)
class Shape:
    """The average prediction along one column, with the rest as they are in the rows."""

    fitted: Fitted
    column: Variable  # as the model has it
    rows: Ints  # those that had a value of their own
    confidence: float
    held: Columns | None = None

    def _at(self, x: Values) -> Profile:
        fitted, name = self.fitted, self.column.name
        most = _ROWS_FOR_A_PAIR if self.held else _ROWS if fitted.design.partners(name) else None
        return profile(fitted, Averages(fitted, name, self.held, None, most), x, self.confidence)

    @cached_property
    def places(self) -> Values:
        """Round values from a very low to a very high one, or the levels that enough rows have."""
        column, values = self.column, self.column.values[self.rows]
        if column.categorical:
            rows, order = np.bincount(values, minlength=len(column.levels)), column.sort_order
            enough = rows >= max(min(_LEAST_SHARE, 0.5 / len(order)) * len(values), FEWEST_TO_NAME)
            named = [code for code in order if enough[code] and column.levels[code] != RARE_LEVELS]
            return np.array(named if len(named) > 1 else order)
        x = np.unique(
            np.r_[self._rounded(values, _LOW_AND_HIGH), self._rounded(values, _LOW_TO_HIGH)]
        )
        if len(x) == 1 and np.ptp(values):  # nearly all the rows share one value
            x = np.unique(np.r_[x, self._rounded(values[values != np.median(values)], [0.5])])
        return x if len(x) > 1 else np.array([values.min(), values.max()])

    def _rounded(self, values: Floats, shares: Floats | list[float]) -> Floats:
        return round_places(self.column, observed_quantiles(values, shares))

    @property
    def usual(self) -> tuple[int, int]:
        """Which of the places are the low and the high one."""
        ends = self._rounded(self.column.values[self.rows], _LOW_AND_HIGH)
        low, high = np.minimum(np.searchsorted(self.places, ends), len(self.places) - 1).tolist()
        return low, high

    @cached_property
    def marks(self) -> Profile:
        return self._at(self.places)

    @cached_property
    def _ends(self) -> tuple[int, int, bool]:
        """Which marks to compare, and whether they are the extremes of a curve that turns."""
        means, last = self.marks.means.value, len(self.places) - 1
        lowest, highest = int(means.argmin()), int(means.argmax())
        if last == 1 or lowest == highest:
            return last, 0, False
        if self.column.categorical:
            return highest, lowest, False
        start, end = self.usual
        # Where most happens among the outermost values, the usual ones would miss it.
        if np.ptp(means[start : end + 1]) < _MOSTLY * np.ptp(means):
            start, end = 0, last
        inside = means[start : end + 1]
        if abs(inside[-1] - inside[0]) >= _ONE_WAY * np.ptp(inside):
            return end, start, False
        first, second = sorted((start + int(inside.argmin()), start + int(inside.argmax())))
        return second, first, True

    @property
    def turns(self) -> bool:
        return self._ends[2]

    @cached_property
    def size(self) -> Comparison:
        """From low to high; for a curve that turns, or for levels, between the two extremes."""
        return self.marks.compare(*self._ends[:2])

    @property
    def is_beyond_the_rows(self) -> bool:
        """Whether its size is more than the response's whole range."""
        return bool(abs(self.size.difference.value) > np.ptp(self.fitted.y))

    @cached_property
    def gap(self) -> Comparison | None:
        """For a category with gaps, those against its commonest level."""
        if MISSING_LEVEL not in self.column.levels:
            return None
        rows, missing = np.bincount(self.column.values), self.column.levels.index(MISSING_LEVEL)
        rows[missing] = -1
        return self._at(np.array([rows.argmax(), missing])).compare(1, 0)

    @cached_property
    def whole(self) -> Profile:
        """For drawing: all along a number, or at the commonest levels."""
        column, values = self.column, self.column.values[self.rows]
        if not column.categorical:
            ends = 0.0 if len(values) < 100 else 0.005
            x = observed_quantiles(values, np.linspace(ends, 1 - ends, 21))
            return self._at(np.unique(np.r_[x, np.linspace(x[0], x[-1], 9)]))
        rows = np.bincount(values, minlength=len(column.levels)).astype(float)
        rows[[int(self.size.level or 0), int(self.size.against or 0)]] = math.inf
        return self._at(np.sort(np.argsort(-rows, kind="stable")[:_MOST_LEVELS]))

    @property
    def among_its_rows(self) -> Profile:
        """With another column held, only as far as the rows near that value go."""
        assert self.held is not None
        ((name, at),), values = self.held.items(), self.column.values[self.rows]
        other = self.fitted.frame[name][self.rows]
        distance = np.abs(other - at) if name in self.fitted.design.numeric else other != at
        near = values[
            distance <= np.quantile(distance * 1.0, 0.2, method="lower") * (distance.dtype != bool)
        ]
        if self.column.categorical:
            seen = np.isin(self.places, near)
            return self._at(self.places[seen] if seen.any() else self.places)
        x = observed_quantiles(near if len(near) else values, np.linspace(0.02, 0.98, 9))
        return self._at(np.unique(x))

    @property
    def drawn(self) -> Ints:
        """Its rows, but for those of the levels that are not drawn."""
        shown = np.isin(self.column.values[self.rows], self.whole.x)
        return self.rows[shown] if self.column.categorical else self.rows

    @property
    def has_dots(self) -> bool:
        """Whether a single row has a height worth drawing."""
        return self.fitted.fit.has_scatter and not self.fitted.family.two_outcomes

    @property
    def observed(self) -> Means:
        """The adjusted rows' means, at each level or in bins."""
        prior, rows = self.fitted.prior, self.drawn
        weights = None if prior is None else prior[rows]
        rest = (self.column.values[rows], self.adjusted[rows], weights, self.confidence, False)
        return means_at(self.whole.x, *rest) if self.column.categorical else means_in_bins(*rest)

    @cached_property
    def adjusted(self) -> Floats:
        """Each row's response, as far from this shape as it is from its own prediction."""
        whole = self.whole
        means = np.interp(self.column.values, whole.x, whole.means.value)
        return self.fitted.carried_to(means)


@dataclass(frozen=True, eq=False)
class Driver:
    column: Variable
    importance: float
    clear: bool
    shapes: tuple[Shape, ...]  # of its values, its gaps and its seasons: the strongest first
    stand_ins: tuple[Variable, ...]
    partners: tuple[Variable, ...]  # on which its effect clearly depends

    @property
    def leading(self) -> Shape:
        return self.shapes[0]


@dataclass(frozen=True, eq=False)
class Pair:
    """One column's shape at a few values of another."""

    moderator: Variable
    shapes: tuple[tuple[float, Shape], ...]
    p: float  # corrected for the search; 1 if it is not clear

    @property
    def clear(self) -> bool:
        return self.p < 1

    @property
    def subject(self) -> Variable:
        return self.shapes[0][1].column

    @cached_property
    def sizes(self) -> tuple[tuple[float, Comparison], tuple[float, Comparison]]:
        """One step of the subject, at the two values of the moderator where it differs most."""
        means = np.array([shape.marks.means.value for _, shape in self.shapes])
        steps = means[:, :, None] - means[:, None, :]
        spread = np.tril(np.ptp(steps, axis=0))
        to, start = divmod(int(spread.argmax()), len(spread))
        if not self.subject.categorical:
            low, high = self.shapes[0][1].usual
            to, start = (high, low) if spread[high, low] >= _MOSTLY * spread.max() else (to, start)
        if self.subject.categorical and steps[:, to, start].sum() < 0:
            to, start = start, to
        ends = sorted((steps[:, to, start].argmin(), steps[:, to, start].argmax()))
        first, second = (
            (at, shape.marks.compare(to, start)) for at, shape in (self.shapes[i] for i in ends)
        )
        return first, second


@dataclass(frozen=True)
class HeldOut:
    """Root mean squared misses on rows left out of the fit, of the model and of the average."""

    miss: float
    guess: float
    auc: float  # NaN unless there are two outcomes

    @classmethod
    def of(cls, fitted: Fitted, choices: int) -> "HeldOut":
        """Each of the `choices` saw the rows that are left out, and costs a degree of freedom."""
        fitted = fitted.with_fixed_baseline()
        held_out = fitted.family.possible(fitted.held_out(_folds(fitted)))
        miss, guess = (
            math.sqrt(mean_of((fitted.y - means) ** 2, fitted.prior))
            for means in (held_out, mean_of(fitted.y, fitted.prior))
        )
        rows, auc = fitted.fit.cases, area_under_curve(fitted, held_out)
        return cls(miss * math.sqrt(1 + 2 * choices / rows), guess * rows / (rows - 1), auc)

    @property
    def gain(self) -> float:
        return 1 - self.miss / self.guess

    @property
    def is_useful(self) -> bool:
        return self.gain >= _USEFUL


def _folds(fitted: Fitted) -> Folds | None:
    """Clusters with levels of their own are predicted at other times, and not as new clusters."""
    errors, frame = fitted.errors, fitted.frame
    levels = (frame[name] for name in fitted.design.own if name not in fitted.design.numeric)
    if isinstance(errors, Clustered) and any(is_nested(v, frame[errors.column]) for v in levels):
        return frame.order.blocks(FOLDS) if frame.order and frame.order.periods > 1 else None
    return errors.folds(frame, FOLDS)


@dataclass(frozen=True, eq=False)
class Drivers:
    tried: tuple[Variable, ...]
    set_aside: tuple[SetAside, ...]
    stand_ins: dict[str, tuple[Variable, ...]]  # by the column that they are ranked with
    minor: tuple[Variable, ...]  # not clear, but in the model
    idle: tuple[Variable, ...]
    suspect: Variable | None  # it predicts so well that it may be an outcome
    sample: tuple[int, int] | None  # if the search used one: its rows, and those that there are
    accuracy: HeldOut | None = None
    ranked: tuple[Driver, ...] = ()  # none if the report is about one column, as with -x
    pairs: tuple[Pair, ...] = ()

    @property
    def is_exact(self) -> bool:
        found = self.accuracy
        return found is not None and math.isnan(found.auc) and found.gain > _EXACT
