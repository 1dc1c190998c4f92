"""Work on several columns at once. Arrow and numpy let go of the interpreter while they run."""

import contextvars
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST_ROWS = 50_000  # below this, threads cost more than they save
_MOST_THREADS = 4  # each holds a column's scratch arrays


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def each_column(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    if rows < _FEWEST_ROWS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as pool:
        # The context carries numpy's error settings.
        jobs = [pool.submit(contextvars.copy_context().run, work, item) for item in items]
        return [job.result() for job in jobs]
