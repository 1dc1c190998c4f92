"""A count of successes beside a count of failures. Only their names can pair them."""

import re

from fitreport.analysis.collection.reading import Assumed, Reading
from fitreport.columns import roles
from fitreport.read.names import typed_name

_OPPOSITES = (
    ("yes", "no"),
    ("success(es)?", "fail(ure)?s?"),
    ("pass(ed|es)?", "fail(ed|s)?"),
    ("dead|died", "alive|survived"),
    ("cases?", "controls?"),
    ("won|wins?", "lost|loss(es)?"),
    ("accepted|admitted", "rejected"),
    ("correct|right", "wrong"),
    ("made|hits?", "miss(ed|es)"),
)
_NEGATED = "((dis|non|un|in|not) ?|no )"
_COUNT_OF = "(n|num|number|count)? ?"


def failures(reading: Reading) -> Assumed | None:
    data, y = reading.data, reading.data.response
    if not roles.is_whole(y) or data.sampling.size or data.sampling.event or reading.spec.family:
        return None
    for other in data.unused:
        if not (_are_opposites(y.name, other.name) and roles.is_whole(other)):
            continue
        total = f"{typed_name(y)} + {typed_name(other)}"
        if other.present.all() and (found := reading.with_options(trials=total)) is not None:
            return Assumed(
                found,
                f"The columns {y.label} and {other.label} are taken as counts of two outcomes, so "
                "the answer compares shares of their total.",
            )
    return None


def _are_opposites(*names: str) -> bool:
    words = [roles.words_of(name) for name in names]
    return any(
        re.fullmatch(_NEGATED + re.escape(one), other)
        or any(
            re.fullmatch(f"{_COUNT_OF}({a})", one) and re.fullmatch(f"{_COUNT_OF}({b})", other)
            for a, b in _OPPOSITES
        )
        for one, other in (words, words[::-1])
    )
