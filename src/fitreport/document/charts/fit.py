"""The data with the fitted model: page one's figure, and the model section's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.document.charts import axes, forest, marks, theme
from fitreport.document.charts.chart import Axis, Band, Chart, Key, Layer, Line, Panel, Points
from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.inference import Estimate
from fitreport.study.binned import Means, means_at, means_in_bins, ranked_levels
from fitreport.study.findings import Findings
from fitreport.study.predictions import Prediction
from fitreport.study.regression import Regression
from fitreport.study.trend import Trend
from fitreport.text import curves, numbers, phrases

MOST_SEGMENTS = 100
MOST_LEVELS_ACROSS = 8
_OUTER_ALPHA, _INNER_ALPHA = 0.09, 0.26
_RARE = 0.25
_ALL = slice(None)


def grid(values: Floats, *more: float) -> Floats:
    return np.linspace(min(values.min(), *more, np.inf), max(values.max(), *more, -np.inf), 121)


def response_axis(
    main: Regression, *more: Floats | Sequence[float], most: int = 7, rows: Ints | slice = _ALL
) -> Axis:
    """x"""
    data = main.data
    if main.logistic:
        highest = max((float(np.nanmax(part, initial=0)) for part in more), default=1.0)
        top = 1.0 if highest > _RARE or highest == 0 else 1.1 * highest
        return axes.chance(f"chance of {phrases.event(data)}", top, 0.07)
    title = phrases.axis_title(data.response) + ", adjusted" * (len(data.predictors) > 1)
    return axes.numeric(title, main.model.adjusted_y[rows], *more, most=most)


def observed_means(main: Regression) -> Means | None:
    """Means at each value of a first predictor that has few; if logistic, rates in bins."""
    focus, y = main.data.focus, main.model.adjusted_y
    if (values := marks.discrete_values(focus)) is not None:
        return means_at(values, focus.values, y, main.confidence, main.logistic)
    return means_in_bins(focus.values, y, main.confidence, rates=True) if main.logistic else None


def rows(main: Regression, x_axis: Axis, y_axis: Axis, small: bool = False) -> list[Layer]:
    """The data behind a fit. Two outcomes are drawn as strips along the top and the bottom."""
    focus, y = main.data.focus, main.model.adjusted_y
    if not main.logistic:
        return [marks.scatter(focus, y, x_axis, y_axis, small)]
    shown = marks.Sample(len(y)).rows
    return [marks.dots(marks.jittered(focus, shown), strips(y, shown, y_axis), small=True)]


def strips(outcomes: Floats, shown: Ints, axis: Axis) -> Floats:
    """On an axis short of 100% the strips would pass for chances, so they are left out."""
    if axis.high < 1:
        return np.full(len(shown), np.nan)
    return np.asarray(outcomes[shown] + marks.wobble(shown, upright=True) * 0.07)


def odd_rows(main: Regression) -> list[Layer]:
    data, odd = main.data, main.diagnosis.odd.rows
    if not len(odd):
        return []
    return marks.named_rows(
        data, odd, marks.jittered(data.focus, np.arange(data.n)), main.model.adjusted_y
    )


def fit_panel(
    main: Regression, beyond: Sequence[float] = (), y_more: Sequence[float] = ()
) -> tuple[Panel, list[Key]]:
    """The rows, the fit and its bands, with room for further values on either axis."""
    focus, level = main.data.focus, numbers.level(main.confidence)
    x = grid(focus.values, *beyond)
    found = main.forecaster.along(x)
    observed = observed_means(main)
    x_axis = axes.of_column(focus, beyond, most=9)
    if main.logistic:
        y_axis = response_axis(main, found.mean, *([observed.high] if observed else []))
    else:
        # The outer band may stretch the scale a little, and must leave the panel after that.
        y = main.model.adjusted_y
        room = 0.3 * np.ptp(y)
        band = np.clip(np.r_[found.row_low, found.row_high], y.min() - room, y.max() + room)
        y_axis = response_axis(main, found.mean, band, y_more)
    layers: list[Layer] = [Band(x, found.row_low, found.row_high, alpha=_OUTER_ALPHA)]
    layers += rows(main, x_axis, y_axis)
    if not marks.Sample(main.data.n).whole:  # shading hides the band, so its edges go on top
        layers += [Line(x, edge, theme.BAND_EDGE, 0.7) for edge in (found.row_low, found.row_high)]
    layers += [Band(x, found.low, found.high, alpha=_INNER_ALPHA), Line(x, found.mean)]
    keys = []
    if not main.model.fit.exact and np.isfinite(found.low).sum() > 1:
        what = "chance" if main.logistic else "average"
        keys.append(Key(f"{level} interval for the {what}", theme.ACCENT, alpha=0.35))
        if not main.logistic:
            keys.append(Key(f"{level} range for a single row", theme.ACCENT, alpha=0.12))
    if observed is not None:
        layers += marks.means(observed)
        keys.append(
            Key(f"observed {'rate' if main.logistic else 'mean'}, with interval", theme.INK, "D")
        )
    return Panel(x_axis, y_axis, (*layers, *odd_rows(main))), keys


def answer_chart(main: Regression, height: float) -> Chart:
    """The fit as the summary describes it: the better curve if there is one, and odd rows named."""
    if main.data.focus.categorical:
        return _levels_chart(main, height)
    panel, keys = fit_panel(main)
    clean, x = main.diagnosis.odd.clean, grid(main.data.focus.values)
    if (better := main.better) is not None:
        # Where the rows run out, a curve goes its own way and means nothing.
        thin = len(clean.y) // 1_000
        inside = grid(np.sort(clean.values[0])[[thin, -1 - thin]])
        curve = Line(inside, better.recommended.curve(inside), width=2, label="better fit")
        line = Line(
            x,
            main.forecaster.along(x).mean,
            theme.MUTED,
            1,
            theme.DASHES[1],
            label=curves.model_name("linear", main.data),
        )
        y_axis = panel.y if main.logistic else response_axis(main, curve.y)
        observed = observed_means(main)
        layers = (
            *rows(main, panel.x, y_axis),
            line,
            curve,
            *(marks.means(observed) if observed else ()),
        )
        panel = Panel(panel.x, y_axis, (*layers, *odd_rows(main)))
        keys = [key for key in keys if key.marker]
    elif clean is not main.model:
        x = grid(clean.values[0])
        without = clean.response_scale(clean.design.matrix(main.model.along(x)) @ clean.fit.beta)
        them = "it" if len(main.diagnosis.odd.rows) == 1 else "them"
        other = Line(x, without, theme.ALERT, 1.3, theme.DASHES[1], label=f"without {them}")
        panel = replace(panel, layers=(*_labelled(panel, "all rows"), other))
    return Chart((panel,), height, legend=tuple(keys))


def _labelled(panel: Panel, label: str) -> list[Layer]:
    """The panel's layers, with a label on the fitted line."""
    return [
        replace(layer, label=label)
        if isinstance(layer, Line) and layer.colour == theme.ACCENT
        else layer
        for layer in panel.layers
    ]


