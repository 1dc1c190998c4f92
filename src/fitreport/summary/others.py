"""The sentences after the first predictor's: the other predictors, and how good the fit is."""

import math

from fitreport.analysis.answer import Answer
from fitreport.analysis.effects import Finding, is_borderline
from fitreport.summary.interactions import difference_in_differences, slices
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_NAMED = 4
_MOST_INTERACTIONS = 2


def others(answer: Answer) -> list[str]:
    leading = answer.leading_interaction
    rest = [
        f
        for f in answer.findings[1:]
        if f.effect.knowable and not (leading and f.column is leading.moderator)
    ]
    clear = sorted((finding for finding in rest if finding.clear), key=lambda f: -f.importance)
    by_verb: dict[str, list[str]] = {}
    for verb, what in (_link(answer, finding) for finding in clear[:_MOST_NAMED]):
        by_verb.setdefault(verb, []).append(what)
    sentences = []
    if clear:
        shown = ", and ".join(f"{verb} {phrases.listed(whats)}" for verb, whats in by_verb.items())
        if (more := len(clear) - _MOST_NAMED) > 0:
            shown += (
                f" ({phrases.count(more, 'more predictor shows', 'more predictors show')} a clear "
                "link)"
            )
        sentences.append(f"In the same model, {Outcome.of(answer.data).one} {shown}.")
    if chance := [f.column.plain_label for f in rest if is_borderline(f, answer.confidence)]:
        sentences.append(
            f"With several predictors tried, the link with {phrases.listed(chance, 3)} could be "
            "chance."
        )
    if unclear := [
        f.column.plain_label for f in rest if not f.clear and f.column.plain_label not in chance
    ]:
        sentences.append(
            "Allowing for the rest, there is no clear link with "
            f"{phrases.listed(unclear, 3, word='or')}."
        )
    if answer.clear_only_together:
        sentences.append(
            f"Together, though, the predictors clearly go with {Outcome.of(answer.data).subject}; "
            "the rows cannot show which of them carries the link."
        )
    return sentences + _interactions(answer)


def _link(answer: Answer, finding: Finding) -> tuple[str, str]:
    """A verb, and what follows it."""
    column, (first, *more) = finding.column, finding.effect.comparisons
    rises = first.linear.value > 0
    if more:
        return "differs by", column.label
    if (course := answer.courses.get(column.name)) is not None:
        if course.shape in ("turns", "wavers"):
            return "follows a curve in", column.plain_label
        rises = course.way > 0
    elif not first.linear.clear(answer.confidence):
        return "varies with", column.plain_label
    if first.level is not None:
        return (
            "is higher" if rises else "is lower",
            phrases.where(column, first.level),
        )
    return "rises with" if rises else "falls with", column.plain_label


def _interactions(answer: Answer) -> list[str]:
    pairs = [pair for pair in answer.interactions if pair is not answer.leading_interaction]
    told = sorted((pair for pair in pairs if pair.clear or pair.double), key=lambda pair: pair.p)
    sentences = [
        difference_in_differences(answer, pair, pair.double)
        if pair.double
        else slices(answer, pair)
        for pair in told[:_MOST_INTERACTIONS]
    ]
    if idle := [pair for pair in pairs if pair not in told]:
        names = phrases.listed(
            [
                f"the link with {p.subject.plain_label} depends on {p.moderator.plain_label}"
                for p in idle
            ],
            2,
            word="or that",
        )
        sentences.append(f"There is no clear sign that {names}.")
    return sentences


def quality(answer: Answer) -> list[str]:
    data, found, outcome = answer.data, answer.quality, Outcome.of(answer.data)
    if not any(finding.clear for finding in answer.findings):
        return []
    if not math.isnan(found.auc):
        if (answer.fitted.is_simple and answer.focus.levels is not None) or data.sampling.within:
            return []
        return [
            f"Given one row of each outcome, the model picks the right one "
            f"{numbers.percent(found.auc)} of the time; guessing gets 50%."
        ]
    if math.isnan(found.miss):
        return []
    size = outcome.miss(found.miss, found.in_logs)
    size = size.replace("of ", "of about ") if size.startswith("a factor") else f"about {size}"
    miss = f"typically misses a single row by {size}"
    if math.isnan(found.explained):
        return [f"The model {miss}."]
    model = "With its groups, the model" if data.sampling.within else "The model"
    terms = " (in percentage terms)" * bool(data.response.log or found.in_logs)
    return [
        f"{model} accounts for {numbers.percent(found.explained)} of the variation in "
        f"{data.response.plain_label}{terms}.",
        f"It {miss}.",
    ]
