"""What a dated series will do next."""

from collections.abc import Iterator

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.findings import Findings
from fitreport.analysis.forecasting import Series
from fitreport.document.blocks import Block, Figure, TableBlock, Text
from fitreport.document.charts.forecast import forecast_chart
from fitreport.document.sections.tables import table
from fitreport.numerics.arrays import Floats
from fitreport.results import Analysis
from fitreport.scoring.forecast import possible
from fitreport.summary.predictions import back_test
from fitreport.text import names, numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_STEPS = 2_000
_MOST_ROWS = 14


def forecast_figure(findings: Findings, name: str, height: float) -> Figure:
    series, answer = findings.series, findings.answer
    assert series is not None
    outcome = Outcome.of(answer.data)
    asked = [one.ahead for one in findings.predictions if 0 < one.ahead <= _MOST_STEPS]
    steps = max([series.horizon, *asked])
    ends = _ends(answer, series, steps)
    return Figure(
        name,
        f"{outcome.opener}, and a forecast of the next {phrases.count(steps, series.cadence.unit)}",
        "Squares mark the dates that were asked for. " * bool(asked) + _basis(series),
        forecast_chart(series, outcome, ends, asked, numbers.level(answer.confidence), height),
    )


def forecast(analysis: Analysis) -> Iterator[Block]:
    findings = analysis.findings
    if findings.series is None or not (findings.looks_ahead or findings.is_about_time):
        return
    yield Text(back_test(findings), "lead")
    if findings.ranks_drivers or not findings.looks_ahead:  # or else it is on page one
        yield forecast_figure(findings, "forecast", 190)
    yield _next_periods(findings.answer, findings.series)


def _next_periods(answer: Answer, series: Series) -> TableBlock:
    steps, outcome = min(series.horizon, _MOST_ROWS), Outcome.of(answer.data)
    times, ends = (
        series.forecast.clock.time_of(np.arange(1.0, steps + 1)),
        _ends(answer, series, steps),
    )
    texts = outcome.amounts(ends.T.ravel())
    rows = [
        (
            phrases.value_of(series.time, time),
            mean,
            numbers.showing(f"{low} to {high}", low, high),
        )
        for time, mean, low, high in zip(times, texts[::3], texts[1::3], texts[2::3], strict=True)
    ]
    header = (
        phrases.shorten(series.time.label),
        "Forecast",
        f"{numbers.level(answer.confidence)} range",
    )
    title = f"{outcome.opener} {outcome.per}".strip()
    title += f" over the next {phrases.count(steps, series.cadence.unit)}"
    return table(names.capital(answer.data, title), header, rows, note=_basis(series))


def _ends(answer: Answer, series: Series, steps: int) -> Floats:
    return possible(answer.fitted.family, series.forecast.at(np.arange(1.0, steps + 1)))


def _basis(series: Series) -> str:
    forecast = series.forecast
    sentences = [
        f"Each {series.cadence.unit} is the mean of its rows." * forecast.scatter,
        "All is adjusted to typical values of the other predictors." * bool(forecast.usual),
        "The range comes from the misses of a back-test.",
    ]
    return " ".join(filter(None, sentences))
