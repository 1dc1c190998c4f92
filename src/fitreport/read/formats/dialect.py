"""How a text file is written: its encoding, its delimiter and its quotes."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass

import chardet

from fitreport.errors import InputError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_DELIMITERS = ",;\t|"
_TYPED_DELIMITERS = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEP_LINE = re.compile(r'"?sep=([\t!#-/:-@^|~ ])', re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]++|"")*+"')
# Unlike the commas in 1,5 and in "Weight, kg".
_SEPARATING_COMMA = re.compile(r"(?<!\d),(?! )|,(?![\d -])")
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 12
_DETECTED_CHARACTERS = 10_000


@dataclass(frozen=True)
class Dialect:
    delimiter: str  # a space stands for any run of blanks
    quote: str = '"'
    escape: str = ""


def to_utf8(place: str, raw: bytes, given: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it was in."""
    encoding = given or chardet.detect(
        raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS
    ).get("encoding")
    if encoding is None:
        raise InputError(
            f"{place} is not text, a workbook or Parquet. Save the table as CSV or xlsx, or name "
            "its encoding with --encoding."
        )
    if encoding == "ascii" and not given:
        return raw, encoding  # already UTF-8, and checked byte by byte
    try:
        text = raw.decode(encoding)
        is_utf8 = codecs.lookup(encoding).name in ("ascii", "utf-8")
        return (raw if is_utf8 else text.encode()).removeprefix(codecs.BOM_UTF8), encoding
    except LookupError:
        raise InputError(
            f"There is no encoding '{encoding}'. --encoding takes a name such as utf-8 or cp1252."
        ) from None
    except ValueError:
        raise InputError(
            f"{place} is not {encoding} text. Name its encoding with --encoding, as in "
            "--encoding cp1250, or save it as UTF-8."
        ) from None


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
    lines = [line for line in _QUOTED.sub("Q", sample).split("\n") if line.strip()]
    return [line for line in lines if not line.startswith("#")] or lines


def usual_width(lines: list[str], delimiter: str) -> int:
    widths = Counter(line.count(delimiter) + 1 for line in lines)
    return max(widths, key=lambda width: (widths[width] * (width - 0.9), width), default=1)


def find_dialect(sample: str, given: str | None) -> Dialect:
    declared = _SEP_LINE.match(sample)
    if given is not None:
        candidates = [_typed_delimiter(given)]
    else:
        candidates = [declared[1]] if declared else _candidates(bare_lines(sample))
    has_odd_quotes = '\\"' in sample or (
        '"' not in sample and re.search(r"(?m)(^|[,;\t|])'[^'\n]*'([,;\t|]|$)", sample)
    )
    if candidates == [" "] or (len(candidates) == 1 and not has_odd_quotes):
        return Dialect(candidates[0])
    # Slow to import, so it is asked only when there is something to decide.
    import clevercsv

    lines = [line for line in sample.split("\n") if any(mark in line for mark in candidates)]
    count = max(5, min(100, _DETECTED_CHARACTERS * len(lines) // len(sample)))
    shown = "\n".join(lines[:count])[: 10 * _DETECTED_CHARACTERS].replace("\0", "")
    found = clevercsv.Detector().detect(shown, delimiters=candidates, method="consistency")
    if found is None or found.delimiter not in candidates:
        return Dialect(candidates[0])
    quote = "'" if has_odd_quotes and found.quotechar == "'" and '"' not in sample else '"'
    return Dialect(found.delimiter, quote, "\\" if found.escapechar == "\\" else "")


def _typed_delimiter(typed: str) -> str:
    delimiter = _TYPED_DELIMITERS.get(typed.lower(), typed)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"--delimiter takes one character such as ';', or tab, not '{typed}'.")
    return delimiter


def _candidates(lines: list[str]) -> list[str]:
    """The delimiters that are on enough lines to be the file's, the most widespread first."""
    counts = {mark: sum(mark in line for line in lines) for mark in _DELIMITERS}
    most = max(counts.values())
    marks = [mark for mark, count in counts.items() if count and count >= most * 0.6]
    if _is_split_by_blanks(lines, marks, most):
        return [" "]
    has_rival = any(counts[mark] >= 0.8 * most for mark in marks if mark != ",")
    if has_rival and not any(_SEPARATING_COMMA.search(line) for line in lines):
        marks = [mark for mark in marks if mark != ","]
    return sorted(marks, key=lambda mark: -counts[mark]) or [","]


def _is_split_by_blanks(lines: list[str], marks: list[str], marked: int) -> bool:
    """Whether the rows have blanks between their cells, and any commas are within the cells."""
    rows = [line for line in lines if re.search(r"\d", line)] or lines
    if sum(" " in line.strip() for line in rows) <= 0.8 * len(rows):
        return False
    if marked < len(rows) / 2:
        return True
    # In "1,5 2,5" the commas are decimal ones if the names above are not split by commas.
    if marks != [","] or any(_SEPARATING_COMMA.search(line) for line in lines):
        return False
    names = [line for line in lines[:_SAMPLE_LINES] if line not in rows]
    return bool(names) and "," not in names[-1] and len(names[-1].split()) > 1
