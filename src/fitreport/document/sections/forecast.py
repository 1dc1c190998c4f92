"""What a dated series will do next."""

from collections.abc import Iterator

import numpy as np

from fitreport.analysis.findings import Findings
from fitreport.document.blocks import Block, Figure, Text
from fitreport.document.charts.forecast import forecast_chart
from fitreport.results import Analysis
from fitreport.scoring.forecast import possible
from fitreport.summary.predictions import back_test
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_STEPS = 2_000


def forecast_figure(findings: Findings, name: str, height: float) -> Figure:
    series, answer = findings.series, findings.answer
    assert series is not None
    forecast, outcome = series.forecast, Outcome.of(answer.data)
    asked = [one.ahead for one in findings.predictions if 0 < one.ahead <= _MOST_STEPS]
    steps = max([series.horizon, *asked])
    ends = possible(answer.fitted.family, forecast.at(np.arange(1.0, steps + 1)))
    caption = [
        f"Each {series.cadence.unit} is the mean of its rows." * forecast.scatter,
        "All is adjusted to typical values of the other predictors." * bool(forecast.usual),
        "Squares mark the dates that were asked for." * bool(asked),
        "The range comes from the misses of a back-test.",
    ]
    return Figure(
        name,
        f"{outcome.opener}, and a forecast of the next {phrases.count(steps, series.cadence.unit)}",
        " ".join(filter(None, caption)),
        forecast_chart(series, outcome, ends, asked, numbers.level(answer.confidence), height),
    )


def forecast(analysis: Analysis) -> Iterator[Block]:
    findings = analysis.findings
    if findings.series is None or not (findings.looks_ahead or findings.is_about_time):
        return
    yield Text(back_test(findings), "lead")
    if findings.ranks_drivers or not findings.looks_ahead:  # or else it is on page one
        yield forecast_figure(findings, "forecast", 190)
