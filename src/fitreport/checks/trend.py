"""Two series that both drift over time: do their changes go together as well?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitreport.model.fitted import Fitted, fit_line
from fitreport.numerics.arrays import Floats, correlation
from fitreport.numerics.inference import Estimate
from fitreport.numerics.sandwich import FEWEST_CLUSTERS

_DRIFT = 0.7
_CLEAR_DRIFT = 3  # standard errors
_FEWEST_STEPS = 11
_LONG_CHANGES = 40
_CLEAR = 0.005


@dataclass(frozen=True, eq=False)
class Trend:
    x_changes: Floats
    y_changes: Floats
    steps: int  # the periods that one change spans
    intercept: float
    slope: Estimate
    verdict: Literal["confirmed", "spurious", "undecided"]


def find_trend(fitted: Fitted, column: str, confidence: float) -> Trend | None:
    """None unless the response and the column both drift, and are correlated."""
    order, fit, design = fitted.frame.order, fitted.fit, fitted.design
    if order is None or fitted.recipe.within or not design.has_one_slope(column):
        return None
    many_series = order.series is not None and order.series.max() + 1 >= FEWEST_CLUSTERS
    if many_series or not fit.has_scatter or fit.exact or fit.diverging is not None:
        return None
    x, slope = fitted.frame[column], float(design.to_natural[design.first(column)] @ fit.beta)
    y = slope * (x - x.mean()) + fit.unweighted(fit.residuals)
    (x_before, x_after), (y_before, y_after) = order.neighbours(x), order.neighbours(y)
    if len(x_before) < _FEWEST_STEPS or abs(correlation(x, y)) < 0.2:
        return None
    time = order.period.astype(float)
    with_time = correlation(x, time), correlation(y, time)
    # A faint trend will do if it is clear in both and makes up much of their correlation.
    shared = with_time[0] * with_time[1] / correlation(x, y) > 0.5
    clear = _CLEAR_DRIFT / np.sqrt(len(x_before))
    series = ((x, x_before, x_after), (y, y_before, y_after))
    for r, (values, before, after) in zip(with_time, series, strict=True):
        drifts = abs(r) > (min(_DRIFT, clear) if shared else _DRIFT)
        wanders = correlation(before, after) > max(_DRIFT, 1 - 25 / len(before))
        # With many rows to a period, most of the variation may have nothing to do with time.
        if not (drifts or wanders) or before.var() < 0.3 * values.var():
            return None
    dx, dy = x_after - x_before, y_after - y_before
    if dx.std() < 0.05 * abs(dx.mean()):
        return None  # the predictor is itself a clock
    found = _fit_changes(dx, dy, 1, slope, confidence)
    steps = len(dx) // _LONG_CHANGES
    if found and found.verdict != "confirmed" and steps >= 3 and order.series is None:
        # One series may follow the other with a delay, which only longer steps can show.
        dx, dy = (d[: len(d) // steps * steps].reshape(-1, steps).sum(axis=1) for d in (dx, dy))
        longer = _fit_changes(dx, dy, steps, slope, confidence)
        if longer and longer.verdict == "confirmed" and longer.slope.p < _CLEAR:
            return longer
    return found


def _fit_changes(
    dx: Floats, dy: Floats, steps: int, slope: float, confidence: float
) -> Trend | None:
    estimates = fit_line(dx, dy).coefficients(confidence)
    intercept, change = estimates[0].value, estimates[1]
    if np.isnan(change.p):
        return None
    share = change.value / slope
    if share > 0 and (change.p < _CLEAR or (change.p < 0.05 and share > 0.5)):
        return Trend(dx, dy, steps, intercept, change, "confirmed")
    rules_out = not change.low <= slope <= change.high and not (share > 0 and change.p < 0.05)
    return Trend(dx, dy, steps, intercept, change, "spurious" if rules_out else "undecided")
