"""Waiting for data files that are still being written."""

import contextlib
import os
import stat
import time
from collections.abc import Callable, Collection
from pathlib import Path

from fitreport.errors import InputError
from fitreport.limits import MAX_SETTLING_SECONDS

_QUIET_SECONDS = 2
_QUIET_SECONDS_IF_OPEN = 600  # a query may stall for minutes, and a logger never closes its file
_POLL_SECONDS = 0.25

Stamp = tuple[int, int] | None  # a file's size and date


def stamp(path: Path) -> Stamp:
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := path.stat()).st_mode):
            return status.st_size, status.st_mtime_ns
    return None


def is_recent(path: Path) -> bool:
    return _age(stamp(path)) < _QUIET_SECONDS_IF_OPEN


def wait_for(paths: Collection[Path], tell: Callable[[str], None]) -> set[Path]:
    """Return those that are still being written when the time is up."""
    start = now = time.monotonic()
    seen = {path: (stamp(path), start) for path in paths}
    told = False
    while seen:
        writing = _open_for_writing()
        for path, (before, since) in list(seen.items()):
            if (current := stamp(path)) != before:
                seen[path] = current, now
                continue
            # A file server's clock may differ from ours, so a change that we saw outranks the date.
            quiet = now - since if since > start else max(now - since, _age(current))
            held = os.path.realpath(path) in writing
            if quiet >= (_QUIET_SECONDS_IF_OPEN if held else _QUIET_SECONDS):
                del seen[path]
        if not seen or now - start >= MAX_SETTLING_SECONDS:
            break
        if not told and now - start > _QUIET_SECONDS:
            tell(f"Waiting for the writing of {', '.join(sorted(p.name for p in seen))} to end.")
            told = True
        time.sleep(_POLL_SECONDS)
        now = time.monotonic()
    return set(seen)


def unsettled(path: Path) -> InputError:
    return InputError(
        f"'{path}' is still being written. Start the build once the export has ended, or have the "
        "export write to another name and rename the file at the end."
    )


def _age(file: Stamp) -> float:
    return float("inf") if file is None else time.time() - file[1] / 1e9


def _open_for_writing() -> set[str]:
    """Only Linux tells, and only of this user's processes."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # another user's, or one that has just ended
            for link in (process / "fd").iterdir():
                with contextlib.suppress(OSError):
                    if link.lstat().st_mode & stat.S_IWUSR:
                        found.add(str(link.readlink()))
    return found
