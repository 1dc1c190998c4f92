"""A table that has been found in its source, with its columns still as they are written."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitreport.read.cells import Cells
from fitreport.read.table import Column, LeftOut


@dataclass(frozen=True, eq=False)
class Untyped:
    """`column` has the names and the unit, and also the values if there are no cells to read."""

    column: Column
    cells: Cells | None = None
    is_category: bool = False  # declared so by a DataFrame, in the order of column.levels if any
    digits: Cells | None = None  # of a DataFrame's integers, where the values have lost some
    series: Any = None  # a DataFrame's own column, if `column` cannot give it back as it was


@dataclass(frozen=True, eq=False)
class Layout:
    columns: list[Untyped]
    lines: NDArray[np.int64]
    left_out: list[LeftOut]
    notes: list[str]
    delimiter: str = ""
    cautions: tuple[str, ...] = ()  # notes that belong on page one
