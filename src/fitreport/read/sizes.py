"""The limits on a table's bytes, rows, columns and cells, whatever its source."""

import io
from collections.abc import Callable

from fitreport.errors import InputError
from fitreport.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS

BLOCK_BYTES = 1 << 22


def read_within_limit(name: str, read: Callable[[int], bytes]) -> bytes:
    whole = io.BytesIO()
    while block := read(BLOCK_BYTES):
        whole.write(block)
        check_size(name, whole.tell())
    return whole.getvalue()


def check_size(name: str, size: int, most: int | None = None) -> None:
    if size > (most := most or MAX_BYTES):
        raise InputError(
            f"'{name}' holds more than the limit of {most:,} bytes, counted unpacked. "
            "Save only the rows and columns that are needed."
        )


def check_shape(place: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{place} has {columns:,} columns, more than the limit of {MAX_COLUMNS:,}. "
            "Save only the columns that are needed."
        )
    if rows > MAX_ROWS:
        raise InputError(
            f"{place} has {rows:,} rows, more than the limit of {MAX_ROWS:,}. Save only the rows "
            "that are needed, or count equal rows in a database and give --count."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{place} has {rows:,} rows of {columns:,} columns, more than the limit of "
            f"{MAX_CELLS:,} cells. Save only the rows and columns that are needed."
        )
