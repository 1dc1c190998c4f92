"""Axes: their limits, round ticks and labels."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.columns import clocks
from fitreport.columns.variable import Variable
from fitreport.document.charts.chart import Axis
from fitreport.numerics.arrays import Floats, few_distinct
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MARGIN = 0.04
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
# A unit of time, its length in days, and round numbers of it.
_CALENDAR = (
    ("m", 1 / 1440, (1, 2, 5, 15, 30)),
    ("h", 1 / 24, (1, 3, 6, 12)),
    ("D", 1.0, (1, 2, 7, 14)),
    ("M", 30.44, (1, 2, 3, 6)),
    ("Y", 365.25, (1, 2, 5, 10, 20, 50, 100, 500, 2000)),
)


def _limits(arrays: Sequence[Floats | Sequence[float]]) -> tuple[float, float]:
    ends = [
        float(end)
        for array in arrays
        if len(array)
        for end in (np.fmin.reduce(array), np.fmax.reduce(array))
        if math.isfinite(end)
    ] or [0.0]
    low, high = min(ends), max(ends)
    margin = _MARGIN * (high - low) if high - low > 1e-15 * abs(high) else abs(high) / 10 or 1.0
    return low - margin, high + margin


def _round_ticks(low: float, high: float, most: int, least_step: float = 0) -> tuple[Floats, float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = max(
        next(m * power for m in (1, 2, 5, 10) if (high - low) / (m * power) <= most), least_step
    )
    return np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=float) * step, step


def numeric(
    title: str, *arrays: Floats | Sequence[float], most: int = 7, whole: bool = False
) -> Axis:
    """An axis that holds all the values."""
    low, high = _limits(arrays)
    ticks, step = _round_ticks(low, high, most, float(whole))
    decimals, largest = numbers.decimals_for(step, 1), max(abs(low), abs(high))
    if 1e5 <= largest < 1e15 and step >= largest / 500:
        size, suffix = next(pair for pair in _SUFFIXES if largest >= pair[0])
        decimals = numbers.decimals_for(step / size, 1)
        labels = [numbers.rounded(tick / size, decimals) + suffix * bool(tick) for tick in ticks]
    else:
        labels = [numbers.rounded(tick, decimals) if tick else "0" for tick in ticks]
    return Axis(low, high, tuple(zip(ticks.tolist(), labels, strict=True)), title)


def chance(title: str, top: float = 1.0, margin: float = _MARGIN) -> Axis:
    ticks, step = _round_ticks(0, top * 1.001, 6)
    labels = (
        numbers.rounded(100 * tick, numbers.decimals_for(100 * step, 1)) + "%" for tick in ticks
    )
    return Axis(
        -margin * top, top * (1 + margin), tuple(zip(ticks.tolist(), labels, strict=True)), title
    )


def levels(title: str, names: Sequence[str], downward: bool = False) -> Axis:
    """Names at 0, 1, 2 and so on."""
    ticks = tuple((float(place), " ".join(name.split())) for place, name in enumerate(names))
    ends = (-0.5, len(names) - 0.5)
    return Axis(*(ends[::-1] if downward else ends), ticks, title, categorical=True)


def of_column(column: Variable, *more: Floats | Sequence[float], most: int = 7) -> Axis:
    """An axis that holds the column, and any more values on its scale."""
    title = phrases.axis_title(column)
    if column.categorical:
        return levels(title, column.levels)
    if column.log:
        return _logarithmic(title, column.log.base, *_limits([column.values, *more]), most)
    if column.kind == "date":
        return _dates(title, *_limits([column.values, *more]), most)
    if column.told_in:
        return _scaled(title, column.told[0], [column.values, *more], most)
    if (distinct := few_distinct(column.values, 12)) is not None and len(distinct) > 1:
        room = 0.35 * float(np.diff(distinct).min())  # for the jitter
        more = (*more, [distinct[0] - room, distinct[-1] + room])
    whole = distinct is not None and bool((distinct == np.round(distinct)).all())
    year = clocks.is_year(column)
    axis = numeric(title, column.values, *more, most=most, whole=whole or year)
    return replace(axis, ticks=tuple((at, f"{at:.0f}") for at, _ in axis.ticks)) if year else axis


def of_outcome(
    outcome: Outcome, title: str, *arrays: Floats | Sequence[float], most: int = 7
) -> Axis:
    """For values in the model's units, labelled in those that readers see."""
    if log := outcome.response.log:
        return _logarithmic(title, log.base, *_limits(arrays), most)
    return _scaled(title, outcome.factor, arrays, most, "%" * outcome.is_share)


def _scaled(
    title: str, factor: float, arrays: Sequence[Floats | Sequence[float]], most: int, sign: str = ""
) -> Axis:
    ends = [
        [end * factor for end in (np.fmin.reduce(a), np.fmax.reduce(a))] for a in arrays if len(a)
    ]
    axis = numeric(title, *ends, most=most)
    ticks = tuple((at / factor, label + sign) for at, label in axis.ticks)
    return Axis(axis.low / factor, axis.high / factor, ticks, title)


def _logarithmic(title: str, base: float, low: float, high: float, most: int) -> Axis:
    """A column of logs, labelled with what they are the logs of."""
    first, last = np.clip(np.array([low, high]) * base / math.log(10), -300, 300)
    powers = np.arange(math.floor(first), math.ceil(last) + 1)
    for steps in ((1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
        values = np.outer(10.0**powers, steps).ravel()
        if len(values := values[(values >= 10**first) & (values <= 10**last)]) <= most:
            break
    if last - first < 0.8:
        values = _round_ticks(10**first, 10**last, most)[0]
    ticks = (
        (math.log(v) / base, numbers.exact(v, 6)) for v in values[:: len(values) // (most + 1) + 1]
    )
    return Axis(low, high, tuple(ticks), f"{title}, log scale")


def _dates(title: str, low: float, high: float, most: int) -> Axis:
    steps = [(unit, days, count) for unit, days, counts in _CALENDAR for count in counts]
    unit, _, count = next((s for s in steps if (high - low) / (s[1] * s[2]) <= most), steps[-1])
    seconds = (np.array([low, high]) * 86_400).astype("datetime64[s]")
    first, last = seconds.astype(f"datetime64[{unit}]").astype(np.int64)
    shift = 1970 if unit == "Y" else 0
    ticks = []
    for place in range(int(first - (first + shift) % count), int(last) + 1, count):
        moment = np.array(place).astype(f"datetime64[{unit}]")
        at = float(moment.astype("datetime64[s]").astype(np.int64)) / 86_400
        text = str(moment.astype("datetime64[m]") if unit == "h" else moment)
        if low <= at <= high:
            ticks.append((at, text[5:].replace("T", " ") if unit in "mh" else text))
    return Axis(low, high, tuple(ticks), title)
