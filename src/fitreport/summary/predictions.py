"""What page one says of the predictions that were asked for."""

import math
from collections.abc import Iterator

from fitreport.analysis.findings import Findings
from fitreport.analysis.predictions import Prediction
from fitreport.summary.prediction_words import PredictionWords
from fitreport.summary.sizes import SmallTable
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_TOLD = 2
_MOST_LISTED = 12


def asked(findings: Findings) -> list[str]:
    """A few are told, and more are left to the table."""
    found = [one for one in findings.predictions if one.asked]
    if not found:
        return []
    words = PredictionWords.of(findings.answer, found)
    sentences = [words.sentence(one, range(one.asked)) for one in found[:_MOST_TOLD]]
    sentences = sentences if len(found) <= _MOST_TOLD else []
    return sentences + ([back_test(findings)] if findings.looks_ahead else [])


def tables(findings: Findings) -> Iterator[SmallTable]:
    found, answer = [one for one in findings.predictions if one.asked], findings.answer
    if len(found) <= _MOST_TOLD:
        return
    words, shown = PredictionWords.of(answer, found), found[:_MOST_LISTED]
    single = not math.isnan(found[0].interval[0])
    rows = tuple(
        (
            ", ".join(phrases.value_of(*at) for at in one.at[: one.asked]) + " *" * _is_risky(one),
            words.value(one, one.estimate),
            words.span(one, one.interval if single else one.ci, single),
        )
        for one in shown
    )
    header = (
        phrases.shorten(", ".join(c.plain_label for c, _ in found[0].at[: found[0].asked]), 60),
        f"Predicted {phrases.shorten(words.outcome.axis_title, 40)}",
        f"{numbers.level(answer.confidence)} {'range for one row' if single else 'interval'}",
    )
    notes = [
        "* Outside the observed range." * any(map(_is_risky, shown)),
        "The other predictors are at typical values." * (found[0].asked < len(found[0].at)),
        f"The first {len(shown)} of {len(found):,}." * (len(shown) < len(found)),
    ]
    yield SmallTable(header, rows, (0,), " ".join(filter(None, notes)))


def _is_risky(one: Prediction) -> bool:
    return one.extrapolated and not one.ahead


def back_test(findings: Findings) -> str:
    series = findings.series
    assert series is not None
    cadence, tested, outcome = series.cadence, series.tested, Outcome.of(findings.answer.data)
    seasons = " and its seasons" * bool(cadence.cycle)
    naive = (
        f"last {cadence.cycle}"
        if cadence.cycle == "year"
        else f"the last {cadence.cycle or 'value'}"
    )
    miss, theirs = outcome.miss(tested.miss), outcome.miss(tested.naive_miss)
    verdict = "no better than" if tested.miss > 0.97 * tested.naive_miss else "against"
    return (
        f"Forecasts follow the series' recent trend{seasons}. Tried on its own past, up to "
        f"{phrases.count(series.horizon, cadence.unit)} ahead, they missed by {miss} on average, "
        f"{verdict} {'the ' * (verdict != 'against')}{theirs} for repeating {naive}."
    )
