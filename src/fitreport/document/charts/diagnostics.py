"""The residual plots."""

from dataclasses import replace

import numpy as np

from fitreport.analysis.drawn.binned import means_in_bins
from fitreport.analysis.drawn.residuals import Residuals
from fitreport.document.charts import axes, marks, theme
from fitreport.document.charts.chart import Axis, Chart, Layer, Line, Panel
from fitreport.numerics.arrays import Floats
from fitreport.text.outcome import Outcome

_MOST_STEMS = 300


class _Plots:
    def __init__(self, residuals: Residuals) -> None:
        self.residuals, self.diagnosis = residuals, residuals.diagnosis
        self.fit = self.diagnosis.fitted.fit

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
        rows = self.residuals.ringed if name else self.diagnosis.odd.rows
        layers += marks.named_rows(self.diagnosis.data, rows, x, y, brief=True)
        return Panel(x_axis, y_axis, tuple(layers), title)

    def residuals_against(self, title: str, x: Floats, axis: Axis) -> Panel:
        rule = marks.level_rule(0, axis)
        return self.panel(
            title, x, self.residuals.values, axis, "residual", rule, trend=not axis.categorical
        )

    def against_fitted(self) -> Panel:
        axis = axes.numeric("fitted value", self.diagnosis.fitted.mean, most=5)
        return self.residuals_against(
            "Residuals and fitted values", self.diagnosis.fitted.mean, axis
        )

    def against_predictor(self) -> Panel:
        bend, data = self.diagnosis.bend, self.diagnosis.data
        column = data.modelled.get(bend.along if bend and bend.matters else "", data.focus)
        axis = axes.of_column(column, most=5)
        if self.residuals.binned:
            means = self.residuals.in_bins(column.values.astype(float))
            y_axis = axes.numeric(
                "observed − predicted", means.mean, means.low, means.high, [0], most=6
            )
            return Panel(
                axis, y_axis, (marks.level_rule(0, axis), *marks.means(means)), "Binned residuals"
            )
        x = marks.jittered(column, np.arange(self.fit.n)) if column.categorical else column.values
        return self.residuals_against("Residuals and the predictor", x, axis)

    def quantiles(self) -> Panel:
        expected, seen = self.residuals.against_normal()
        x_axis, y_axis = (
            axes.numeric("normal quantile", expected, most=6),
            axes.numeric("standardised residual", seen, most=6),
        )
        ends = np.array([x_axis.low, x_axis.high])
        layers = (Line(ends, ends, width=1), marks.dots(expected, seen, small=True))
        return Panel(x_axis, y_axis, layers, "Normal Q-Q")

    def scale_location(self) -> Panel:
        axis = axes.numeric("fitted value", self.diagnosis.fitted.mean, most=5)
        sizes = np.sqrt(np.abs(self.residuals.standardised))
        return self.panel(
            "Scale-location",
            self.diagnosis.fitted.mean,
            sizes,
            axis,
            "√|std. residual|",
            trend=True,
        )

    def leverage(self) -> Panel:
        leverage = self.fit.leverage
        axis = axes.numeric("leverage", leverage, [0], most=4)
        rule = marks.level_rule(0, axis)
        return self.panel(
            "Leverage",
            leverage,
            self.residuals.standardised,
            axis,
            "standardised residual",
            rule,
            name=True,
        )

    def distance(self) -> Panel:
        lines, cooks = self.diagnosis.data.lines.astype(float), self.fit.cooks_distance
        x_axis = axes.numeric("line", lines, most=5, whole=True)
        y_axis = axes.numeric("distance", cooks, [0], most=6)
        # One stem for each stretch of rows, as tall as the tallest: more could not be seen.
        starts = np.unique(np.linspace(0, len(lines), _MOST_STEMS, endpoint=False).astype(np.intp))
        x, tops = lines[starts], np.maximum.reduceat(cooks, starts)
        stems = marks.segments(x, np.zeros(len(x)), x, tops, theme.DOT, 0.6 if len(x) > 60 else 1.4)
        named = marks.named_rows(
            self.diagnosis.data, self.residuals.ringed, lines, cooks, brief=True
        )
        return Panel(x_axis, y_axis, (stems, *named), "Cook's distance")

    def calibration(self) -> Panel:
        means, outcome = self.residuals.calibration(), Outcome.of(self.diagnosis.data)
        ends = np.array([0.0, np.nanmax([means.x, means.mean, means.high])])
        x_axis = axes.of_outcome(outcome, f"predicted {outcome.kind}", ends, most=5)
        layers = (Line(ends, ends, width=1), *marks.means(means))
        return Panel(x_axis, replace(x_axis, title="observed rate"), layers, "Calibration")


def residual_plots(residuals: Residuals, brief: bool) -> list[Chart]:
    """Rows of three panels: the shape and the scatter, then the single rows. Brief is one row."""
    plots = _Plots(residuals)
    if residuals.binned:
        rows = [(plots.calibration(), plots.against_predictor(), plots.distance())]
    elif brief:
        rows = [(plots.against_predictor(), plots.quantiles(), plots.distance())]
    else:
        rows = [
            (plots.against_fitted(), plots.against_predictor(), plots.scale_location()),
            (plots.quantiles(), plots.leverage(), plots.distance()),
        ]
    return [Chart(panels, 122, 3) for panels in rows]


def residuals_in_time(residuals: Residuals) -> Chart:
    time, (x, y) = residuals.diagnosis.data.time, residuals.in_time(marks.MOST_DOTS)
    assert time is not None
    x_axis = (
        axes.numeric(time.label, x, most=9) if time.categorical else axes.of_column(time, most=9)
    )
    layers = (marks.level_rule(0, x_axis), Line(x, y, width=0.9))
    return Chart((Panel(x_axis, axes.numeric("residual", y, [0], most=5), layers),), 100)
