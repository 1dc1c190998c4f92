"""A figure as plain data: panels of layers between two axes."""

from dataclasses import dataclass

from fitreport.document.charts import theme
from fitreport.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats
    y: Floats
    colour: str = theme.DOT
    marker: str = "o"
    size: float = 3.4
    alpha: float = 0.55
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Shading:
    """Counts of rows on a grid that fills the panel, bottom row first."""

    counts: Floats


@dataclass(frozen=True, eq=False)
class Line:
    """NaN breaks the line, so one Line can hold many segments."""

    x: Floats
    y: Floats
    colour: str = theme.ACCENT
    width: float = 1.6
    dash: tuple[float, ...] = ()
    alpha: float = 1.0
    label: str = ""  # written beside the panel, level with the line's end


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats
    low: Floats
    high: Floats
    colour: str = theme.ACCENT
    alpha: float = 0.2


@dataclass(frozen=True, eq=False)
class Boxes:
    """Rectangles, as rows of left, right, bottom and top."""

    edges: Floats
    colour: str = theme.ACCENT
    alpha: float = 0.45


@dataclass(frozen=True)
class Note:
    x: float
    y: float
    text: str
    colour: str = theme.ALERT
    centred: bool = False  # on the spot, rather than beside it


Layer = Points | Shading | Line | Band | Boxes | Note


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...] = ()
    title: str = ""
    categorical: bool = False  # every tick keeps its label, shortened if need be


@dataclass(frozen=True, eq=False)
class Panel:
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    title: str = ""
    framed: bool = True  # with a grid and a base line


@dataclass(frozen=True)
class Key:
    """An entry of the legend: a marker, a line, or with neither a patch."""

    text: str
    colour: str
    marker: str = ""
    alpha: float = 1.0
    dash: tuple[float, ...] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    panels: tuple[Panel | None, ...]  # row by row; neighbours may share an Axis and its labels
    height: float
    columns: int = 1
    legend: tuple[Key, ...] = ()
    width: float = theme.WIDTH
    column_shares: tuple[float, ...] = ()
    row_shares: tuple[float, ...] = ()
    narrow_panels: tuple[Panel, ...] = ()  # for a phone, if these cannot simply be stacked
