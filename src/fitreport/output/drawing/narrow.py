"""A chart laid out again for a phone, where the page's would shrink past reading."""

from dataclasses import replace

from fitreport.document.charts import theme
from fitreport.document.charts.chart import Chart, Key, Line, Panel
from fitreport.output.drawing.canvas import text_width
from fitreport.output.drawing.legend import legend_height
from fitreport.output.drawing.panel import Room

_TALLEST = 175.0
_TALLEST_OF_SEVERAL = 135.0
_WIDEST_LINE_LABEL = 48.0
_AXES = 40.0  # the height of what surrounds a list of rows


def narrowed(chart: Chart) -> Chart:
    """Its panels one below the other, or two abreast if they are many and small."""
    if None in chart.panels:  # the panels only make sense in their places
        return replace(chart, width=theme.HALF, column_shares=(6, 1))
    panels, legend = [one for one in chart.narrow_panels or chart.panels if one], chart.legend
    if len(panels) == 1:
        panels[0], keys = _labels_as_keys(panels[0])
        legend += keys
    columns = 2 if chart.columns >= 3 and len(panels) >= 4 else 1
    rows = -(-len(chart.panels) // chart.columns)
    usual = min(chart.height / rows, _TALLEST if len(panels) == 1 else _TALLEST_OF_SEVERAL)
    heights = [
        max(_height(panel, theme.HALF / columns, usual) for panel in panels[at : at + columns])
        for at in range(0, len(panels), columns)
    ]
    height = sum(heights) + legend_height(legend, theme.HALF)
    return Chart(tuple(panels), height, columns, legend, theme.HALF, (), tuple(heights))


def _height(panel: Panel, width: float, usual: float) -> float:
    roomy = Room(panel, width, 10 * usual)
    if panel.y.categorical:
        usual = _AXES + len(panel.y.ticks) * (23 if max(map(len, roomy.y_labels)) > 1 else 14)
    return usual + roomy.turned


def _labels_as_keys(panel: Panel) -> tuple[Panel, tuple[Key, ...]]:
    """Long names beside the lines would leave the lines no room."""
    named = [layer for layer in panel.layers if isinstance(layer, Line) and layer.label]
    if all(text_width(line.label, theme.TEXT, True) <= _WIDEST_LINE_LABEL for line in named):
        return panel, ()
    layers = tuple(replace(one, label="") if isinstance(one, Line) else one for one in panel.layers)
    keys = tuple(Key(line.label, line.colour, dash=line.dash) for line in named)
    return replace(panel, layers=layers), keys
