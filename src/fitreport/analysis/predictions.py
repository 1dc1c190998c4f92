"""Predictions at the values asked for, or at a few round ones, beside the rows seen nearby."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.values import round_values, typed_value
from fitreport.columns.dataset import Dataset
from fitreport.columns.expressions import evaluate
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import MAX_PREDICTIONS
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns, Values
from fitreport.model.terms import Factor
from fitreport.numerics.arrays import Mask, mean_of, row_squares
from fitreport.read.names import find_column
from fitreport.scoring.scorer import Scorer
from fitreport.spec import Spec

_NEARBY = 0.05  # of the first predictor's range, on either side
_FEWEST_FOR_A_RANGE = 10
_MOST_COMBINED = 3


@dataclass(frozen=True, eq=False)
class Prediction:
    at: tuple[tuple[Variable, float], ...]  # each predictor, or the column it is computed from
    x: float  # the first predictor's value
    estimate: float
    ci: tuple[float, float]
    interval: tuple[float, float]
    extrapolated: bool
    sized: bool  # it is a count, for a size that was given, and not a rate
    nearby_rows: int
    nearby_mean: float
    asked: int  # how many of `at`, from the first, were given with --predict
    ahead: int  # for a forecast, how many periods after the series' end


def predictions(answer: Answer, scorer: Scorer, spec: Spec) -> list[Prediction]:
    data, fitted, focus = answer.data, answer.fitted, answer.data.focus
    given = _grid(data, spec.predict) or {focus.name: replace(focus, values=round_values(focus))}
    count = len(next(iter(given.values())).values)
    columns = {name: column.values for name, column in given.items()}
    shown, unseen = dict(given), np.zeros(count, dtype=bool)
    for name, column in data.modelled.items():
        usual = np.repeat(fitted.typical[name], count)
        if (
            name not in given
            and column.formula
            and len(column.inputs) > 1
            and column.sources <= given.keys()
        ):
            computed = _computed(data, column, given, spec)
            unseen |= computed < 0 if column.categorical else False
            columns[name] = (
                np.where(computed < 0, usual, computed) if column.categorical else computed
            )
        elif name not in given:
            columns[name] = usual
            if column in data.predictors or not fitted.design.ridge:
                shown[name] = replace(column, values=usual)

    outside, found = unseen | _is_outside(fitted, columns), scorer.at(columns)
    # Of the round values, those that do not occur with the others' typical ones are passed over.
    rows = np.flatnonzero(~outside) if not spec.predict and (~outside).sum() > 1 else range(count)
    x, y = fitted.frame[focus.name], fitted.adjusted_y(focus.name)
    window = 0 if focus.categorical else _NEARBY * float(np.ptp(x))
    size = columns.get(fitted.recipe.size or "")
    clock = scorer.forecast and scorer.forecast.clock
    ahead = np.maximum(clock.periods(clock.times(columns)), 0) if clock else np.zeros(count)
    results = []
    for row in rows:
        at = columns[focus.name][row]
        near = (x >= at - window) & (x <= at + window)
        weights = None if fitted.prior is None else fitted.prior[near]
        mean = float(fitted.family.possible(mean_of(y[near], weights))) if near.any() else math.nan
        results.append(
            Prediction(
                tuple((column, float(column.values[row])) for column in shown.values()),
                float(at),
                float(found.mean[row]),
                (float(found.low[row]), float(found.high[row])),
                (float(found.row_low[row]), float(found.row_high[row])),
                bool(outside[row] or ahead[row]),
                size is not None,
                int(
                    near.sum()
                    if fitted.fit.copies is None
                    else round(fitted.fit.copies[near].sum())
                ),
                mean * (1.0 if size is None else float(size[row])),
                len(given) if spec.predict else 0,
                int(ahead[row]),
            )
        )
    return results


def _is_outside(fitted: Fitted, columns: Columns) -> Mask:
    """Whether each value, or their combination, is one that no row comes near."""
    design, frame, fit = fitted.design, fitted.frame, fitted.fit
    matrix = design.matrix(columns)
    outside = np.zeros(len(matrix), dtype=bool)
    for name in design.numeric:
        outside |= (columns[name] < frame[name].min()) | (columns[name] > frame[name].max())
    if len(design.numeric) > 1:
        rows = fit.basis.leverage if fit.weights is None else fit.basis.leverage / fit.weights
        outside |= row_squares(matrix @ fit.basis.solve) > 1.5 * rows.max()
    if fitted.unknowable.size:
        observed = design.matrix(frame.take(np.arange(1)).columns)
        outside |= (np.abs((matrix - observed) @ fitted.unknowable) > 1e-6).any(axis=1)
    factors = [name for name, term in design.own.items() if isinstance(term, Factor)]
    # Among many drivers, nearly every combination of levels is a new one.
    if not factors or len(design.own) == 1 or (design.ridge and len(factors) > _MOST_COMBINED):
        return outside
    combinations, which = np.unique(
        [columns[name] for name in factors], axis=1, return_inverse=True
    )
    for index, levels in enumerate(combinations.T):
        alike = np.logical_and.reduce(
            [frame[name] == code for name, code in zip(factors, levels, strict=True)]
        )
        beyond = np.full(len(matrix), not alike.any())
        for name in design.numeric if alike.sum() >= _FEWEST_FOR_A_RANGE else ():
            low, high = frame[name][alike].min(), frame[name][alike].max()
            beyond |= np.abs(columns[name] - (low + high) / 2) > 0.75 * (high - low)
        outside |= beyond & (which.ravel() == index)
    return outside


def _grid(data: Dataset, requests: tuple[str, ...]) -> dict[str, Variable]:
    """Every combination of the values given, as columns."""
    size = data.sampling.size
    by_name = {column.name: column for column in data.columns} | data.modelled
    allowed = {name for x in data.modelled.values() for name in x.inputs} | (
        {size.name} if size else set()
    )
    lists: dict[str, list[float]] = {}
    for text in requests:
        typed, values = (part.strip() for part in text.rsplit("=", 1))
        name = typed if typed in data.modelled else find_column(data.table, typed).name
        if name not in allowed:
            raise InputError(
                f"--predict names '{name}', which is not a predictor of its own. Add it with -x, "
                "or use "
                f"{', '.join(repr(x.name) for x in data.predictors[:10])}."
            )
        parts = [values] if values in by_name[name].levels else values.split(",")
        lists.setdefault(name, []).extend(
            typed_value(by_name[name], part.strip(), "--predict") for part in parts
        )
    if size is not None and min(lists.get(size.name, [1])) <= 0:
        raise InputError(f"--predict for '{size.name}' takes sizes above zero.")
    if (count := math.prod(map(len, lists.values()))) > MAX_PREDICTIONS:
        raise InputError(
            f"--predict asks for {count:,} predictions; the limit is {MAX_PREDICTIONS:,}."
        )
    for x in data.predictors:
        partly = x.inputs & lists.keys() and not x.sources <= lists.keys()
        if partly and x.name not in lists and not lists.keys() <= data.modelled.keys():
            lacking = ", ".join(sorted(x.sources - lists.keys()))
            raise InputError(f"To predict from '{x.name}', give --predict for {lacking} too.")
    columns = zip(*itertools.product(*lists.values()), strict=True)
    return {
        name: replace(by_name[name], values=np.array(values))
        for name, values in zip(lists, columns, strict=True)
    }


def _computed(data: Dataset, predictor: Variable, given: dict[str, Variable], spec: Spec) -> Values:
    """A level that the rows do not have comes out as -1."""
    columns = tuple(given.values())
    table = replace(data.table, columns=columns, lines=np.arange(len(columns[0].values)))
    result = evaluate(table, predictor.formula, spec)
    if not result.present.all():
        raise InputError(f"'{predictor.name}' cannot be computed at every value in --predict.")
    if result.kind != "category":
        return result.values
    codes = {level: code for code, level in enumerate(predictor.levels)}
    return np.array([codes.get(result.levels[code], -1) for code in result.values])
