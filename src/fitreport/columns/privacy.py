"""What a report may show of a column that its author did not name."""

import re
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fitreport.columns import roles
from fitreport.read.table import Column

C = TypeVar("C", bound=Column)

FEWEST_TO_NAME = 5  # rows behind any level or summary that is shown
RARE_LEVELS, MISSING_LEVEL = "(rare values)", "(missing)"

_GLANCE = 200  # of the levels
_SENTENCE_WORDS = 6
_ANSWERS = {"yes", "no", "true", "false", "y", "n"}
_PERSONAL_NAME = re.compile(
    r"(^| )(e ?mail|(tele)?phone|mobile|tel|fax|address|street|post(al)? ?code|zip( ?code)?|"
    r"pass ?(word|phrase|code|port)|passwd|pwd|pin|secret|token|key|hash|login|ssn|iban|account|"
    r"id|uuid|guid|notes?|comments?|remarks?|description|message|feedback|text|"
    r"(first|last|sur|fore|given|family|middle|maiden|full|nick|user) ?name|contact)"
    r"( (no|nr|num|number|line))?( ?\d)?$"
    r"|^(name|(customer|client|patient|employee|staff|student|member|person|contact|manager|"
    r"owner|agent|doctor|teacher|rep) ?name)$"
)
# Over a few plain words, these name a kind: a street that is paved, or contact by telephone.
_MAY_NAME_A_KIND = re.compile(
    r"(^| )(e ?mail|(tele)?phone|mobile|address|street|contact|account|feedback)$"
)
_MOST_KINDS = 4
_PERSONAL_TEXT = re.compile(
    r"\S@\S+\.\w|://|^www\."  # an email or web address
    r"|^\+?(?:[ ()./-]{0,2}\d){7,}$"  # a telephone, account or network number
    r"|^(?=\S*\d\S*\d)(?=\S*[A-Za-z])[A-Za-z\d+/=-]{16,}$"  # a key or a hash
)
_RANGE = re.compile(r"\d+ ?[-/] ?\d+")  # 10000-20000 and 2023/2024 are no telephone numbers
_PROPER_NAME = re.compile(r"[A-Z]\w+,? [A-Z][\w.' -]+")
_PERSON = re.compile(
    r"(^| )(customer|client|patient|employee|student|member|person|manager|supervisor|owner|agent|"
    r"doctor|teacher|rep|salesperson|author|user|by)$"
)


def is_private(column: Column) -> bool:
    """Identifiers, contact details, free text, and columns so sparse that a summary is a row."""
    if np.count_nonzero(column.present) < min(FEWEST_TO_NAME, len(column.values)):
        return True
    if column.kind != "category":
        return roles.is_identifier(column)
    rows = np.bincount(column.values[column.present], minlength=len(column.levels))
    common = np.flatnonzero(rows >= FEWEST_TO_NAME)
    if 2 * rows[common].sum() < rows.sum():
        return True
    levels = [column.levels[code] for code in common[:_GLANCE]]
    if {level.casefold() for level in levels} <= _ANSWERS:
        return False
    name = roles.words_of(column.name)
    are_kinds = len(levels) <= _MOST_KINDS and all(map(str.isalpha, levels))
    if _PERSONAL_NAME.search(name) and not (are_kinds and _MAY_NAME_A_KIND.search(name)):
        return True
    return any(
        len(level.split()) >= _SENTENCE_WORDS
        or (_PERSONAL_TEXT.search(level[:_GLANCE]) and not _RANGE.fullmatch(level))
        or (_PERSON.search(name) and _PROPER_NAME.fullmatch(level))
        for level in levels
    )


def pooled(column: C) -> C:
    """With the levels that have too few rows to be named merged into one."""
    if column.kind != "category":
        return column
    rows = np.bincount(column.values[column.present], minlength=len(column.levels))
    common = rows >= FEWEST_TO_NAME
    if common.all():
        return column
    codes = np.append(np.where(common, np.cumsum(common) - 1, common.sum()), -1)
    levels = (*(column.levels[code] for code in np.flatnonzero(common)), RARE_LEVELS)
    return replace(column, values=codes.astype(np.int32)[column.values], levels=levels)
