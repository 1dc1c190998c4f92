"""The residual plots."""

from dataclasses import replace

import numpy as np

from fitreport.analysis.binned import Means, means_in_bins
from fitreport.checks.diagnosis import Diagnosis
from fitreport.document.charts import axes, marks, theme
from fitreport.document.charts.chart import Axis, Chart, Layer, Line, Panel
from fitreport.numerics.arrays import Floats, Ints, sorted_quantiles
from fitreport.numerics.distributions import normal_quantiles
from fitreport.text.outcome import Outcome

_MOST_QUANTILES = 400
_MOST_STEMS = 300


def is_binned(diagnosis: Diagnosis) -> bool:
    """Whether a row is an event or none, so that only bins of rows can show a pattern."""
    return diagnosis.fitted.family.two_outcomes or not diagnosis.fitted.fit.has_scatter


def ringed_rows(diagnosis: Diagnosis) -> Ints:
    """The odd rows or, with none, the one or two that move the fit most."""
    odd, cooks = diagnosis.odd.rows, diagnosis.fitted.fit.cooks_distance
    top = np.flatnonzero(cooks > 0.95 * cooks.max())
    return odd if len(odd) or len(top) > 2 else top


class _Plots:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self.diagnosis, self.fit = diagnosis, diagnosis.fitted.fit
        self.standardised = self.fit.levelled / (self.fit.sigma or 1)
        self.residuals = self.fit.residuals if self.fit.stands_for is None else self.fit.levelled
        self.cooks = self.fit.cooks_distance
        self.named = ringed_rows(diagnosis)

    def panel(
        self,
        title: str,
        x: Floats,
        y: Floats,
        x_axis: Axis,
        y_title: str,
        *under: Layer,
        trend: bool = False,
        name: bool = False,
    ) -> Panel:
        y_axis = axes.numeric(y_title, y, most=6)
        layers = [*under, marks.cloud(x, y, x_axis, y_axis, small=True)]
        if trend and len(x) >= 40:
            means = means_in_bins(x, y, None, self.diagnosis.confidence)
            layers.append(Line(means.x, means.mean, width=1.3))
        rows = self.named if name else self.diagnosis.odd.rows
        layers += marks.named_rows(self.diagnosis.data, rows, x, y, brief=True)
        return Panel(x_axis, y_axis, tuple(layers), title)

    def residuals_against(self, title: str, x: Floats, axis: Axis) -> Panel:
        rule = marks.level_rule(0, axis)
        return self.panel(
            title, x, self.residuals, axis, "residual", rule, trend=not axis.categorical
        )

    def against_fitted(self) -> Panel:
        axis = axes.numeric("fitted value", self.diagnosis.fitted.mean, most=5)
        return self.residuals_against(
            "Residuals and fitted values", self.diagnosis.fitted.mean, axis
        )

    def against_predictor(self) -> Panel:
        bend, data, fitted = self.diagnosis.bend, self.diagnosis.data, self.diagnosis.fitted
        column = data.modelled.get(bend.along if bend and bend.matters else "", data.focus)
        axis = axes.of_column(column, most=5)
        if is_binned(self.diagnosis):
            means = means_in_bins(
                column.values.astype(float),
                fitted.y - fitted.mean,
                fitted.prior,
                self.diagnosis.confidence,
            )
            y_axis = axes.numeric(
                "observed − predicted", means.mean, means.low, means.high, [0], most=6
            )
            return Panel(
                axis, y_axis, (marks.level_rule(0, axis), *marks.means(means)), "Binned residuals"
            )
        x = marks.jittered(column, np.arange(self.fit.n)) if column.categorical else column.values
        return self.residuals_against("Residuals and the predictor", x, axis)

    def quantiles(self) -> Panel:
        n = self.fit.n
        shares = (np.arange(n if n <= _MOST_QUANTILES else 0) + 0.5) / n
        expected, seen = normal_quantiles(shares), np.sort(self.standardised)
        if n > _MOST_QUANTILES:
            ranks = np.unique(np.geomspace(1, n / 2, _MOST_QUANTILES // 2).astype(np.intp)) - 1
            ranks = np.concatenate([ranks, n - 1 - ranks])
            expected, seen = (
                normal_quantiles((ranks + 0.5) / n),
                sorted_quantiles(seen, ranks / (n - 1)),
            )
        x_axis, y_axis = (
            axes.numeric("normal quantile", expected, most=6),
            axes.numeric("standardised residual", seen, most=6),
        )
        ends = np.array([x_axis.low, x_axis.high])
        layers = (Line(ends, ends, width=1), marks.dots(expected, seen, small=True))
        return Panel(x_axis, y_axis, layers, "Normal Q-Q")

    def scale_location(self) -> Panel:
        axis = axes.numeric("fitted value", self.diagnosis.fitted.mean, most=5)
        sizes = np.sqrt(np.abs(self.standardised))
        return self.panel(
            "Scale-location",
            self.diagnosis.fitted.mean,
            sizes,
            axis,
            "√|standardised residual|",
            trend=True,
        )

    def leverage(self) -> Panel:
        leverage = self.fit.leverage
        axis = axes.numeric("leverage", leverage, [0], most=4)
        rule = marks.level_rule(0, axis)
        return self.panel(
            "Leverage", leverage, self.standardised, axis, "standardised residual", rule, name=True
        )

    def distance(self) -> Panel:
        lines, cooks = self.diagnosis.data.lines.astype(float), self.cooks
        x_axis = axes.numeric("line", lines, most=5, whole=True)
        y_axis = axes.numeric("distance", cooks, [0], most=6)
        # One stem for each stretch of rows, as tall as the tallest: more could not be seen.
        starts = np.unique(np.linspace(0, len(lines), _MOST_STEMS, endpoint=False).astype(np.intp))
        x, tops = lines[starts], np.maximum.reduceat(cooks, starts)
        stems = marks.segments(x, np.zeros(len(x)), x, tops, theme.DOT, 0.6 if len(x) > 60 else 1.4)
        named = marks.named_rows(self.diagnosis.data, self.named, lines, cooks, brief=True)
        return Panel(x_axis, y_axis, (stems, *named), "Cook's distance")

    def calibration(self) -> Panel:
        fitted, outcome = self.diagnosis.fitted, Outcome.of(self.diagnosis.data)
        predicted = fitted.mean.astype(np.float32).astype(float)  # so that like rows tie exactly
        means: Means = means_in_bins(
            predicted, fitted.y, fitted.prior, self.diagnosis.confidence, fitted.family.two_outcomes
        )
        ends = np.array([0.0, np.nanmax([means.x, means.mean, means.high])])
        x_axis = axes.of_outcome(outcome, f"predicted {outcome.kind}", ends, most=5)
        layers = (Line(ends, ends, width=1), *marks.means(means))
        return Panel(x_axis, replace(x_axis, title="observed rate"), layers, "Calibration")


def residual_plots(diagnosis: Diagnosis, brief: bool) -> list[Chart]:
    """Rows of three panels: the shape and the scatter, then the single rows. Brief is one row."""
    plots = _Plots(diagnosis)
    if is_binned(diagnosis):
        rows = [(plots.calibration(), plots.against_predictor(), plots.distance())]
    elif brief:
        rows = [(plots.against_predictor(), plots.quantiles(), plots.distance())]
    else:
        rows = [
            (plots.against_fitted(), plots.against_predictor(), plots.scale_location()),
            (plots.quantiles(), plots.leverage(), plots.distance()),
        ]
    return [Chart(panels, 122, 3) for panels in rows]


def residuals_in_time(diagnosis: Diagnosis) -> Chart:
    time, order = diagnosis.data.time, diagnosis.data.order
    assert time is not None and order is not None
    residuals = diagnosis.fitted.fit.residuals
    if order.periods > marks.MOST_DOTS:
        stretch, count = order.blocks(marks.MOST_DOTS // 4)
        order = replace(order, period=stretch, periods=count)
    when = time.values.astype(float)
    dated = np.where(time.present, when, np.nanmean(when))
    x, y = order.means(dated), order.means(residuals)
    x_axis = (
        axes.numeric(time.label, x, most=9) if time.categorical else axes.of_column(time, most=9)
    )
    layers = (marks.level_rule(0, x_axis), Line(x, y, width=0.9))
    return Chart((Panel(x_axis, axes.numeric("residual", y, [0], most=5), layers),), 100)
