"""What the outlier and the influence checks both say about particular rows."""

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints
from fitreport.read.names import typed_name
from fitreport.study.regression import Regression
from fitreport.text import phrases


def advice(data: Dataset, rows: Ints, column: Variable) -> str:
    """How to act on the rows, with a --where that leaves out these and no others if one does."""
    if data.codes:
        return (
            f"If {data.codes[0].value:.15g} stands for missing, use --missing "
            f"{data.codes[0].value:.15g}."
        )
    them, are = ("it", "it is a mistake") if len(rows) == 1 else ("them", "they are mistakes")
    text = f"Check {them} against the source; if {are}, correct {them}"
    if column.kind != "number" or not column.named:
        return f"{text}."
    own, others = column.values[rows], np.delete(column.values, rows)
    name = typed_name(column)
    if own.min() > others.max():
        condition = f"{name} < {_typed(own.min(), others.max())}"
    elif own.max() < others.min():
        condition = f"{name} > {_typed(own.max(), others.min())}"
    elif len(distinct := np.unique(own)) <= 3 and not np.isin(others, distinct).any():
        condition = " and ".join(f"{name} != {float(value)!r}" for value in distinct)
    else:
        return f"{text}."
    return f"{text} or use {phrases.option('--where', condition)}."


def _typed(odd: float, nearest: float) -> str:
    """The shortest number that lies between the odd value and the nearest ordinary one."""
    low, high = sorted((odd, nearest))
    options = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return f"{next((value for value in options if low < value < high), odd):.15g}"


def line_numbers(regression: Regression, rows: Ints) -> tuple[int, ...]:
    return tuple(sorted(regression.data.lines[rows].tolist()))
