"""Two series that both drift over time: do their changes go together as well?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitreport.numerics.arrays import Floats, correlation
from fitreport.numerics.design import Design, NumericTerm
from fitreport.numerics.inference import Estimate, robust
from fitreport.numerics.least_squares import factorise, least_squares
from fitreport.study.model import Model

_DRIFT = 0.7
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


def find_trend(model: Model, slope: float, confidence: float) -> Trend | None:
    """None unless the response and the first predictor both drift, and are correlated."""
    order = model.order
    if (
        order is None
        or order.clusters
        or not model.straight
        or model.fit.logistic
        or model.fit.exact
    ):
        return None
    x, y = model.values[0], model.adjusted_y
    (x_before, x_after), (y_before, y_after) = order.neighbours(x), order.neighbours(y)
    if len(x_before) < _FEWEST_STEPS or abs(correlation(x, y)) < 0.2:
        return None
    for values, before, after in ((x, x_before, x_after), (y, y_before, y_after)):
        with_time = abs(correlation(values, order.period.astype(float)))
        wanders = correlation(before, after) > max(_DRIFT, 1 - 25 / len(before))
        # With many rows to a period, most of the variation may have nothing to do with time.
        if not (with_time > _DRIFT or wanders) or before.var() < 0.3 * values.var():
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
    design = Design((NumericTerm.of("change", dx),))
    fit = least_squares(factorise(design.matrix([dx])), dy)
    estimates = robust(fit).estimate(design.to_natural, confidence)
    intercept, change = estimates[0].value, estimates[1]
    if np.isnan(change.p):
        return None
    share = change.value / slope
    if share > 0 and (change.p < _CLEAR or (change.p < 0.05 and share > 0.5)):
        return Trend(dx, dy, steps, intercept, change, "confirmed")
    rules_out = not change.low <= slope <= change.high
    return Trend(dx, dy, steps, intercept, change, "spurious" if rules_out else "undecided")
