"""A column that looks like survey weights. Whether to use them is for the author to say."""

import re

import numpy as np

from fitreport.analysis.collection.reading import Hint, Reading, Seen
from fitreport.columns import roles
from fitreport.columns.variable import Variable
from fitreport.text import phrases

_SURVEY = re.compile(
    r"^(pw|w|ipw|wgt|wght|wt\w+|\w+(wt|wgt))$|"
    r"\b(survey|svy|sampl\w*|design|final|person|pop\w*|post|hh|case|p) ?(w|wt|wgt|weights?)\b"
)
_ANY_WEIGHT = re.compile(r"(^|\b|p)(wt|wgt|weights?)\b")
_ROUNDING = 1e-3
_STRATUM = 20  # rows


def weights(reading: Reading) -> Seen | None:
    data = reading.data
    if data.sampling.weight or data.sampling.count:
        return None
    for column in [c for c in data.unused if _looks_like_weights(c)][:2]:
        found = reading.with_options(weight=column.name)
        if found is None:
            continue
        pairs = zip(reading.effect.comparisons, found.effect.comparisons, strict=False)
        shifts = [
            abs(a.linear.value - b.linear.value) / a.linear.se for a, b in pairs if a.linear.se
        ]
        if max(shifts, default=0) > (1 if found.disagrees_with(reading) else 2):
            return Hint(
                f"The column {column.label} looks like survey weights, and using them changes the "
                f"answer. If they are, use {phrases.option('--weight', column.name)}.",
                ("With them", found),
            )
    return None


def _looks_like_weights(column: Variable) -> bool:
    if not roles.is_measurement(column) or column.unit or np.nanmin(column.values) < 0:
        return False
    values, name = column.values[column.present], roles.words_of(column.name)
    if abs(values.mean() - 1) < _ROUNDING and values.min() > 0 and not roles.is_whole(column):
        return True  # scaled to average one
    # Unlike the weights of bodies, they are either very uneven or the same for a whole stratum.
    uneven = values.std() > values.mean() / 2 or len(np.unique(values)) <= len(values) / _STRATUM
    return bool(uneven and (_SURVEY.search(name) or _ANY_WEIGHT.search(name))) or (
        " " in name and bool(_SURVEY.search(name))
    )
