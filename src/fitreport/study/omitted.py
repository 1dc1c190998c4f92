"""What else matters: the unused columns that would improve the model, one at a time."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints
from fitreport.numerics.association import gain_from
from fitreport.numerics.distributions import f_tail, holm
from fitreport.numerics.inference import Dependence
from fitreport.numerics.least_squares import Fit
from fitreport.numerics.logistic import log_likelihood

_LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Omitted:
    column: Variable
    gain: float  # the share by which the typical error, or a logistic deviance, would fall
    p: float  # adjusted for the columns tried

    @property
    def completes_fit(self) -> bool:
        """With it the fit would be almost exact, as when one column is calculated from others."""
        return self.gain > 0.99

    @property
    def matters(self) -> bool:
        return self.p < 0.05 and self.gain >= _LEAST_GAIN


def find_omitted(
    data: Dataset, fit: Fit, odd_rows: Ints, dependence: Dependence | None
) -> tuple[Omitted, ...]:
    """Every column that could be tried, best first. `fit` is without the odd rows."""
    if fit.exact or fit.diverging is not None:
        return ()
    inflation = 1.0 if dependence is None else (1 + dependence.r) / max(1 - dependence.r, 0.01)
    deviance = 0.0
    if fit.logistic:
        deviance = -2 * log_likelihood((fit.residuals > 0).astype(float), fit.fitted)
    tried = []
    for column in (*data.unused, *data.seasons):
        if column.categorical and (
            not roles.could_be_groups(column) or 3 * len(column.levels) > fit.n
        ):
            continue
        if column is data.series and data.time is None:
            continue  # the first predictor hardly varies within it
        if column.kind == "number" and not roles.is_measurement(column):
            continue
        if column.present.sum() < max(fit.n / 2, fit.basis.rank + 3):
            continue
        values = np.delete(column.values, odd_rows) if len(odd_rows) else column.values
        gain = gain_from(fit, values, len(column.levels))
        if gain.terms == 0 or gain.df < 3 or gain.before <= 0:
            continue
        after = max(gain.before - gain.explained, 1e-20 * gain.before) / gain.df
        drop = 1 - math.sqrt(after / (gain.before / (gain.df + gain.terms)))
        variance, df = after, float(gain.df)
        if fit.logistic:  # the score statistic estimates the fall in deviance
            drop, variance, df = min((gain.explained - gain.terms) / deviance, 0.99), 1.0, math.inf
        # A panel's series is itself what makes the residuals alike.
        evidence = gain.explained / (1.0 if column is data.series else inflation)
        p = f_tail(evidence / gain.terms / variance, gain.terms, df)
        tried.append((column, max(drop, 0.0), p))
    adjusted = holm([p for _, _, p in tried])
    found = (Omitted(column, drop, p) for (column, drop, _), p in zip(tried, adjusted, strict=True))
    return tuple(sorted(found, key=lambda omitted: (not omitted.matters, -omitted.gain)))
