"""What else matters: the unused columns that would improve the model, one at a time."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.analysis.unused.disguises import disguises
from fitreport.checks.diagnosis import Diagnosis
from fitreport.checks.verdict import HINT
from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.errors import Clustered
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Ints
from fitreport.numerics.association import gain_from
from fitreport.numerics.distributions import f_tail, holm

_MOST_RETESTED = 6
_LEAST_GAIN = 0.01
_ALL_BUT_ROUNDING = 0.99
_FEWEST_DF = 3


@dataclass(frozen=True)
class Omitted:
    column: Variable
    gain: (
        float  # the share by which the typical error, or for two outcomes the deviance, would fall
    )
    p: float  # adjusted for the columns tried

    @property
    def completes_fit(self) -> bool:
        """With it the fit would be almost exact, as when one column is calculated from others."""
        return self.gain > _ALL_BUT_ROUNDING

    @property
    def matters(self) -> bool:
        return self.p < HINT and self.gain >= _LEAST_GAIN


def find_omitted(diagnosis: Diagnosis) -> tuple[Omitted, ...]:
    """Every column that could be tried, best first. Odd rows and any bend are left aside."""
    data, fit, clean, odd_rows = (
        diagnosis.data,
        diagnosis.working,
        diagnosis.odd.clean,
        diagnosis.odd.dropped,
    )
    if fit.exact or fit.diverging is not None:
        return ()
    r, clustered = max(clean.errors.r, 0.0), isinstance(clean.errors, Clustered)
    inflation = 1.0 if clustered else (1 + r) / max(1 - r, 0.01)
    deviance = (
        math.nan
        if fit.has_scatter
        else clean.family.total_deviance(clean.y, clean.mean, clean.prior)
    )
    tried = []
    for column in (*data.unused, *data.seasons):
        if column.categorical and not roles.could_be_groups(column):
            continue
        if column.kind == "number" and not roles.is_measurement(column):
            continue
        if column.present.sum() < max(fit.n / 2, fit.basis.rank + _FEWEST_DF):
            continue
        values = np.delete(column.values, odd_rows) if len(odd_rows) else column.values
        gain = gain_from(fit, values, len(column.levels))
        if gain.terms == 0 or gain.df < _FEWEST_DF or gain.before <= 0:
            continue
        after = max(gain.before - gain.explained, 1e-20 * gain.before) / gain.df
        drop = 1 - math.sqrt(after / (gain.before / (gain.df + gain.terms)))
        variance, df = max(after, fit.dispersion[0]), float(gain.df)
        if not fit.has_scatter:  # the score statistic estimates the fall in deviance
            drop, variance, df = (
                min((gain.explained - gain.terms) / deviance, _ALL_BUT_ROUNDING),
                1.0,
                math.inf,
            )
        # A panel's series is itself what makes the residuals alike.
        evidence = gain.explained / (1.0 if _is_series(data, column) else inflation)
        p = f_tail(evidence / gain.terms / variance, gain.terms, df)
        tried.append((column, max(drop, 0.0), p))
    # Clusters leave less evidence for some columns than for others, so the best are tested in full.
    for rank, place in enumerate(np.argsort([p for *_, p in tried]) if clustered else ()):
        column, drop, p = tried[place]
        if p < HINT and not _is_series(data, column):
            retested = _clustered_p(clean, column, odd_rows) if rank < _MOST_RETESTED else 1.0
            tried[place] = column, drop, float(np.fmax(p, retested))
    adjusted = holm([p for _, _, p in tried])
    found = [Omitted(column, drop, p) for (column, drop, _), p in zip(tried, adjusted, strict=True)]
    found.sort(key=lambda omitted: (not omitted.matters, -omitted.gain))
    if not found or not found[0].matters:
        return tuple(found)
    # One that completes the fit stays, so that the report can say that it is arithmetic.
    hidden = disguises(data, diagnosis.fitted, [one.column for one in found])
    return tuple(one for one in found if one.completes_fit or one.column.name not in hidden)


def _is_series(data: Dataset, column: Variable) -> bool:
    return column.name in {one.name for one in (data.series, data.sampling.cluster) if one}


def _clustered_p(fitted: Fitted, column: Variable, odd_rows: Ints) -> float:
    values = np.delete(column.values, odd_rows)
    if column.categorical:
        return fitted.addition((np.arange(1, len(column.levels))[:, None] == values).T * 1.0).p
    return fitted.addition(np.nan_to_num(values - np.nanmean(values))[:, None]).p
