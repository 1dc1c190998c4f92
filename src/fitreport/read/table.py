"""A typed table: what reading produces and everything later consumes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["number", "date", "category"]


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
    hidden: bool = False  # in its workbook, so it takes part only where an option names it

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
    lines: NDArray[np.int64]  # each row's line number as a spreadsheet shows it, ascending
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()  # sentences on how the file was read, which quote no cell
    excluded: tuple[str, ...] = ()  # the places of the columns that --exclude took out: "#3-7"
