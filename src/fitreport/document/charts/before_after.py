"""The response over time, with the fitted step and the course that it departs from."""

from dataclasses import replace

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.drawn.plotted import Plotted, averaged, grid
from fitreport.columns.variable import Variable
from fitreport.document.charts import axes, fit, marks, theme
from fitreport.document.charts.chart import Band, Chart, Key, Layer, Line, Panel
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome


def step_chart(answer: Answer, time: Variable, at: float, height: float) -> Chart:
    focus, fitted, whole = answer.data.focus, answer.fitted, answer.diagnosis.fitted
    late = time.values >= at
    x = np.unique(np.r_[grid(fitted, time), at, time.values[~late].max()])
    states = [focus.values[side][:1] for side in (~late, late)]
    before, after = (averaged(fitted, time, x, answer.confidence, {focus.name: s}) for s in states)
    lines = [np.interp(time.values, x, side.mean) for side in (after, before)]
    seen = Plotted.around_step(answer.diagnosis, fitted, np.where(late, lines[0], lines[1]))
    y = seen.y
    x_axis = axes.of_column(time, x, most=9)
    y_axis = fit.response_axis(seen, before.mean, after.mean[x >= at])
    if y is whole.y:
        y_axis = replace(y_axis, title=y_axis.title.removesuffix(", adjusted"))
    layers: list[Layer] = [marks.scatter(time, y, x_axis, y_axis, False)] if seen.has_dots else []
    change = np.full(2, (at + time.values[~late].max()) / 2)
    layers.append(Line(change, np.array([y_axis.low, y_axis.high]), theme.MUTED, 0.7))
    on = x >= at
    layers.append(Line(x[on], before.mean[on], theme.INK, 1.1, theme.DASHES[1], label="no change"))
    for side, part in ((before, ~on), (after, on)):
        name = f"{phrases.shorten(focus.label, 16)}: {phrases.value_of(focus, states[1][0])}"
        layers += [
            Band(x[part], side.low[part], side.high[part], alpha=0.26),
            Line(x[part], side.mean[part], label=phrases.shorten(name, 28) * (side is after)),
        ]
    if seen.has_dots and len(odd := answer.diagnosis.odd.rows):
        layers += marks.named_rows(answer.data, odd, time.values, y)
    level, kind = numbers.level(answer.confidence), Outcome.of(answer.data).kind
    key = Key(f"{level} interval for the {kind}", theme.ACCENT, alpha=0.35)
    return Chart((Panel(x_axis, y_axis, tuple(layers)),), height, legend=(key,))
