"""A first predictor that switches once in time, and so gets the credit for any trend."""

import re

import numpy as np

from fitreport.analysis import effects
from fitreport.analysis.collection.reading import Assumed, Doubt, Reading
from fitreport.analysis.collection.sequence import Sequence
from fitreport.checks.verdict import FEWEST_DF, HINT, SURE
from fitreport.columns.dataset import Dataset
from fitreport.columns.roles import words_of
from fitreport.columns.sorting import Sorting
from fitreport.model.effects import effect
from fitreport.numerics.arrays import Ints, correlation
from fitreport.numerics.distributions import f_tail
from fitreport.numerics.step import switch
from fitreport.read.names import typed_name

_DRIFTS, _DRIFTS_IF_NAMED = 2 * HINT, 0.3  # two-sided, though only one side counts
_MOST_SORTED_LEVELS = 6
_CHANGE_NAME = re.compile(r"\b(before|after|pre|post|since|launch(ed)?|nachher|après|después)\b")


def before_and_after(reading: Reading) -> Assumed | Doubt | None:
    data, fitted, x = reading.data, reading.fitted, reading.data.focus
    if fitted.design.partners(x.name) or not fitted.design.intercept or fitted.fit.exact:
        return None
    if len(x.levels) > 2 or not np.isin(x.values, (x.values.min(), x.values.max())).all():
        return None
    sequence = Sequence.of(data)
    clock, drawn = sequence.column, data.sampling
    if switch(sequence.values, x.values) is None:
        return None
    if clock is not None and any(clock.name in one.inputs for one in data.predictors[1:]):
        return None
    if not sequence.is_time and (
        drawn.cluster
        or drawn.within
        or drawn.count
        or not _drifts(reading, np.argsort(sequence.values, kind="stable"))
    ):
        return None
    first = x.values[sequence.values.argmin()]
    settled = "=" in x.name or x.name in effects.references(data, reading.spec.reference)
    if x.categorical and first != x.sort_order[0] and not settled:
        # A step is told from before to after, whichever of the two sorts first.
        earlier = f"{x.name}={x.levels[first]}"
        reading = reading.with_options(reference=(*reading.spec.reference, earlier)) or reading
    trended = sequence.followed(reading, as_predictor=True)
    if trended is None or (time := trended.data.time) is None or time.categorical:
        return None
    if clock is None and reading.clear and not trended.clear:
        return Doubt(
            "whether the rows are in order of time",
            (
                ("If they are not", reading),
                ("If they are, allowing for a trend", trended),
            ),
            "If the file is merely sorted, use --as-typed.",
        )
    trend = effect(trended.diagnosis.fitted, time.name, reading.spec.confidence)
    if clock is not None and not (trended.clear or trend.p < HINT):
        level = sequence.followed(reading)
        if level is not None and level.clear:
            return Doubt(
                "whether there was a trend anyway",
                (("If there was none", level), ("With a steady trend allowed for", trended)),
                f"The rows cannot tell a step from a trend. Add -x {typed_name(time)} to allow "
                "for one, or --as-typed to rule it out.",
            )
    when = "Down the file" if clock is None else f"In order of {time.label}"
    taken = "" if sequence.is_time else " takes that order to be time and"
    return Assumed(
        trended,
        f"{when}, there is a single change in {x.label}, so the answer{taken} gives the step at "
        "that change, with the trend allowed for.",
    )


def _drifts(reading: Reading, rows: Ints) -> bool:
    """A file sorted by its two groups has the same shape, but nothing goes on within them."""
    sorting = Sorting.of(reading.data, rows)
    if sorting.by_the_model or sorting.lists_things or _starts_over(reading.data, rows):
        return False
    residuals = sorting.remainder(reading.fitted.fit.levelled[rows])
    r = correlation(residuals, sorting.centred(np.arange(len(rows), dtype=float)))
    df = len(rows) - int(sorting.runs[-1]) - 2
    if df < FEWEST_DF or np.isnan(r):
        return False
    trend = f_tail(df * r * r / max(1 - r * r, 1e-12), 1, df)
    x, y = reading.data.focus, reading.fitted.y[rows]
    level = _DRIFTS_IF_NAMED if _CHANGE_NAME.search(words_of(f"{x.name} {x.levels}")) else _DRIFTS
    late = x.values[rows] == x.values[rows[-1]]
    # Only a drift in the direction of the difference can pass for it.
    same_way = r * (y[late].mean() - y[~late].mean()) > 0
    return trend < (level if same_way else SURE)


def _starts_over(data: Dataset, rows: Ints) -> bool:
    """Whether each part runs once through the same groups, as in a file sorted by two columns."""
    late = data.focus.values[rows] == data.focus.values[rows[-1]]
    for column in (*data.predictors[1:], *data.spare):
        if 1 < len(column.levels) <= _MOST_SORTED_LEVELS:
            parts = (column.values[rows][part] for part in (~late, late))
            first, second = (part[np.diff(part, prepend=-2) != 0] for part in parts)
            if len(first) == len(column.levels) and np.array_equal(first, second):
                return True
    return False
