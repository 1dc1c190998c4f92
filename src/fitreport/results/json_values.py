"""Numbers, intervals, cells and lines as the JSON holds them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitreport.columns.dataset import Dataset
from fitreport.numerics.inference import Estimate
from fitreport.read.table import Column
from fitreport.text import numbers

Json = dict[str, Any]


def as_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def as_pair(ends: Iterable[float]) -> list[float | None] | None:
    pair = [as_number(end) for end in ends]
    return None if pair == [None, None] else pair


def as_estimate(estimate: Estimate) -> Json:
    return {
        "estimate": as_number(estimate.value),
        "se": as_number(estimate.se),
        "ci": as_pair((estimate.low, estimate.high)),
        "p": as_number(estimate.p),
    }


def as_lines(data: Dataset, found: ArrayLike, prefix: str = "") -> Json:
    """Each row's line and, in a stack, its file."""
    places, lines = data.table.places, np.asarray(found, np.int64)
    files = {f"{prefix}files": places.files_of(lines)} if places.files else {}
    return {f"{prefix}rows": places.own_lines(lines).tolist(), **files}


def as_value(column: Column, value: float) -> str | float:
    if column.kind == "category":
        return column.levels[int(value)]
    return numbers.date(value) if column.kind == "date" else value
