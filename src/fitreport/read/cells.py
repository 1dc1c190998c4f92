"""Columns of text in Arrow's memory, seen through numpy.

pyarrow's own conversions (pa.array, pa.scalar, to_numpy, np.asarray) import pandas, which takes
longer than reading and fitting a small file. So arrays go to numpy by DLPack, and come from it as
buffers.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitreport.numerics.arrays import Floats, Mask

Rows = NDArray[np.intp]

EXACT_INTEGERS = 2**53  # from here on, a float stands for several
_PADDING = "".join(map(chr, range(33))) + "\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Cells:
    """One column as text, in which an empty cell is the empty string."""

    text: Any  # a pyarrow string array without nulls
    stored: Floats | None = None  # what a workbook holds as numbers, NaN elsewhere

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Cells":
        data = "".join(texts).encode(errors="replace")
        encoded = texts if data.isascii() else [text.encode(errors="replace") for text in texts]
        offsets = np.zeros(len(texts) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, encoded), np.int32, len(texts)), out=offsets[1:])
        return cls.of_buffers(offsets, data)

    @classmethod
    def of_buffers(cls, offsets: NDArray[np.int32], data: bytes) -> "Cells":
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        return cls(pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers))

    @classmethod
    def of_objects(cls, values: Sequence[object]) -> "Cells":
        """From Python values of any type. Numbers keep their value, whatever the decimal mark."""
        objects = np.fromiter(values, object, len(values))
        types = np.fromiter(map(type, values), object, len(values))
        is_number = (types == float) | (types == int)  # noqa: E721 (compares elementwise)
        others = cls.of(list(map(str, objects[~is_number].tolist()))).trimmed()
        if not is_number.any():
            return others
        stored = np.full(len(values), np.nan)
        stored[is_number] = objects[is_number]
        numbers = to_arrow(stored[is_number]).cast(pa.string())
        places = np.argsort(np.argsort(is_number, kind="stable"))
        return cls(pa.concat_arrays([others.text, numbers]).take(to_arrow(places)), stored)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, row: int) -> str:
        return str(self.text[row].as_py())

    def tolist(self) -> list[str]:
        texts: list[str] = self.text.to_pylist()
        return texts

    @property
    def offsets(self) -> NDArray[np.int32]:
        """Where each cell starts in `data`, and where the last one ends."""
        offsets = self._buffer_offsets
        return offsets - offsets[0] if offsets[0] else offsets

    @cached_property
    def data(self) -> NDArray[np.uint8]:
        """The cells' UTF-8 bytes, end to end."""
        offsets = self._buffer_offsets
        return np.frombuffer(self.text.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]

    @cached_property
    def _buffer_offsets(self) -> NDArray[np.int32]:
        if not len(self):
            return np.zeros(1, np.int32)
        return np.frombuffer(self.text.buffers()[1], np.int32, len(self) + 1, 4 * self.text.offset)

    @property
    def lengths(self) -> NDArray[np.int32]:
        """In bytes."""
        return self._buffer_offsets[1:] - self._buffer_offsets[:-1]

    @property
    def filled(self) -> Mask:
        return self._buffer_offsets[1:] > self._buffer_offsets[:-1]

    @property
    def first_bytes(self) -> NDArray[np.uint8]:
        """Each cell's first byte, and zero for an empty cell."""
        if not len(self.data):
            return np.zeros(len(self), np.uint8)
        return self.data.take(self.offsets[:-1], mode="clip") * self.filled

    def take(self, rows: NDArray[Any]) -> "Cells":
        """The cells at these ascending rows."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            run = slice(int(rows[0]), int(rows[-1]) + 1)
            return Cells(self.text[run], None if self.stored is None else self.stored[run])
        return self.rearranged(rows)

    def rearranged(self, rows: NDArray[Any]) -> "Cells":
        stored = None if self.stored is None else self.stored[rows]
        return Cells(self.text.take(to_arrow(rows)), stored)

    def trimmed(self) -> "Cells":
        # Seen as signed bytes, both blanks and everything beyond ASCII are at most 32.
        if self.data.view(np.int8).min(initial=127) > 32:
            return self
        return Cells(pc.utf8_trim(self.text, _PADDING), self.stored)

    def emptied(self, where: Mask) -> "Cells":
        text = pc.if_else(to_arrow(where.view(np.uint8)).cast(pa.bool_()), EMPTY, self.text)
        stored = None if self.stored is None else np.where(where, np.nan, self.stored)
        return Cells(text, stored)

    def among(self, texts: Sequence[str]) -> Mask:
        return to_mask(pc.is_in(self.text, value_set=Cells.of(texts).text))

    def matching(self, pattern: str) -> Mask:
        return to_mask(pc.match_substring_regex(self.text, pattern))

    def normalized(self, form: Literal["NFC", "NFKC"]) -> "Cells":
        """Arrow's own utf8_normalize takes accents apart before version 26, whatever the form."""
        if unicodedata.is_normalized(form, self.data.tobytes().decode()):
            return self
        return Cells.of([unicodedata.normalize(form, text) for text in self.tolist()])

    def lowered(self) -> "Cells":
        return Cells(pc.utf8_lower(self.text))

    def distinct(self) -> tuple["Cells", NDArray[np.int32]]:
        """The distinct texts in order of first appearance, and each cell's place among them."""
        encoded = self.text.dictionary_encode()
        return Cells(encoded.dictionary), to_numpy(encoded.indices)


EMPTY = Cells.of([""]).text[0]


def to_arrow(values: NDArray[Any]) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_numpy(array: Any) -> NDArray[Any]:
    """A view, not to be written to, of an Arrow array of numbers without nulls."""
    return np.from_dlpack(array)


def to_mask(array: Any) -> Mask:
    return to_numpy(array.cast(pa.uint8())).astype(bool)


def evenly(length: int, count: int) -> Rows:
    """At most `count` of the positions below `length`, evenly spaced and including both ends."""
    return np.arange(length) if length <= count else np.arange(count) * (length - 1) // (count - 1)


def spread(rows: Rows, count: int) -> Rows:
    return rows[evenly(len(rows), count)]
