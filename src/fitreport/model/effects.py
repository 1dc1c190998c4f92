"""What a column goes with, in the response's units: one routine for every family and shape."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.model import terms
from fitreport.model.averages import Averaged, Averages
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns, Values
from fitreport.numerics import sandwich
from fitreport.numerics.arrays import Floats, mean_of, ratio
from fitreport.numerics.inference import UNKNOWN, Estimate, Estimates, Inference

_THIN = 10  # rows in a level, below which its own scatter is a poor guide
_MOST_TESTED_ALONE = 12


@dataclass(frozen=True)
class Comparison:
    """One level against another; or, with neither, the average slope."""

    level: float | None
    against: float | None
    difference: Estimate
    ratio: Estimate  # of two averages; for a slope, the factor per unit under a log link
    linear: Estimate  # the difference on the scale of the link


@dataclass(frozen=True, eq=False)
class Effect:
    column: str
    comparisons: tuple[Comparison, ...]
    p: float  # that the column makes no difference on average

    @property
    def knowable(self) -> bool:
        """False if the other columns determine this one."""
        return any(not math.isnan(one.difference.value) for one in self.comparisons)


@dataclass(frozen=True, eq=False)
class Profile:
    """The average prediction at several values of one column."""

    x: Values
    averaged: Averaged
    means: Estimates
    inference: Inference
    confidence: float
    room: float  # the most by which two means can differ

    def compare(self, index: int, against: int) -> Comparison:
        found, pair = self.averaged, [index, against]
        (value, base), (gradient, base_gradient) = found.value[pair], found.gradient[pair]
        linear = found.linear[index] - found.linear[against]
        positive = value > 0 and base > 0
        gradients = [
            gradient - base_gradient,
            linear,
            gradient / value - base_gradient / base if positive else linear,
        ]
        values = [
            value - base,
            linear @ self.inference.beta + 0 * value,
            math.log(value / base) if positive else math.nan,
        ]
        estimates = self.inference.estimate(np.array(gradients), self.confidence, np.array(values))
        factor = (
            estimates[2].exp() if positive else replace(UNKNOWN, value=float(ratio(value, base)))
        )
        low, high = np.clip([estimates.low[0], estimates.high[0]], -self.room, self.room).tolist()
        difference = replace(estimates[0], low=low, high=high)
        return Comparison(
            float(self.x[index]), float(self.x[against]), difference, factor, estimates[1]
        )


def profile(
    fitted: Fitted,
    averages: Averages,
    x: Values,
    confidence: float,
    inference: Inference | None = None,
) -> Profile:
    """Its intervals are made on the scale of the link, so they stay inside the possible range."""
    found, family, inference = averages.at(x), fitted.family, inference or fitted.inference
    slope = family.link.slope(found.value)
    on_link = inference.estimate(
        (found.gradient.T / slope).T, confidence, family.link.linear(found.value)
    )
    value, low, high = (
        family.possible(family.link.mean(v)) for v in (on_link.value, on_link.low, on_link.high)
    )
    means = Estimates(value, on_link.se * slope, low, high, on_link.p)
    room = family.bounds[1] - family.bounds[0] if family.link.name == "logit" else math.inf
    return Profile(x, found, means, inference, confidence, room)


def level_inference(fitted: Fitted, column: str) -> Inference:
    """With a thin level, no error is taken to be smaller than the other rows suggest."""
    if np.bincount(fitted.frame.codes(column)).min() >= _THIN:
        return fitted.inference
    return fitted.inference.at_least(sandwich.classical(fitted.fit, fitted.fit.sigma))


def effect(
    fitted: Fitted,
    column: str,
    confidence: float,
    levels: Values | None = None,
    held: Columns | None = None,
    matrix: Floats | None = None,
) -> Effect:
    """With `levels`, each of them against the first; otherwise the average slope."""
    averages = Averages(fitted, column, held, matrix)
    if levels is None:
        comparisons, contrasts = _slope(fitted, averages, column, confidence)
    else:
        comparisons, contrasts = _levels(fitted, averages, column, levels, confidence)
    if len(comparisons) <= _MOST_TESTED_ALONE and len(comparisons) == len(contrasts):
        comparisons = [
            _tested(fitted, one, row, confidence)
            for one, row in zip(comparisons, contrasts, strict=True)
        ]
    if len(contrasts) == len(comparisons) == 1:
        return Effect(column, tuple(comparisons), comparisons[0].linear.p)
    return Effect(
        column, tuple(comparisons), fitted.joint_p(_seen(fitted, contrasts, levels is not None))
    )


def _slope(
    fitted: Fitted, averages: Averages, column: str, confidence: float
) -> tuple[list[Comparison], Floats]:
    found, design = averages.slope(), fitted.design
    values = np.r_[found.value, found.linear @ fitted.fit.beta + 0 * found.value]
    estimates = fitted.inference.estimate(
        np.vstack([found.gradient, found.linear]), confidence, values
    )
    factor = estimates[1].exp() if fitted.family.link.name == "log" else UNKNOWN
    contrasts = found.linear
    if not design.is_straight(column) and not np.isnan(found.value[0]):
        # A curve that rises and falls has no average slope, so its heights are compared.
        if design.partners(column):
            heights = averages.at(
                np.quantile(fitted.frame[column], np.linspace(0.05, 0.95, 7))
            ).linear
            contrasts = heights[1:] - heights[0]
        else:
            contrasts = design.contrasts(design.involving(column))
    return [Comparison(None, None, estimates[0], factor, estimates[1])], contrasts


def _levels(
    fitted: Fitted, averages: Averages, column: str, levels: Values, confidence: float
) -> tuple[list[Comparison], Floats]:
    inference = level_inference(fitted, column)
    # Where levels go with different rows, each pair is compared over the rows that it shares.
    apart = fitted.unknowable[fitted.design.places(fitted.design.involving(column))].any()
    sets = [levels[[0, index]] for index in range(1, len(levels))] if apart else [levels]
    profiles = [profile(fitted, averages, x, confidence, inference) for x in sets]
    pairs = [(one, index) for one in profiles for index in range(1, len(one.x))]
    contrasts = np.array(
        [one.averaged.linear[index] - one.averaged.linear[0] for one, index in pairs]
    )
    return [one.compare(index, 0) for one, index in pairs], contrasts


def _tested(fitted: Fitted, one: Comparison, contrast: Floats, confidence: float) -> Comparison:
    if (p := fitted.likelihood_ratio_p(contrast[None])) is None:
        return one
    factor = one.ratio.log().tested(p, confidence).exp() if one.ratio.low > 0 else one.ratio
    return replace(
        one,
        difference=one.difference.tested(p, confidence),
        ratio=factor,
        linear=one.linear.tested(p, confidence),
    )


def _seen(fitted: Fitted, contrasts: Floats, of_levels: bool) -> Floats:
    """The contrasts that do not rest on a single row, whose error cannot be seen."""
    rests = fitted.inference.rests_on_one
    if of_levels and rests(contrasts).all():  # perhaps only through the level they are against
        options = (contrasts - row for row in contrasts[:_MOST_TESTED_ALONE])
        contrasts = min(options, key=lambda option: int(rests(option).sum()))
    return np.asarray(contrasts[~rests(contrasts)]) if of_levels else contrasts


def reach(fitted: Fitted, column: str) -> float:
    """The standard deviation of what the column adds to the linear predictor."""
    rows, beta = fitted.frame.columns, fitted.fit.beta
    held = {**rows, column: fitted.typical[column]}
    added = sum(
        (terms.block(term, rows) - terms.block(term, held)) @ beta[fitted.design.spans[term]]
        for term in fitted.design.involving(column)
    )
    added = np.asarray(added) - mean_of(np.asarray(added), fitted.prior)
    return math.sqrt(mean_of(added * added, fitted.prior))
