"""A part's bytes: a file's, a download's, or a query's rows as an Arrow file."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from fitreport.errors import InputError
from fitreport.read.sizes import check_size, read_within_limit
from fitreport.read.sources import urls
from fitreport.read.sources.parts import STDIN, Part
from fitreport.spec import Spec

_GRACE_SECONDS = 1  # in which work that watches the deadline ends by itself


def fetch(part: Part, spec: Spec) -> bytes:
    location = part.location
    if part.fetched is not None:
        return part.fetched if isinstance(part.fetched, bytes) else _read_file(part.fetched)
    if isinstance(location, Path):
        if part.is_query:
            return from_sqlite(part.name, location, spec)
        return _read_stdin() if location == STDIN else _read_file(location)
    if urls.is_web(location):
        from fitreport.read.sources.web import download

        return _in_time(part.name, spec, partial(download, part.name, location))
    from fitreport.read.sources.database import query

    return _in_time(part.name, spec, partial(query, part.name, location, spec))


def from_sqlite(name: str, database: Path | bytes, spec: Spec) -> bytes:
    from fitreport.read.sources.sqlite import query

    return _in_time(name, spec, partial(query, name, database, spec))


def _in_time(name: str, spec: Spec, work: Callable[[float], bytes]) -> bytes:
    """On a thread that can be left behind, since a driver or a name lookup can block for good."""
    deadline = time.monotonic() + spec.timeout
    result: Future[bytes] = Future()

    def run() -> None:
        try:
            result.set_result(work(deadline))
        except BaseException as error:
            late = time.monotonic() >= deadline  # then the error is only how it was stopped
            result.set_exception(TimeoutError() if late else error)

    threading.Thread(target=run, daemon=True).start()
    with contextlib.suppress(TimeoutError):
        return result.result(spec.timeout + _GRACE_SECONDS)
    raise InputError(
        f"'{name}' timed out: it took more than the time limit of {spec.timeout:,g} seconds. "
        "Check the source, or allow more with --timeout."
    )


def _read_stdin() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return read_within_limit("stdin", sys.stdin.buffer.read)


def _read_file(path: Path) -> bytes:
    try:
        if path.is_file():
            check_size(path.name, path.stat().st_size)
            return path.read_bytes()
        with path.open("rb") as stream:
            return read_within_limit(path.name, stream.read)
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the file.") from None
