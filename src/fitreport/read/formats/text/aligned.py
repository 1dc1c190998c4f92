"""Text whose columns are set apart by blanks, rewritten with tabs between them."""

import re
from collections import Counter
from collections.abc import Callable
from operator import itemgetter

import numpy as np

_ONE_WORD = re.compile(r'"[^"]*"|[^ ]+')
_CLOSE_WORDS = re.compile(r'"[^"]*"|[^ ]+(?: [^ ]+)*')
# Unlike the commas in 1,5 and in "Weight, kg".
SEPARATING_COMMA = re.compile(r"(?<!\d),(?! )|,(?![\d -])")


def lines_with_marks(lines: list[str]) -> dict[str, int]:
    """How many hold each of the usual delimiters."""
    return {mark: len([line for line in lines if mark in line]) for mark in ",;\t|"}


def is_aligned(lines: list[str]) -> bool:
    """Whether the rows have blanks between their cells, and any commas are within the cells."""
    rows = list(filter(re.compile(r"\d").search, lines)) or lines
    if len([line for line in rows if " " in line.strip()]) <= 0.8 * len(rows):
        return False
    marked = {mark for mark, count in lines_with_marks(lines).items() if count >= len(rows) / 2}
    if marked != {","} or any(map(SEPARATING_COMMA.search, lines)):
        return not marked
    # In "1,5 2,5" the commas are decimal ones if the names above are not split by commas.
    names = [line for line in lines[:12] if line not in rows]
    return bool(names) and "," not in names[-1] and len(names[-1].split()) > 1


def is_aligned_by_tabs(sample: str) -> bool:
    """Whether the lines have equally many values, but as many tabs between as looked right."""
    if "\t\t" not in sample:
        return False
    rows = [line.split("\t") for line in sample.split("\n") if "\t" in line]
    widths, values = {len(row) for row in rows}, {sum(map(bool, row)) for row in rows}
    return len(widths) > 1 and len(values) == 1


def with_tabs(data: bytes, sample: str) -> bytes:
    """Split at any blank, else at two or more, else by position: the first that suits every row."""
    lines = [line.expandtabs() for line in sample.split("\n") if not line.startswith("#")]
    table = _table_lines(lines)
    text = data.decode().replace("\r\n", "\n").replace("\r", "\n")
    rows = text.expandtabs().split("\n")
    # Titles stay whole, since their words would pass for column names.
    start = rows.index(table[0]) if table and table[0] in rows else 0
    words = [len(_ONE_WORD.findall(line)) for line in table]
    phrases = {len(_CLOSE_WORDS.findall(line)) for line in table}
    split: Callable[[str], list[str]] = _ONE_WORD.findall
    is_uneven = len(set(words)) > 1 or _starts_unnamed(table)
    if is_uneven and any("  " in line.strip() for line in table):
        if len(phrases) == 1 and max(phrases) > 1:
            split = _CLOSE_WORDS.findall
        elif cuts := _gutters(table):
            split = _cutter(cuts)
    titles = ["\t".join(_rejoined(split(row))) if row[:1] == "#" else row for row in rows[:start]]
    return "\n".join([*titles, *map("\t".join, map(split, rows[start:]))]).encode()


def _rejoined(cells: list[str]) -> list[str]:
    """A comment's # stays with its first word, since the comment may be the header."""
    return [" ".join(cells[:2]), *cells[2:]] if cells[:1] == ["#"] else cells


def _starts_unnamed(table: list[str]) -> bool:
    """Whether the header is blank above the first column, as when pandas prints its index."""
    first_words = [match for line in table if (match := _ONE_WORD.search(line))]
    return len(first_words) > 1 and all(w.end() < first_words[0].start() for w in first_words[1:])


def _table_lines(lines: list[str]) -> list[str]:
    """From the header to the last row of numbers: without titles, rules and notes."""
    lines = [line for line in lines if line.strip(" -=_+")]
    numbers = [len(re.findall(r"(?<!\S)\W?\d\S*", line)) for line in lines]
    usual = Counter(filter(None, numbers)).most_common(1)
    rows = [at for at, count in enumerate(numbers) if usual and count >= usual[0][0]]
    if not rows:
        return lines
    first = rows[0]
    while first > 0 and numbers[first - 1] > 0 and "  " in lines[first - 1].strip():
        first -= 1  # rows with missing values
    first = max(first - 1, 0)
    if first > 0 and len(_CLOSE_WORDS.findall(lines[first - 1])) > 2:
        first -= 1  # the names, above a line of units
    return lines[first : rows[-1] + 1]


def _gutters(table: list[str]) -> list[int]:
    """Where columns start, after a strip that is blank on every line and between two names."""
    used = np.zeros(max(map(len, table), default=0) + 1, bool)
    for line in table:
        used[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    starts = (np.flatnonzero(used[1:] & ~used[:-1]) + 1).tolist()
    starts = starts if used[0] else starts[1:]
    cuts = []
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        is_named = bool(table[0][start:end].strip())
        has_cells = any(line[start:end].strip() for line in table[1:])
        if (is_named and has_cells) or not used[start - 2]:
            cuts.append(start - 1)
    return cuts


def _cutter(cuts: list[int]) -> Callable[[str], list[str]]:
    pieces = itemgetter(*map(slice, [0, *cuts], [*cuts, None]))
    at_cuts = itemgetter(*cuts)

    def split(row: str) -> list[str]:
        # A line that runs across a gutter is a note, or a row that must not be cut mid-number.
        if "".join(at_cuts(row.ljust(cuts[-1] + 1))).strip():
            return _CLOSE_WORDS.findall(row)
        return list(map(str.strip, pieces(row)))

    return split
