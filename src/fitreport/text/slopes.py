"""A slope in words: per a step that suits the data, and in percentages where there are logs."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.inference import Estimate
from fitreport.text import numbers, phrases

_LOG = re.compile(r"log(10)?\(\s*`?([^()`]+|[^`]+(?=`))`?\s*\)")
_TIME_STEPS = (("year", 365.25, 3), ("month", 30.4375, 6), ("day", 1.0, 3), ("hour", 1 / 24, 0))


@dataclass(frozen=True)
class Scale:
    """A column as readers think of it: without the log that the model may have taken."""

    label: str
    unit: str
    log_base: float = 0.0  # natural logs in one unit of the model's column; 0 if it is no log
    log_range: float = 0.0

    @classmethod
    def of(cls, column: Variable, logged: bool = False) -> "Scale":
        if logged:
            return cls(column.label, column.unit, 1.0, float(np.ptp(np.log(column.values))))
        if match := _LOG.fullmatch(column.formula.strip()):
            base = math.log(10) if match[1] else 1.0
            return cls(match[2].strip(), "", base, base * float(np.ptp(column.values)))
        return cls(column.label, column.unit)


def miss(response: Variable, size: float) -> str:
    """The size of an error, in the response's unit or, for a log, as a factor."""
    if base := Scale.of(response).log_base:
        return (
            "a factor of "
            f"{numbers.number(math.exp(min(size * base, 700)), 2 if size * base > 0.4 else 3)}"
        )
    return phrases.with_unit(numbers.rough(size), response.unit, difference=True)


@dataclass(frozen=True)
class Step:
    size: float  # in the model's units
    phrase: str  # "for each extra $10 of price"
    contrast: str = ""  # for a column with two values: "for sex = male against female"


def is_time(column: Variable) -> bool:
    return column.kind == "date" or roles.is_year(column)


def _two_values(column: Variable, size: float, first: str, second: str) -> Step:
    phrase = f"where {column.label} is {second} rather than {first}"
    return Step(size, phrase, f"for {column.label} = {second} against {first}")


def step_of(column: Variable, logged: bool = False) -> Step:
    scale = Scale.of(column, logged)
    if column.categorical:
        first, second = (phrases.shorten(column.levels[code]) for code in column.sort_order[:2])
        return _two_values(column, 1.0, first, second)
    if scale.log_base:
        if scale.log_range > math.log(3):
            return Step(math.log(2) / scale.log_base, f"for each doubling of {scale.label}")
        return Step(math.log(1.1) / scale.log_base, f"for each 10% increase in {scale.label}")
    width = float(np.ptp(column.values))
    if column.kind == "date":
        name, days, _ = next(step for step in _TIME_STEPS if width >= step[1] * step[2])
        return Step(days, f"for each later {name}")
    if roles.is_year(column):
        return Step(1.0, "for each later year")
    if (two := column.shown_values(2)) is not None:
        first, second = (phrases.value_of(column, value) for value in two)
        return _two_values(column, width, first, second)
    sd = float(column.values.std())
    size = 1.0 if width >= 1.01 and sd < 100 else 10.0 ** math.floor(math.log10(sd) + 0.3)
    if size == 1 and column.unit in ("", "%"):
        return Step(
            1.0, f"for each extra {'percentage point' if column.unit else 'unit'} of {scale.label}"
        )
    amount = phrases.with_unit(numbers.exact(size), column.unit, difference=True)
    return Step(size, f"for each extra {amount} of {scale.label}")


@dataclass(frozen=True)
class SlopeWords:
    """Says what a slope of the response on one predictor amounts to."""

    step: Step
    response: Scale
    event: str  # empty unless the model is logistic
    confidence: float

    @classmethod
    def of(
        cls,
        data: Dataset,
        confidence: float,
        predictor: Variable | None = None,
        log_x: bool = False,
        log_y: bool = False,
    ) -> "SlopeWords":
        event = "" if data.event is None else phrases.event(data)
        step = step_of(predictor or data.focus, log_x)
        return cls(step, Scale.of(data.response, log_y), event, confidence)

    def _effect(self, slope: Estimate) -> Estimate:
        """Per step: a difference, a change in percent, or an odds ratio."""
        effect = slope.times(self.step.size * (self.response.log_base or 1))
        if not self.event and not self.response.log_base:
            return effect
        value, low, high = (math.exp(min(v, 700)) for v in (effect.value, effect.low, effect.high))
        # The error sets the digits shown; three are enough unless the ends would merge.
        se = value * min(effect.se, 0.5)
        effect = Estimate(value, max(se, min(abs(value - 1) / 20, 8 * se)), low, high, effect.p)
        if self.event:
            return effect
        return replace(effect, value=value - 1, low=low - 1, high=high - 1).times(100)

    def _ends(self, effect: Estimate) -> str:
        if math.isnan(effect.low):
            return "no interval can be given"
        level = numbers.level(self.confidence)
        if self.event and effect.high > 10 * effect.low:
            return (
                f"{level} interval {numbers.number(effect.low, 2)} to "
                f"{numbers.number(effect.high, 2)}"
            )
        if self.response.log_base:
            ends = numbers.span(effect.low, effect.high, effect.se).replace(" to ", "% to ")
            return f"{level} interval {ends}%"
        return phrases.interval(effect, self.confidence, "" if self.event else self.response.unit)

    def _amount(self, effect: Estimate) -> str:
        text = numbers.supported(effect.value, effect.se)
        if self.event:
            return numbers.number(effect.value, 2) if effect.high > 10 * effect.low else text
        if self.response.log_base:
            return f"{text}%"
        return phrases.with_unit(text, self.response.unit, difference=True)

    def statement(self, slope: Estimate, with_interval: bool = True) -> str:
        """As in "tip is 0.105 higher for each extra unit of total_bill (95% interval …)"."""
        if with_interval and slope.low < 0 < slope.high:
            return f"{self.noun} is {self.figure(slope, with_interval)}"  # neither higher nor lower
        effect = self._effect(slope)
        if self.event:
            claim = f"the odds of {self.event} are multiplied by {self._amount(effect)}"
        else:
            effect = effect.times(math.copysign(1, slope.value))
            way = "higher" if slope.value >= 0 else "lower"
            claim = f"{self.response.label} is {self._amount(effect)} {way}"
        return f"{claim} {self.step.phrase}" + f" ({self._ends(effect)})" * with_interval

    def figure(self, slope: Estimate, with_interval: bool = False) -> str:
        """The signed effect per step, for comparing one slope with another."""
        effect = self._effect(slope)
        return self._amount(effect) + f" ({self._ends(effect)})" * with_interval

    @property
    def noun(self) -> str:
        """What `figure` gives: "the change in tip for each extra unit of total_bill"."""
        what = f"the {'difference' if self.step.contrast else 'change'} in {self.response.label}"
        return (
            f"{'the odds ratio' if self.event else what} {self.step.contrast or self.step.phrase}"
        )
