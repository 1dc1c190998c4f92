"""A column's values as they are written, before 007 has become 7 or North has absorbed north."""

import unicodedata
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fitreport.errors import InputError
from fitreport.numerics.arrays import Ints
from fitreport.read.categories import as_category, without_unused_levels
from fitreport.read.cells import EXACT_INTEGERS, Cells
from fitreport.read.layout import Untyped
from fitreport.read.load import typed_table
from fitreport.read.located import guarded, locate
from fitreport.read.names import match_column
from fitreport.read.sources.parts import Source
from fitreport.read.table import Column, Table
from fitreport.spec import Spec


def load_with_spellings(data: Source, spec: Spec, name: str) -> tuple[Table, Column | None, Ints]:
    """The table; its column of this name as it is written, if it has one; and that one's lines."""
    with guarded():
        located = locate(data, spec)
        table, layout = typed_table(located, spec), located.layout
        column = match_column(table.columns, name)
        if column is None and match_column([untyped.column for untyped in layout.columns], name):
            raise InputError(
                f"'each' names '{name}', which 'exclude' takes out of the table. "
                "Change one of the two."
            )
        named = (s for s in layout.columns if column and s.column.name == column.name)
        return table, next(map(_spellings, named), None), layout.lines


def _spellings(untyped: Untyped) -> Column:
    """A category with a level for each text, over all the rows that were located."""
    column, cells = untyped.column, untyped.cells or untyped.digits
    if cells is None:
        _require_all_digits(column.name, column.values)
        return as_category(column)
    distinct, codes = cells.distinct()
    texts = [unicodedata.normalize("NFC", text) for text in distinct.tolist()]
    if cells.stored is not None:  # a workbook's numbers have no text of their own
        _require_all_digits(column.name, cells.stored)
        numbers = as_category(replace(column, kind="number", values=cells.stored))
        codes = np.where(numbers.present, numbers.values + len(texts), codes)
        texts += numbers.levels
    levels, places = Cells.of(texts).distinct()
    return without_unused_levels(
        Column(column.name, "category", places[codes], (*levels.tolist(),))
    )


def _require_all_digits(name: str, values: NDArray[np.float64]) -> None:
    if (np.isfinite(values) & (np.abs(values) >= EXACT_INTEGERS)).any():
        raise InputError(
            f"'{name}' is stored as numbers that are too long to have kept their last digits, so "
            "'each' cannot tell its values apart. Store the column as text."
        )
