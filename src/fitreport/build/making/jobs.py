"""The work that is handed to a worker. It reads the inputs, writes nothing, and returns bytes.

Imports are late, since the process that hands out the jobs needs these classes too.
"""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from fitreport.build.planning.plan import INDEX, Plan
from fitreport.build.stored.state import Record, Snapshot, answer_path, letter_path, relative
from fitreport.build.telling.post import owed
from fitreport.clock import report_time
from fitreport.output.mail.addresses import Address
from fitreport.output.mail.message import draft
from fitreport.read.sources.locations import Locations
from fitreport.read.sources.parts import Source
from fitreport.spec import Spec
from fitreport.version import __version__

if TYPE_CHECKING:
    from fitreport.build.comparing.changes import Naming
    from fitreport.build.gathering.split import Splitter
    from fitreport.results import Analysis, Changes

_MOST_UNMAILED_NOTES = 12

# The levels of one file follow each other, so a worker keeps the table that it read last.
_last_split: dict[tuple[Locations, str, str | None, Spec], "Splitter"] = {}


@dataclass(frozen=True)
class Made:
    record: Record
    contents: dict[Path, bytes]


@dataclass(frozen=True)
class FindLevels:
    plan: Plan
    data: Source
    data_sha256: str

    def __call__(self) -> list[str]:
        return list(_split(self.plan, self.data, self.data_sha256).levels)


@dataclass(frozen=True)
class MakeReport:
    plan: Plan
    home: Path
    owner: str
    source: str
    recipe: str
    data: Source
    data_sha256: str
    data_changed: float
    stale: bool
    previous: Record | None
    previous_answer: bytes
    sender: Address | None  # of the `eml` file

    def __call__(self) -> Made:
        from fitreport.build.comparing.accuracy import kept_answer, tested, with_accuracy
        from fitreport.build.comparing.changes import baseline_after, without_level
        from fitreport.build.comparing.history import history_after, past_effects
        from fitreport.build.comparing.snapshot import snapshot
        from fitreport.output.report import Report

        plan, previous = self.plan, self.previous
        analysis = self._analysis()
        results = snapshot(analysis)
        accuracy = tested(self.previous_answer, analysis)
        dated = report_time().isoformat(timespec="seconds")
        changes, for_index = (
            (found := self._changes(results, naming)) and with_accuracy(found, accuracy, analysis)
            for naming in (str, without_level)
        )
        history = history_after(previous, analysis, dated, self.data_sha256)
        material, notes = (changes.material, list(changes.notes)) if changes else (False, [])

        index = quote(relative(self.home / INDEX, plan.output), errors="replace")
        unmailed = previous.unmailed_notes if previous and owed(plan, previous) else []
        earlier = f"From earlier builds, whose email did not reach everyone: {' '.join(unmailed)}"
        compared = replace(analysis, changes=changes, history=past_effects(history))
        report = Report(compared, index, earlier if unmailed else "")
        contents = report.contents(plan.output, plan.spec.format)
        if kept := kept_answer(analysis):
            contents[answer_path(self.home, plan.name)] = kept
        if plan.email:
            contents[letter_path(self.home, plan.name)] = report.letter
        if plan.eml:
            contents[plan.eml] = draft(report.letter, self.sender, plan.email)

        news = material or (plan.email_when == "always" and self._is_new(results))
        baseline, since = (
            baseline_after(previous, results) if previous and not material else (None, "")
        )
        missable = notes if material and plan.email else []
        record = Record(
            origin=plan.origin,
            recipe=self.recipe,
            data_sha256=self.data_sha256,
            data_changed=self.data_changed,
            stale=self.stale,
            dated=dated,
            files={
                relative(path, self.home): hashlib.sha256(content).hexdigest()
                for path, content in contents.items()
            },
            snapshot=results,
            material=material,
            notes=notes,
            mailed=previous.mailed if previous and not news else [],
            unmailed_notes=[*unmailed, *missable][-_MOST_UNMAILED_NOTES:],
            source=self.source,
            owner=self.owner,
            index_notes=list(for_index.notes) if for_index else [],
            baseline=baseline,
            baseline_dated=since,
            history=history,
            release=__version__,
        )
        return Made(record, contents)

    def _analysis(self) -> "Analysis":
        from fitreport.read.load import load
        from fitreport.results import Analysis

        plan = self.plan
        if plan.level is None:
            _last_split.clear()
            return Analysis.of(load(self.data, plan.spec), plan.spec)
        return _split(plan, self.data, self.data_sha256).analysis(plan.level, plan.spec)

    def _is_new(self, results: Snapshot) -> bool:
        """Another release may give slightly other numbers for the same data, which is no news."""
        if (previous := self.previous) is None:
            return True
        only_upgraded = previous.release != __version__ and previous.data_sha256 == self.data_sha256
        return previous.snapshot.digest != results.digest and not only_upgraded

    def _changes(self, results: Snapshot, naming: "Naming") -> "Changes | None":
        from fitreport.build.comparing.changes import changes_since, with_staleness

        previous, changes = self.previous, None
        if previous is not None:
            every_result = not self.plan.email or self.plan.email_when == "always"
            same_recipe = previous.recipe == self.recipe
            changes = changes_since(previous, results, same_recipe, every_result, naming)
        if self.stale:
            changes = with_staleness(changes, self.data_changed, not (previous and previous.stale))
        return changes


def _split(plan: Plan, data: Source, sha256: str) -> "Splitter":
    from fitreport.build.gathering.split import Splitter

    key = plan.data, sha256, plan.each, replace(plan.spec, name=None, title=None)
    if key not in _last_split:
        _last_split.clear()
        _last_split[key] = Splitter(plan, data)
    return _last_split[key]
