"""The answer along its first predictor, drawn once for each value of another column."""

from dataclasses import dataclass

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.drawn.plotted import Plotted, averaged, grid
from fitreport.analysis.values import observed_quantiles
from fitreport.columns.variable import Variable
from fitreport.model.frame import Values
from fitreport.model.predict import Intervals
from fitreport.numerics.arrays import Ints


@dataclass(frozen=True, eq=False)
class Strand:
    at: float  # the other column's value
    rows: Ints  # those at it, or nearest to it
    x: Values
    fit: Intervals


def strands(answer: Answer, column: Variable, values: Values) -> tuple[list[Strand], Plotted]:
    """Each runs only as far as its own rows do."""
    fitted, whole, focus = answer.fitted, answer.diagnosis.fitted, answer.data.focus
    nearest = np.abs(column.values[:, None] - values).argmin(axis=1)
    if column.categorical:
        nearest[~np.isin(column.values, values)] = -1
    found, means = [], whole.mean.copy()
    for place, at in enumerate(values):
        if not len(rows := np.flatnonzero(nearest == place)):
            continue
        own = focus.values[rows]
        x = np.unique(own)
        if answer.focus.levels is None:
            x = np.unique(np.clip(grid(fitted, focus), *observed_quantiles(own, [0, 1])))
        line = averaged(fitted, focus, x, answer.confidence, {column.name: values[[place]]})
        means[rows] = np.interp(own, x, line.mean)
        found.append(Strand(float(at), rows, x, line))
    return found, Plotted(answer.diagnosis, whole.carried_to(means))
