"""Jobs side by side, such as one for each column. Arrow and numpy let go of the interpreter."""

import contextvars
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAST_SIZE = 50_000  # below this, threads cost more than they save
_MOST_THREADS = 4  # each holds a column's scratch arrays


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], size: int) -> list[Result]:
    """`size` is the work of one job, as the rows of a column that would take as long."""
    if size < _LEAST_SIZE:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as pool:
        # The context carries numpy's error settings.
        jobs = [pool.submit(contextvars.copy_context().run, work, item) for item in items]
        return [job.result() for job in jobs]
