"""A prediction in words and figures."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.predictions import Prediction
from fitreport.text import names, numbers, phrases
from fitreport.text.outcome import Outcome


@dataclass(frozen=True)
class PredictionWords:
    answer: Answer
    outcome: Outcome

    @classmethod
    def of(cls, answer: Answer, found: Sequence[Prediction]) -> "PredictionWords":
        return cls(answer, (Outcome.counted if found[0].sized else Outcome.of)(answer.data))

    def value(self, one: Prediction, value: float, single: bool = False) -> str:
        """With the digits that the interval supports; fewer for what a single row might be."""
        if self.outcome.is_share:
            return numbers.percent(value)
        shown, low, high, row_low, row_high = self.outcome.shown([value, *one.ci, *one.interval])
        if single and row_low.is_integer() and row_high.is_integer() and shown < 1e4:
            return numbers.rounded(shown, 0)
        precision = np.fmax((high - low) / 2, (row_high - row_low) / (16 if single else 160))
        return numbers.supported(
            shown,
            float(min(precision, shown) if self.answer.link == "log" and shown else precision),
        )

    def span(self, one: Prediction, ends: tuple[float, float], single: bool = False) -> str:
        if math.isnan(ends[0]):
            return numbers.UNDEFINED
        texts = [self.value(one, end, single) for end in ends]
        return numbers.showing(" to ".join(dict.fromkeys(texts)), *texts)

    def sentence(self, one: Prediction, varying: Iterable[int]) -> str:
        """`varying` are the places of the predictors to name."""
        outcome, level = self.outcome, numbers.level(self.answer.confidence)
        at = (one.at[index] for index in varying)
        where = phrases.listed(
            [f"{names.as_one(c.plain_label)} is {phrases.value_of(c, v)}" for c, v in at]
        )
        single = outcome.is_amount and not math.isnan(one.interval[0])
        estimate, low, high = (
            phrases.with_unit(
                self.value(one, v, i > 0 and single), outcome.unit * (not outcome.is_share)
            )
            for i, v in enumerate((one.estimate, *(one.interval if single else one.ci)))
        )
        source = "forecast" if one.ahead else "model"
        text = (
            f"Where {where}, the {source} puts {outcome.subject} at {estimate} {outcome.per}"
        ).strip()
        if single and not (one.ahead or self.answer.fitted.fit.exact):
            text += " for a typical row" if outcome.response.log else " on average"
            text += f", and expects {level} of such rows between {low} and {high}"
        elif not (self.answer.fitted.fit.exact or math.isnan(one.ci[0])):
            text += f" ({level} {'range' if one.ahead else 'interval'} {low} to {high})"
        outside = " That is outside the observed range, where the pattern may not hold."
        return f"{text}.{outside * (one.extrapolated and not one.ahead)}"
