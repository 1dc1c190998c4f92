"""Phrases that several kinds of answer share."""

from fitreport.analysis.answer import Answer
from fitreport.analysis.grouping import Grouping
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.effects import Comparison
from fitreport.numerics.inference import Estimate
from fitreport.text import phrases
from fitreport.text.outcome import Outcome
from fitreport.text.slopes import SlopeWords, Step, between, is_time, step_of


def group_label(column: Variable) -> str:
    """ "month" for month(date)."""
    return (
        column.formula.partition("(")[0]
        if column.formula.startswith(("quarter(", "month(", "weekday("))
        else column.label
    )


def opening(answer: Answer, otherwise: str = "") -> str:
    """The clauses that say what is held fixed, each with its comma."""
    data = answer.data
    groups = [group_label(column) for column in (*data.added, *data.sampling.within)]
    others = [predictor.plain_label for predictor in data.predictors[1:]]
    held = phrases.listed(others) if len(others) <= 3 else f"the other {len(others)} predictors"
    clauses = [f"comparing rows of the same {phrases.listed(groups)}, "] * bool(groups)
    clauses += [f"with {held} held fixed, "] * bool(others)
    return "".join(clauses) or f"{otherwise}, " * bool(otherwise)


def opened(answer: Answer, claim: str, otherwise: str = "") -> str:
    """A whole sentence; one that starts with a name from the data keeps its case."""
    start = opening(answer, otherwise)
    ours = bool(start) or claim.startswith("the ")
    return f"{phrases.sentence(start + claim) if ours else claim}."


def grouped_by(grouping: Grouping) -> str:
    return " and ".join(column.label for column in grouping.by)


def pair(data: Dataset) -> str:
    return f"{Outcome.of(data).subject} and {data.focus.plain_label}"


def goes_with(data: Dataset, slope: float) -> str:
    """The direction of a slope, as a headline."""
    outcome = Outcome.of(data)
    if is_time(data.focus):
        return f"{outcome.opener} {'rises' if slope > 0 else 'falls'} over time"
    return (
        f"Higher {data.focus.plain_label} goes with "
        f"{outcome.directed('higher' if slope > 0 else 'lower')}"
    )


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
