"""How a text file is written: its delimiter and its quotes."""

import re
from collections import Counter
from dataclasses import dataclass

from fitreport.errors import InputError
from fitreport.read.formats.text.aligned import SEPARATING_COMMA, is_aligned, lines_with_marks

_TYPED_DELIMITERS = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEP_LINE = re.compile(r'"?sep=([\t!#-/:-@^|~ ])', re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]++|"")*+"')
_ODD_QUOTE = re.compile(r"""\\"|(?<![^\n,;\t|])'[^'\n]*'(?![^\n,;\t|])""")
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 12
_DETECTED_LINES = 100
_DETECTED_CHARACTERS = 30_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str  # a space stands for any run of blanks
    quote: str = '"'
    escape: str = ""


def sample_of(data: bytes) -> str:
    """Whole lines from the start, enough of them even when they are very long."""
    for size in (_SAMPLE_BYTES, _SAMPLE_BYTES * 8, _SAMPLE_BYTES * 64):
        text = data[:size].decode(errors="ignore").replace("\r\n", "\n").replace("\r", "\n")
        if size >= len(data):
            return text
        if text.count("\n") >= _SAMPLE_LINES:
            break
    return text.rpartition("\n")[0] or text


def bare_lines(sample: str) -> list[str]:
    """The lines that could be rows, with quoted cells as Q so that their content does not count."""
    bare = _QUOTED.sub("Q", sample) if '"' in sample else sample
    lines = list(filter(str.strip, bare.split("\n")))
    return [line for line in lines if line[0] != "#"] or lines


def usual_width(lines: list[str], delimiter: str) -> int:
    widths = Counter([line.count(delimiter) + 1 for line in lines])
    return max(widths, key=lambda width: (widths[width] * (width - 0.9), width), default=1)


def find_dialect(sample: str, lines: list[str], given: str | None) -> Dialect:
    """`lines` are the sample's bare lines."""
    declared = _SEP_LINE.match(sample)
    named = _typed_delimiter(given) if given is not None else declared and declared[1]
    if named == " " or (not named and is_aligned(lines)):
        return Dialect(" ")
    marks = [named] if named else _delimiters_in(lines)
    has_quotes = '"' in sample or "'" in sample
    if len(marks) == 1 and not (has_quotes and _ODD_QUOTE.search(sample)):
        return Dialect(marks[0])  # nothing to detect, and the detector takes 0.1 s to import
    import clevercsv

    rows = [line for line in sample.split("\n") if any(mark in line for mark in marks)]
    shown = "\n".join(rows[:_DETECTED_LINES])[:_DETECTED_CHARACTERS].replace("\0", "")
    found = clevercsv.Detector().detect(shown, delimiters=marks, method="consistency")
    delimiter, quote, escape = (
        (found.delimiter, found.quotechar, found.escapechar) if found else ("", "", "")
    )
    is_single = quote == "'" and '"' not in sample and _ODD_QUOTE.search(sample)
    return Dialect(delimiter or marks[0], "'" if is_single else '"', "\\" * (escape == "\\"))


def _delimiters_in(lines: list[str]) -> list[str]:
    """Those on most lines. Left to itself, the detector splits 1,5;Doe, A at the commas."""
    counts = lines_with_marks(lines)
    marks = [mark for mark in ";\t|" if counts[mark] > 0.6 * max(counts.values())]
    if not marks:
        return [","]
    if marks == ["\t"] and counts["\t"] == len(lines) and not any(",\t" in line for line in lines):
        return marks  # a cell often holds commas, but never a tab on every line
    has_commas = 2 * counts[","] > max(counts.values()) and any(map(SEPARATING_COMMA.search, lines))
    return [",", *marks] if has_commas else marks


def _typed_delimiter(typed: str) -> str:
    delimiter = _TYPED_DELIMITERS.get(typed.lower(), typed)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"--delimiter takes one character such as ';', or tab, not '{typed}'.")
    return delimiter
