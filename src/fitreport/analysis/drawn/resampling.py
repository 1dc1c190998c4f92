"""The bootstrap of the main fit, which the report draws."""

from dataclasses import dataclass

import numpy as np

from fitreport.analysis.regression import Regression
from fitreport.analysis.skipped import Skipped
from fitreport.model.errors import Serial
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats
from fitreport.numerics.bootstrap import MOST_UNITS, RESAMPLES, Resamples, bootstrap

_FEWEST_ROWS = 8


@dataclass(frozen=True, eq=False)
class Draws:
    column: int
    values: Floats
    interval: tuple[float, float]  # percentile

    @property
    def se(self) -> float:
        return float(self.values.std())


@dataclass(frozen=True, eq=False)
class Resampled:
    fitted: Fitted
    resamples: Resamples
    shown: tuple[Draws, ...]  # the first predictor's coefficient, then the intercept
    in_blocks: bool

    def curves(self, x: Floats, count: int) -> Floats:
        matrix = self.fitted.design.matrix(self.fitted.along(self.fitted.design.focus, x))
        return self.fitted.family.link.mean(self.resamples.betas[:count] @ matrix.T)


def resample(main: Regression) -> Resampled | Skipped:
    fitted = main.fitted
    if fitted.fit.exact:
        return Skipped("The fit is exact, so every resample would give the same line.")
    if fitted.fit.diverging is not None or main.diagnosis.odd.decisive:
        return Skipped("Resampling would mislead here, since many resamples have no finite fit.")
    if fitted.recipe.within or fitted.recipe.event or fitted.recipe.copies:
        return Skipped("The rows cannot be resampled one by one in this kind of model.")
    most = max(int(fitted.inference.df) + 1, 6) if isinstance(fitted.errors, Serial) else MOST_UNITS
    blocks = fitted.errors.folds(fitted.frame, most)
    resamples = bootstrap(fitted.fit, blocks) if fitted.fit.n >= _FEWEST_ROWS else None
    if resamples is None or len(resamples.betas) < RESAMPLES / 2:
        return Skipped("There are too few different rows for resampling to mean much.")
    shown = []
    first = fitted.design.spans[fitted.design.own[main.data.focus.name]]
    for column in (
        first.start if main.data.focus.categorical else first.stop - 1,
        *[0] * fitted.design.intercept,
    ):
        values = resamples.betas @ fitted.design.to_natural[column]
        low, high = np.quantile(values, [(1 - main.confidence) / 2, (1 + main.confidence) / 2])
        shown.append(Draws(column, values, (float(low), float(high))))
    return Resampled(fitted, resamples, tuple(shown), blocks is not None)
