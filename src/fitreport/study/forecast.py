"""The model's answer at any values: the mean with its interval, and the range of one new row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats, ratio, sorted_quantiles
from fitreport.numerics.distributions import t_critical
from fitreport.numerics.inference import Inference
from fitreport.study import residuals
from fitreport.study.diagnosis import Diagnosis
from fitreport.study.model import Model, Values
from fitreport.study.residuals import Spread

_ROBUST_TAKES_OVER = (1.2, 1.5)  # between these multiples of the classical error


@dataclass(frozen=True, eq=False)
class Forecasts:
    """On the response's scale. A logistic model has no range for one row."""

    mean: Floats
    low: Floats
    high: Floats
    row_low: Floats
    row_high: Floats


@dataclass(frozen=True, eq=False)
class Forecaster:
    model: Model
    inference: Inference
    confidence: float
    spread: Spread | None  # present where the range follows the spread
    reach: tuple[float, float] | None  # present where it follows the residuals' own quantiles

    @classmethod
    def of(
        cls, model: Model, inference: Inference, diagnosis: Diagnosis, confidence: float
    ) -> "Forecaster":
        fit, spread, tails = model.fit, diagnosis.spread, diagnosis.tails
        if fit.logistic or fit.exact or tails is None:
            return cls(model, inference, confidence, None, None)
        if diagnosis.working is not fit:
            # The range must hold this model's own errors, bend and odd rows included.
            spread = (
                residuals.find_spread(model, fit)
                if diagnosis.bent or (spread and spread.curve)
                else None
            )
            tails = residuals.measure_tails(residuals.standardised(model, fit, spread))
        spread = spread if spread and spread.curve else None
        n, tail = len(tails.ordered), (1 - confidence) / 2
        reach = None
        if (tails.hinted or (spread and n >= 1_000)) and (n + 1) * tail >= 1:
            # The k-th of n values has k/(n + 1) of new values below it, on average.
            places = [((n + 1) * share - 1) / (n - 1) for share in (tail, 1 - tail)]
            low, high = sorted_quantiles(tails.ordered, places)
            reach = (min(float(low), 0.0), max(float(high), 0.0))
        return cls(model, inference, confidence, spread, reach)

    def at(self, values: Sequence[Values]) -> Forecasts:
        model, fit = self.model, self.model.fit
        matrix = model.design.matrix(values)
        mean = self.inference.estimate(matrix, self.confidence)
        if fit.logistic:
            absent = np.full(len(matrix), math.nan)
            chance, low, high = map(model.response_scale, (mean.value, mean.low, mean.high))
            return Forecasts(chance, low, high, absent, absent)
        scale, df = np.full(len(matrix), fit.sigma), float(fit.df)
        if self.spread is not None and self.spread.curve is not None:
            along = (
                mean.value if self.spread.along == residuals.FITTED else values[self.spread.along]
            )
            scale = self.spread.curve.at(along)
            df = max(fit.df / len(self.spread.curve.knots) / 2, 3)
        critical = t_critical(self.confidence, df)
        below, above = -critical, critical
        if self.reach is not None:
            allowance = critical / t_critical(self.confidence, fit.df)
            below, above = (end * allowance for end in self.reach)
        margin = mean.high - mean.value
        if self.spread is None and self.inference.kind != "HAC":
            # The textbook interval, giving way to the robust error where that is clearly larger.
            usual = np.linalg.norm(matrix @ fit.basis.solve, axis=1) * fit.sigma * critical
            doubt = np.interp(np.nan_to_num(ratio(margin, usual)), _ROBUST_TAKES_OVER, (0, 1))
            margin = usual + doubt * (margin - usual)
        row_low = mean.value - np.hypot(below * scale, margin)
        row_high = mean.value + np.hypot(above * scale, margin)
        # A row cannot be known better than the mean; in a tiny table the two errors can disagree.
        row_low, row_high = np.minimum(row_low, mean.low), np.maximum(row_high, mean.high)
        if model.floor_share:
            row_low = np.maximum(row_low, np.minimum(mean.value, 0))
        return Forecasts(mean.value, mean.low, mean.high, row_low, row_high)

    def along(self, x: Values) -> Forecasts:
        return self.at(self.model.along(x))
