"""Which rows have a value that was typed, where the column's numbers may be labels."""

import math

import numpy as np

from fitreport.errors import InputError, did_you_mean
from fitreport.numerics.arrays import Floats
from fitreport.read.cells import Cells
from fitreport.read.names import encoding_hint, typed_name
from fitreport.read.table import Column
from fitreport.read.values.labels import are_one_label
from fitreport.read.wording import listed, quoted


def level_of(column: Column, text: str) -> int:
    """The level of this text, or else the only one that differs from it in case."""
    if text in column.levels:
        return column.levels.index(text)
    wanted = text.strip().casefold()
    alike = [code for code, level in enumerate(column.levels) if level.casefold() == wanted]
    if len(alike) == 1:
        return alike[0]
    hint = encoding_hint(text, column.levels) or did_you_mean(text, column.levels[:10_000])
    raise InputError(
        f"'{column.name}' has no value {quoted(text)}.{hint}"
        f" Its values are {listed(column.levels, limit=8) or 'all missing'}."
    )


def has_text(column: Column, texts: Cells, typed: str) -> Floats:
    """For a column of numbers: 1 where the cell says this, 0 where it says something else."""
    rows = np.flatnonzero(column.values == _number(typed))
    spellings, places = texts.take(rows).distinct()
    found = texts.among([typed.strip()])
    found[rows] |= np.array([are_one_label(one, typed) for one in spellings.tolist()], bool)[places]
    if not found.any() and (len(rows) or math.isnan(_number(typed))):
        near = f" It has {listed(spellings.tolist())}." if len(rows) else " It holds numbers."
        raise InputError(f"'{column.name}' has no value {quoted(typed)}.{near}")
    return np.where(texts.filled, found, np.nan)


def has_number(column: Column, number: float) -> Floats:
    """1 where the value or the level is this number, provided that it is written in one way."""
    if column.kind == "category":
        is_level = np.array([_number(level) == number for level in column.levels], bool)
        spellings = [column.levels[code] for code in np.flatnonzero(is_level)]
        found = np.append(is_level, False)[column.values]
    else:
        found, texts = column.values == number, column.written and column.written.texts
        spellings = texts.take(np.flatnonzero(found)).distinct()[0].tolist() if texts else []
    if not all(are_one_label(one, spellings[0]) for one in spellings):
        raise InputError(
            f"'{column.name}' has {listed(spellings)}, which are equal as numbers. Put those "
            f"that you mean in quotes, as in {typed_name(column)} in "
            f"({', '.join(map(quoted, spellings[:2]))})."
        )
    return np.where(column.present, found, np.nan)


def has_numbers(column: Column) -> bool:
    return column.kind == "number" or any(not math.isnan(_number(v)) for v in column.levels)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
