"""The bootstrap of the main fit, which the report draws."""

from dataclasses import dataclass

import numpy as np

from fitreport.numerics.arrays import Floats
from fitreport.numerics.bootstrap import RESAMPLES, Resamples, bootstrap
from fitreport.study.model import Model, Skipped
from fitreport.study.regression import Regression

_FEWEST_ROWS = 8


@dataclass(frozen=True, eq=False)
class Draws:
    column: int
    values: Floats
    interval: tuple[float, float]  # percentile


@dataclass(frozen=True, eq=False)
class Resampled:
    model: Model
    resamples: Resamples
    shown: tuple[Draws, ...]  # the first predictor's coefficient, then the intercept
    in_blocks: bool

    def curves(self, x: Floats, count: int) -> Floats:
        matrix = self.model.design.matrix(self.model.along(x))
        return self.model.response_scale(self.resamples.betas[:count] @ matrix.T)


def resample(main: Regression) -> Resampled | Skipped:
    model, dependence = main.model, main.diagnosis.dependence
    if model.fit.exact:
        return Skipped("The fit is exact, so every resample would give the same line.")
    if model.fit.diverging is not None or main.diagnosis.odd.decisive:
        return Skipped("Resampling would mislead here, since many resamples have no finite fit.")
    blocks = None
    if dependence is not None:
        order = dependence.order
        blocks = order.blocks(min(order.clusters, 1_000) or max(int(main.inference.df) + 1, 6))
    resamples = bootstrap(model.fit, blocks) if model.fit.n >= _FEWEST_ROWS else None
    if resamples is None or len(resamples.betas) < RESAMPLES / 2:
        return Skipped("There are too few different rows for resampling to mean much.")
    shown = []
    first = model.design.spans[0]
    for column in (
        first.stop - 1 if 0 in model.numeric else first.start,
        *[0] * model.design.intercept,
    ):
        values = resamples.betas @ model.design.to_natural[column]
        low, high = np.quantile(values, [(1 - main.confidence) / 2, (1 + main.confidence) / 2])
        shown.append(Draws(column, values, (float(low), float(high))))
    return Resampled(model, resamples, tuple(shown), blocks is not None)
