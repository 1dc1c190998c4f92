"""What single cells look like, for telling headers and notes from data."""

from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fitreport.read.cells import Cells
from fitreport.read.values.date_shapes import date_shape
from fitreport.read.values.elapsed import elapsed_shape
from fitreport.read.values.missing import means_missing
from fitreport.read.values.number_shapes import POWERS, number_shape
from fitreport.read.values.shapes import distinct_shapes

EMPTY, MISSING, NUMBER, DATE, TEXT = range(5)


def kinds_of(cells: Cells, unit: str | None = None) -> tuple[NDArray[np.int8], str]:
    """Each cell's kind, and the word that numbers may carry: `unit`, or else the usual one.

    That makes "39 mm" a number among its like, while the heading "2019 sales" stays text.
    """
    shapes, places, _ = distinct_shapes(cells)
    found = [kind_and_word(shape) for shape in shapes]
    if unit is None:
        words: Counter[str] = Counter()
        for (kind, word), count in zip(found, np.bincount(places).tolist(), strict=True):
            words[word] += count * (kind == NUMBER)
        unit = max(words, key=words.__getitem__, default="")
    kinds = [kind if word in ("", unit) else TEXT for kind, word in found]
    return np.array(kinds, np.int8)[places], unit


@lru_cache(maxsize=4096)
def kind_and_word(shape: str) -> tuple[int, str]:
    """The kind of a shape, and the word after a number."""
    if means_missing(shape):
        return (MISSING if shape else EMPTY), ""
    if date_shape(shape):
        return DATE, ""
    if (elapsed := elapsed_shape(shape)) and elapsed.is_evident:
        return NUMBER, ""
    form = number_shape(shape)
    if not form:
        return TEXT, ""
    word = shape[slice(*form.unit)] if form.worded and not form.may_be_flag else ""
    return NUMBER, "K" if word in POWERS else word  # 950K and 1.2M are alike
