"""Telling labels that look like numbers from amounts: 007, 3.10, 6-MP, or K among grades."""

import re
from collections.abc import Set

import numpy as np

from fitreport.numerics.arrays import Floats
from fitreport.read.cells import EXACT_INTEGERS, Cells, evenly, spread
from fitreport.read.values.drafts import Parsed
from fitreport.read.values.missing import withholds_value
from fitreport.read.values.summary_words import summary_words

_CODE = r"""^(="|')?0[0-9]+"?$|^[0-9]{16,}$"""
_DIGITS_LOST = r"""^(="|')?0[0-9]|[0-9]{16}|[.,][0-9]*[1-9]0+$|^[0-9]+[eE][0-9]+$"""
_CODE_HEADER = re.compile(
    r"(?i)(version|firmware|release|(?<![a-z])(zip|plz|fips)|(zip|post(al)?|(?<![a-z]))code)$"
)
_SAMPLE = 300
_FEW_LEVELS = 12
_MOST_RANKS = 30  # of grades, floors and the like
_RANK = re.compile(r"[A-Z]{1,2}|(?i:pre-?k)")
_SHORTENED = r"^[1-9][.,][0-9]{4,5}E\+(1[1-9]|2[0-9])$"  # as a spreadsheet saves a long number


def are_labels(name: str, cells: Cells, parsed: Parsed, uses: Set[str]) -> bool:
    """Whether the column is a category with its texts as levels, though some read as values."""
    if not holds_values(cells, parsed):
        return True
    is_number, is_amount = parsed.kind == "number", bool(uses & {"amount", "order"})
    if "category" in uses:
        return bool(parsed.doubt or parsed.stray.any() or (is_number and _loses_text(cells)))
    if "group" in uses and not is_amount and "predictor" not in uses:
        # Otherwise it stays a column of values, such as the months of a clock, and keeps its text.
        return bool(parsed.doubt or _words(cells, parsed) or (is_number and _merges(cells, parsed)))
    if not is_number or is_amount:
        return False
    is_code = bool(_CODE_HEADER.search(name) and cells.distinct()[0].matching(_DIGITS_LOST).any())
    return is_code or _has_named_ranks(cells, parsed) or _are_too_long(cells, parsed)


def keeps_text(cells: Cells, parsed: Parsed, uses: Set[str]) -> bool:
    """Whether a column of numbers may yet be asked what its cells say."""
    if uses & {"group", "match"}:
        return "name" in uses or bool(parsed.stray.any()) or _loses_text(cells)
    return "name" in uses or bool(cells.take(evenly(len(cells), _SAMPLE)).matching(_CODE).any())


def are_one_label(text: str, other: str) -> bool:
    """Of two spellings of a number: 5.0 and $5 are one label, and 3.1 and 3.10 are two."""
    same_digits = re.sub(r"\D", "", text) == re.sub(r"\D", "", other)
    return same_digits or not (re.search(_DIGITS_LOST, text) or re.search(_DIGITS_LOST, other))


def lost_digits(stored: Floats | None, cells: Cells | None) -> bool:
    """Whether long identifiers were rounded before they got here, so that some may have merged."""
    large = () if stored is None else stored[np.abs(stored) >= EXACT_INTEGERS][:_SAMPLE].tolist()
    if any(float(f"{value:.6g}") != value for value in large):
        return True
    return cells is not None and bool(
        cells.take(evenly(len(cells), _SAMPLE)).matching(_SHORTENED).any()
    )


def _loses_text(cells: Cells) -> bool:
    return bool(cells.distinct()[0].matching(rf"{_DIGITS_LOST}|[A-Za-z]$|:").any())


def _merges(cells: Cells, parsed: Parsed) -> bool:
    """Whether labels that differ have become one number, or none."""
    if not _loses_text(cells):
        return False
    rows = np.flatnonzero(~np.isnan(parsed.values))
    values = np.unique(parsed.values[rows])
    return len(cells.take(rows).distinct()[0]) > int(np.isfinite(values).sum())


def _words(cells: Cells, parsed: Parsed) -> dict[str, int]:
    """The texts among the values with their counts, but for the labels of total rows."""
    distinct, places = cells.take(np.flatnonzero(parsed.stray)).distinct()
    texts = distinct.tolist()
    totals = {texts[at] for at, _ in summary_words(texts)}
    counts = zip(texts, np.bincount(places).tolist(), strict=True)
    return {text: count for text, count in counts if text not in totals}


def _are_too_long(cells: Cells, parsed: Parsed) -> bool:
    """Whether whole numbers that differ have become one value."""
    if not np.fmax.reduce(parsed.values) >= EXACT_INTEGERS:
        return False
    rows = np.flatnonzero(cells.matching("^[0-9]{16,}$"))
    return len(cells.take(rows).distinct()[0]) > len(np.unique(parsed.values[rows]))


def _has_named_ranks(cells: Cells, parsed: Parsed) -> bool:
    """Whether a word is one of a few recurring values: K among grades, placebo among doses."""
    if not parsed.stray.any():
        return False
    present = np.flatnonzero(~np.isnan(parsed.values))
    ranks = len(np.unique(parsed.values[spread(present, _SAMPLE)]))
    if not 0 < ranks <= min(_MOST_RANKS, len(present) / 1.5):
        return False
    words = _words(cells, parsed)
    return len(words) <= _FEW_LEVELS and any(
        (count >= max(3, len(present) / ranks / 2) or (count > 1 and _RANK.fullmatch(text)))
        and not withholds_value(text)
        for text, count in words.items()
    )


def holds_values(cells: Cells, parsed: Parsed) -> bool:
    """Whether the text cells are strays among values, and not labels that include some numbers."""
    strays = int(parsed.stray.sum())
    present = ~np.isnan(parsed.values)
    if not strays:
        return bool(present.any()) or not cells.among(["None", "none"]).any()
    texts, _ = cells.take(np.flatnonzero(parsed.stray)).distinct()
    distinct = len(np.unique(parsed.values[spread(np.flatnonzero(present), _SAMPLE)]))
    if distinct > _FEW_LEVELS:
        return bool(parsed.doubt or present.sum() >= strays or len(texts) <= 3)
    if distinct == 1 and strays >= 3:
        return False  # 2D and control
    has_digits = texts.matching("[0-9]")
    if strays >= 3 and len(texts) <= _FEW_LEVELS and has_digits.all():
        return False  # 1, 2, 3 and 4+
    if parsed.unit.isalpha() and (has_digits.any() or len(texts) > 1):
        return False  # 1st, 2nd and 3rd, or 1Story, 2Story and Split
    return bool(present.sum() >= strays)
