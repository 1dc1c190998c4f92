"""Warm worker processes on this machine.

Each is a subprocess with a pipe of its own. A ProcessPoolExecutor fails every job when one worker
dies, cannot stop a job that hangs, and may not be started from inside a Dask worker.
"""

import contextlib
import gc
import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, Protocol, TypeVar

from fitreport.build.outcome import Failure
from fitreport.clock import fixed_time
from fitreport.errors import Exit
from fitreport.limits import MAX_REPORT_SECONDS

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
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._busy: set[subprocess.Popen[bytes]] = set()

    def attempt(self, job: Callable[[], Result]) -> Result | Failure:
        try:
            process = self._borrow()
        except OSError as error:
            return Failure(f"No worker process could start: {error.strerror}. Use fewer --jobs.")
        assert process.stdin and process.stdout
        self._busy.add(process)
        alarm = threading.Timer(self._seconds, process.kill)
        alarm.daemon = True
        alarm.start()
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            result: Result | Failure = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _end(process)
            return Failure(
                f"Its worker process died (status {process.returncode}): it crashed, ran out of "
                f"memory, or passed the limit of {self._seconds:,g} seconds. The next build tries "
                "again; fewer --jobs need less memory.",
                Exit.FAULT,
            )
        finally:
            alarm.cancel()
            self._busy.discard(process)
        self._idle.put(process)
        return result

    def interrupt(self) -> None:
        for process in list(self._busy):
            process.kill()

    def close(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                _end(self._idle.get_nowait())

    def _borrow(self) -> "subprocess.Popen[bytes]":
        with contextlib.suppress(queue.Empty):
            while (process := self._idle.get_nowait()).poll() is not None:
                _end(process)
            return process
        environment = {
            "OPENBLAS_NUM_THREADS": "1",  # the other cores have reports of their own
            **{name: value for name, value in os.environ.items() if "FITREPORT_SMTP" not in name},
            **self._environment,
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        }
        command = [sys.executable, "-P", "-m", __name__]
        pipe = subprocess.PIPE
        errors = None if sys.__stderr__ else subprocess.DEVNULL
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment)


class LocalRunner:
    is_local = True

    def __init__(self, processes: int | None = None) -> None:
        self._workers = Workers({})
        self._threads = ThreadPoolExecutor(processes or min(_usable_cores(), _MOST_BY_DEFAULT))

    def run(self, jobs: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Failure]]:
        places = {self._threads.submit(self._workers.attempt, job): i for i, job in enumerate(jobs)}
        for future in as_completed(places):
            yield places.pop(future), future.result()  # popped, so that its bytes can be freed

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._workers.interrupt()
        self._threads.shutdown()
        self._workers.close()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _end(process: "subprocess.Popen[bytes]") -> None:
    """The end of its input lets a worker remove its temporary files and leave."""
    with contextlib.suppress(OSError), process:
        pass


def _serve() -> None:
    # Whatever a library prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # With a read-only home it warns, and then does the right thing.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    gc.set_threshold(1_000_000, 50, 50)  # collect between jobs, rather than during them
    modules = 0
    while True:
        pickle.dump(_result(pickle.load(sys.stdin.buffer)), replies)
        replies.flush()
        gc.collect()
        if len(sys.modules) > modules + 100:
            gc.freeze()  # libraries stay for good, so later collections need not search them
            modules = len(sys.modules)


def _result(job: Callable[[], Any]) -> Any:
    try:
        fixed_time()
        return job()
    except Exception as error:
        return Failure.of(error)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, OSError, KeyboardInterrupt):  # the build is over, or dead
        _serve()
