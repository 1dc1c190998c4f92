"""Each predictor's effect in a model, with the verdict that page one gives on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fitreport.analysis.values import typed_value
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.model.effects import Effect, effect, reach
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns, Values
from fitreport.numerics.arrays import Floats
from fitreport.numerics.distributions import holm
from fitreport.numerics.inference import verdict_level
from fitreport.read.names import find_column

_REFERENCES_TRIED = 3


@dataclass(frozen=True, eq=False)
class Finding:
    column: Variable
    levels: Values | None  # for a category or a column of two values, the reference first
    effect: Effect
    p: float  # adjusted if the predictor was searched for
    clear: bool
    importance: float
    sure: tuple[bool, ...]  # the same verdict on each of its comparisons


def references(data: Dataset, texts: tuple[str, ...]) -> dict[str, float]:
    """The value that each --reference gives its predictor."""
    found = {}
    for text in texts:
        typed, level = (part.strip() for part in text.split("=", 1))
        column = data.modelled.get(find_column(data.table, typed).name)
        if column is None or (levels := _levels(column)) is None:
            raise InputError(
                f"--reference names '{typed}', which is not a predictor with levels. It takes a "
                "category, or a column of two values, that is given with -x."
            )
        found[column.name] = typed_value(column, level, "--reference")
        if found[column.name] not in levels:
            raise InputError(f"--reference: '{column.name}' is never {level} in the rows used.")
    return found


def _levels(column: Variable) -> Values | None:
    return np.array(column.sort_order) if column.categorical else column.shown_values(2)


def effect_of(
    fitted: Fitted,
    column: Variable,
    confidence: float,
    reference: float | None,
    held: Columns | None = None,
    matrix: Floats | None = None,
) -> tuple[Values | None, Effect]:
    if (levels := _levels(column)) is None:
        return None, effect(fitted, column.name, confidence, None, held, matrix)
    # A level that only ever comes with certain values of other columns compares with nothing.
    for first in levels[:_REFERENCES_TRIED] if reference is None else [reference]:
        ordered = levels[np.argsort(levels != first, kind="stable")]
        if (found := effect(fitted, column.name, confidence, ordered, held, matrix)).knowable:
            break
    return ordered, found


def findings(
    data: Dataset,
    fitted: Fitted,
    confidence: float,
    chosen: Mapping[str, float],
    interacting: set[str],
) -> tuple[Finding, ...]:
    """`interacting` are the columns of a clear interaction, which matter whatever their average."""
    matrix, level = fitted.design.matrix(fitted.frame.columns), verdict_level(confidence)
    effects = [
        effect_of(fitted, x, confidence, chosen.get(x.name), None, matrix) for x in data.predictors
    ]
    del matrix
    reaches = [reach(fitted, x.name) for x in data.predictors] if len(effects) > 1 else [1.0]
    first_p = after_search(effects[0][1].p, data, fitted)
    first_clear = first_p < level or data.focus.name in interacting
    ps = [first_p, *(found.p for _, found in effects[1:])]
    # The first is judged alone, and the others together. If the first has spent the budget for
    # false findings in vain, the more others there are, the less of a second one they get.
    budget = level if first_clear else level / min(max(len(ps) - 1, 1), 10)
    clear = [first_clear, *(p < budget for p in holm(ps[1:]))]
    shares = [size / sum(reaches) if any(reaches) else 1 / len(reaches) for size in reaches]
    return tuple(
        Finding(
            x, levels, found, p, sure or x.name in interacting, share, _sure(found, sure, level)
        )
        for x, (levels, found), p, sure, share in zip(
            data.predictors, effects, ps, clear, shares, strict=True
        )
    )


def _sure(found: Effect, clear: bool, level: float) -> tuple[bool, ...]:
    return tuple(clear and p < level for p in holm([c.linear.p for c in found.comparisons]))


def searched_findings(
    fitted: Fitted,
    confidence: float,
    chosen: Mapping[str, float],
    verdicts: list[tuple[Variable, float | None, bool, float]],
) -> tuple[Finding, ...]:
    """For columns on which a search has already given a p, a verdict and an importance."""
    found = []
    for x, p, clear, share in verdicts:
        levels, own = effect_of(fitted, x, confidence, chosen.get(x.name))
        sure = _sure(own, clear, verdict_level(confidence))
        found.append(Finding(x, levels, own, own.p if p is None else p, clear, share, sure))
    return tuple(found)


def after_search(p: float, data: Dataset, fitted: Fitted) -> float:
    """A search finds the flukes of a robust test, so the classical one must agree."""
    if data.searched <= 1:
        return p
    design = fitted.design
    own = design.contrasts(design.involving(data.focus.name))
    return float(np.minimum(np.maximum(p, np.nan_to_num(fitted.usual_p(own))) * data.searched, 1))


def is_borderline(finding: Finding, confidence: float) -> bool:
    """Clear on its own, but not as one of several."""
    return not finding.clear and not math.isnan(finding.p) and finding.p < verdict_level(confidence)
