"""Warm worker processes on this machine.

Each is a subprocess with a pipe of its own. A ProcessPoolExecutor fails every job when one worker
dies, cannot stop a job that hangs, and may not be started from inside a Dask worker.
"""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from typing import Protocol, TypeVar

from fitreport.build.fate import Failure
from fitreport.child import Child, Died
from fitreport.clock import fixed_time
from fitreport.errors import Exit
from fitreport.limits import MAX_REPORT_SECONDS
from fitreport.threads import usable_cores

Result = TypeVar("Result")

_MOST_BY_DEFAULT = 8  # each holds about 200 MB


class Runner(Protocol):
    is_local: bool  # whether its jobs see this machine's temporary folder

    def run(self, jobs: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Failure]]:
        """Each job's position and result, as they finish."""

    def close(self) -> None: ...


class Workers:
    """Starts a process when none is idle, and replaces one that dies. Threads may share it."""

    def __init__(self, environment: Mapping[str, str], seconds: float = MAX_REPORT_SECONDS) -> None:
        self._environment, self._seconds = environment, seconds
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        self._busy: set[Child] = set()

    def attempt(self, job: Callable[[], Result]) -> Result | Failure:
        try:
            worker = self._borrow()
        except OSError as error:
            return Failure(f"No worker process could start: {error.strerror}. Use fewer --jobs.")
        self._busy.add(worker)
        alarm = threading.Timer(self._seconds, worker.process.kill)
        alarm.daemon = True
        alarm.start()
        try:
            worker.send(partial(_result, job))
            result: Result | Failure = worker.result()
        except Died as how:
            return Failure(
                f"Its worker process died ({how}): it crashed, ran out of memory, or passed the "
                f"limit of {self._seconds:,g} seconds. The next build tries again; fewer --jobs "
                "need less memory.",
                Exit.FAULT,
            )
        finally:
            alarm.cancel()
            self._busy.discard(worker)
        self._idle.put(worker)
        return result

    def interrupt(self) -> None:
        for worker in list(self._busy):
            worker.process.kill()

    def close(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                self._idle.get_nowait().close()

    def _borrow(self) -> Child:
        with contextlib.suppress(queue.Empty):
            while (worker := self._idle.get_nowait()).process.poll() is not None:
                worker.close()
            return worker
        return Child(self._environment)


class LocalRunner:
    is_local = True

    def __init__(self, processes: int | None = None) -> None:
        self._workers = Workers({})
        self._threads = ThreadPoolExecutor(processes or min(usable_cores(), _MOST_BY_DEFAULT))

    def run(self, jobs: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Failure]]:
        places = {self._threads.submit(self._workers.attempt, job): i for i, job in enumerate(jobs)}
        for future in as_completed(places):
            yield places.pop(future), future.result()  # popped, so that its bytes can be freed

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.interrupt()
        self._threads.shutdown()
        self._workers.close()


def _result(job: Callable[[], Result]) -> Result | Failure:
    # With a read-only home it warns, and then does the right thing.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        fixed_time()
        return job()
    except Exception as error:
        return Failure.of(error)
