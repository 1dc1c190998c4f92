"""The forecast of a dated series, and how it did in a back-test."""

from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.columns import calendar, clocks
from fitreport.columns.variable import Variable
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, Ints, ratio, scaled_rows, sums_by
from fitreport.numerics.smoothing import Outlook, outlook
from fitreport.scoring.forecast import Clock, Forecast

_FEWEST_PERIODS = 12
_MOST_PERIODS = 1_500
_LEAST_FILLED = 0.5
_YEAR = 365.25


@dataclass(frozen=True)
class Cadence:
    unit: str  # "month"
    lag: int = 1  # periods in the cycle that a naive forecast repeats
    cycle: str = ""  # "year"


@dataclass(frozen=True, eq=False)
class Series:
    """A forecast with what the report shows of it."""

    forecast: Forecast
    time: Variable
    cadence: Cadence
    past: Floats  # the mean of each period up to the last; NaN in a gap
    horizon: int
    tested: Outlook


def series_of(answer: Answer) -> Series | None:
    """None unless the model has time among its columns, in enough even steps."""
    data, fitted = answer.data, answer.fitted
    joined = (c for c in data.columns if calendar.is_joined(c) and c.sources <= {*data.modelled})
    time = next(joined, data.time)
    if time is None or time.categorical or fitted.recipe.event or fitted.fit.exact:
        return None
    timed = [
        c
        for c in data.modelled.values()
        if c.inputs <= {*time.inputs, c.name} and c.inputs & time.inputs
    ]
    if (clock := _clock(time, timed, fitted)) is None:
        return None
    periods = clock.periods(clock.times(fitted.frame.columns)).astype(np.intp)
    count = min(1 - int(periods.min()), _MOST_PERIODS)
    rows, own = periods > -count, {column.name for column in timed}
    usual = {name: values for name, values in fitted.typical.items() if name not in own}
    y = fitted.y
    if usual or fitted.recipe.within:
        y = fitted.carried_to(fitted.mean_at({**fitted.frame.columns, **usual}))
    places, prior = periods[rows] + count - 1, None if fitted.prior is None else fitted.prior[rows]
    past = ratio(
        *(sums_by(places, scaled_rows(v, prior), count) for v in (y[rows], np.ones(len(places))))
    )
    filled = int(np.count_nonzero(~np.isnan(past)))
    if filled < max(_FEWEST_PERIODS, _LEAST_FILLED * count):
        return None
    cadence = _cadence(clock, time, count)
    horizon = (
        cadence.lag * (1 if cadence.cycle == "year" else 4) if cadence.cycle else min(count // 4, 6)
    )
    horizon = min(horizon, count // 2)
    steps = max(min(5 * horizon, 3 * cadence.lag + _MOST_PERIODS // 4), cadence.lag + 1)
    start = max(min(2 * cadence.lag, count - cadence.lag), cadence.lag + 1, 5)
    start = max(start, int(np.flatnonzero(~np.isnan(past))[3]) + 1)
    cycles = _cycles(clock, cadence, np.arange(1.0 - count, steps + 1))
    if np.isnan(past[start:]).sum() > count - start - 3:
        return None
    tested = outlook(past, cycles, start, cadence.lag, horizon, steps, answer.confidence)
    last = int(periods.argmax())
    forecast = Forecast(
        clock,
        np.array([tested.mean, tested.low, tested.high]),
        cadence.lag,
        len(places) > 1.2 * filled,
        {name: float(fitted.frame[name][last]) for name in own},
        {name: float(values[0]) for name, values in usual.items()},
    )
    return Series(forecast, time, cadence, past, horizon, tested)


def _clock(time: Variable, timed: list[Variable], fitted: Fitted) -> Clock | None:
    clock = Clock(time.name, 0.0, 1.0)
    if time.name not in fitted.design.own:
        parts = [column for column in timed if column.name in time.sources]
        if not calendar.is_joined(time) or len(parts) < 2:
            return None
        year, part = sorted(parts, key=lambda column: not clocks.is_year(column))
        shares = np.zeros(int(part.values.max()) + 1)
        shares[part.values.astype(np.intp)] = time.values - year.values
        clock = replace(clock, column=year.name, part=part.name, shares=shares)
    times = np.unique(clock.times(fitted.frame.columns))
    if len(times) < _FEWEST_PERIODS:
        return None
    gaps = np.diff(times)
    step = float(np.median(gaps))
    if time.kind == "date" and step >= 28:
        months = replace(clock, scale="months").periods(times)
        return replace(clock, scale="months", last=months[-1], step=max(round(step / 30.44), 1))
    if time.kind == "date" and (step >= 0.9 or np.mean(np.abs(gaps / step - 1) < 0.1) < 0.7):
        days = 7 if np.mean(gaps % 7 == 0) > 0.9 else 1  # moments at no fixed step go by the day
        return replace(clock, last=float(np.floor(times[-1])), step=days)
    if time.kind == "date" or (clocks.is_year(time) and step < 1):
        step = 1 / round(1 / step)  # a twelfth is seldom written in full
    return replace(clock, last=float(times[-1]), step=step)


def _cadence(clock: Clock, time: Variable, count: int) -> Cadence:
    """With the longest cycle that has come round nearly twice."""
    days = clock.step * (
        _YEAR / 12 if clock.scale == "months" else 1 if time.kind == "date" else _YEAR
    )
    if time.kind != "date" and not clocks.is_year(time):
        return Cadence("period")
    units = {
        "hour": 1 / 24,
        "day": 1,
        "week": 7,
        "month": _YEAR / 12,
        "quarter": _YEAR / 4,
        "year": _YEAR,
    }
    unit = next((name for name, size in units.items() if abs(days / size - 1) < 0.02), "period")
    for cycle, length in (("year", 364 if unit == "day" else _YEAR), ("week", 7), ("day", 1)):
        if 2 <= (lag := round(length / days)) <= min(count / 1.9, 366):
            return Cadence(unit, lag, cycle)
    return Cadence(unit)


def _cycles(clock: Clock, cadence: Cadence, periods: Floats) -> list[Ints]:
    """Each period's place in the year, the week or the day."""
    if not cadence.cycle:
        return []
    places = periods.astype(np.intp)
    if cadence.cycle != "year" or cadence.lag <= 12:
        return [places % cadence.lag]
    times = clock.time_of(periods)
    share = (times / _YEAR if clock.step >= 1 else times) % 1
    if cadence.unit == "day" and clock.step == 1:
        return [places % 7, (share * 12).astype(np.intp)]
    return [(share * min(cadence.lag, 52)).astype(np.intp)]
