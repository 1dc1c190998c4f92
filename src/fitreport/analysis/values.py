"""Values of a column: those that users type, and round ones that are easy to read."""

import math
from dataclasses import replace

import numpy as np

from fitreport.columns import clocks
from fitreport.columns.variable import Variable
from fitreport.errors import InputError, did_you_mean
from fitreport.model.frame import Values
from fitreport.numerics.arrays import Floats
from fitreport.read.table import Column
from fitreport.read.values.elapsed import typed_elapsed
from fitreport.text import numbers

_MOST_LEVELS = 8


def typed_value(column: Column, text: str, option: str) -> float:
    if column.kind == "category":
        for levels, wanted in (
            (column.levels, text),
            ([v.casefold() for v in column.levels], text.casefold()),
        ):
            if levels.count(wanted) == 1:
                return levels.index(wanted)
        raise InputError(
            f"{option}: '{column.name}' has no level '{text}' in the rows used."
            + (did_you_mean(text, column.levels) or f" It has {', '.join(column.levels[:10])}.")
        )
    try:
        if column.kind == "date":
            value = float(
                (np.datetime64(text, "s") - np.datetime64(0, "s")) / np.timedelta64(1, "D")
            )
        elif column.elapsed and not math.isnan(typed_elapsed(text)):
            value = typed_elapsed(text)
        else:
            value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        wanted = "dates such as 2025-01-31" if column.kind == "date" else "numbers such as 30,33.5"
        raise InputError(f"{option} for '{column.name}' takes {wanted}, not '{text}'.")
    return value


def commonest_levels(column: Variable, most: int = _MOST_LEVELS) -> Values:
    return np.sort(np.argsort(-np.bincount(column.values), kind="stable")[:most])


def round_values(column: Variable) -> Values:
    """Three to six round values inside the column's range, or its commonest levels."""
    if column.categorical:
        return commonest_levels(column)
    if (distinct := column.shown_values(6)) is not None:
        return distinct
    if column.told_in:
        factor = column.told[0]
        return round_values(replace(column, values=column.values * factor, told_in=None)) / factor
    low, high = float(column.values.min()), float(column.values.max())
    if column.log:
        return np.unique(round_places(column, np.linspace(low, high, 7)[1:-1], 1))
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


def round_places(column: Variable, values: Floats, digits: int = 2) -> Floats:
    """Values near these that are easy to read: round ones, or some of the few that occur."""
    distinct = column.shown_values(15)
    if distinct is not None and (
        len(distinct) <= 3 or all(float(f"{v:.5g}") == v for v in distinct)
    ):
        return np.asarray(distinct[np.abs(distinct - values[:, None]).argmin(axis=1)])
    if column.told_in:
        factor = column.told[0]
        told = replace(column, values=column.values * factor, told_in=None)
        return round_places(told, values * factor, digits) / factor
    if column.log:
        digits += np.ptp(column.values) * column.log.base < 2
        return np.asarray(
            np.log([float(f"{value:.{digits}g}") for value in column.plain(values)])
            / column.log.base
        )
    decimals = numbers.decimals_for(float(np.ptp(values)) or float(np.ptp(column.values)), digits)
    if column.kind == "date" or clocks.is_year(column):
        return np.round(values, max(decimals, 0))
    if np.array_equal(head := column.values[:200], np.round(head)):
        decimals = min(decimals, 0)
    # A small value on a long scale keeps digits of its own, and does not become zero.
    own = [
        max(decimals, numbers.decimals_for(v, 2))
        if 0 < v < 3 * 10.0**-decimals and decimals
        else decimals
        for v in values
    ]
    return np.array(
        [round(float(value), places) for value, places in zip(values, own, strict=True)]
    )


def observed_quantiles(values: Floats, shares: Floats | list[float]) -> Floats:
    """Values that occur, so none lies in a gap."""
    return np.asarray(
        np.sort(values)[np.round(np.asarray(shares) * (len(values) - 1)).astype(np.intp)]
    )
