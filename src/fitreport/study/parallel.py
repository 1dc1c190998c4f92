"""Threads for large tables, where numpy does the work and releases the interpreter."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST_CELLS = 200_000
_MOST_CELLS = 8_000_000  # beyond this, memory matters more than the second core


def each(function: Callable[[Item], Result], items: Sequence[Item], cells: int) -> list[Result]:
    """The function's result for each item; `cells` is the size of the arrays that it works on."""
    if not _FEWEST_CELLS <= cells <= _MOST_CELLS:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        return list(pool.map(function, items))
