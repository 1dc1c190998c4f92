"""The output folder, held by one build at a time."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import filelock

from fitreport.build.fate import Watcher
from fitreport.build.planning.plan import INDEX, Plan
from fitreport.build.stored.state import (
    FOLDER,
    WRITER,
    Record,
    State,
    answer_path,
    letter_path,
    read_state,
    relative,
    state_path,
)
from fitreport.errors import InputError
from fitreport.limits import MAX_LOCK_SECONDS
from fitreport.output import file_names, files, provenance
from fitreport.spec import FORMATS

_SAVES_IN_A_BUILD = 30


class Folder:
    def __init__(self, home: Path, state: State) -> None:
        self.home, self.state = home, state
        self._saved = state.to_bytes()
        self._unsaved = 0  # reports

    def save(self) -> None:
        if (content := self.state.to_bytes()) != self._saved:
            files.write_files({state_path(self.home): content}, WRITER)
            self._saved, self._unsaved = content, 0

    def publish(self, plan: Plan, record: Record, contents: Mapping[Path, bytes]) -> list[Path]:
        """Return the earlier reports that it replaced, other than those which the state lists.

        The state goes last, so a build that is killed part of the way does this one again. A
        large state is written less often, or the time would grow with the square of the reports.
        """
        known = self.state.reports[plan.name].files if plan.name in self.state.reports else {}
        replaced = provenance.protect_others(
            path
            for path in contents
            if path.parent != self.home / FOLDER
            and known.get(relative(path, self.home)) != files.file_sha256(path)
        )
        state = replace(self.state, reports={**self.state.reports, plan.name: record})
        is_due = self._unsaved >= len(state.reports) // _SAVES_IN_A_BUILD
        saved = state.to_bytes() if is_due else self._saved
        files.write_files(
            {**contents, state_path(self.home): saved} if is_due else contents, WRITER
        )
        self.state, self._saved, self._unsaved = state, saved, 0 if is_due else self._unsaved + 1
        if plan.spec.has_figures:
            files.remove_stale_figures(plan.figure_folder, set(contents))
        return [path for path in replaced if path.suffix != ".png"]

    def remove_drafts(self, plans: Sequence[Plan]) -> None:
        folders = {self.home, self.home / FOLDER, *(plan.eml.parent for plan in plans if plan.eml)}
        for output in {plan.output for plan in plans}:
            with contextlib.suppress(OSError):
                folders |= {output, *output.glob(file_names.figure_folder(output, "*").name)}
        for record in self.state.reports.values():  # a draft lies beside the file that a link names
            links = filter(os.path.islink, (self.home / path for path in record.files))
            folders |= {files.path_once_written(link).parent for link in links}
        for folder in folders:
            files.remove_drafts(folder, WRITER)

    def published(self, name: str, record: Record) -> dict[str, str]:
        """The report's files that are still there, by kind, as paths from this folder."""
        return {
            kind: path
            for kind in FORMATS
            for path in record.files
            if path.rpartition("/")[2] == file_names.file_name(name, kind)
            and os.path.lexists(self.home / path)
        }

    def forget_deleted(self, plans: Sequence[Plan]) -> None:
        """Reports that are no longer asked for are remembered for as long as their files stay.

        A plan that is still to be expanded has failed, and may ask for any of its own.
        """
        unknown = {plan.origin for plan in plans if plan.expands}
        for name in set(self.state.reports) - {plan.name for plan in plans}:
            record = self.state.reports[name]
            if record.origin not in unknown and not self.published(name, record):
                del self.state.reports[name]
                for path in letter_path(self.home, name), answer_path(self.home, name):
                    with contextlib.suppress(OSError):
                        path.unlink()

    def kept_answer(self, name: str, record: Record | None) -> bytes:
        """Empty unless it is as that record's build left it."""
        path = answer_path(self.home, name)
        with contextlib.suppress(OSError):
            if record and record.files.get(relative(path, self.home)) == files.file_sha256(path):
                return path.read_bytes()
        return b""


@contextlib.contextmanager
def held(home: Path, watcher: Watcher) -> Iterator[Folder]:
    """The lock is the operating system's, so it ends with the process that holds it."""
    lock = filelock.FileLock(home / FOLDER / "lock")
    try:
        if not (home / FOLDER).is_dir():  # leave nothing in a folder that is someone's site
            provenance.protect_others([home / INDEX])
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
