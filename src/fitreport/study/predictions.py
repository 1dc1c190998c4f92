"""Predictions at the values asked for, or at a few round ones, beside the rows seen nearby."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.expressions import evaluate
from fitreport.columns.variable import Variable
from fitreport.errors import InputError, did_you_mean
from fitreport.limits import MAX_PREDICTIONS
from fitreport.numerics.arrays import Floats, row_squares
from fitreport.read.names import find_column
from fitreport.read.table import Column
from fitreport.study.forecast import Forecaster
from fitreport.study.model import Values

_NEARBY = 0.05  # of the first predictor's range, on either side
_MOST_DEFAULT_LEVELS = 8


@dataclass(frozen=True, eq=False)
class Prediction:
    at: tuple[tuple[Column, float], ...]  # each predictor, or the column it is computed from
    x: float  # the first predictor's value
    estimate: float
    ci: tuple[float, float]
    interval: tuple[float, float]
    extrapolated: bool
    nearby_rows: int
    nearby_mean: float


def predict(data: Dataset, forecaster: Forecaster, requests: tuple[str, ...]) -> list[Prediction]:
    model = forecaster.model
    given = _grid(data, requests) or {
        data.focus.name: _as_column(data.focus, round_values(data.focus))
    }
    count = len(next(iter(given.values())).values)
    values: list[Values] = []
    shown = dict(given)
    for predictor, typical in zip(data.predictors, model.typical, strict=True):
        if predictor.name in given:
            values.append(given[predictor.name].values)
        elif predictor.sources and predictor.sources <= given.keys():
            values.append(_computed(data, predictor, given))
        else:
            values.append(np.full(count, typical))
            shown[predictor.name] = _as_column(predictor, values[-1])

    outside = np.zeros(count, dtype=bool)
    for index in model.numeric:
        seen = model.values[index]
        outside |= (values[index] < seen.min()) | (values[index] > seen.max())
    if len(model.numeric) > 1 and not model.fit.logistic:
        # Each value may be in range while their combination is one that no row comes near.
        reach = row_squares(model.design.matrix(values) @ model.fit.basis.solve)
        outside |= reach > 1.5 * model.fit.basis.leverage.max()

    found = forecaster.at(values)
    x = model.values[0]
    window = 0 if data.focus.categorical else _NEARBY * float(np.ptp(x))
    predictions = []
    for row, at in enumerate(values[0]):
        near = model.adjusted_y[(x >= at - window) & (x <= at + window)]
        predictions.append(
            Prediction(
                tuple((column, float(column.values[row])) for column in shown.values()),
                float(at),
                float(found.mean[row]),
                (float(found.low[row]), float(found.high[row])),
                (float(found.row_low[row]), float(found.row_high[row])),
                bool(outside[row]),
                len(near),
                float(near.mean()) if len(near) else math.nan,
            )
        )
    return predictions


def round_values(column: Variable) -> Values:
    """Three to six round values inside the column's range, or its commonest levels."""
    if column.categorical:
        return np.sort(
            np.argsort(-np.bincount(column.values), kind="stable")[:_MOST_DEFAULT_LEVELS]
        )
    if (distinct := column.shown_values(6)) is not None:
        return distinct
    low, high = float(column.values.min()), float(column.values.max())
    if column.kind == "date":
        for unit in ("Y", "M", "D"):
            ends = np.array([low, high]).astype("datetime64[D]").astype(f"datetime64[{unit}]")
            starts: Floats = np.arange(ends[0], ends[1] + 1).astype("datetime64[D]").astype(float)
            if len(starts := starts[starts >= low]) >= 3:
                return starts[:: math.ceil(len(starts) / 5)]
        return np.linspace(low, high, 3)
    power = math.floor(math.log10((high - low) / 6))
    step = next(s for m in (1, 2, 5, 10) if (high - low) / (s := m * 10.0**power) < 6)
    if math.floor(high / step) - math.ceil(low / step) < 2:
        step /= 2
    steps = np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=float)
    return np.clip(np.round(steps * step, 1 - power), low, high)


def _as_column(column: Variable, values: Values) -> Variable:
    return replace(column, values=values)


def _grid(data: Dataset, requests: tuple[str, ...]) -> dict[str, Variable]:
    """Every combination of the values given, as columns."""
    allowed = {name for x in data.predictors for name in (x.name, *x.sources)}
    by_name = {column.name: column for column in data.columns}
    lists: dict[str, list[float]] = {}
    for text in requests:
        typed, values = text.rsplit("=", 1)
        name = find_column(data.table, typed.strip()).name
        if name not in allowed:
            raise InputError(
                f"--predict names '{name}', which is not a predictor. Add it with -x, or use "
                f"{', '.join(repr(x.name) for x in data.predictors[:10])}."
            )
        parts = [values] if values.strip() in by_name[name].levels else values.split(",")
        lists.setdefault(name, []).extend(_value(by_name[name], part.strip()) for part in parts)
    if (count := math.prod(map(len, lists.values()))) > MAX_PREDICTIONS:
        raise InputError(
            f"--predict asks for {count:,} predictions; the limit is {MAX_PREDICTIONS:,}."
        )
    for predictor in data.predictors:
        partly = predictor.sources & lists.keys() and not predictor.sources <= lists.keys()
        if (
            partly
            and predictor.name not in lists
            and not lists.keys() <= {x.name for x in data.predictors}
        ):
            lacking = ", ".join(sorted(predictor.sources - lists.keys()))
            raise InputError(
                f"To predict from '{predictor.name}', give --predict for {lacking} too."
            )
    columns = zip(*itertools.product(*lists.values()), strict=True)
    return {
        name: _as_column(by_name[name], np.array(values))
        for name, values in zip(lists, columns, strict=True)
    }


def _value(column: Column, text: str) -> float:
    if column.kind == "category":
        folded = [level.casefold() for level in column.levels]
        if text in column.levels or text.casefold() in folded:
            return (
                column.levels.index(text)
                if text in column.levels
                else folded.index(text.casefold())
            )
        raise InputError(
            f"--predict: '{column.name}' has no level '{text}' in the rows used."
            + (did_you_mean(text, column.levels) or f" It has {', '.join(column.levels[:10])}.")
        )
    try:
        if column.kind == "date":
            value = float(
                (np.datetime64(text, "s") - np.datetime64(0, "s")) / np.timedelta64(1, "D")
            )
        else:
            value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        wanted = "dates such as 2025-01-31" if column.kind == "date" else "numbers such as 30,33.5"
        raise InputError(f"--predict for '{column.name}' takes {wanted}, not '{text}'.")
    return value


def _computed(data: Dataset, predictor: Variable, given: dict[str, Variable]) -> Values:
    columns = tuple(given.values())
    table = replace(data.table, columns=columns, lines=np.arange(len(columns[0].values)))
    result = evaluate(table, predictor.formula)
    if not result.present.all():
        raise InputError(f"'{predictor.name}' cannot be computed at every value in --predict.")
    if result.kind == "category":
        return np.array([predictor.levels.index(result.levels[code]) for code in result.values])
    return result.values
