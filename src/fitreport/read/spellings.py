"""A column's values as they are written, before 007 has become 7 or North has absorbed north."""

import unicodedata
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fitreport.errors import InputError
from fitreport.read.categories import as_category, without_unused_levels
from fitreport.read.cells import EXACT_INTEGERS, Cells
from fitreport.read.table import Column
from fitreport.read.values.column_types import Untyped


def spellings(source: Untyped) -> Column:
    """A category with a level for each text, over all the rows that were located."""
    column, cells = source.column, source.cells or source.digits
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
