"""Splitting a text file into a grid of cells, keeping every line, whatever its length."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from fitreport.errors import InputError
from fitreport.limits import MAX_CELLS
from fitreport.read.cells import EMPTY, Cells, to_arrow
from fitreport.read.formats.encoding import to_utf8
from fitreport.read.formats.grid import (
    DELIMITER_NAMES,
    Grid,
    Marks,
    cell_too_long,
    check_cell_lengths,
)
from fitreport.read.formats.text.aligned import is_aligned_by_tabs, with_tabs
from fitreport.read.formats.text.dialect import (
    Dialect,
    bare_lines,
    find_dialect,
    sample_of,
    usual_width,
)
from fitreport.read.formats.text.quotes import check_quotes
from fitreport.read.sizes import check_shape
from fitreport.spec import Spec
from fitreport.threads import in_threads

_BLOCK_BYTES = 1 << 21
_SPARE_CELLS = 20_000_000  # what a few very long lines may add to the grid


def read_delimited(place: str, raw: bytes, spec: Spec) -> Grid:
    data, encoding = to_utf8(place, raw, spec.encoding)
    if not data or data.isspace():
        raise InputError(f"{place} is empty. Check the export that wrote it.")
    sample = sample_of(data)
    lines = bare_lines(sample)
    dialect = find_dialect(sample, lines, spec.delimiter)
    delimiter = dialect.delimiter
    if delimiter == " " or (delimiter == "\t" and is_aligned_by_tabs(sample)):
        data = with_tabs(data, sample) if delimiter == " " else re.sub(b"\t\t+", b"\t", data)
        dialect, sample = Dialect("\t"), sample_of(data)
        lines = bare_lines(sample)
    data = _without_blanks_before_quotes(data, sample, dialect)
    width = usual_width(lines, dialect.delimiter)
    # An empty line becomes a whole row, so the size is checked before any is made.
    check_shape(place, _line_count(data) if len(data) * width > MAX_CELLS else 0, width)
    try:
        columns, widths = _split(place, data, dialect, width)
    except pa.ArrowInvalid:
        raise cell_too_long(place) from None
    check_shape(place, len(widths), width)
    if dialect.quote.encode() in data:
        check_quotes(place, data, columns[:width], dialect)

    def checked(at: int) -> None:
        check_cell_lengths(place, columns[at])
        columns[at] = columns[at].trimmed()

    in_threads(checked, range(len(columns)), len(widths))
    quoted_start = all(line.startswith('"') for line in sample.split("\n", 20)[:-1][:20])
    between = f"{DELIMITER_NAMES[delimiter]}s" if delimiter in DELIMITER_NAMES else f"'{delimiter}'"
    shown = "UTF-8" if encoding.lower() in ("ascii", "utf-8", "utf-8-sig") else encoding
    note = f"The file was read as {shown} text with {between} between the cells."
    return Grid(place, columns, widths, delimiter, (note,), quoted_start=quoted_start)


def unwrapped(grid: Grid, spec: Spec) -> Grid:
    """A spreadsheet that expects another delimiter saves each whole line as one cell."""
    cells = grid.columns[0]
    if len(grid.columns) > 1 or spec.delimiter or len(cells) < 2:
        return grid
    if not cells.matching("[,;\t]")[cells.filled].all() or cells.matching("[\r\n]").any():
        return grid
    text = "\n".join(cells.tolist()).encode()
    split = read_delimited(grid.place, text, replace(spec, encoding="utf-8"))
    return replace(
        split,
        marks=Marks(grid.marks.hidden_rows),
        cautions=grid.cautions,
        notes=(*grid.notes, "Each line was one cell, and was split into columns."),
    )


def _line_count(data: bytes) -> int:
    end = ord("\n" if b"\n" in data else "\r")
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // _BLOCK_BYTES + 1)
    return sum(int(np.count_nonzero(block == end)) for block in blocks)  # bytes.count is slower


def _without_blanks_before_quotes(data: bytes, sample: str, dialect: Dialect) -> bytes:
    """Arrow sees a quote only at the very start of a cell, and people write: 1, "a, b"."""
    start = rf"(?<![^{re.escape(dialect.delimiter)}\r\n])"
    quoted_cell = rf'{start} *("(?:[^"]++|"")*+")'
    if ' "' not in sample or not any(m[0][0] == " " for m in re.finditer(quoted_cell, sample)):
        return data
    return re.sub(quoted_cell.encode(), rb"\1", data)


def _split(
    place: str, data: bytes, dialect: Dialect, width: int
) -> tuple[list[Cells], NDArray[np.int32]]:
    """Arrow takes lines of one width at a time, so the others are set aside and merged back."""
    odd_rows: dict[int, list[int]] = defaultdict(list)
    odd_texts: dict[int, list[str]] = defaultdict(list)

    def set_aside(row: Any) -> str:
        odd_rows[row.actual_columns].append(row.number - 1)
        odd_texts[row.actual_columns].append(row.text)
        return "skip"

    try:
        parts = {width: _parse(data, dialect, width)}
    except pa.ArrowInvalid:
        parts = {width: _parse(data, dialect, width, set_aside)}
    count = len(parts[width][0]) + sum(map(len, odd_rows.values()))
    widths = np.full(count, width, np.int32)
    check_shape(place, 0, max(odd_rows, default=0))
    for odd_width, rows in odd_rows.items():
        widths[rows] = odd_width
        parts[odd_width] = _parse(
            "\n".join([*odd_texts[odd_width], ""]).encode(), dialect, odd_width
        )
    return _merged(parts, widths, max(2 * width + 10, _SPARE_CELLS // max(count, 1))), widths


def _merged(parts: dict[int, list[Any]], widths: NDArray[np.int32], most: int) -> list[Cells]:
    """Whole columns in the file's order, from the columns of the lines of each width."""
    sizes = {width: len(columns[0]) for width, columns in parts.items()}
    places = None
    if len(parts) > 1:
        places = np.empty(len(widths), np.int32)
        by_part = np.concatenate([np.flatnonzero(widths == width) for width in parts])
        places[by_part] = np.arange(len(widths))

    def column(at: int) -> Cells:
        chunks = [pa.repeat(EMPTY, 0)]
        for width, columns in parts.items():
            if at < width:
                chunks += columns[at].chunks
                columns[at] = None  # so that the file is never in memory twice
            else:
                chunks.append(pa.repeat(EMPTY, sizes[width]))
        text = pa.concat_arrays(chunks)
        return Cells(text if places is None else text.take(to_arrow(places)))

    return in_threads(column, range(min(max(parts), most)), len(widths))


def _parse(data: bytes, dialect: Dialect, width: int, on_other_width: Any = None) -> list[Any]:
    names = [str(at) for at in range(width)]
    block = max(_BLOCK_BYTES, 2_000 * width)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            column_names=names,
            block_size=block,
            # With threads, Arrow cannot tell the line numbers of the rows that it sets aside.
            use_threads=on_other_width is None and len(data) > block,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote,
            escape_char=dialect.escape or False,
            newlines_in_values=dialect.quote.encode() in data,
            ignore_empty_lines=False,
            invalid_row_handler=on_other_width,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    return list(table.columns)
