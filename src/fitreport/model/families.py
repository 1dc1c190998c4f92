"""Families: how a response relates to its mean. text/families.py has the words for each."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from fitreport.numerics.arrays import Floats, all_whole, scaled_rows
from fitreport.numerics.links import Identity, Link, Logarithm, Logit

_FREE = (0.0, math.inf)
_AT_LEAST_ONE = (1.0, math.inf)
_ONE = (1.0, 1.0)


@dataclass(frozen=True)
class Family:
    key: str
    name: str  # in the JSON
    link: Link
    power: int  # the variance is the link's slope to this power
    unit_deviance: Callable[[Floats, Floats], Floats]
    dispersion: tuple[float, float] = _FREE
    bounds: tuple[float, float] = (-math.inf, math.inf)
    # The log-likelihood of a perfect fit to y with these sizes; None where there is no likelihood.
    saturated: Callable[[Floats, Floats], Floats] | None = None
    # Values whose scatter is about even, and the way back. Without them, rows are whole numbers.
    steady: tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]] | None = None
    two_outcomes: bool = False
    least_squares: bool = False  # its errors should be even and bell-shaped

    def variance(self, mean: Floats) -> Floats:
        return self.link.slope(mean) ** self.power

    def deviance(self, y: Floats, mean: Floats) -> Floats:
        whole = self.link.whole if isinstance(self.link, Logit) else 1.0
        return (
            self.unit_deviance(y, mean)
            if whole == 1
            else whole * self.unit_deviance(y / whole, mean / whole)
        )

    def total_deviance(self, y: Floats, mean: Floats, prior: Floats | None) -> float:
        return float(scaled_rows(self.deviance(y, mean), prior).sum())

    def possible(self, values: Floats) -> Floats:
        return np.asarray(np.clip(values, *self.bounds))

    def within(self, low: float, high: float) -> "Family":
        """The same, for a response that cannot leave this range."""
        return replace(self, bounds=(max(low, self.bounds[0]), min(high, self.bounds[1])))


def _squared(y: Floats, mean: Floats) -> Floats:
    return (y - mean) ** 2


def _log_ratio(y: Floats, mean: Floats) -> Floats:
    return np.asarray(y * np.log(np.where(y > 0, y, mean) / mean))


def _poisson(y: Floats, mean: Floats) -> Floats:
    return 2 * (_log_ratio(y, mean) - y + mean)


def _binomial(y: Floats, mean: Floats) -> Floats:
    return 2 * (_log_ratio(y, mean) + _log_ratio(1 - y, np.maximum(1 - mean, 1e-16)))


def _gamma(y: Floats, mean: Floats) -> Floats:
    return np.asarray(2 * (y / mean - 1 - np.log(y / mean)))


def _saturated_poisson(rate: Floats, size: Floats) -> Floats:
    count = rate * size
    return np.asarray(special.xlogy(count, count) - count - special.gammaln(count + 1))


def _saturated_binomial(share: Floats, size: Floats) -> Floats:
    parts = _saturated_poisson(share, size) + _saturated_poisson(1 - share, size)
    return parts - _saturated_poisson(np.ones(1), size)


def _saturated_outcome(outcome: Floats, size: Floats) -> Floats:
    return np.zeros(len(outcome))


def _from_root(root: Floats) -> Floats:
    return np.maximum(root, 0) ** 2


def _angle(share: Floats) -> Floats:
    return np.asarray(np.arcsin(np.sqrt(np.clip(share, 0, 1))))


def _from_angle(angle: Floats) -> Floats:
    return np.asarray(np.sin(np.clip(angle, 0, math.pi / 2)) ** 2)


def _percent_angle(percent: Floats) -> Floats:
    return _angle(percent / 100)


def _from_percent_angle(angle: Floats) -> Floats:
    return 100 * _from_angle(angle)


_POSITIVE, _SHARE = (0.0, math.inf), (0.0, 1.0)

GAUSSIAN = Family(
    "gaussian",
    "gaussian",
    Identity(),
    0,
    _squared,
    steady=(np.positive, np.positive),
    least_squares=True,
)
OUTCOMES = Family(
    "outcomes",
    "binomial",
    Logit(),
    1,
    _binomial,
    _ONE,
    _SHARE,
    _saturated_outcome,
    two_outcomes=True,
)
TRIALS = Family(
    "trials", "binomial", Logit(), 1, _binomial, _AT_LEAST_ONE, _SHARE, _saturated_binomial
)
SHARES = Family(
    "shares", "binomial", Logit(), 1, _binomial, bounds=_SHARE, steady=(_angle, _from_angle)
)
PERCENTS = replace(
    SHARES,
    key="percents",
    link=Logit(100),
    bounds=(0.0, 100.0),
    steady=(_percent_angle, _from_percent_angle),
)
COUNTS = Family(
    "counts", "poisson", Logarithm(), 1, _poisson, _AT_LEAST_ONE, _POSITIVE, _saturated_poisson
)
DURATIONS = Family("durations", "poisson", Logarithm(), 1, _poisson, _ONE, _POSITIVE)
AMOUNTS = Family(
    "amounts", "gamma", Logarithm(), 2, _gamma, bounds=_POSITIVE, steady=(np.log, Logarithm().mean)
)
AMOUNTS_WITH_ZEROS = Family(
    "amounts with zeros",
    "poisson",
    Logarithm(),
    1,
    _poisson,
    bounds=_POSITIVE,
    steady=(np.sqrt, _from_root),
)
# Least squares on two outcomes. In small groups that are swept out, log odds come out too large.
LINEAR_CHANCES = Family(
    "linear chances", "gaussian", Identity(), 0, _squared, bounds=_SHARE, two_outcomes=True
)

_ALL = (
    GAUSSIAN,
    OUTCOMES,
    TRIALS,
    SHARES,
    PERCENTS,
    COUNTS,
    DURATIONS,
    AMOUNTS,
    AMOUNTS_WITH_ZEROS,
    LINEAR_CHANCES,
)
BY_KEY = {family.key: family for family in _ALL}  # saved models name their family so

_MOST_COUNTED = 1_000  # a median above this suggests an amount that happens to be whole
_PILE = 0.05  # of the rows, at an extreme that is then taken to be a limit


def for_request(
    name: str | None, two_values: bool, y: Floats, exposure: bool, trials: bool, event: bool
) -> Family:
    """The typed model's, from --family and from what the options say of the response."""
    if event or trials:
        return DURATIONS if event else TRIALS
    if exposure or name == "poisson":
        counts = COUNTS if exposure or all_whole(y) else AMOUNTS_WITH_ZEROS
        return (
            replace(counts.within(0, 1), two_outcomes=True)
            if two_values and not exposure
            else counts
        )
    if two_values:
        return LINEAR_CHANCES if name == "gaussian" else OUTCOMES
    if name == "binomial":
        return SHARES if y.max() <= 1 else PERCENTS
    return GAUSSIAN


def for_values(y: Floats, unit: str) -> Family | None:
    """The one that could serve in place of least squares, going by the values that occur."""
    if y.min() < 0:
        return None
    if 0.5 <= y.max() <= 1 and not unit:
        return SHARES
    if y.max() == 100 or (unit == "%" and y.max() <= 100):
        return PERCENTS
    if not unit and all_whole(y) and np.mean(y > _MOST_COUNTED) < 0.5:
        return COUNTS
    return AMOUNTS if y.min() > 0 else AMOUNTS_WITH_ZEROS


def limits(y: Floats, unit: str) -> tuple[float, float]:
    """The range that the response can take: that of its kind, or an end at which rows pile up."""
    low, high = (for_values(y, unit) or GAUSSIAN).bounds
    piles = [np.count_nonzero(y == end) >= max(_PILE * len(y), 5) for end in (y.min(), y.max())]
    return float(y.min()) if piles[0] else low, float(y.max()) if piles[1] else high
