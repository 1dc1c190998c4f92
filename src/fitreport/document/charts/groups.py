"""A line and a band for each group: overlaid while they are few, and else side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.analysis.drawn.plotted import Plotted
from fitreport.analysis.groups.grouping import Group, Grouping
from fitreport.analysis.regression import Regression
from fitreport.document.charts import axes, fit, forest, marks, theme
from fitreport.document.charts.chart import Band, Chart, Key, Layer, Line, Panel
from fitreport.numerics.arrays import Ints
from fitreport.text import phrases
from fitreport.text.families import family_words

MOST_OVERLAID = 4
MOST_FACETS = 12
_MOST_COLOURS = 7


def largest(groups: Sequence[Group], most: int) -> list[Group]:
    """The largest groups, in their usual order."""
    kept = sorted(range(len(groups)), key=lambda index: -groups[index].n)[:most]
    return [groups[index] for index in sorted(kept)]


class _Drawer:
    def __init__(
        self, main: Regression, seen: Plotted, grouping: Grouping, most_ticks: int
    ) -> None:
        self.main, self.grouping = main, grouping
        self.focus, self.seen = main.data.focus, seen
        sample = marks.Sample(main.data.n)
        self.shown = sample.rows
        self.discrete = seen.discrete
        self.x_axis = axes.of_column(
            self.focus if self.discrete is not None else sample.of(self.focus), most=most_ticks
        )
        ends = [
            line.band(np.array(line.x_range), main.confidence).value for _, line in grouping.fitted
        ]
        more = (
            []
            if seen.has_dots or seen.two_outcomes
            else [main.fitted.family.link.mean(end) for end in ends] or [main.fitted.mean]
        )
        self.y_axis = fit.response_axis(seen, *more, most=6, rows=self.shown)

    def members(self, group: Group, rows: Ints | None = None) -> Ints:
        inside = np.ones(self.main.data.n if rows is None else len(rows), dtype=bool)
        for column, code in zip(self.grouping.by, group.codes, strict=True):
            inside &= (column.values if rows is None else column.values[rows]) == code
        return np.flatnonzero(inside) if rows is None else rows[inside]

    def layers(self, groups: Sequence[Group], small: bool) -> tuple[Layer, ...]:
        under: list[Layer] = []
        over: list[Layer] = []
        look = marks.dots(self.shown.astype(float), self.seen.y, small=small)
        scale = self.main.fitted.family.link.mean
        for index, group in enumerate(groups):
            code = group.codes[0]
            colour, marker = theme.group_colour(code), theme.group_marker(code)
            rows = self.members(group, self.shown)
            y = fit.heights(self.seen, rows, self.y_axis)
            alpha = look.alpha * (0.85 if self.discrete is None else 0.45)
            under.append(
                replace(
                    look,
                    x=marks.jittered(self.focus, rows),
                    y=y,
                    colour=colour,
                    marker=marker,
                    alpha=alpha,
                )
            )
            if self.discrete is not None and (means := self.seen.means(self.members(group))):
                shift = (
                    (index - (len(groups) - 1) / 2)
                    * 0.3
                    / len(groups)
                    * np.diff(self.discrete).min()
                )
                over += marks.means(means, colour, marker, shift)
            if group.line is not None and not self.focus.categorical:
                x = fit.across(np.clip(group.line.x_range, self.x_axis.low, self.x_axis.high))
                band = group.line.band(x, self.main.confidence)
                under.insert(0, Band(x, scale(band.low), scale(band.high), colour, 0.13))
                over.append(Line(x, scale(band.value), colour))
        return (*under, *over)

    def overlay(self, groups: Sequence[Group]) -> Panel:
        return Panel(self.x_axis, self.y_axis, self.layers(groups, False))

    def facets(
        self, parts: Sequence[tuple[str, Sequence[Group]]], legend: tuple[Key, ...]
    ) -> Chart:
        across = len(parts) if len(parts) <= 4 else 3 if len(parts) in (5, 6, 9) else 4
        count = -(-len(parts) // across)
        panels = [
            Panel(self.x_axis, self.y_axis, self.layers(groups, across > 2), title)
            for title, groups in parts
        ]
        return Chart(tuple(panels), 145 if count == 1 else 30 + 85 * count, across, legend)


def _keys(grouping: Grouping, groups: Sequence[Group]) -> tuple[Key, ...]:
    column = grouping.by[0]
    return tuple(
        Key(
            f"{phrases.shorten(column.label, 24)}: {phrases.shorten(column.levels[code], 24)}",
            theme.group_colour(code),
            theme.group_marker(code),
        )
        for code in sorted({group.codes[0] for group in groups})
    )


def drawn_groups(grouping: Grouping) -> list[Group]:
    """The groups that the figure has room for."""
    if len(grouping.by) == 1:
        return largest(grouping.groups, MOST_FACETS)
    groups = list(grouping.groups)
    for position, most in ((1, MOST_FACETS), (0, _MOST_COLOURS)):
        rows: Counter[int] = Counter()
        for group in groups:
            rows[group.codes[position]] += group.n
        kept = dict(rows.most_common(most))
        groups = [group for group in groups if group.codes[position] in kept]
    return groups


def group_chart(main: Regression, seen: Plotted, grouping: Grouping) -> Chart:
    groups = drawn_groups(grouping)
    column = grouping.by[-1]

    levels = {g.codes[-1]: " ".join(column.levels[g.codes[-1]].split()) for g in groups}
    longest = max(map(len, levels.values()))
    with_column = len(column.label) + longest <= 24 or longest < 4

    def title(code: int) -> str:
        return f"{column.label}: " * with_column + levels[code]

    if len(grouping.by) == 2:
        outer = sorted({group.codes[1] for group in groups})
        parts = [(title(code), [g for g in groups if g.codes[1] == code]) for code in outer]
        return _Drawer(main, seen, grouping, 7 if len(parts) <= 2 else 5).facets(
            parts, _keys(grouping, groups)
        )
    if len(groups) > MOST_OVERLAID:
        return _Drawer(main, seen, grouping, 5).facets(
            [(title(g.codes[0]), [g]) for g in groups], ()
        )
    panels = [_Drawer(main, seen, grouping, 7).overlay(groups)]
    if fitted := grouping.fitted:
        names, slopes = [g.level[0] for g, _ in fitted], [line.slope for _, line in fitted]
        reference = (
            None
            if np.isnan(main.slope.value)
            or not main.fitted.design.has_one_slope(main.data.focus.name)
            else main.slope.value
        )
        scale = family_words(main.fitted.family).scale
        what = f"slope of the {scale}" if scale else "slope"
        panels.append(forest.panel(names, slopes, what, reference, [g.codes[0] for g, _ in fitted]))
    return Chart(
        tuple(panels),
        155,
        len(panels),
        _keys(grouping, groups),
        column_shares=(2.1, 1)[: len(panels)],
    )