def shows_segments(main: Regression) -> bool:
    plain = not main.logistic and marks.discrete_values(main.data.focus) is None
    return plain and main.data.n <= MOST_SEGMENTS


def predictions_on_line(findings: Findings) -> list[Prediction]:
    """Those with the other predictors at typical values; the rest would not lie on the line."""
    line = findings.main.forecaster.along(np.array([p.x for p in findings.predictions])).mean
    pairs = zip(findings.predictions, line, strict=True)
    return [p for p, height in pairs if np.isclose(p.estimate, height, rtol=1e-9, atol=0)]


def model_chart(findings: Findings) -> Chart:
    """The fit with its residuals, the rules of thumb and the predictions."""
    main, focus = findings.main, findings.main.data.focus
    on_line = predictions_on_line(findings)
    x = grid(focus.values)
    rules = [rule.intercept + rule.slope * x for rule in findings.rules]
    ends = [end for p in on_line for end in (p.interval if p.extrapolated else ())]
    panel, keys = fit_panel(main, [p.x for p in on_line], ends)
    layers = _labelled(panel, "best fit" if rules else "")
    if shows_segments(main):
        y = main.model.adjusted_y
        fitted = y - main.model.fit.residuals
        layers.insert(1, marks.segments(focus.values, y, focus.values, fitted, theme.FAINT, 0.7))
    for index, (rule, y) in enumerate(zip(findings.rules, rules, strict=True)):
        label = f"rule {numbers.exact(rule.slope)}, {numbers.exact(rule.intercept)}"
        layers.append(
            Line(x, y, theme.group_colour(index + 1), 1.3, theme.DASHES[1 + index % 3], label=label)
        )
    if on_line:
        at, estimates = np.array([(p.x, p.estimate) for p in on_line]).T
        layers += [
            Points(at, estimates, "#ffffff", "s", 7, 1),
            Points(at, estimates, theme.ACCENT, "s", 5, 1),
        ]
        keys.append(Key("prediction", theme.ACCENT, "s"))
    return Chart((replace(panel, layers=tuple(layers)),), 185, legend=tuple(keys))


