"""A table with one row for each combination, and a column that says how many cases it had."""

import re

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Doubt, Reading, Seen
from fitreport.columns import roles
from fitreport.columns.variable import Variable
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import crossed, dense_codes, few_distinct
from fitreport.text import phrases

_MOST_OUTCOMES = 30
_LEAST_FILLED = 0.75
_LEAST_PER_CELL = 1.4  # outcomes, where the column is named as a count
_NAMED = re.compile(r"\b(n|freq|frequency|counts?|cases|number)\b")


def counted(reading: Reading) -> Seen | None:
    data = reading.data
    if any(data.sampling) or few_distinct(data.y, _MOST_OUTCOMES) is None:
        return None
    whole = [c for c in data.unused if roles.is_whole(c) and roles.is_measurement(c)]
    found = [c for c in whole if c.present.all() and c.values.min() >= 0 and _counts(c, reading)]
    found = [c for c in found if _NAMED.search(roles.words_of(c.name))] or found
    readings = [(c, one) for c in found[:3] if (one := reading.with_options(count=c.name))]
    if not readings:
        return None
    column, first = readings[0]
    if len(readings) > 1:
        return Doubt(
            "which column counts the cases of each row",
            tuple((f"Counting by {c.label}", one) for c, one in readings),
            f"Say which, as in {phrases.option('--count', column.name)}.",
        )
    return Assumed(
        first,
        f"The table has one row for each combination, so {column.label} is taken as the number of "
        "cases in each.",
    )


def _counts(count: Variable, reading: Reading) -> bool:
    """Whether the other columns, the response among them, make a grid with a row in each cell."""
    data = reading.data
    repeating = [
        c
        for c in data.spare
        if c.name != count.name and (c.categorical or roles.is_whole(c)) and c.present.all()
    ]
    origins = {name for x in data.predictors for name in x.sources}
    repeating += [c for c in data.unpooled if c.name in origins and c.present.all()]
    cells = np.zeros(data.n, np.intp)
    for column in (*data.predictors, *repeating):
        own = dense_codes(column.values)
        if 2 * (own.max() + 1) <= data.n or column in data.predictors:
            cells = crossed(cells, own)
    outcomes = dense_codes(data.y)
    for column in data.unpooled:  # an expression can merge several of the table's outcomes
        if column.name in data.response.sources and column.present.all():
            outcomes = crossed(outcomes, dense_codes(column.values))
    if crossed(cells, outcomes).max() + 1 < data.n:
        return False
    # Among single cases, some would share a cell, and few cells would hold every outcome once.
    if _NAMED.search(roles.words_of(count.name)):
        return bool(data.n >= _LEAST_PER_CELL * (cells.max() + 1))
    if is_nested(outcomes, count.values):  # another name for the outcome, as a day is for a visit
        return False
    filled = data.n / ((cells.max() + 1) * (outcomes.max() + 1))
    return bool(filled >= _LEAST_FILLED)
