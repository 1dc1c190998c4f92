"""Columns' names inside sentences.

Nothing says whether a name is singular or plural. One that may be plural gets wording that is right
either way, so a wrong guess costs only a little fluency.
"""

import re

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable

_PLURAL = re.compile(
    r"(?i)(?<![a-z])(?!(?:species|series|gas|bias)\b)[a-z]+[^\W\dsui_]s(?![a-z])"
    r"|\b(?:people|children|men|women|feet|teeth|staff)\b"
)
_YES = ("1", "true", "t", "yes", "y")
_EQUALS = re.compile(r"""(`[^`]+`|[\w.]+)\s*==\s*(?:'([^']*)'|"([^"]*)"|([\d.]+))""")


def may_be_plural(name: str) -> bool:
    return bool(_PLURAL.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def as_one(name: str) -> str:
    """The subject of a singular verb: "price", but "the sales figure"."""
    return f"the {name} figure" if may_be_plural(name) else name


def where(column: Variable, value: str, again: bool = False) -> str:
    """ "where size is 4", or "with sales at 4"; `again` if the column has just been named."""
    name = column.plain_label
    if not may_be_plural(name):
        return f"where {'it' if again else name} is {value}"
    if column.categorical:
        return f"for {value}" if again else f"for the {name} group {value}"
    return f"at {value}" if again else f"with {name} at {value}"


def condition(column: Variable) -> str:
    """A column that is true or false: "species being setosa" for species == 'setosa'."""
    if match := _EQUALS.fullmatch(column.label):
        return f"{match[1].strip('`')} being {match[match.lastindex or 0]}"
    return column.label


def outcome(column: Variable, level: str) -> str:
    """It reads on from "the chance of": "churn", "“survived”" or "status being late"."""
    name = condition(column)
    if level.casefold() not in (*_YES, name.casefold()):
        return f"{name} being {level}"
    no_noun = level.casefold() == name.casefold() or re.fullmatch(r"\w+ed|(is|has|was) .*", name)
    return f"“{name}”" if no_noun else name


def capital(data: Dataset, text: str) -> str:
    """With a capital, unless it starts with a name whose case may matter: pH, x or a --label."""
    typed = (c.plain_label for c in (data.response, *data.columns) if c.verbatim)
    if not re.match(r"([a-z]{3,}|a|an|at|in|it|on)[ ,]", text) or text.startswith(
        tuple(f"{name} " for name in typed)
    ):
        return text
    return text[0].upper() + text[1:]
