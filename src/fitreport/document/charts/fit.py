"""The data with a fitted model: page one's figure, and the model section's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.drawn.binned import Means
from fitreport.analysis.drawn.plotted import Plotted, Trace
from fitreport.analysis.findings import RuleOfThumb
from fitreport.analysis.predictions import Prediction
from fitreport.checks.trend import Trend
from fitreport.document.charts import axes, forest, marks, theme
from fitreport.document.charts.chart import Axis, Band, Chart, Key, Layer, Line, Panel, Points
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.inference import Estimate
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

MOST_LEVELS_ACROSS = 8
_MOST_SEGMENTS = 100
_OUTER_ALPHA, _INNER_ALPHA = 0.09, 0.26
_RARE = 0.25
_ALL = slice(None)


def across(values: Floats | Sequence[float]) -> Floats:
    return np.linspace(np.min(values), np.max(values), 121)


def response_axis(
    seen: Plotted, *more: Floats | Sequence[float], most: int = 7, rows: Ints | slice = _ALL
) -> Axis:
    """It holds the rows' dots, if they have any, and the further values."""
    outcome = Outcome.of(seen.data)
    if seen.two_outcomes:
        highest = max((float(np.nanmax(part, initial=0)) for part in more), default=1.0)
        return axes.chance(
            outcome.noun, 1.0 if highest > _RARE or highest == 0 else 1.1 * highest, 0.07
        )
    title = outcome.axis_title + ", adjusted" * seen.adjusted
    return axes.of_outcome(
        outcome, title, seen.y[rows] if seen.has_dots else [0.0], *more, most=most
    )


def rows(seen: Plotted, x_axis: Axis, y_axis: Axis, small: bool = False) -> list[Layer]:
    """The data behind a fit. Two outcomes are drawn as strips along the top and the bottom."""
    focus = seen.data.focus
    if seen.has_dots:
        return [marks.scatter(focus, seen.y, x_axis, y_axis, small)]
    shown = marks.Sample(len(seen.y)).rows
    return [marks.dots(marks.jittered(focus, shown), heights(seen, shown, y_axis), small=True)]


def has_strips(seen: Plotted, axis: Axis) -> bool:
    """On an axis short of 100% the strips would pass for chances, so they are left out."""
    return seen.two_outcomes and axis.high > 1


def heights(seen: Plotted, shown: Ints, axis: Axis) -> Floats:
    if seen.has_dots:
        return seen.y[shown]
    if not has_strips(seen, axis):
        return np.full(len(shown), np.nan)
    return np.asarray(seen.data.y[shown] + marks.wobble(shown, upright=True) * 0.07)


def odd_rows(seen: Plotted) -> list[Layer]:
    data, odd = seen.data, seen.diagnosis.odd.rows
    if not len(odd) or not (seen.has_dots or seen.two_outcomes):
        return []
    return marks.named_rows(
        data,
        odd,
        marks.jittered(data.focus, np.arange(data.n)),
        seen.y if seen.has_dots else data.y,
    )


def fit_panel(
    trace: Trace, y_more: Sequence[float] = (), label: str = ""
) -> tuple[Panel, list[Key]]:
    """The rows, the fit and its bands, with room for further values."""
    seen, x, found = trace.rows, trace.x, trace.fit
    outcome, level, observed = (
        Outcome.of(seen.data),
        numbers.level(seen.diagnosis.confidence),
        seen.means(),
    )
    x_axis = axes.of_column(seen.data.focus, x, most=9)
    if seen.has_dots:
        # A band may stretch the scale a little, and must leave the panel after that.
        room = 0.3 * np.ptp(seen.y)
        band = np.clip(
            np.r_[found.mean, found.row_low, found.row_high],
            seen.y.min() - room,
            seen.y.max() + room,
        )
        y_axis = response_axis(seen, band, y_more)
    else:
        y_axis = response_axis(
            seen, found.mean, *([observed.mean, observed.high] if observed else [])
        )
    layers: list[Layer] = [
        Band(x, found.row_low, found.row_high, alpha=_OUTER_ALPHA),
        *rows(seen, x_axis, y_axis),
    ]
    if not marks.Sample(seen.data.n).whole:  # shading hides the band, so its edges go on top
        layers += [Line(x, edge, theme.BAND_EDGE, 0.7) for edge in (found.row_low, found.row_high)]
    layers += [Band(x, found.low, found.high, alpha=_INNER_ALPHA), Line(x, found.mean, label=label)]
    keys = []
    if not seen.diagnosis.fitted.fit.exact and np.count_nonzero(np.isfinite(found.low)) > 1:
        keys.append(Key(f"{level} interval for the {outcome.kind}", theme.ACCENT, alpha=0.35))
        if np.isfinite(found.row_low).any():
            keys.append(Key(f"{level} range for a single row", theme.ACCENT, alpha=0.12))
    if observed is not None:
        layers += marks.means(observed)
        what = "mean" if outcome.is_amount else "rate"
        keys.append(
            Key(
                f"observed {what}" + ", with interval" * bool(np.isfinite(observed.low).any()),
                theme.INK,
                "D",
            )
        )
    return Panel(x_axis, y_axis, (*layers, *odd_rows(seen))), keys


