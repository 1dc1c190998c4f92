"""The table before any model: each column's summary, and how the numeric ones move together."""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.privacy import FEWEST_TO_NAME
from fitreport.columns.sampling import finished
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints, sorted_quantiles
from fitreport.numerics.association import Association, association
from fitreport.numerics.moments import Moments

MOST_RELATED = 100
_STRONG_SKEW = 1


@dataclass(frozen=True, eq=False)
class Relations:
    columns: tuple[Variable, ...]  # the model's own first, then by correlation with the response
    matrices: Association | None
    left_out: int  # numeric columns beyond the most that are kept


def relate(data: Dataset) -> Relations:
    own = {variable.name: rank for rank, variable in enumerate((data.response, *data.predictors))}
    numeric = [
        column
        for column in data.columns
        if column.kind == "number"
        and not column.doubt
        and (column.name in own or roles.is_measurement(column))
    ]
    if not numeric:
        return Relations((), None, 0)
    values = [column.values for column in numeric]
    with_response = np.nan_to_num(np.abs(association([data.y], values).correlation[0]))

    def rank(index: int) -> tuple[int, float]:
        return own.get(numeric[index].name, len(own)), -round(with_response[index], 9)

    kept = sorted(range(len(numeric)), key=rank)[:MOST_RELATED]
    matrices = association([values[index] for index in kept])
    return Relations(tuple(numeric[i] for i in kept), matrices, len(numeric) - len(kept))


@dataclass(frozen=True)
class NumericSummary:
    mean: float
    sd: float
    low: float
    median: float
    high: float

    @classmethod
    def of(cls, column: Variable) -> "NumericSummary":
        ordered = np.sort(column.values)[: np.count_nonzero(column.present)]
        if not len(ordered):
            return cls(*[math.nan] * 5)
        with np.errstate(all="ignore"):
            sd = float(ordered.std(ddof=1)) if len(ordered) > 1 else math.nan
            low, median, high = map(float, sorted_quantiles(ordered, [0, 0.5, 1]))
            mean = float(ordered.mean())
        if column.named:
            return cls(mean, sd, low, median, high)
        enough = len(ordered) >= FEWEST_TO_NAME
        return cls(mean, sd, math.nan, median, math.nan) if enough else cls(*[math.nan] * 5)


def level_sizes(column: Variable) -> Ints:
    return np.bincount(column.values[column.present], minlength=len(column.levels))


def long_tail(column: Variable) -> str:
    """ "high", "low" or nothing."""
    skew = Moments.of(column.values).skew
    return "high" if skew > _STRONG_SKEW else "low" if skew < -_STRONG_SKEW else ""


def zero_share(data: Dataset) -> float:
    """Of the response, where zero is its lowest value."""
    return float((data.y == 0).mean()) if data.y.min() == 0 else 0.0


def unfinished_share(event: Variable) -> float:
    return 1 - float(finished(event).mean())
