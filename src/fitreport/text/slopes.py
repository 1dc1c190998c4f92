"""A slope in words: per a step that suits the data, and in percentages where there are logs."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns import clocks
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Floats
from fitreport.numerics.inference import Estimate
from fitreport.text import names, numbers, phrases
from fitreport.text.outcome import Outcome

_COUNTLESS = 10_000  # percent
_PERIODS = ("minute", "hour", "day", "week", "month", "year")
_TIME_STEPS = (("year", 365.25, 3), ("month", 30.4375, 6), ("day", 1.0, 3), ("hour", 1 / 24, 0))


@dataclass(frozen=True)
class Step:
    size: float  # in the model's units
    phrase: str  # "for each extra $10 of price"
    brief: str  # for a table: "$10 more"
    contrast: str = ""  # for a column with two values: "when sex is male rather than female"


def is_time(column: Variable) -> bool:
    return column.kind == "date" or (clocks.is_year(column) and not column.trait)


def drifting(data: Dataset) -> str:
    """Where only the rows' order suggested a series, that order may not be one in time."""
    time = data.time
    timed = time is None or time.named or is_time(time) or clocks.counts_periods(time)
    return "drift over time" if timed else "drift down the file"


def between(column: Variable, level: float, against: float, size: float = 1.0) -> Step:
    second, first = (phrases.value_of(column, value) for value in (level, against))
    return Step(
        size,
        f"{names.where(column, second)} rather than {first}",
        f"{second} against {first}",
        f"between {first} and {second} in {column.plain_label}"
        if names.may_be_plural(column.plain_label)
        else f"when {column.plain_label} is {second} rather than {first}",
    )


def step_of(column: Variable, logged: bool = False, most: float = math.inf) -> Step:
    """`logged` is for a slope along the log of a column that was not typed as one.

    `most` keeps a step in plain units short, for a slope that is steep.
    """
    name = column.plain_label
    if column.categorical:
        return between(column, *column.sort_order[1::-1])
    if logged or column.log:
        base = column.log.base if column.log else 1.0
        if base * np.ptp(np.log(column.values) if logged else column.values) > math.log(3):
            return Step(math.log(2) / base, f"for each doubling of {name}", "twice as much")
        return Step(math.log(1.1) / base, f"for each 10% increase in {name}", "10% more")
    width = float(np.ptp(column.values))
    if column.kind == "date":
        unit, days, _ = next(step for step in _TIME_STEPS if width >= step[1] * step[2])
        return Step(days, f"for each later {unit}", f"one {unit} later")
    if clocks.is_year(column):
        return Step(1.0, "for each later year", "one year later")
    if (two := column.shown_values(2)) is not None:
        return between(column, two[1], two[0], width)
    factor, unit = column.told
    sd, width, most = float(column.values.std()) * factor, width * factor, most * factor
    size = 1.0 if width >= 1.01 and sd < 100 else 10.0 ** math.floor(math.log10(sd) + 0.3)
    size = size if size <= most else 10.0 ** math.floor(math.log10(most))
    amount = phrases.with_unit(numbers.exact(size), unit, difference=True)
    if not column.unit and (period := name.casefold().removesuffix("s")) in _PERIODS:
        phrase = f"extra {period}" if size == 1 else f"extra {amount} {period}s"
    elif not column.unit:
        phrase = f"extra unit of {name}" if size == 1 else f"increase of {amount} in {name}"
    else:
        phrase = f"extra {amount.removeprefix('1 ')} of {name}"
    return Step(size / factor, f"for each {phrase}", f"{amount} more")


