"""Two series that both drift over time: do their changes go together as well?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitreport.checks.independence import FEWEST_PAIRS
from fitreport.checks.verdict import ALPHA, HINT
from fitreport.model.fitted import Fitted, fit_line
from fitreport.numerics.arrays import Floats, correlation
from fitreport.numerics.inference import Estimate
from fitreport.numerics.sandwich import FEWEST_CLUSTERS
from fitreport.numerics.serial import Order

_DRIFT = 0.7  # a correlation with time, or with the period before
CLEAR_DRIFT = 3  # standard errors
_MOST_RETURNS = 25  # a series that comes back to its mean more often does not wander
_LEAST_IN_TIME = 0.3  # of the variance
_STEADY = 0.05  # the scatter of a clock's steps, against their size
_LONG_CHANGES = 40


@dataclass(frozen=True, eq=False)
class Trend:
    x_changes: Floats
    y_changes: Floats
    steps: int  # the periods that one change spans
    intercept: float
    slope: Estimate
    verdict: Literal["confirmed", "spurious", "undecided"]


def find_trend(fitted: Fitted, column: str, confidence: float) -> Trend | None:
    """None unless the response and the column both drift, and look related."""
    order, fit, design = fitted.frame.order, fitted.fit, fitted.design
    if order is None or fitted.recipe.within or not design.has_one_slope(column):
        return None
    many_series = order.series is not None and order.series.max() + 1 >= FEWEST_CLUSTERS
    if many_series or not fit.has_scatter or fit.exact or fit.diverging is not None:
        return None
    x, slope = fitted.frame[column], float(design.to_natural[design.first(column)] @ fit.beta)
    y = slope * (x - x.mean()) + fit.unweighted(fit.residuals)
    (x_before, x_after), (y_before, y_after) = order.neighbours(x), order.neighbours(y)
    steps, r = len(x_before), correlation(x, y)
    if steps < FEWEST_PAIRS or not abs(r) * np.sqrt(len(x)) > 2:
        return None
    time = order.period.astype(float)
    # A faint trend will do if it is clear in both and makes up half their correlation.
    shared = correlation(x, time) * correlation(y, time) / r > 1 / 2
    least = min(_DRIFT, CLEAR_DRIFT / np.sqrt(steps)) if shared else _DRIFT
    if not (_drifts(x, order, least) and _drifts(y, order, least)):
        return None
    dx, dy = x_after - x_before, y_after - y_before
    if dx.std() < _STEADY * abs(dx.mean()):
        return None  # the predictor is itself a clock
    found = _fit_changes(dx, dy, 1, slope, confidence)
    steps = len(dx) // _LONG_CHANGES
    if found and found.verdict != "confirmed" and steps > 2 and order.series is None:
        # One series may follow the other with a delay, which only longer steps can show.
        dx, dy = (d[: len(d) // steps * steps].reshape(-1, steps).sum(axis=1) for d in (dx, dy))
        longer = _fit_changes(dx, dy, steps, slope, confidence)
        if longer and longer.verdict == "confirmed" and longer.slope.p < ALPHA:
            return longer
    return found


def _drifts(values: Floats, order: Order, least: float) -> bool:
    before, after = order.neighbours(values)
    trends = abs(correlation(values, order.period.astype(float))) > least
    wanders = correlation(before, after) > max(_DRIFT, 1 - _MOST_RETURNS / len(before))
    # With many rows to a period, most of the variation may have nothing to do with time.
    return (trends or wanders) and bool(before.var() >= _LEAST_IN_TIME * values.var())


def _fit_changes(
    dx: Floats, dy: Floats, steps: int, slope: float, confidence: float
) -> Trend | None:
    estimates = fit_line(dx, dy).coefficients(confidence)
    intercept, change = estimates[0].value, estimates[1]
    if np.isnan(change.p):
        return None
    share = change.value / slope
    agrees = share > 0 and change.p < HINT
    if agrees and (change.p < ALPHA or share > 1 / 2):
        return Trend(dx, dy, steps, intercept, change, "confirmed")
    moves = np.count_nonzero(dx) >= FEWEST_PAIRS  # a few steps in the predictor rule nothing out
    rules_out = moves and not (agrees or change.low <= slope <= change.high)
    return Trend(dx, dy, steps, intercept, change, "spurious" if rules_out else "undecided")
