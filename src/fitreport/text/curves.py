"""A fitted curve in words, and the names of the models."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Floats
from fitreport.read.names import typed_name
from fitreport.study.shapes import takes_logs
from fitreport.text import numbers, phrases
from fitreport.text.slopes import is_time

_SMALL_MOVE = 0.12  # of the curve's whole rise and fall


def model_name(name: str, data: Dataset) -> str:
    x, y = data.focus.label, data.response.label
    line = "straight line" if data.event is None else "plain logistic curve"
    return {
        "linear": "group means" if data.focus.categorical else line,
        "poly2": "quadratic curve",
        "poly3": "cubic curve",
        "poly4": "quartic curve",
        "huber": "robust (Huber) fit",
        "lowess": "smooth (lowess) curve",
        "step": "single step",
        "log_x": f"curve in the log of {x}",
        "log_y": f"curve in the log of {y}",
        "log_log": "curve in the logs of both",
    }[name]


def model_option(name: str, data: Dataset) -> str:
    """What to type to make this the main model; empty if no option does."""
    if name.startswith("poly"):
        return f"--degree {name[-1]}"
    log_x, log_y = takes_logs(name)
    logged = [("-y", data.response)] * log_y + [("-x", data.focus)] * log_x
    return " ".join(phrases.option(flag, f"log({typed_name(c)})") for flag, c in logged)


def central_range(values: Floats) -> tuple[float, float]:
    """The range without its thinnest ends, where a curve is least sure."""
    ordered = np.sort(values)
    low, high = ordered[[len(values) // 50, -1 - len(values) // 50]]
    return (float(low), float(high)) if low < high else (float(ordered[0]), float(ordered[-1]))


@dataclass(frozen=True)
class Course:
    way: int  # 1 if it only rises, -1 if it only falls, and 0 if it turns
    shape: str  # "levels off" or, if it turns, "rises, then falls"
    detail: str  # "rises from about 4.1 (where x is 4) to …"


def course(data: Dataset, curve: Callable[[Floats], Floats], x_values: Floats) -> Course:
    x = np.linspace(*central_range(x_values), 101)
    y = curve(x)
    small = _SMALL_MOVE * float(np.ptp(y))
    turns = _turns(y, small)
    distinct = data.focus.shown_values(15)

    def point(index: int, first: bool = False) -> str:
        at = round_place(data.focus, float(x[index]), float(np.ptp(x)), distinct)
        value = float(curve(np.clip([at], x_values.min(), x_values.max()))[0])
        if data.event is not None:
            height = numbers.percent(value)
        else:
            decimals = numbers.decimals_for(float(np.ptp(y)), 2)
            decimals += numbers.decimals_for(value, 2) > decimals
            if round(value, decimals) == 0 and min(value, data.y.min()) > 0:
                decimals = numbers.decimals_for(value, 1)
            height = phrases.with_unit(numbers.rounded(value, decimals), data.response.unit)
        place = place_name(data.focus, at, float(np.ptp(x)))
        if is_time(data.focus):
            return f"{height} {'on' if len(place) > 7 else 'in'} {place}"
        return f"{height} ({f'where {data.focus.label} is' if first else 'at'} {place})"

    if len(turns) > 1:
        low, high = point(int(y.argmin()), True), point(int(y.argmax()))
        return Course(0, "rises and falls", f"moves between about {low} and {high}")
    way = 1 if y[turns[0] if turns else -1] > y[0] else -1
    moves, back = ("rises", "falls")[::way]
    start, end = f"{moves} from about {point(0, True)} to", point(100)
    if turns:
        return Course(
            0, f"{moves}, then {back}", f"{start} {point(turns[0])}, then {back} to {end}"
        )
    bulge = np.abs(y - np.linspace(y[0], y[-1], len(y)))
    if bulge.max() < small / 3:
        return Course(way, "bends", f"{start} {end}")
    knee = int(np.clip(bulge.argmax(), 10, 90))
    before, after = way * (y[knee] - y[0]), way * (y[-1] - y[knee])
    early, late = before / knee, after / (100 - knee)
    if late < early / 6 and after < 1.6 * small:
        return Course(
            way, "levels off", f"{start} {point(knee)}, then levels off, ending near {end}"
        )
    if early < late / 6 and before < 1.6 * small:
        detail = (
            f"changes little from about {point(0, True)} to {point(knee)}, then {moves} to {end}"
        )
        return Course(way, "starts flat", detail)
    shape, pace = ("flattens", "more slowly") if late < early else ("steepens", "faster")
    return Course(way, shape, f"{start} {point(knee)}, then {pace} to {end}")


def round_place(column: Variable, at: float, width: float, distinct: Floats | None) -> float:
    """A value near `at` that is easy to read: a round one, or one of the few that occur."""
    if distinct is not None:
        return float(distinct[np.abs(distinct - at).argmin()])
    decimals = numbers.decimals_for(width, 2)
    if is_time(column):
        return round(at, max(decimals, 0))
    return round(at, decimals) or (float(f"{at:.2g}") if at > 0 else 0.0)


def place_name(column: Variable, at: float, width: float) -> str:
    """A date is cut to its year or its month when the range is long."""
    name = phrases.value_of(column, at)
    return (
        name[: 4 if width > 5_000 else 7 if width > 500 else None]
        if column.kind == "date"
        else name
    )


def _turns(y: Floats, small: float) -> list[int]:
    """Where the curve turns back by more than a small amount."""
    turns, extreme, way = [], 0, 0.0
    for index, value in enumerate(y):
        if way == 0:
            if abs(value - y[0]) > small:
                way, extreme = math.copysign(1, value - y[0]), index
        elif (value - y[extreme]) * way > 0:
            extreme = index
        elif (y[extreme] - value) * way > small:
            turns.append(extreme)
            way, extreme = -way, index
    return turns
