"""What the outlier and the influence checks both say about particular rows."""

from typing import TYPE_CHECKING

import numpy as np

from fitreport.checks.odd_rows import Consequence
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints, correlation
from fitreport.read.names import typed_name
from fitreport.text import numbers, phrases
from fitreport.text.equation import term_in_words

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis


_LONGEST_SITUATION = 70
_MOST_LISTED = 3  # values in a --where
ORDINARY = "The answer uses a better model, in which nothing is out of place."


def advice(data: Dataset, rows: Ints, column: Variable) -> str:
    """How to act on the rows, with a --where that leaves out these and no others if one does."""
    if data.codes:
        return (
            f"If {data.codes[0].value:.15g} stands for missing, use --missing "
            f"{data.codes[0].value:.15g}."
        )
    them, are = (
        ("it", "it is a mistake")
        if np.ptp(data.lines[rows]) == 0
        else ("them", "they are mistakes")
    )
    text = f"Check {them} against the source; if {are}, correct {them}"
    if column.kind != "number" or not column.named or _tell_most(data, rows, column):
        return f"{text}."
    own, others = column.values[rows], np.delete(column.values, rows)
    name = typed_name(column)
    if own.min() > others.max():
        condition = f"{name} < {_typed(own.min(), others.max())}"
    elif own.max() < others.min():
        condition = f"{name} > {_typed(own.max(), others.min())}"
    elif (
        len(distinct := np.unique(own).tolist()) <= _MOST_LISTED
        and not np.isin(others, distinct).any()
        and all(numbers.denoised(value) == value for value in distinct)
    ):
        condition = " and ".join(f"{name} != {value!r}".removesuffix(".0") for value in distinct)
    else:
        return f"{text}."
    return f"{text} or use {phrases.option('--where', condition)}."


def _tell_most(data: Dataset, rows: Ints, column: Variable) -> bool:
    """Whether they hold the largest case, which is more likely real than a slip in one cell."""
    drawn = data.sampling
    for size in (drawn.size, drawn.count, drawn.weight):
        if size is not None and size.values[rows].max() > np.delete(size.values, rows).max():
            return True
    if column is data.response:
        return False
    # Far out in both, and in the direction in which the other rows point.
    x, y = (np.delete(values, rows) for values in (column.values, data.y))
    sides = [
        (own > rest.max()) * 1 - (own < rest.min())
        for own, rest in ((column.values[rows], x), (data.y[rows], y))
    ]
    return bool((sides[0] * sides[1] * correlation(x, y) > 0).any())


def _typed(odd: float, nearest: float) -> str:
    """The shortest number that lies between the odd value and the nearest ordinary one."""
    low, high = sorted((odd, nearest))
    options = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return f"{next((value for value in options if low < value < high), odd):.15g}"


def situation(data: Dataset, row: int) -> str:
    """ ", where size is 4,": a row's predictors, if they are brief and the user named them."""
    values = (phrases.where(column, column.values[row]) for column in data.predictors)
    text = " and ".join(values).replace(" and where ", " and ")
    fits = len(text) <= _LONGEST_SITUATION and all(column.named for column in data.predictors)
    return f", {text}," * fits


def line_numbers(diagnosis: "Diagnosis", rows: Ints) -> tuple[int, ...]:
    return tuple(np.unique(diagnosis.data.lines[rows]).tolist())


def moved(diagnosis: "Diagnosis", effect: Consequence) -> str:
    """What leaving some rows out does: "the slope would be 0.73 rather than 0.60"."""
    data, design = diagnosis.data, diagnosis.fitted.design
    if design.ridge:  # one of its coefficients means nothing on its own
        return "the fit would shift a little"
    what = f"estimate for {term_in_words(data, design, effect.coefficient)}"
    if len(design.own) == 1 and design.is_straight(data.focus.name):
        what = "slope"
    before, after = (
        numbers.supported(e.value, e.se) for e in (effect.with_rows, effect.without_rows)
    )
    return f"the {what} would be {after}" + (
        " too" if after == before else f" rather than {before}"
    )
