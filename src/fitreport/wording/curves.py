"""A fitted curve in words, and the names of the models."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitreport.data.dataset import Dataset
from fitreport.stats.arrays import Floats, few_distinct
from fitreport.wording import numbers, phrases
from fitreport.wording.slopes import is_time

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
        "log_x": f"curve in the log of {x}",
        "log_y": f"curve in the log of {y}",
        "log_log": "curve in the logs of both",
    }[name]


def model_option(name: str, data: Dataset) -> str:
    """What to type to make this the main model; empty if no option does."""
    if name.startswith("poly"):
        return f"--degree {name[-1]}"
    logged = [("-y", data.response)] * (name in ("log_y", "log_log"))
    logged += [("-x", data.focus)] * (name in ("log_x", "log_log"))
    return " ".join(phrases.option(flag, f"log({phrases.typed_name(c)})") for flag, c in logged)


def central_range(values: Floats) -> tuple[float, float]:
    """The range without its thinnest ends, where a curve is least sure."""
    ordered = np.sort(values)
    low, high = ordered[[len(values) // 50, -1 - len(values) // 50]]
    return (float(low), float(high)) if low < high else (float(ordered[0]), float(ordered[-1]))


@dataclass(frozen=True)
class Course:
    shape: str  # "rises, then levels off"
    detail: str  # "rises from 4.1 where x is 4 to …"


def course(data: Dataset, curve: Callable[[Floats], Floats], x_values: Floats) -> Course:
    x = np.linspace(*central_range(x_values), 101)
    y = curve(x)
    small = _SMALL_MOVE * float(np.ptp(y))
    turns = _turns(y, small)
    in_time = is_time(data.focus)
    x_decimals = numbers.decimals_for(float(np.ptp(x)), 2)
    distinct = few_distinct(x_values, 15)

    def point(index: int, first: bool = False) -> str:
        if distinct is not None:
            at = float(distinct[np.abs(distinct - x[index]).argmin()])
        else:
            at = round(float(x[index]), max(x_decimals, 0) if in_time else x_decimals)
            at = at if at or x[index] <= 0 else float(f"{x[index]:.2g}")
        value = float(curve(np.array([min(max(at, x_values.min()), x_values.max())]))[0])
        if data.event is not None:
            height = numbers.percent(value)
        else:
            decimals = numbers.decimals_for(float(np.ptp(y)), 2)
            height = phrases.with_unit(numbers.rounded(value, decimals), data.response.unit)
        place = phrases.value_of(data.focus, at)
        if in_time:
            return f"{height} {'on' if data.focus.kind == 'date' else 'in'} {place}"
        return f"{height} where {data.focus.label} is {place}" if first else f"{height} at {place}"

    if len(turns) > 1:
        low, high = int(y.argmin()), int(y.argmax())
        return Course(
            "rises and falls", f"moves between about {point(low, True)} and {point(high)}"
        )
    rising = y[turns[0] if turns else -1] > y[0]
    moves, back = ("rises", "falls") if rising else ("falls", "rises")
    start = f"{moves} from about {point(0, True)} to"
    if turns:
        return Course(
            f"{moves}, then {back}", f"{start} {point(turns[0])}, then {back} to {point(100)}"
        )
    chord = np.linspace(y[0], y[-1], len(y))
    knee = int(np.clip(np.abs(y - chord).argmax(), 10, 90))
    early, late = (
        abs(y[knee] - y[0]) / knee,
        (y[-1] - y[knee]) * (1 if rising else -1) / (100 - knee),
    )
    if np.abs(y - chord).max() < small / 3:
        return Course(moves, f"{start} {point(100)}")
    if late < early / 6 and late * (100 - knee) < 1.6 * small:
        return Course(
            f"{moves}, then levels off", f"{start} {point(knee)}, then levels off ({point(100)})"
        )
    if early < late / 6 and early * knee < 1.6 * small:
        detail = f"changes little from about {point(0, True)} to {point(knee)}, then {moves} to {point(100)}"
        return Course(f"is flat at first, then {moves}", detail)
    pace = "more slowly" if late < early else "faster"
    return Course(
        f"{moves} quickly, then {pace}" if late < early else f"{moves} slowly, then {pace}",
        f"{start} {point(knee)}, then {pace} to {point(100)}",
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
