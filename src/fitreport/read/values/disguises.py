"""Months that look like numbers and numbers that look like labels, rewritten as what they are."""

import re

import numpy as np
import pyarrow.compute as pc

from fitreport.read.cells import Cells, evenly

_MONTH_HEADER = re.compile(r"(?i)date|datum|fecha|month|monat|mois|maand|period|^mes$")
_YEAR = "((?:1[89]|20)[0-9]{2})"
_MONTH_FIRST = rf"^(0?[1-9]|1[0-2])\.{_YEAR}$"
_YEAR_FIRST = rf"^{_YEAR}\.(0[1-9]|1[0-2]?)$"  # as a number, October is 2024.1
_STEP_WITH_WORDS = r"^([0-9]{1,2}) ?(?:[-–=:] ?|\()\pL[^0-9]*$"
_TOP_STEPS = (5, 7, 10)
_SAMPLE = 300


def with_plain_months(name: str, cells: Cells) -> Cells:
    """01.2024 as 01/2024, and 2024.01 as 2024-01."""
    sample = cells.take(evenly(len(cells), _SAMPLE))
    first, lengths = sample.first_bytes, sample.lengths
    if _MONTH_HEADER.search(name) or (first[lengths == len("01.2024")] == ord("0")).any():
        most = 0.9 * sample.filled.sum()
        if sample.matching(_MONTH_FIRST).sum() > most:
            return _replaced(cells, _MONTH_FIRST, r"\1/\2")
        # 2024.1 to 2024.04 could be quarters.
        if sample.matching(_YEAR_FIRST).sum() > most and sample.matching(r"\.0[5-9]$").any():
            return _replaced(_replaced(cells, r"\.1$", ".10"), _YEAR_FIRST, r"\1-\2")
    return cells


def with_plain_steps(cells: Cells) -> Cells:
    """A scale with words at its ends, as its numbers."""
    sample = cells.take(evenly(len(cells), _SAMPLE))
    has_steps_and_words = (sample.lengths == 1).any() and (sample.lengths > 4).any()
    if has_steps_and_words and sample.matching(_STEP_WITH_WORDS).any() and _is_scale(cells):
        return _replaced(cells, _STEP_WITH_WORDS, r"\1")
    return cells


def _is_scale(cells: Cells) -> bool:
    """Whether only the ends and the middle have words: "0 - Not likely", but no "9 - Refused"."""
    steps = cells.distinct()[0]
    steps = steps.take(np.flatnonzero(steps.filled))
    worded = steps.matching(_STEP_WITH_WORDS)
    if not (worded | steps.matching("^[0-9]{1,2}$")).all():
        return False
    numbers = np.array(_replaced(steps, _STEP_WITH_WORDS, r"\1").tolist(), int)
    top = numbers.max()
    return top in _TOP_STEPS and {*numbers[worded]} <= {0, 1, (top + 1) // 2, top}


def _replaced(cells: Cells, pattern: str, by: str) -> Cells:
    return Cells(pc.replace_substring_regex(cells.text, pattern, by))
