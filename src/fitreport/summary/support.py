"""Phrases that several kinds of answer share."""

import math
import re

from fitreport.analysis.answer import Answer
from fitreport.analysis.groups.grouping import Grouping
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.effects import Comparison
from fitreport.numerics.inference import Estimate
from fitreport.text import names, phrases
from fitreport.text.outcome import Outcome
from fitreport.text.slopes import SlopeWords, Step, between, is_time, step_of


def group_label(column: Variable) -> str:
    """ "month" for month(date), unless the dates' own column has that name."""
    if not column.formula.startswith(("quarter(", "month(", "weekday(")):
        return column.label
    part, _, dates = column.formula.partition("(")
    return "time of year" if part != "weekday" and part in dates.casefold() else part


def opening(answer: Answer, otherwise: str = "") -> str:
    """The clauses that say what is held fixed, each with its comma."""
    data = answer.data
    groups = [group_label(column) for column in (*data.added, *data.sampling.within)]
    others = [predictor.plain_label for predictor in data.predictors[1:]]
    held = phrases.listed(others) if len(others) <= 3 else f"the other {len(others)} predictors"
    clauses = [f"comparing rows with the same {phrases.listed(groups)}, "] * bool(groups)
    clauses += [f"with {held} held fixed, "] * bool(others)
    if groups and others:
        return f"{clauses[0].removesuffix(', ')} and {clauses[1]}"
    return "".join(clauses) or f"{otherwise}, " * bool(otherwise)


def opened(answer: Answer, claim: str, otherwise: str = "") -> str:
    """A whole sentence."""
    return names.capital(answer.data, f"{opening(answer, otherwise)}{claim}.")


def grouped_by(grouping: Grouping) -> str:
    return " and ".join(column.label for column in grouping.by)


def pair(data: Dataset) -> str:
    """A chance or a rate comes last, or "the chance of churn and age" would read as one thing."""
    outcome, x = Outcome.of(data), data.focus.plain_label
    return f"{outcome.subject} and {x}" if outcome.is_amount else f"{x} and {outcome.subject}"


def over_time(data: Dataset) -> str:
    """In other words if the response is itself a time."""
    if not re.search(r"(?i)\btimes?\b", data.response.plain_label):
        return "over time"
    years = data.focus.kind != "date" or data.focus.values.max() - data.focus.values.min() > 1_000
    return "over the years" if years else "over the period"


def goes_with(data: Dataset, slope: float) -> str:
    """The direction of a slope, as a headline."""
    outcome, x = Outcome.of(data), data.focus.plain_label
    way, move = ("higher", "rise") if slope > 0 else ("lower", "fall")
    if is_time(data.focus):
        if outcome.may_be_plural:
            return f"There is a {move} in {outcome.noun} {over_time(data)}"
        return f"{outcome.opener} {move}s {over_time(data)}"
    if names.may_be_plural(x):
        return f"The higher the {x}, the {way} the {outcome.noun}"
    return f"Higher {x} goes with {outcome.directed(way)}"


def differs(outcome: Outcome, by: Variable) -> str:
    """As a headline."""
    if outcome.may_be_plural:
        return f"There is a clear difference in {outcome.noun} by {by.plain_label}"
    return f"{outcome.opener} differs by {by.plain_label}"


def still_possible(answer: Answer, found: Comparison, places: str) -> list[str]:
    """How large an effect that is not clear may yet be."""
    data = answer.data
    words, size = in_own_units(data, answer.confidence, step_for(data.focus, found), found)
    if not (math.isfinite(size.low) and math.isfinite(size.high) and size.low < size.high):
        return []
    subject = words.outcome.subject if words.outcome.is_amount else f"the {words.outcome.kind}"
    return [
        f"A real difference is still possible: {subject} could be {words.reach(size)} {places}."
    ]


def step_for(column: Variable, comparison: Comparison) -> Step:
    if comparison.level is None or comparison.against is None:
        return step_of(column)
    return between(column, comparison.level, comparison.against)


def in_own_units(
    data: Dataset, confidence: float, step: Step, comparison: Comparison
) -> tuple[SlopeWords, Estimate]:
    """Except for the rate of an event, whose own units mean less to a reader than a percentage."""
    if data.sampling.event is not None:
        return SlopeWords.of(data, "log", confidence, step), comparison.linear
    return SlopeWords.of(data, "identity", confidence, step), comparison.difference
