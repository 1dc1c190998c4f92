"""The output folder, held by one build at a time."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import filelock

from fitreport.build.outcome import Watcher
from fitreport.build.plan import INDEX, Plan
from fitreport.build.state import FOLDER, WRITER, Record, State, letter_path, read_state, state_path
from fitreport.errors import InputError
from fitreport.limits import MAX_LOCK_SECONDS
from fitreport.output import files
from fitreport.spec import FORMATS

_OUR_INDEX = b'<meta name="generator" content="fitreport'


class Folder:
    def __init__(self, home: Path, state: State) -> None:
        self.home, self.state = home, state
        self._saved = state.to_bytes()

    def save(self) -> None:
        if (content := self.state.to_bytes()) != self._saved:
            files.write_files({state_path(self.home): content}, WRITER)
            self._saved = content

    def publish(self, plan: Plan, record: Record, contents: Mapping[Path, bytes]) -> None:
        """The state goes last, so a build that is killed part of the way does this one again."""
        state = replace(self.state, reports={**self.state.reports, plan.name: record})
        content = state.to_bytes()
        files.write_files({**contents, state_path(self.home): content}, WRITER)
        self.state, self._saved = state, content
        if plan.spec.format != ("json",):
            files.remove_stale_figures(plan.figure_folder, set(contents))

    def remove_drafts(self, plans: Sequence[Plan]) -> None:
        folders = {self.home, self.home / FOLDER, *(plan.eml.parent for plan in plans if plan.eml)}
        for output in {plan.output for plan in plans}:
            with contextlib.suppress(OSError):
                folders |= {output, *output.glob(files.figure_folder(output, "*").name)}
        for folder in folders:
            files.remove_drafts(folder, WRITER)

    def published(self, name: str, record: Record) -> dict[str, str]:
        """The report's files that are still there, by kind, as paths from this folder."""
        return {
            kind: path
            for kind in FORMATS
            for path in record.files
            if path.rpartition("/")[2] == f"{name}.{kind}" and os.path.lexists(self.home / path)
        }

    def forget_deleted(self, wanted: set[str]) -> None:
        """Reports that are no longer asked for are remembered for as long as their files stay."""
        for name in set(self.state.reports) - wanted:
            if not self.published(name, self.state.reports[name]):
                del self.state.reports[name]
                with contextlib.suppress(OSError):
                    letter_path(self.home, name).unlink()


@contextlib.contextmanager
def held(home: Path, watcher: Watcher) -> Iterator[Folder]:
    """The lock is the operating system's, so it ends with the process that holds it."""
    lock = filelock.FileLock(home / FOLDER / "lock")
    try:
        _protect_foreign_index(home)
        (home / FOLDER).mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            watcher.tell(f"Waiting for another build of '{home}' to finish.")
            lock.acquire(timeout=MAX_LOCK_SECONDS)
    except filelock.Timeout:
        raise InputError(
            f"Another build has held '{home}' for {MAX_LOCK_SECONDS // 60} minutes. Let it finish, "
            "or end its process."
        ) from None
    except OSError as error:
        raise files.cannot_write(home, error) from None
    try:
        state = read_state(home)
        if state is None and state_path(home).exists():
            watcher.warn("The build's state is damaged or from a later release. Starting afresh.")
        yield Folder(home, state or State())
    finally:
        lock.release()


def _protect_foreign_index(home: Path) -> None:
    index = home / INDEX
    if index.is_file() and not (home / FOLDER).is_dir() and _OUR_INDEX not in index.read_bytes():
        raise InputError(
            f"'{index}' was not written by fitreport, and a build would replace it. Move it, or "
            "choose another 'output'."
        )