@dataclass(frozen=True, eq=False)
class SlopeWords:
    """Says what a slope, on the scale of a link, amounts to."""

    step: Step
    outcome: Outcome
    link: str
    confidence: float

    @classmethod
    def of(
        cls, data: Dataset, link: str, confidence: float, step: Step | None = None
    ) -> "SlopeWords":
        return cls(step or step_of(data.focus), Outcome.of(data), link, confidence)

    @property
    def _odds(self) -> bool:
        return self.link == "logit"

    @property
    def is_relative(self) -> bool:
        return self.link == "log" or self.outcome.response.log is not None

    @property
    def subject(self) -> str:
        return self.outcome.one if self.is_relative else self.outcome.measured

    def per_step(self, slope: Estimate) -> Estimate:
        """Per step: a difference, a change in percent, or an odds ratio."""
        if not (self._odds or self.is_relative):
            return slope.times(self.step.size * self.outcome.factor)
        log = self.outcome.response.log
        logs = slope.times(self.step.size * (log.base if log else 1))
        ratio = logs.exp()
        # The error sets the digits shown; three are enough unless the ends would merge.
        se = ratio.value * min(logs.se, 0.5)
        ratio = replace(ratio, se=max(se, min(abs(ratio.value - 1) / 20, 8 * se)))
        if self._odds:
            return ratio
        return replace(ratio, value=ratio.value - 1, low=ratio.low - 1, high=ratio.high - 1).times(
            100
        )

    def shown(self, slopes: Floats) -> Floats:
        """Per step, for drawing: as differences, or as changes in percent."""
        if (log := self.outcome.response.log) is None:
            return slopes * self.step.size * self.outcome.factor
        return 100 * np.expm1(np.minimum(slopes * self.step.size * log.base, 700))

    def _ends(self, effect: Estimate) -> str:
        if math.isnan(effect.low):
            return numbers.UNDEFINED
        if self._odds and effect.high > 10 * effect.low:
            return f"{numbers.number(effect.low, 2)} to {numbers.number(effect.high, 2)}"
        ends = numbers.span(effect.low, effect.high, effect.se)
        if self.is_relative:
            return f"{ends.replace(' to ', '% to ')}%"
        return ends if self._odds else phrases.with_currency(ends, self.outcome.unit)

    def _bracket(self, effect: Estimate) -> str:
        if math.isnan(effect.low):
            return " (no interval can be given)"
        return f" ({numbers.level(self.confidence)} interval {self._ends(effect)})"

    def _amount(self, effect: Estimate) -> str:
        text = numbers.supported(effect.value, effect.se)
        if self._odds:
            return numbers.number(effect.value, 2) if effect.high > 10 * effect.low else text
        if self.is_relative:
            return f"{text}%"
        return phrases.with_unit(text, self.outcome.unit, difference=True)

    def change(self, slope: Estimate, with_interval: bool = True) -> str:
        """As in "0.105 higher (95% interval …)", for a slope that is not on the log odds."""
        effect = self.per_step(slope).times(math.copysign(1, slope.value))
        way = "higher" if slope.value >= 0 else "lower"
        return f"{self._amount(effect)} {way}{self._bracket(effect) * with_interval}"

    def statement(self, slope: Estimate, with_interval: bool = True) -> str:
        """As in "tip is 0.105 higher for each extra unit of total bill (95% interval …)"."""
        if with_interval and slope.low < 0 < slope.high:
            return f"{self.noun} is {self.figure(slope, with_interval)}"  # neither higher nor lower
        effect = self.per_step(slope)
        if self._odds:
            claim = f"the odds are multiplied by {self._amount(effect)}"
        else:
            effect = effect.times(math.copysign(1, slope.value))
            claim = f"{self.subject} is {self.change(slope, False)}"
        return f"{claim} {self.step.phrase}{self._bracket(effect) * with_interval}"

    def reach(self, slope: Estimate) -> str:
        """What its interval leaves possible: "as much as 3.1 lower or 12 higher"."""
        effect = self.per_step(slope)
        unit = "%" if self.is_relative else self.outcome.unit
        ends = [
            f"{phrases.with_unit(numbers.rough(size), unit, not self.is_relative)} {way}"
            for size, way in ((-effect.low, "lower"), (effect.high, "higher"))
            if size > 0
        ]
        if self.is_relative and effect.high > _COUNTLESS:
            ends[-1] = "a hundred times higher, or more,"
        return f"as much as {' or '.join(ends)}"

    def figure(self, slope: Estimate, with_interval: bool = False) -> str:
        """The signed effect per step, for comparing one slope with another."""
        effect = self.per_step(slope)
        return self._amount(effect) + self._bracket(effect) * with_interval

    def cells(self, slope: Estimate) -> tuple[str, str]:
        """The signed effect and its interval, for a table."""
        effect = self.per_step(slope)
        amount = self._amount(effect).replace(" percentage point", " point")
        return (
            numbers.showing("+" * (slope.value > 0) + amount, effect.value),
            numbers.showing(self._ends(effect), effect.low, effect.high),
        )

    @property
    def noun(self) -> str:
        """What `figure` gives: "the change in tip for each extra unit of total bill"."""
        what = f"the {'difference' if self.step.contrast else 'change'} in {self.outcome.subject}"
        what += f" {self.outcome.per}" * bool(self.outcome.per and not self.is_relative)
        return (
            f"{'the odds ratio' if self._odds else what} {self.step.contrast or self.step.phrase}"
        )
