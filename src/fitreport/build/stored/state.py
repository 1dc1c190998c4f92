"""What one build leaves for the next. docs/builds.md describes the file.

A later release may add fields with defaults. Any other change needs a new FORMAT and a conversion
from this one, which the fixture state-1.json holds it to.
"""

import contextlib
import hashlib
import json
import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

FORMAT = 1
FOLDER = ".fitreport"
WRITER = "build"  # marks the drafts of its files

Estimates = dict[str, list[float | None]]  # by name: the value, and its interval's ends
History = list[tuple[str, Estimates]]  # each past build's date and leading effects


@dataclass(frozen=True)
class Snapshot:
    """As much of a result as it takes to say what changed."""

    headline: str
    response: str
    rows_used: int
    rows_unusable: int
    columns: list[str]
    estimates: Estimates  # of the typed model's terms
    warnings: dict[str, str]  # the checks that warn of the typed model: each name's title
    digest: str  # of the numbers; another digest is a new result
    reversal: bool = False  # within groups
    cautions: int = 0  # on page one
    effects: Estimates | None = None  # the answer's, unless it is the typed model
    on_card: dict[str, str] | None = None  # the checks that still warn of the answer, if known

    @property
    def open_warnings(self) -> dict[str, str]:
        return self.warnings if self.on_card is None else self.on_card


@dataclass(frozen=True)
class Record:
    """A report's last good build."""

    origin: str
    recipe: str
    data_sha256: str
    data_changed: float  # seconds since 1970
    stale: bool
    dated: str  # ISO 8601
    files: dict[str, str]  # the SHA-256 of each, by its path from the output folder
    snapshot: Snapshot
    material: bool
    notes: list[str]
    mailed: list[str]  # marks of the addresses that have had the latest news
    unmailed_notes: list[str]  # material changes that not everyone has had
    source: str = ""  # a digest of the data's place and of the selection from it
    owner: str = ""  # its TOML file, by its path from the output folder
    index_notes: list[str] = field(default_factory=list)  # `notes`, without any level's name
    baseline: Snapshot | None = None  # the first result or last material one, unless that is this
    baseline_dated: str = ""
    history: History = field(default_factory=list)
    release: str = ""  # of fitreport


@dataclass
class State:
    reports: dict[str, Record] = field(default_factory=dict)
    levels: dict[str, list[str]] = field(default_factory=dict)  # of `each`, by its inputs' digest
    notified: list[str] = field(default_factory=list)  # marks of an address with a current problem
    index: list[str] = field(default_factory=list)  # digests of what went into it, and of the file

    def to_bytes(self) -> bytes:
        content = {"format": FORMAT, "sha256": digest(self), **vars(self)}
        return json.dumps(content, default=vars).encode()


def main_course(history: History) -> tuple[str, list[tuple[str, float, float, float]]]:
    """The latest main effect's name, and its date, value and interval in each build that had it."""
    name, found = next(iter(history[-1][1]), "") if history else "", []
    for dated, effects in history:
        value, low, high = effects.get(name, (None,) * 3)
        if value is not None and low is not None and high is not None:
            found.append((dated, value, low, high))
    return name, found


def state_path(home: Path) -> Path:
    return home / FOLDER / "state.json"


def letter_path(home: Path, name: str) -> Path:
    """Where a report's email waits, without its addresses, for whoever has not had it."""
    return home / FOLDER / f"{name}.letter"


def answer_path(home: Path, name: str) -> Path:
    """Where a report's answer waits to be tested on the next build's new rows."""
    return home / FOLDER / f"{name}.answer"


def relative(path: Path, folder: Path) -> str:
    """A path as the state holds it."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def read_state(home: Path) -> State | None:
    """None if it is missing, damaged, or in the format of a later release."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        content = dict(json.loads(state_path(home).read_bytes()))
        # The checksum vouches for every type and value below.
        if content.pop("format") == FORMAT and content.pop("sha256") == digest(content):
            for name, record in content["reports"].items():
                for key in filter(record.get, ("snapshot", "baseline")):
                    record[key] = Snapshot(**_known(Snapshot, record[key]))
                content["reports"][name] = Record(**_known(Record, record))
            return State(**_known(State, content))
    return None


def _known(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    return {item.name: values[item.name] for item in fields(kind) if item.name in values}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=vars, sort_keys=True).encode()).hexdigest()


def mark(*parts: str) -> str:
    """Stands in for an address, since the output folder is often published."""
    return digest([part.lower() for part in parts])[:24]
