"""How each report of a build ended."""

import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from fitreport.build.planning.plan import Plan
from fitreport.build.stored.state import Record
from fitreport.errors import Exit, InputError


@dataclass(frozen=True)
class Failure:
    message: str
    status: Exit = Exit.UNUSABLE
    trace: str = ""  # for the log, of a fault in fitreport

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, InputError):
            return cls(str(error))
        if isinstance(error, MemoryError):
            return cls("There is not enough memory. Use fewer --jobs, or a smaller table.")
        return cls(
            f"A fault in fitreport itself ({type(error).__name__}). The build's log has the "
            "details; please report them.",
            Exit.FAULT,
            "".join(traceback.format_exception(error)),
        )


@dataclass
class Fate:
    plan: Plan
    record: Record | None  # its last good build, which may be this one
    failure: Failure | None = None
    built: bool = False
    missed: Mapping[str, str] = field(default_factory=dict)  # why each address got no mail

    @property
    def status(self) -> Exit:
        if self.failure is not None:
            return self.failure.status
        if self.missed:
            return Exit.UNDELIVERED
        found = self.record and self.record.snapshot
        warned = found and (found.warnings or found.open_warnings)
        return Exit.WARNED if warned and self.plan.spec.fail_on_warning else Exit.DONE


def overall(statuses: Iterable[Exit]) -> Exit:
    return min(filter(None, statuses), default=Exit.DONE)


class Watcher(Protocol):
    """Whoever shows the build's progress."""

    def started(self, reports: int) -> None: ...
    def finished(self, fate: Fate) -> None: ...
    def tell(self, news: str) -> None: ...
    def warn(self, problem: str) -> None: ...
