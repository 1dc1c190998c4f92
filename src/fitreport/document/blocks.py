"""A report as blocks of plain text and charts. Templates lay these out and decide nothing."""

from dataclasses import dataclass
from typing import Literal

from fitreport.document.charts.chart import Chart


@dataclass(frozen=True)
class Heading:
    text: str
    kind = "heading"


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "lead", "equation", "code"] = "plain"  # a lead stays with what follows
    kind = "text"


@dataclass(frozen=True)
class Callout:
    text: str
    kind = "callout"


@dataclass(frozen=True)
class Cell:
    text: str
    style: str = ""  # "number", "chosen", or a check's status
    padding: float = 0  # ems after a number, which line its point up with the others'
    anchor: str = ""  # by which links find it
    link: str = ""  # the anchor that it leads to
    values: tuple[float, ...] = ()  # the numbers in the text, unrounded, where they are known


@dataclass(frozen=True)
class TableBlock:
    title: str
    header: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""
    long: bool = False  # may break across pages
    kind = "table"


@dataclass(frozen=True, eq=False)
class Figure:
    name: str  # of its file
    title: str  # the finding
    caption: str  # how to read it
    chart: Chart
    kind = "figure"


@dataclass(frozen=True, eq=False)
class FigurePair:
    figures: tuple[Figure, Figure]
    kind = "figure_pair"


@dataclass(frozen=True)
class Methods:
    title: str
    paragraphs: tuple[str, ...]
    kind = "methods"


Block = Heading | Text | Callout | TableBlock | Figure | FigurePair | Methods


@dataclass(frozen=True, eq=False)
class Section:
    anchor: str
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class CardRow:
    title: str
    status: str
    verdict: str  # the status as a word for readers
    finding: str
    action: str
    evidence: str = ""  # this and the next are anchors
    method: str = ""


@dataclass(frozen=True, eq=False)
class Cover:
    """Page one."""

    headline: str
    answer: str
    tables: tuple[TableBlock, ...]  # the sizes of several predictors' effects, or of several groups
    cautions: tuple[str, ...]
    notes: str
    changes: str
    figure: Figure
    card: tuple[CardRow, ...]
    long_headline: bool
    text_size: float  # in points; below 10 when that is what it takes to fit on one page
    author_notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class InputBox:
    """Where a reader sets one column."""

    column: str
    label: str
    kind: str  # "select", or the type of an HTML input
    start: str  # of a select, the place of a level
    hint: str = ""
    levels: tuple[str, ...] = ()
    span: tuple[float, float] | None = None  # of the data
    factor: float = 1.0  # from the column's units to those that are typed
    optional: bool = False


@dataclass(frozen=True, eq=False)
class WhatIfPanel:
    boxes: tuple[InputBox, ...]
    estimate: str  # this and the next three name the results; one without a name is left out
    single: str
    interval: str
    rate: str
    note: str
    held: tuple[str, ...]  # the predictors that have no box, with their values
    model: dict[str, object]  # for the script


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    author: str
    date: str
    created: str  # ISO 8601
    source: str  # the data's name and size
    paper: str
    cover: Cover
    sections: tuple[Section, ...]
    what_if: WhatIfPanel | None = None  # for a browser only

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.author, self.date, self.source]))

    @property
    def figures(self) -> list[Figure]:
        found = [self.cover.figure]
        for block in (block for section in self.sections for block in section.blocks):
            if isinstance(block, Figure):
                found.append(block)
            elif isinstance(block, FigurePair):
                found += block.figures
        return found
