"""What the model is of, as readers think of it: an amount, a chance or a rate."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.sampling import finished
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Floats
from fitreport.numerics.inference import Estimate
from fitreport.text import names, numbers, phrases


@dataclass(frozen=True, eq=False)
class Outcome:
    response: Variable
    noun: str  # "tip", "chance of churn", "rate of claims"
    kind: str  # "average", "typical value", "chance" or "rate"
    unit: str = ""
    factor: float = 1.0  # from the model's units to those shown
    per: str = ""  # of a rate: "per 1,000 holders"

    @classmethod
    def of(cls, data: Dataset) -> "Outcome":
        y, drawn = data.response, data.sampling
        if drawn.event is not None:
            factor, per = _per(float(finished(drawn.event).sum() / (y.values.sum() or 1)), y)
            event = drawn.event.label
            event = f"“{event}”" if drawn.event.formula == event or event.endswith("ed") else event
            noun = "rate of events" if event in ("event", "events") else f"rate of {event} events"
            return cls(y, noun, "rate", "", factor, per)
        if drawn.exposure is not None:
            factor, per = _per(float(data.y.sum() / drawn.exposure.values.sum()), drawn.exposure)
            return cls(y, f"rate of {y.label}", "rate", y.unit, factor, per)
        if drawn.trials is not None:
            return cls(y, f"rate of {y.label} out of {drawn.trials.label}", "rate", "%", 100)
        if data.success is not None:
            return cls(y, f"chance of {phrases.event(data)}", "chance", "%", 100)
        factor, unit = y.told
        return cls(y, y.plain_label, "typical value" if y.log else "average", unit, factor)

    @classmethod
    def counted(cls, data: Dataset) -> "Outcome":
        """The events themselves, for a given exposure or number of trials."""
        return cls(data.response, data.response.label, "average", data.response.unit)

    @property
    def is_amount(self) -> bool:
        """Whether it is the response itself, and not a chance or a rate."""
        return self.kind not in ("chance", "rate")

    @property
    def is_share(self) -> bool:
        return not self.is_amount and self.factor == 100 and self.unit == "%"

    @property
    def subject(self) -> str:
        return self.noun if self.is_amount else f"the {self.noun}"

    @property
    def may_be_plural(self) -> bool:
        return self.is_amount and names.may_be_plural(self.noun)

    @property
    def one(self) -> str:
        """The subject of a singular verb."""
        return names.as_one(self.noun) if self.is_amount else self.subject

    @property
    def measured(self) -> str:
        """The same, with a rate's unit, for a sentence that gives its size."""
        return f"{self.one} {self.per}".strip()

    @property
    def opener(self) -> str:
        """The subject at the start of a title; a name from the data keeps its case."""
        return self.noun if self.is_amount else f"The {self.noun}"

    @property
    def usually(self) -> str:
        """ "on average", except that the mean of a log turns back into a typical value."""
        return "typically" if self.response.log else "on average"

    @property
    def axis_title(self) -> str:
        unit = f" ({self.unit})" * bool(self.unit and not self.is_share)
        return f"{self.noun}{unit} {self.per}".strip()

    def directed(self, way: str) -> str:
        """ "higher tip", or "a higher chance of churn"."""
        return f"{way} {self.noun}" if self.is_amount else f"a {way} {self.noun}"

    def shown(self, values: Floats | Sequence[float]) -> Floats:
        return self.response.plain(np.asarray(values, dtype=float)) * self.factor

    def amounts(self, values: Floats | Sequence[float], digits: int = 3) -> list[str]:
        """With enough digits to tell them apart."""
        if self.is_share:
            rounded = [numbers.percent(value) for value in values]
            if len(set(rounded)) == len(set(values)) and not 0 < np.ptp(values) < 0.03:
                return rounded
        shown = self.shown(values)
        if len(shown) and 0 < 30 * np.fmin.reduce(shown) < np.fmax.reduce(shown):
            return [phrases.with_unit(numbers.number(value, digits), self.unit) for value in shown]
        return [
            phrases.with_unit(text, self.unit)
            for text in numbers.alike(shown, digits - self.is_share)
        ]

    def roughly(self, values: Floats) -> list[str]:
        """With the digits that show how far apart they are."""
        shown = self.shown(values)
        if self.is_share or not np.ptp(shown) > 0:
            return self.amounts(values, 2)
        if 0 < 30 * shown.min() < shown.max():
            shown = np.round(shown, max(numbers.decimals_for(float(shown.max()), 4), 2))
            return [phrases.with_unit(numbers.rough(value), self.unit) for value in shown]
        decimals = numbers.decimals_for(float(np.ptp(shown)), 2)
        decimals += decimals < 0 and numbers.decimals_for(float(np.abs(shown).min()), 2) > decimals
        return [phrases.with_unit(numbers.rounded(value, decimals), self.unit) for value in shown]

    def gap(self, difference: Estimate, confidence: float) -> str:
        """ "3.0 percentage points (95% interval 0.8 to 5.2)"."""
        gap = difference.times(self.factor)
        amount = phrases.with_unit(numbers.supported(gap.value, gap.se), self.unit, difference=True)
        return f"{amount} ({phrases.interval(gap, confidence, self.unit)})"

    def miss(self, size: float, in_logs: bool = False) -> str:
        """The size of an error, in the response's unit or, for a log, relative to it."""
        if base := 1.0 if in_logs else self.response.log and self.response.log.base:
            factor = math.exp(min(size * base, 700))
            if factor < 1.5:
                return f"{numbers.rough(100 * (factor - 1))}%"
            return f"a factor of {numbers.number(factor, 2)}"
        return phrases.with_unit(numbers.rough(size * self.factor), self.unit, difference=True)


def _per(rate: float, size: Variable) -> tuple[float, str]:
    """A round number of units in which the rate is easy to read."""
    if size.told_in:
        factor, unit = size.told_in
        units, per = _per(rate / factor, replace(size, unit=unit, told_in=None))
        return units / factor, per
    units = 1.0
    if 0 < rate < 0.1:
        units = 1_000.0 if rate >= 1e-3 else 100_000.0 if rate >= 1e-5 else 1e6
    many, name = f"{units:,.0f}", size.label
    if size.unit not in ("", "%"):
        amount = phrases.with_unit(many, size.unit).removeprefix("1 ")
        return units, f"per {amount} of {name}"
    # A plain plural names what is counted, as "orders" does; "sales" and "earnings" are money.
    if re.fullmatch(r"(?i)(?!.*(sales|ings)$)([a-z]+ )?[a-z]+[^\W\dsuia]s", name):
        if units > 1:
            return units, f"per {many} {name}"
        if not re.search(r"(?i)(ie|[sxzo]e|[cs]he)s$|^(n|no|num|total) ", name):
            return units, f"per {name[:-1]}"
    if units > 1 and name.casefold() in ("pop", "population"):
        return units, f"per {many} of the population"
    return units, f"per {f'{many} units' if units > 1 else 'unit'} of {name}"
