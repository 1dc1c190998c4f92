"""The work that is handed to a worker. It reads the inputs, writes nothing, and returns bytes.

Imports are late, since the process that hands out the jobs needs these classes too.
"""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fitreport.build.freshness import relative
from fitreport.build.plan import Plan
from fitreport.build.post import owed
from fitreport.build.state import Record, letter_path
from fitreport.clock import report_time
from fitreport.errors import InputError
from fitreport.limits import MAX_GROUP_LEVELS
from fitreport.output.mail.addresses import Address
from fitreport.output.mail.message import draft
from fitreport.spec import Spec

if TYPE_CHECKING:
    from fitreport.read.table import Table

_QUOTES = {"'": "'", '"': '"', "“": "”", "‘": "’"}  # those of expressions, which have no escapes
_MOST_UNMAILED_NOTES = 12

# The levels of one file follow each other, so a worker keeps the table that it read last.
_last_table: dict[tuple[Path, str, Spec], "Table"] = {}


@dataclass(frozen=True)
class Product:
    record: Record
    contents: dict[Path, bytes]


@dataclass(frozen=True)
class FindLevels:
    plan: Plan
    data_sha256: str

    def __call__(self) -> list[str]:
        from fitreport.columns.prepare import prepare
        from fitreport.read.categories import as_category
        from fitreport.read.names import find_column

        kept = prepare(_table(self.plan, self.data_sha256), self.plan.spec)[0].table
        column = as_category(find_column(kept, self.plan.each or ""))
        if not 0 < len(column.levels) <= MAX_GROUP_LEVELS:
            raise InputError(
                f"'{column.name}' has {len(column.levels):,} different values, and 'each' takes "
                f"from 1 to {MAX_GROUP_LEVELS:,}. Choose another column."
            )
        return list(column.levels)


@dataclass(frozen=True)
class MakeReport:
    plan: Plan
    home: Path
    recipe: str
    data_sha256: str
    data_changed: float
    stale: bool
    previous: Record | None
    sender: Address | None  # of the `eml` file

    def __call__(self) -> Product:
        from fitreport.analysis import Analysis
        from fitreport.build.changes import compare, snapshot, with_staleness
        from fitreport.output.report import Report

        plan, previous = self.plan, self.previous
        table = _table(plan, self.data_sha256)
        analysis = Analysis.of(table, _spec_of_level(plan, table))
        results = snapshot(analysis)
        changes = None
        if previous is not None:
            changes = compare(previous.snapshot, results, previous.recipe == self.recipe)
        if self.stale:
            changes = with_staleness(changes, self.data_changed, not (previous and previous.stale))
        material, notes = (changes.material, list(changes.notes)) if changes else (False, [])

        report = Report(replace(analysis, changes=changes))
        contents = report.contents(plan.output, plan.spec.format)
        unmailed = previous.unmailed_notes if previous and owed(plan, previous) else []
        if plan.email or plan.eml:
            from fitreport.output.mail.letter import write_letter

            earlier = (
                f"From earlier builds, whose email did not reach everyone: {' '.join(unmailed)}"
            )
            letter = write_letter(report, earlier if unmailed else "")
            if plan.email:
                contents[letter_path(self.home, plan.name)] = letter
            if plan.eml:
                contents[plan.eml] = draft(letter, self.sender, plan.email)

        news = material or (
            plan.email_when == "always" and previous and previous.snapshot.digest != results.digest
        )
        record = Record(
            origin=plan.origin,
            recipe=self.recipe,
            data_sha256=table.sha256,  # of what was read, should the file have changed meanwhile
            data_changed=self.data_changed,
            stale=self.stale,
            dated=report_time().isoformat(timespec="seconds"),
            files={
                relative(path, self.home): hashlib.sha256(content).hexdigest()
                for path, content in contents.items()
            },
            snapshot=results,
            material=material,
            notes=notes,
            mailed=previous.mailed if previous and not news else [],
            unmailed_notes=[*unmailed, *(notes if material else ())][-_MOST_UNMAILED_NOTES:],
        )
        return Product(record, contents)


def _table(plan: Plan, sha256: str) -> "Table":
    from fitreport.read.load import load

    key = plan.data, sha256, replace(plan.spec, name=None, title=None)
    if key in _last_table:
        return _last_table[key]
    _last_table.clear()
    if plan.data.exists() and not (plan.data.is_file() or plan.data.is_dir()):
        raise InputError(f"'{plan.data}' is a pipe or a device. Save the data as a file.")
    table = load(plan.data, plan.spec)
    if plan.each is not None:
        _last_table[key] = table
    return table


def _spec_of_level(plan: Plan, table: "Table") -> Spec:
    """As a --where, so that the report names its subset and gives the command that repeats it."""
    from fitreport.read.names import match_column, typed_name

    if plan.each is None or plan.level is None:
        return plan.spec
    column = match_column(table.columns, plan.each)  # none, if an expression defines it
    name = typed_name(column) if column else f"`{plan.each}`"
    for opening, closing in _QUOTES.items():
        if closing not in plan.level:
            condition = f"{name} == {opening}{plan.level}{closing}"
            return replace(plan.spec, where=(*plan.spec.where, condition))
    raise InputError(f"The value {plan.level!r} holds every kind of quote. Respell it in the data.")