def levels_that_fit(height: float) -> int:
    return int(height // 26) * 2


def _levels_chart(main: Regression, height: float) -> Chart:
    focus, level = main.data.focus, numbers.level(main.confidence)
    codes = np.arange(len(focus.levels))
    found = main.forecaster.along(codes)
    what = "chance" if main.logistic else "average"
    key = (Key(f"{what}, with its {level} interval", theme.ACCENT, "D"),)
    if len(codes) > MOST_LEVELS_ACROSS:
        room = levels_that_fit(height) // 2
        shown = (
            ranked_levels(focus.values, found.mean)
            if len(codes) > 2 * room
            else np.argsort(-found.mean)
        )
        shown = np.r_[shown[:room], shown[room:][-room:]]
        estimates = [
            Estimate(found.mean[c], np.nan, found.low[c], found.high[c], np.nan) for c in shown
        ]
        title = f"{what} of {phrases.axis_title(main.data.response)}"
        panel = forest.panel([focus.levels[code] for code in shown], estimates, title)
        if main.logistic:
            panel = replace(panel, x=response_axis(main, found.high[shown]))
        return Chart((panel,), height)
    x_axis = axes.of_column(focus)
    y_axis = response_axis(main, found.high if main.logistic else found.mean)
    means = Means(codes.astype(float), found.mean, found.low, found.high)
    layers = (*rows(main, x_axis, y_axis), *marks.means(means, theme.ACCENT), *odd_rows(main))
    return Chart((Panel(x_axis, y_axis, layers),), height, legend=key)


def trend_chart(main: Regression, trend: Trend, height: float) -> Chart:
    """The two series against each other, and their changes."""
    data = main.data
    x_axis, y_axis = axes.of_column(data.focus, most=6), response_axis(main)
    x = grid(data.focus.values)
    line = Line(x, main.forecaster.along(x).mean, theme.MUTED, 1.2, theme.DASHES[1])
    values = Panel(
        x_axis, y_axis, (*rows(main, x_axis, y_axis, True), line, *odd_rows(main)), "Their values"
    )
    x_axis = axes.numeric(f"change in {data.focus.label}", trend.x_changes, most=6)
    y_axis = axes.numeric(f"change in {data.response.label}", trend.y_changes)
    x = grid(trend.x_changes)
    layers = (
        marks.cloud(trend.x_changes, trend.y_changes, x_axis, y_axis, True),
        Line(x, trend.intercept + trend.slope.value * x),
    )
    return Chart((values, Panel(x_axis, y_axis, layers, "Their changes")), height, 2)
