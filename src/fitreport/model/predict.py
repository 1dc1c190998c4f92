"""A fitted model without its rows, and what it says of new ones."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns
from fitreport.model.ranges import RowRange, row_range
from fitreport.model.recipe import Recipe
from fitreport.model.scatter import Scatter
from fitreport.numerics.arrays import Floats, row_squares
from fitreport.numerics.inference import Inference


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    confidence: float
    inference: Inference
    sigma: float
    rows: RowRange | None

    @classmethod
    def of(cls, fitted: Fitted, confidence: float, scatter: Scatter | None = None) -> "Model":
        rows = row_range(fitted, confidence, scatter)
        return cls(fitted.recipe, confidence, fitted.inference, fitted.fit.sigma, rows)


@dataclass(frozen=True, eq=False)
class Intervals:
    """In the response's units. NaN stands for a range that a single row does not have."""

    mean: Floats
    low: Floats
    high: Floats
    row_low: Floats
    row_high: Floats


def predict(model: Model, columns: Columns) -> Intervals:
    """Without a column for the size, the prediction is for one unit of it."""
    recipe, family = model.recipe, model.recipe.family
    matrix = recipe.design.matrix(columns)
    linear = model.inference.estimate(matrix, model.confidence)
    size = columns.get(recipe.size or "", np.ones(1))
    means = (
        family.possible(family.link.mean(v)) * size for v in (linear.value, linear.low, linear.high)
    )
    ends: tuple[Floats, ...] = (np.full(len(matrix), math.nan),) * 2
    one_trial = recipe.size is not None and recipe.size not in columns and family.bounds[1] == 1
    if model.rows is not None and not one_trial:
        usual_se = np.sqrt(row_squares(matrix @ model.inference.solve)) * model.sigma
        ends = model.rows.around(family, linear, usual_se, columns, size)
    return Intervals(*means, *(family.possible(end / size) * size for end in ends))
