"""A model along its first predictor, and the rows brought onto the same footing, for drawing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.analysis.drawn.binned import Means, means_at, means_in_bins
from fitreport.analysis.values import observed_quantiles
from fitreport.checks.diagnosis import Diagnosis
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.averages import Averages
from fitreport.model.effects import profile
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns, Values
from fitreport.model.predict import Intervals, Model, predict
from fitreport.model.terms import LevelShift
from fitreport.numerics.arrays import Floats, Ints, few_distinct

_FEW_VALUES = 12


def discrete_values(column: Variable) -> Floats | None:
    """The column's values, if there are so few that its dots would pile up."""
    if column.categorical:
        return np.arange(len(column.levels), dtype=float)
    distinct = few_distinct(column.values, _FEW_VALUES)
    return (
        distinct
        if distinct is not None and 1 < len(distinct) <= (len(column.values) - 10) / 3
        else None
    )


def grid(fitted: Fitted, column: Variable, *more: float) -> Values:
    """Values that are close enough to draw the column's shape through."""
    values, term = fitted.frame[column.name], fitted.design.own[column.name]
    if column.categorical:
        return np.arange(len(column.levels))
    x = np.linspace(min([values.min(), *more]), max([values.max(), *more]), 81)
    if isinstance(term, LevelShift):
        return np.unique(np.r_[x, term.at, values[values < term.at].max()])
    if fitted.design.is_straight(column.name):
        return x
    return np.unique(np.r_[x, observed_quantiles(values, np.linspace(0, 1, 41))])


def averaged(
    fitted: Fitted, column: Variable, x: Values, confidence: float, held: Columns | None = None
) -> Intervals:
    """The average prediction over the rows or, if no row could take every value, a typical one."""
    means = profile(fitted, Averages(fitted, column.name, held), x, confidence).means
    if np.isnan(means.value).any():
        model = Model.with_range(fitted, confidence, None)
        return predict(model, {**fitted.along(column.name, x), **(held or {})})
    none = np.full(len(x), np.nan)
    return Intervals(means.value, means.low, means.high, none, none)


@dataclass(frozen=True, eq=False)
class Plotted:
    diagnosis: Diagnosis
    y: Floats  # of every row, adjusted for what else the model allows for

    @classmethod
    def at_typical_values(cls, diagnosis: Diagnosis) -> "Plotted":
        return cls(diagnosis, diagnosis.fitted.adjusted_y(diagnosis.data.focus.name))

    @classmethod
    def around(cls, diagnosis: Diagnosis, fitted: Fitted, x: Values, means: Floats) -> "Plotted":
        """Each row as far from these means as it is from its own. `fitted` may lack odd rows."""
        whole = diagnosis.fitted
        if whole.is_simple:
            return cls(diagnosis, whole.y)
        own = whole.mean
        if fitted.frame.n < whole.frame.n:
            linear = fitted.design.matrix(whole.frame.columns) @ fitted.fit.beta
            own = whole.family.link.mean(linear + (0 if whole.absorbed is None else whole.absorbed))
        # Odd rows can lie beyond the curve, where it is carried straight on.
        at = diagnosis.data.focus.values
        ends = np.clip(at, x[0], x[-1])
        slopes = np.where(
            at < x[0],
            (means[1] - means[0]) / (x[1] - x[0]),
            (means[-1] - means[-2]) / (x[-1] - x[-2]),
        )
        return cls(
            diagnosis,
            whole.family.link.carry(whole.y, own, np.interp(at, x, means) + slopes * (at - ends)),
        )

    @classmethod
    def around_step(cls, diagnosis: Diagnosis, fitted: Fitted, means: Floats) -> "Plotted":
        """`means` has each row's place on the course over time."""
        whole = diagnosis.fitted
        if len(fitted.design.own) <= 2 and not fitted.recipe.within:
            return cls(diagnosis, whole.y)
        own = whole.mean
        if fitted.frame.n < whole.frame.n and not fitted.recipe.within:
            own = fitted.mean_at(whole.frame.columns)
        return cls(diagnosis, whole.family.link.carry(whole.y, own, means))

    @property
    def data(self) -> Dataset:
        return self.diagnosis.data

    @property
    def two_outcomes(self) -> bool:
        return self.diagnosis.fitted.family.two_outcomes

    @property
    def has_dots(self) -> bool:
        """Whether a single row has a height worth drawing, and is not just an event or none."""
        return self.diagnosis.fitted.fit.has_scatter and not self.two_outcomes

    @property
    def adjusted(self) -> bool:
        return not self.diagnosis.fitted.is_simple

    @cached_property
    def discrete(self) -> Floats | None:
        return discrete_values(self.data.focus)

    def means(self, rows: Ints | slice = slice(None)) -> Means | None:
        """At each value of a first predictor that has few, and in bins where there are no dots."""
        prior, x = self.diagnosis.fitted.prior, self.data.focus.values[rows]
        arguments = (
            x,
            self.y[rows],
            None if prior is None else prior[rows],
            self.diagnosis.confidence,
            self.two_outcomes,
        )
        if self.discrete is None and self.has_dots:
            return None
        found = (
            means_in_bins(*arguments)
            if self.discrete is None
            else means_at(self.discrete, *arguments)
        )
        # These intervals take the rows to be independent.
        return found.without_intervals() if self.diagnosis.dependent else found


@dataclass(frozen=True, eq=False)
class Trace:
    """The fit along the first predictor, with the rows around it."""

    x: Values
    fit: Intervals
    rows: Plotted

    @classmethod
    def of(
        cls, diagnosis: Diagnosis, fitted: Fitted, model: Model | None, *beyond: float
    ) -> "Trace":
        """With a `model`, and nothing else to allow for, it has the range for a single row too."""
        focus = diagnosis.data.focus
        x = grid(fitted, focus, *beyond)
        if model is not None and fitted.is_simple and fitted.size is None:
            found = predict(model, {focus.name: x})
        else:
            found = averaged(fitted, focus, x, diagnosis.confidence)
        return cls(x, found, Plotted.around(diagnosis, fitted, x, found.mean))
