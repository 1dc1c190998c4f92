"""The ranking of the drivers, their shapes, and their pairs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.analysis.drawn.binned import Means
from fitreport.analysis.drivers.ranking import Pair, Shape
from fitreport.analysis.values import observed_quantiles
from fitreport.document.charts import axes, forest, marks, theme
from fitreport.document.charts.chart import (
    Axis,
    Band,
    Boxes,
    Chart,
    Layer,
    Line,
    Note,
    Panel,
    Points,
)
from fitreport.model.effects import Profile
from fitreport.numerics.arrays import Floats
from fitreport.numerics.inference import Estimate
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_UPRIGHT_LEVELS = 4


def ranking_chart(
    names: Sequence[str],
    shares: Sequence[float],
    steps: Sequence[str],
    sizes: Sequence[Estimate],
    title: str,
    height: float,
) -> Chart:
    rows, top = np.arange(len(names)), max(shares)
    bars = Boxes(np.column_stack([0 * rows, shares, rows - 0.32, rows + 0.32]), alpha=0.75)
    figures = [
        Note(share + 0.13 * top, row, numbers.percent(share), theme.MUTED, centred=True)
        for row, share in enumerate(shares)
    ]
    ranks = Panel(
        Axis(0, 1.27 * top, title="share of the importance"),
        axes.levels("", names, downward=True),
        (bars, *figures),
        framed=False,
    )
    sized = forest.panel(steps, sizes, title, 0)
    # Below the bars, rather than beside them, each size has to say whose it is.
    named = tuple(
        (at, f"{name}\n{step}") for name, (at, step) in zip(names, sized.y.ticks, strict=True)
    )
    stacked = ranks, replace(sized, y=replace(sized.y, ticks=named))
    return Chart((ranks, sized), height, 2, column_shares=(0.42, 0.58), narrow_panels=stacked)


def _means(found: Profile) -> Means:
    return Means(
        np.arange(len(found.x), dtype=float), found.means.value, found.means.low, found.means.high
    )


def _scale(outcome: Outcome, profiles: Sequence[Profile], *more: Floats) -> Axis:
    """One for all panels, which a wide band may stretch only a little."""
    means = np.concatenate([*(found.means.value for found in profiles), *more])
    bands = np.concatenate([end for p in profiles for end in (p.means.low, p.means.high)])
    room = 0.2 * np.ptp(means)
    bands = np.clip(bands, means.min() - room, means.max() + room)
    return axes.of_outcome(outcome, outcome.axis_title, bands, means, most=5)


def _along(shape: Shape) -> Axis:
    column, x = shape.column, shape.whole.x
    if not column.categorical:
        return axes.of_column(replace(column, values=x), most=5)
    return axes.levels(column.label, [phrases.value_of(column, code) for code in x])


def _turned(layer: Layer) -> Layer:
    assert isinstance(layer, Points | Line)
    return replace(layer, x=layer.y, y=layer.x)


def shapes_chart(outcome: Outcome, shapes: Sequence[Shape]) -> Chart:
    """A panel for each, on one scale. Many levels are listed down the side."""
    spread = [
        observed_quantiles(shape.adjusted, [0.01, 0.99]) for shape in shapes if shape.has_dots
    ]
    observed = {shape: shape.observed for shape in shapes if not shape.has_dots}
    seen = [one.mean for one in observed.values()]
    scale, panels = _scale(outcome, [s.whole for s in shapes], *spread, *seen), []
    for shape in shapes:
        column, found, along = shape.column, shape.whole, _along(shape)
        layers: list[Layer] = []
        rows = shape.drawn[marks.Sample(len(shape.drawn)).rows]
        if not shape.has_dots:
            one = observed[shape]
            x = np.round(one.x) if column.categorical else one.x
            x = np.interp(x, found.x, np.arange(len(found.x))) + 0.15 if column.categorical else x
            layers.append(replace(marks.dots(x, one.mean), size=3.6, alpha=0.9))
        elif column.categorical:
            x = np.searchsorted(found.x, column.values[rows]) + 0.5 * marks.wobble(rows)
            layers.append(marks.dots(x, shape.adjusted[rows], theme.FAINT, small=True))
        else:
            x = marks.jittered(column, rows)
            layers.append(marks.dots(x, shape.adjusted[rows], theme.FAINT, small=True))
        if column.categorical:
            layers += marks.means(_means(found), theme.ACCENT)
        else:
            band = Band(found.x, found.means.low, found.means.high, alpha=0.3)
            layers += [band, Line(found.x, found.means.value)]
        if column.categorical and len(found.x) > _MOST_UPRIGHT_LEVELS:
            side = replace(along, low=along.high, high=along.low, title="")
            panels.append(Panel(scale, side, tuple(map(_turned, layers)), column.label))
        else:
            panels.append(
                Panel(replace(along, title=""), scale, tuple(layers), phrases.axis_title(column))
            )
    across = min(len(panels), 2)
    heights = [
        max(110, *(42 + 9.5 * len(one.y.ticks) for one in panels[at : at + across]))
        for at in range(0, len(panels), across)
    ]
    return Chart(tuple(panels), sum(heights), across, row_shares=tuple(heights))


def pairs_chart(outcome: Outcome, pairs: Sequence[Pair]) -> Chart:
    panels = []
    for pair in pairs:
        under: list[Layer] = []
        over: list[Layer] = []
        lines = [(at, shape.among_its_rows) for at, shape in pair.shapes]
        for place, (at, found) in enumerate(lines):
            colour = theme.group_colour(place)
            label = phrases.shorten(phrases.value_of(pair.moderator, at, 4), 14)
            x = found.x
            if pair.subject.categorical:
                x = np.argmax(x[:, None] == pair.shapes[0][1].places, axis=1).astype(float)
                x += 0.07 * (place - len(lines) / 2)
                means = replace(_means(found), x=x)
                over += marks.means(means, colour, theme.group_marker(place))
            else:
                under.append(Band(x, found.means.low, found.means.high, colour, 0.13))
            width = 0.7 if pair.subject.categorical else 1.5
            over.append(Line(x, found.means.value, colour, width, label=label))
        column, x = pair.subject, np.concatenate([found.x for _, found in lines])
        along = (
            axes.levels(
                column.label, [phrases.value_of(column, c) for c in pair.shapes[0][1].places]
            )
            if column.categorical
            else axes.of_column(replace(column, values=x), most=5)
        )
        title = f"Lines: {pair.moderator.label}" + " (could be chance)" * (not pair.clear)
        scale = _scale(outcome, [found for _, found in lines])
        panels.append(Panel(along, scale, (*under, *over), title))
    across = min(len(panels), 2)
    return Chart(tuple(panels), 10 + 150 * -(-len(panels) // across), across)
