"""A curve for each predictor that needs one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fitreport.analysis.rivals.trials import FOLDS, swings
from fitreport.checks import linearity
from fitreport.checks.verdict import HINT
from fitreport.columns.variable import Variable
from fitreport.model.fitted import Fitted, fit_line
from fitreport.model.terms import Curve, Log, Polynomial, Spline, floor_under
from fitreport.numerics.arrays import Floats, rounded_apart, scaled_rows
from fitreport.numerics.moments import Moments

_KNOTS = (4, 6, 9, 14)
_ROWS_PER_KNOT = 3
_MOST_CURVES = 12
_WIDE_GAP = 0.4  # of the range
_FORMULA_BONUS = 3.0  # in units of one row's deviance: a log or a parabola is easier to tell of
_LEAST_SPAN_OF_LOG = 1.5  # the largest value over the smallest, below which a log is straight
_TIE = 1e-9


def with_curves(
    fitted: Fitted, variables: Mapping[str, Variable], first: str | None = None
) -> Fitted:
    """Bends are taken out one at a time, the clearest first. `first` is tried in any case."""
    untried = list(fitted.design.numeric)
    for _ in range(_MOST_CURVES):
        column = first if first in untried else _most_bent(fitted, untried)
        if column is None:
            break
        untried.remove(column)
        fitted = _best_shape(fitted, variables[column])
    return fitted


def holds_in_changes(line: Fitted, curved: Fitted) -> bool:
    """Where two series wander, a curve in one can trace the other's path, but not its steps."""
    order = line.frame.order
    assert order is not None
    gain, miss = (
        np.subtract(*order.neighbours(values - line.mean)) for values in (curved.mean, line.y)
    )
    if not np.ptp(gain):
        return True
    return not fit_line(gain, miss).coefficients(1 - HINT)[1].low <= 0


def _most_bent(fitted: Fitted, columns: list[str]) -> str | None:
    if fitted.fit.diverging is not None or (bend := linearity.find_bend(fitted, columns)) is None:
        return None
    return bend.along if bend.matters and bend.along in columns else None


def _best_shape(fitted: Fitted, column: Variable) -> Fitted:
    folds = fitted.errors.folds(fitted.frame, 2 * FOLDS)

    def losses(one: Fitted) -> Floats:
        return scaled_rows(one.family.deviance(one.y, one.held_out(folds)), one.prior)

    def worth(one: Fitted, rows: Floats) -> float:
        bonus = _FORMULA_BONUS * (not isinstance(one.design.own[column.name], Spline))
        return float(rows.sum()) / (1 + bonus / one.fit.n)

    best, formula = fitted, None
    least = worth(fitted, losses(fitted))
    for shape in _shapes(column, fitted):
        rival = fitted.edited(design=fitted.design.reshaped(shape))
        if isinstance(shape, Spline) and (_spans_a_gap(shape, fitted) or swings(rival, shape)):
            shape = replace(shape, smooth=False)
            rival = fitted.edited(design=fitted.design.reshaped(shape))
        aliased = rival.fit.basis.aliased[rival.design.spans[shape]].any()
        if (
            aliased
            or rival.fit.diverging is not None
            or np.isinf(rival.fit.slack).sum() > np.isinf(fitted.fit.slack).sum()
            or swings(rival, shape)
        ):
            continue
        rows = losses(rival)
        if not worth(rival, rows) < least * (1 - _TIE) or best.fit.exact:
            continue
        if not isinstance(shape, Spline):
            formula = rows
        elif formula is not None and not _is_beyond_chance(formula - rows):
            continue
        best, least = rival, worth(rival, rows)
    return best


def _is_beyond_chance(gains: Floats) -> bool:
    """Of several splines, one often beats the true formula by less than a standard error."""
    return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))


def _spans_a_gap(shape: Spline, fitted: Fitted) -> bool:
    """Across a wide one, a smooth curve could do anything, and its interval would show it."""
    x = np.sort(fitted.frame[shape.column])
    x = np.clip(np.log(x) if shape.floor else x, shape.knots[0], shape.knots[-1])
    return bool(np.diff(x).max() > _WIDE_GAP * np.ptp(x))


def _shapes(column: Variable, fitted: Fitted) -> Iterator[Curve]:
    x = fitted.frame[column.name]
    positive = (
        column.kind == "number"
        and not column.log
        and 0 < _LEAST_SPAN_OF_LOG * column.values.min() < x.max()
    )
    if positive:
        yield Log.of(column.name, column.values)
    yield Polynomial.of(column.name, x, 2)
    floors = [0.0, floor_under(column.values)] if positive and Moments.of(x).skew > 1 else [0.0]
    ordered, before = np.sort(x), None
    for count in _KNOTS:
        knots = _knots(ordered, count)
        if (
            len(knots) > 2
            and len(knots) != before
            and _ROWS_PER_KNOT * (count - 1) <= fitted.fit.df
        ):
            for floor in floors:
                places = np.log(knots) if floor else knots
                places = places if column.named else rounded_apart(places)
                yield Spline(column.name, tuple(places.tolist()), floor=floor)
        before = len(knots)


def _knots(ordered: Floats, count: int) -> Floats:
    """Values that occur, evenly through the rows or, where ties crowd those, through the values."""
    outer = min(0.05, max(10 / len(ordered), 0.01))
    shares = np.linspace(outer, 1 - outer, count)
    knots = np.unique(ordered[np.round(shares * (len(ordered) - 1)).astype(np.intp)])
    if len(knots) < count:
        distinct = np.unique(ordered)
        knots = np.unique(distinct[np.round(shares * (len(distinct) - 1)).astype(np.intp)])
    return knots
