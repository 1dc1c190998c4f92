"""Whether the columns of a model will do, and what to say if they will not."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fitreport.columns import roles
from fitreport.columns.sampling import Sampling, finished, refuse
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import LARGEST_VALUE
from fitreport.numerics.arrays import few_distinct
from fitreport.read.categories import as_category
from fitreport.read.places import RowLines
from fitreport.read.table import Column
from fitreport.read.wording import joined
from fitreport.spec import Spec

_FEWEST_FOR_CODED_OUTCOME = 10
_LARGE_LOSS = 0.25  # of the rows


def loss_of_rows(predictors: Sequence[Column], used: int, total: int) -> str:
    """Which predictors' gaps cost many of the rows; nothing if they do not."""
    gaps = {column.name: total - int(np.count_nonzero(column.present)) for column in predictors}
    lost = total - used
    worst = [name for name in sorted(gaps, key=lambda name: -gaps[name]) if gaps[name] >= lost / 10]
    if len(predictors) < 2 or lost < max(_LARGE_LOSS * total, 1) or sum(gaps.values()) < lost / 2:
        return ""
    worst = worst or sorted(gaps, key=lambda name: -gaps[name])
    named = joined([f"{name} ({gaps[name]:,} missing)" for name in worst[:4]], len(worst), "and")
    return (
        f"Only {used:,} of {total:,} rows are complete, mostly because of gaps in {named}. Leave "
        f"{'that' if len(worst) == 1 else 'those'} out of -x, or give no -x, which keeps such rows."
    )


@contextlib.contextmanager
def blaming(loss: str) -> Iterator[None]:
    """A column that is constant in the few rows that are left is not the one to blame."""
    try:
        yield
    except InputError as error:
        if not loss:
            raise
        raise InputError(f"{loss} In the rows that are left: {error}") from None


def require_variation(column: Column, constant_will_do: bool = False) -> None:
    if not column.present.any():
        raise InputError(f"'{column.name}' has no values: all are missing. Choose another column.")
    if not roles.varies(column) and not (constant_will_do and np.nanmax(column.values) > 0):
        raise InputError(
            f"'{column.name}' is constant: it has the same value in every usable row, so there is "
            "nothing to fit. Choose another column, or keep more rows."
        )
    if column.kind == "number":
        largest = np.fmax.reduce(np.abs(column.values))
        if not 1 / LARGEST_VALUE < largest < LARGEST_VALUE:
            raise InputError(
                f"'{column.name}' reaches {largest:.3g}, and fitting needs sizes between "
                f"{1 / LARGEST_VALUE:g} and {LARGEST_VALUE:g}. Rescale it, or use --missing."
            )


def require_powers_in_range(column: Variable, degree: int) -> None:
    if degree == 1 or column.categorical:
        return
    sizes = np.log10([np.abs(column.values).max(), np.ptp(column.values)])
    if degree * np.abs(sizes).max() > 2 * np.log10(LARGEST_VALUE):
        raise InputError(
            f"The values of '{column.name}' are too large or too small to raise to the power "
            f"{degree}. Rescale it, or lower --degree."
        )


def as_response(
    response: Variable, spec: Spec, sampling: Sampling[Variable], lines: RowLines
) -> Variable:
    """A response with two values becomes a category, unless the options make it an amount."""
    name, y = response.name, response.values
    if response.kind == "date":
        raise InputError(f"'{name}' holds dates, which can be -x but not -y.")
    if response.categorical and (len(response.levels) > 2 or sampling.trials or sampling.event):
        needs = "numbers" if sampling.size or sampling.event else "numbers, or exactly two values"
        raise InputError(
            f"The response '{name}' is text with {len(response.levels):,} different values; it "
            f'needs {needs}. To model one value against the rest, use -y "`{name}` == '
            f"'{response.levels[0][:40]}'\"."
        )
    if response.categorical:
        return response
    if sampling.event is not None:
        refuse(y < 0, lines, f"With --event the response is a duration, and '{name}' is negative")
        if not finished(sampling.event).any():
            raise InputError(
                f"--event '{sampling.event.name}' is true in no row, so no duration ever ends. "
                "Check the condition."
            )
    if spec.family == "poisson":
        refuse(y < 0, lines, f"A count cannot be negative, and '{name}' is")
    if sampling.trials is not None and (y == sampling.trials.values).all():
        raise InputError(
            f"'{name}' equals '{sampling.trials.name}' in every row: all trials succeed, so there "
            "is nothing to fit."
        )
    if sampling.size or sampling.event or spec.family in ("gaussian", "poisson"):
        return response
    two = few_distinct(y, 2)
    # In a handful of rows, two values such as 3 and 4 are more likely measurements than codes.
    sure = len(y) >= _FEWEST_FOR_CODED_OUTCOME or (spec.family and y.max() > 1)
    if two is not None and (list(two) == [0, 1] or sure):
        coded = as_category(response)
        return replace(response, kind="category", values=coded.values, levels=coded.levels)
    if spec.family == "binomial" and not 0 <= y.min() <= y.max() <= (
        100 if response.unit == "%" else 1
    ):
        raise InputError(
            f"--family binomial needs two outcomes or shares between 0 and 1, and '{name}' has "
            "other values. If it counts successes, give the total with --trials."
        )
    return response
