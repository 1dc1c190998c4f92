"""What the options do with each column, which says whether its numbers are amounts or labels."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from fitreport.read.names import match_column
from fitreport.read.table import Column
from fitreport.spec import OPTIONS, Spec

# Quoted text is matched only to be passed over, and a word before a bracket is a function.
_QUOTED = r"""'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”"""
_NAME_IN_EXPRESSION = re.compile(rf"`([^`]*)`|{_QUOTED}|\b([^\W\d][\w.]*+)(?!\s*\()")
_EQUALITY_AFTER = re.compile(r"(?i)\s*(==|!=|≠|(not\s+)?in\b)")
_USES = {
    **dict.fromkeys(("by", "cluster", "within"), "group"),
    **dict.fromkeys(("label", "predict", "reference"), "mention"),
    "categorical": "category",
    "id": "name",
    "time": "order",
    "x": "predictor",
}


def column_uses(columns: Sequence[Column], spec: Spec) -> defaultdict[str, set[str]]:
    """By column: any of "amount", "match" for a test of equality, and the values of _USES."""
    uses = defaultdict(set)
    for _, name, use in named_by_options(columns, spec):
        if column := match_column(columns, name):
            uses[column.name].add(use)
    return uses


def named_by_options(columns: Sequence[Column], spec: Spec) -> Iterator[tuple[str, str, str]]:
    """Each option's key, with each name in it that may be a column's and the use made of it."""
    for key, option in OPTIONS.items():
        if key == "exclude" or not option.metavar.startswith(("COL", "EXPR")):
            continue
        given = getattr(spec, key) or ()
        for text in [given] if isinstance(given, str) else given:
            for name, use in _names(columns, option.metavar, text):
                yield key, name.strip(), use or _USES.get(key, "amount")


def _names(columns: Sequence[Column], metavar: str, text: str) -> list[tuple[str, str]]:
    if metavar.startswith("COL="):
        return [(text.partition("=")[0], "")]
    if match_column(columns, text):
        return [(text, "")]
    if metavar != "EXPR":
        return [(name, "") for name in text.split(",")]
    if match_column(columns, renamed := text.partition("=")[2]):
        return [(renamed, "")]
    return [
        (name, "match" if _is_matched(found) else "amount")
        for found in _NAME_IN_EXPRESSION.finditer(text)
        if (name := found[1] or found[2])
    ]


def _is_matched(name: re.Match[str]) -> bool:
    follows = name.string[: name.start()].rstrip().endswith(("==", "!=", "≠"))
    return follows or bool(_EQUALITY_AFTER.match(name.string, name.end()))