def answer_chart(
    trace: Trace, height: float, label: str, rival: tuple[str, Floats, Floats] | None
) -> Chart:
    """`rival` is another fit, named and dashed, that the answer is set against."""
    panel, keys = fit_panel(trace, label=label * (rival is not None))
    if rival is not None:
        name, x, y = rival
        panel = replace(
            panel, layers=(*panel.layers, Line(x, y, theme.ALERT, 1.1, theme.DASHES[1], label=name))
        )
    return Chart((panel,), height, legend=tuple(keys))


def shows_segments(seen: Plotted) -> bool:
    return (
        seen.diagnosis.fitted.is_plain and seen.discrete is None and seen.data.n <= _MOST_SEGMENTS
    )


def model_chart(
    fitted: Fitted, trace: Trace, rules: Sequence[RuleOfThumb], marked: Sequence[Prediction]
) -> Chart:
    """The fit with its residuals, the rules of thumb and the predictions that lie on it."""
    seen, focus = trace.rows, trace.rows.data.focus
    ends = [end for p in marked for end in ((p.estimate, *p.interval) if p.extrapolated else ())]
    panel, keys = fit_panel(trace, ends, "best fit" if rules else "")
    layers, x = list(panel.layers), across(focus.values)
    if shows_segments(seen):
        layers.insert(
            1,
            marks.segments(
                focus.values,
                seen.y,
                focus.values,
                seen.y - fitted.y + fitted.mean,
                theme.FAINT,
                0.7,
            ),
        )
    for index, rule in enumerate(rules):
        label = f"rule {numbers.exact(rule.slope)}, {numbers.exact(rule.intercept)}"
        layers.append(
            Line(
                x,
                rule.intercept + rule.slope * x,
                theme.group_colour(index + 1),
                1.3,
                theme.DASHES[1 + index % 3],
                label=label,
            )
        )
    if marked:
        at, estimates = np.array([(p.x, p.estimate) for p in marked]).T
        layers += [
            Points(at, estimates, "#ffffff", "s", 7, 1),
            Points(at, estimates, theme.ACCENT, "s", 5, 1),
        ]
        keys.append(Key("prediction", theme.ACCENT, "s"))
    return Chart((replace(panel, layers=tuple(layers)),), 185, legend=tuple(keys))


def levels_that_fit(height: float) -> int:
    return int(height // 26) * 2


def levels_chart(answer: Answer, trace: Trace, height: float) -> Chart:
    focus, outcome, seen = answer.data.focus, Outcome.of(answer.data), trace.rows
    found = Means(trace.x.astype(float), trace.fit.mean, trace.fit.low, trace.fit.high)
    if (own := answer.level_means) is not None:
        found = Means(
            own.x.astype(float),
            answer.level_values,
            np.fmin(own.means.low, answer.level_values),
            np.fmax(own.means.high, answer.level_values),
        )
    if len(focus.levels) > MOST_LEVELS_ACROSS:
        room = levels_that_fit(height) // 2
        shown = answer.ranked_levels if own and len(found.x) > 2 * room else np.argsort(-found.mean)
        shown = np.r_[shown[:room], shown[room:][-room:]]
        estimates = [
            Estimate(found.mean[c], np.nan, found.low[c], found.high[c], np.nan) for c in shown
        ]
        panel = forest.panel(
            [phrases.value_of(focus, code) for code in found.x[shown]], estimates, ""
        )
        axis = axes.of_outcome(
            outcome,
            outcome.axis_title,
            found.mean[shown],
            found.low[shown],
            found.high[shown],
            most=6,
        )
        return Chart((replace(panel, x=axis),), height)
    x_axis, y_axis = (
        axes.of_column(focus, most=9),
        response_axis(seen, found.mean, found.low, found.high),
    )
    layers = (*rows(seen, x_axis, y_axis), *marks.means(found, theme.ACCENT), *odd_rows(seen))
    key = Key(
        f"{outcome.kind}, with its {numbers.level(answer.confidence)} interval", theme.ACCENT, "D"
    )
    return Chart((Panel(x_axis, y_axis, layers),), height, legend=(key,))


def trend_chart(trace: Trace, trend: Trend, height: float) -> Chart:
    """The two series against each other, and their changes."""
    seen, data = trace.rows, trace.rows.data
    x_axis, y_axis = axes.of_column(data.focus, most=6), response_axis(seen)
    line = Line(trace.x, trace.fit.mean, theme.MUTED, 1.2, theme.DASHES[1])
    values = Panel(
        x_axis, y_axis, (*rows(seen, x_axis, y_axis, True), line, *odd_rows(seen)), "Their values"
    )
    x_axis = axes.numeric(f"change in {data.focus.label}", trend.x_changes, most=6)
    y_axis = axes.numeric(f"change in {data.response.label}", trend.y_changes)
    x = across(trend.x_changes)
    layers = (
        marks.cloud(trend.x_changes, trend.y_changes, x_axis, y_axis, True),
        Line(x, trend.intercept + trend.slope.value * x),
    )
    return Chart((values, Panel(x_axis, y_axis, layers, "Their changes")), height, 2)
