"""The main effect over a report's past builds."""

from collections.abc import Iterator

import numpy as np

from fitreport.document.blocks import Block, Figure
from fitreport.document.charts import axes, marks, theme
from fitreport.document.charts.chart import Axis, Band, Chart, Line, Panel, Points
from fitreport.results import Analysis
from fitreport.summary import support
from fitreport.text import numbers, phrases
from fitreport.text.slopes import SlopeWords

_MOST_TICKS = 6


def history(analysis: Analysis) -> Iterator[Block]:
    past, answer = analysis.history, analysis.findings.answer
    if len(past) < 2:
        return
    step = support.step_for(answer.data.focus, answer.focus.effect.comparisons[0])
    words = SlopeWords.of(answer.data, "identity", answer.confidence, step)
    value, low, high = words.shown(np.array([(p.value, p.low, p.high) for p in past])).T
    x = np.arange(len(past), dtype=float)
    places = x[::-1][:: -(-len(past) // _MOST_TICKS)][::-1]
    ticks = tuple((float(place), past[int(place)].dated[:10]) for place in places)
    x_axis = Axis(-0.4, len(past) - 0.6, ticks, "build")
    unit = "%" if words.is_relative else "points" if words.outcome.is_share else words.outcome.unit
    y_axis = axes.numeric("difference" + f" ({unit})" * bool(unit), low, high)
    layers = (
        marks.level_rule(0, x_axis),
        Band(x, low, high),
        Line(x, value),
        Points(x, value, theme.ACCENT, "o", 4, 1),
    )
    yield Figure(
        "history",
        f"The link between {support.pair(answer.data)} over the last {len(past)} builds",
        f"{phrases.sentence(words.noun)}, with its {numbers.level(answer.confidence)} interval. "
        "Builds that share most of their rows move together.",
        Chart((Panel(x_axis, y_axis, layers),), 140),
    )
