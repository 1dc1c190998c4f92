"""The same jobs on a Dask cluster.

A Dask task hands its job to a worker process of ours. Drawing and layout are not safe in threads,
and a job that crashes must not take a Dask worker, and the other jobs on it, along.
"""

import contextlib
import importlib.util
import os
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from fitreport.build.fate import Failure
from fitreport.build.making.workers import Result, Workers
from fitreport.clock import FIXED_TIME
from fitreport.errors import Exit, InputError
from fitreport.limits import MAX_REPORT_SECONDS
from fitreport.version import __version__

_CONNECT_SECONDS = 20
_SPARE_SECONDS = 300  # for the cluster to start a worker, or to replace one

# On a Dask worker: the processes of the latest build. Another build's may hold old templates.
_workers: dict[str, Workers] = {}
_workers_lock = threading.Lock()


class ClusterRunner:
    """Connects only when there is work."""

    is_local = False

    def __init__(self, address: str, connect_seconds: float = _CONNECT_SECONDS) -> None:
        if importlib.util.find_spec("distributed") is None:
            raise InputError('--scheduler needs Dask. Install it: pip install "dask[distributed]"')
        self._address, self._connect_seconds = address, connect_seconds
        self._build = secrets.token_hex(8)
        self._client: Any = None

    def run(self, jobs: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Failure]]:
        if not jobs:
            return
        environment = {FIXED_TIME: os.environ.get(FIXED_TIME, "")}  # not a Dask worker's own
        try:
            executor = self._connected().get_executor(pure=False)
            places = {
                executor.submit(_attempt, job, self._build, environment, __version__): place
                for place, job in enumerate(jobs)
            }
            self._client.wait_for_workers(1, timeout=_SPARE_SECONDS)
        except (OSError, ValueError, RuntimeError) as error:
            failure = Failure(
                f"The Dask scheduler cannot be used: {error}. Check --scheduler, or leave it out."
            )
            yield from ((place, failure) for place in range(len(jobs)))
            return
        patience = MAX_REPORT_SECONDS + _SPARE_SECONDS
        while places:
            for future in wait(places, patience, FIRST_COMPLETED).done or list(places):
                yield places.pop(future), _result(future)

    def close(self) -> None:
        if self._client is not None:
            # A cluster that has gone away has no processes of ours left to end.
            with contextlib.suppress(Exception):
                self._client.run(_release, self._build, on_error="ignore", callback_timeout=10)
            self._client.close()

    def _connected(self) -> Any:
        from distributed import Client

        if self._client is None:
            self._client = Client(  # type: ignore[no-untyped-call]
                self._address, timeout=self._connect_seconds, set_as_default=False
            )
        return self._client


def _result(future: "Future[Result | Failure]") -> Result | Failure:
    try:
        return future.result(timeout=0)
    except Exception as error:  # jobs return theirs, so this is the cluster's
        return Failure(
            f"The Dask cluster did not finish it: {error!r}. Check that its workers are running, "
            f"and have fitreport {__version__}.",
            Exit.FAULT,
        )


def _attempt(
    job: Callable[[], Result], build: str, environment: Mapping[str, str], version: str
) -> Result | Failure:
    if version != __version__:
        return Failure(f"A Dask worker has fitreport {__version__}. Install {version} there.")
    with _workers_lock:
        for other in set(_workers) - {build}:
            _release(other)
        workers = _workers.setdefault(build, Workers(environment))
    try:
        return workers.attempt(job)
    finally:
        if _workers.get(build) is not workers:  # released while this job ran
            workers.close()


def _release(build: str) -> None:
    if workers := _workers.pop(build, None):
        workers.close()
