"""Cells grouped by their shape: the text with every digit as 9.

A million cells have a few dozen shapes, such as "$9,999.99" or "99/99/9999". Each shape is parsed
once, and its digits, which sit at the same places in every cell, are then read all at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitreport.numerics.arrays import Floats
from fitreport.read.cells import Cells, Rows

LONGEST_VALUE = 100  # characters; no number or date is longer
_AS_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_FULL_WIDTH = dict(zip("０１２３４５６７８９．，－", "0123456789.,-", strict=True))


@dataclass(frozen=True, eq=False)
class Shaped:
    """The cells that have one shape."""

    shape: str
    rows: Rows
    cells: Cells

    def characters(self) -> NDArray[np.uint8]:
        """The cells' bytes, one cell to a row."""
        return self.cells.take(self.rows).data.reshape(len(self.rows), -1)


def shape_of(text: str) -> str:
    return text.encode(errors="replace").translate(_AS_NINES).decode()


def shapes_of(cells: Cells) -> Cells:
    return Cells.of_buffers(cells.offsets, cells.data.tobytes().translate(_AS_NINES))


def distinct_shapes(cells: Cells) -> tuple[list[str], NDArray[np.int32], Cells]:
    """The shapes, each cell's place among them, and the cells with ordinary digits."""
    if cells.data.max(initial=0) >= 0xEF and b"\xef\xbc" in cells.data.tobytes():
        text = cells.text
        for wide, plain in _FULL_WIDTH.items():
            text = pc.replace_substring(text, wide, plain)
        cells = Cells(text)
    shapes, places = shapes_of(cells).distinct()
    return shapes.tolist(), places, cells


def by_shape(cells: Cells) -> Iterator[Shaped]:
    shapes, places, cells = distinct_shapes(cells)
    # Sixteen bits let numpy use its radix sort.
    order = np.argsort(places.astype(np.uint16) if len(shapes) < 2**16 else places, kind="stable")
    start = 0
    for shape, count in zip(shapes, np.bincount(places).tolist(), strict=True):
        yield Shaped(shape, order[start : start + count], cells)
        start += count


def digit_places(shape: str, span: tuple[int, int]) -> tuple[int, ...]:
    """The byte positions of the digits within a span of characters."""
    return tuple(len(shape[:at].encode()) for at in range(*span) if shape[at] == "9")


def whole_numbers(characters: NDArray[np.uint8], places: Sequence[int]) -> Floats:
    """The number that the digits at these places spell in each row; exact up to 15 digits."""
    total = np.zeros(len(characters))
    for place in places:
        total *= 10
        total += characters[:, place] - ord("0")
    return total
