"""The answer within groups, or at several values of another predictor; and its other curves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.analysis.drawn.binned import Means
from fitreport.analysis.drawn.plotted import Plotted
from fitreport.analysis.drawn.strands import Strand
from fitreport.columns.variable import Variable
from fitreport.document.charts import axes, fit, marks, theme
from fitreport.document.charts.chart import Band, Chart, Key, Layer, Line, Panel
from fitreport.model.predict import Intervals
from fitreport.numerics.arrays import Floats
from fitreport.text import phrases
from fitreport.text.outcome import Outcome


def strands_chart(
    seen: Plotted,
    column: Variable,
    strands: Sequence[Strand],
    levels: bool,
    pooled: tuple[Floats, Floats] | None,
    height: float,
) -> Chart:
    """With `levels`, the first predictor has no line between its values, only a guide."""
    focus, shown = seen.data.focus, marks.Sample(seen.data.n).rows
    x_axis = axes.of_column(focus, most=9)
    y_axis = fit.response_axis(
        seen, *(one.fit.high if levels else one.fit.mean for one in strands), rows=shown
    )
    look = marks.dots(shown.astype(float), seen.y, small=True)
    under: list[Layer] = []
    over: list[Layer] = []
    keys = []
    for place, one in enumerate(strands):
        colour, marker = theme.group_colour(place), theme.group_marker(place)
        name, rows = (
            phrases.shorten(phrases.value_of(column, one.at, 7), 22),
            np.intersect1d(one.rows, shown),
        )
        keys.append(Key(f"{phrases.shorten(column.plain_label, 24)}: {name}", colour, marker))
        x, alpha = marks.jittered(focus, rows), look.alpha * (0.45 if levels else 0.75)
        under.append(
            replace(
                look,
                x=x,
                y=fit.heights(seen, rows, y_axis),
                colour=colour,
                marker=marker,
                alpha=alpha,
            )
        )
        if levels:
            shift = (
                (place - (len(strands) - 1) / 2)
                * 0.25
                / len(strands)
                * (1 if focus.categorical else np.ptp(focus.values))
            )
            over.append(Line(one.x + shift, one.fit.mean, colour, 0.8))
            over += marks.means(
                Means(one.x * 1.0, one.fit.mean, one.fit.low, one.fit.high), colour, marker, shift
            )
        else:
            under.insert(0, Band(one.x, one.fit.low, one.fit.high, colour, 0.13))
            over.append(Line(one.x, one.fit.mean, colour))
    if pooled is not None:
        over.append(Line(*pooled, theme.INK, 1.4, theme.DASHES[1], label="all rows pooled"))
    return Chart(
        (Panel(x_axis, y_axis, (*under, *over, *fit.odd_rows(seen))),), height, legend=tuple(keys)
    )


def curves_chart(outcome: Outcome, curves: Sequence[tuple[Variable, Floats, Intervals]]) -> Chart:
    """A panel for each, on one scale, with ticks along the bottom for where the rows are."""
    means = np.concatenate([found.mean for _, _, found in curves])
    room = 0.25 * np.ptp(means)
    bands = np.concatenate([end for _, _, found in curves for end in (found.low, found.high)])
    y_axis = axes.of_outcome(
        outcome,
        outcome.axis_title,
        np.clip(bands, means.min() - room, means.max() + room),
        means,
        most=5,
    )
    across, panels = min(len(curves), 3 if len(curves) != 4 else 2), []
    for column, x, found in curves:
        rows = column.values[marks.Sample(len(column.values)).rows]
        floor = np.full(len(rows), y_axis.low)
        rug = marks.segments(
            rows, floor, rows, floor + 0.04 * (y_axis.high - y_axis.low), theme.DOT, 0.4, 0.5
        )
        layers = (rug, Band(x, found.low, found.high), Line(x, found.mean))
        panels.append(Panel(axes.of_column(column, most=5), y_axis, layers))
    return Chart(tuple(panels), 25 + 100 * -(-len(panels) // across), across)
