"""A typed table: what reading produces and everything later consumes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from fitreport.read.places import Places

if TYPE_CHECKING:
    from fitreport.read.cells import Cells

Kind = Literal["number", "date", "category"]


@dataclass(frozen=True, eq=False)
class Written:
    """What a column's cells say and its values do not, row by row."""

    values: NDArray[Any]  # those that it goes with
    texts: "Cells | None" = None  # of numbers that may be labels: 007, 3.10
    local: NDArray[np.float64] | None = None  # of times with a zone: each on its own clock
    zone: float = 0.0  # how many days the clock of the values is ahead of UTC


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    Numbers are float64 and dates are float64 days since 1970-01-01, both NaN where missing and
    never infinite. Categories are integer codes into `levels`, -1 where missing.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    levels: tuple[str, ...] = ()  # in the order to show them; true and false are "False", "True"
    unit: str = ""  # "$", "%" or "kEUR": from the cells, a units row or a header like "Price (EUR)"
    stray: Mapping[int, str] = field(default_factory=dict)  # line -> text that was not a value
    sources: frozenset[str] = frozenset()  # the columns that an expression was computed from
    formula: str = ""  # that expression
    lagged: bool = False  # it takes its sources' values from other rows
    doubt: str = ""  # why the values cannot be trusted until an option settles them; a full message
    shared_name: str = ""  # the header, where another column has the same one
    aliases: tuple[str, ...] = ()  # its other labels in a header of several rows
    caption: str = ""  # what its file says to call it, as SPSS and Stata do
    hidden: bool = False  # in its workbook, and no option names it
    elapsed: bool = False  # a length of time: in days, but told in the unit that suits it
    written: Written | None = None

    def __post_init__(self) -> None:
        if self.written and self.written.values is not self.values:
            object.__setattr__(self, "written", None)  # the values were replaced

    def at(self, rows: NDArray[Any]) -> Self:
        """These rows, given by their places."""
        values, written = self.values[rows], self.written
        if written:
            texts = None if written.texts is None else written.texts.rearranged(rows)
            local = None if written.local is None else written.local[rows]
            written = Written(values, texts, local, written.zone)
        return replace(self, values=values, written=written)

    @property
    def on_own_clock(self) -> "Column":
        """Times as each row's own clock showed them, which is what days and months go by."""
        local = self.written.local if self.written else None
        return self if local is None else replace(self, values=local)

    @property
    def present(self) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = (
            self.values >= 0 if self.kind == "category" else ~np.isnan(self.values)
        )
        return found


@dataclass(frozen=True, eq=False)
class LeftOut:
    """Rows that are not fitted for one reason, which reads on from "left out:"."""

    reason: str  # "a total or average row"
    lines: NDArray[np.int64]
    asked: bool = False  # the user asked for it, with --where


@dataclass(frozen=True, eq=False)
class Table:
    """The rows read are those in `lines` plus those in `left_out`."""

    name: str  # the file's name without its folder; "table" for a DataFrame, "stdin" for "-"
    sha256: str  # of the file's bytes, or of a DataFrame's content
    columns: tuple[Column, ...]
    lines: NDArray[np.int64]  # as a spreadsheet shows them, ascending; in a stack they run on
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()  # sentences on how the file was read, which quote no cell
    excluded: tuple[str, ...] = ()  # the places of the columns that --exclude took out: "#3-7"
    cautions: tuple[str, ...] = ()  # notes that belong on page one
    places: Places = field(default_factory=Places)  # whatever shows a line to a reader asks this
    given: tuple[str, ...] = ()  # DATA and --query as its command shows them; none for a DataFrame
