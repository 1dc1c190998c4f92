"""The data of one build: listed once, waited for, fetched once, and known by its content."""

import contextlib
import hashlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fitreport.build.fate import Failure
from fitreport.build.gathering import settling
from fitreport.build.making.workers import Runner
from fitreport.build.planning.plan import Plan
from fitreport.errors import InputError
from fitreport.output.files import file_sha256
from fitreport.read.sources.locations import Locations
from fitreport.read.sources.parts import Part, Source
from fitreport.spec import Spec

_MOST_WAITS = 5  # each for the files that have come to a folder during the one before

Key = tuple[Locations, Spec]


@dataclass(frozen=True)
class Fetch:
    """A job for a worker, so that a driver's crash fails only the reports that need it."""

    part: Part
    spec: Spec

    def __call__(self) -> bytes:
        from fitreport.read.sources.fetch import fetch

        return fetch(self.part, self.spec)


@dataclass(frozen=True)
class Found:
    source: Source  # with its downloads and queries fetched
    sha256: str
    stamps: dict[Path, settling.Stamp]  # of its files, from before they are read

    @property
    def modified(self) -> float | None:
        return max((stamp[1] / 1e9 for stamp in self.stamps.values() if stamp), default=None)


class Sources:
    """Every report of a source sees the same rows, however the source changes meanwhile."""

    def __init__(self, runner: Runner, cleanup: contextlib.ExitStack) -> None:
        self._runner = runner
        self._spool = cache(
            lambda: Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="fitreport-")))
        )
        self._found: dict[Key, Found | Failure] = {}

    def __getitem__(self, plan: Plan) -> Found | Failure:
        return self._found[_key(plan)]

    def get(self, plan: Plan) -> Found | Failure | None:
        return self._found.get(_key(plan))

    def gather(self, plans: Sequence[Plan], built: set[str], tell: Callable[[str], None]) -> None:
        """`built` has the hashes of the data that earlier builds have used."""
        listed, busy = _settled(list(dict.fromkeys(map(_key, plans))), built, tell)
        sources = {key: source for key, source in listed.items() if isinstance(source, Source)}
        stamps = {key: _stamps(source) for key, source in sources.items()}
        wanted = (_job(p, key) for key, s in sources.items() for p in s.parts if p.file is None)
        fetched = dict(self._fetch(list(dict.fromkeys(wanted))))
        hash_of = cache(file_sha256)

        def found(key: Key, source: Source) -> Found | Failure:
            parts, hashes = [], {}
            for part in source.parts:
                if (file := part.file) in busy:
                    return Failure.of(settling.unsettled(file))
                got = (None, hash_of(file)) if file else fetched.get(_job(part, key))
                if got is None or isinstance(got, Failure):
                    return got or Failure.of(settling.unsettled(Path(part.name)))
                parts.append(replace(part, fetched=got[0]))
                hashes[part.name] = got[1]
            return Found(replace(source, parts=tuple(parts)), source.sha256(hashes), stamps[key])

        self._found = {k: s if isinstance(s, Failure) else found(k, s) for k, s in listed.items()}

    def require_settled(self, plan: Plan) -> None:
        """Asked after the work, since a writer may only have paused."""
        found = self[plan]
        if isinstance(found, Found) and found.stamps:
            now = _stamps(plan.data.source())
            if changed := set(now.items()) ^ set(found.stamps.items()):
                raise settling.unsettled(min(path for path, _ in changed))

    def _fetch(
        self, jobs: list[Fetch]
    ) -> Iterator[tuple[Fetch, tuple[Path | bytes, str] | Failure]]:
        for place, content in self._runner.run(jobs):
            yield jobs[place], content if isinstance(content, Failure) else self._kept(content)

    def _kept(self, content: bytes) -> tuple[Path | bytes, str] | Failure:
        """Where workers can get it, and its hash. Not in the output folder, which is published."""
        sha256 = hashlib.sha256(content).hexdigest()
        if not self._runner.is_local:
            return content, sha256
        try:
            (path := self._spool() / sha256).write_bytes(content)
        except OSError as error:
            return Failure(
                f"The fetched data cannot be stored: {error.strerror}. Make room in the temporary "
                "folder, or name another in TMPDIR."
            )
        return path, sha256


def _key(plan: Plan) -> Key:
    spec = plan.spec
    return plan.data, Spec(table=spec.table, query=spec.query, timeout=spec.timeout)


def _job(part: Part, key: Key) -> Fetch:
    return Fetch(part, key[1] if part.is_query else Spec(timeout=key[1].timeout))


def _settled(
    keys: list[Key], built: set[str], tell: Callable[[str], None]
) -> tuple[dict[Key, Source | Failure], set[Path]]:
    """Each source once its files are still, and the files that never were."""
    waited: set[Path] = set()
    busy: set[Path] = set()
    for waits in range(_MOST_WAITS + 1):
        listed = {key: _listed(key) for key in keys}
        new = {path for source in listed.values() for path in _new_files(source, built)} - waited
        if not new or busy or waits == _MOST_WAITS:
            break
        busy, waited = settling.wait_for(new, tell), waited | new
    return listed, busy | new


def _listed(key: Key) -> Source | Failure:
    try:
        source = key[0].source(key[1].table)
        for path in _stamps(source):
            if path.exists() and not path.is_file():
                raise InputError(f"'{path}' is a pipe or a device. Save the data as a file.")
    except Exception as error:
        return Failure.of(error)
    return source


def _new_files(source: Source | Failure, built: set[str]) -> list[Path]:
    """Data that has been built before is whole, so an idle build waits for nothing."""
    if isinstance(source, Failure):
        return []
    recent = list(filter(settling.is_recent, _stamps(source)))
    hashes = {p.name: file_sha256(p.file) if p.file else "" for p in source.parts if recent}
    return recent if recent and source.sha256(hashes) not in built else []


def _stamps(source: Source) -> dict[Path, settling.Stamp]:
    return {file: settling.stamp(file) for part in source.parts if (file := part.file)}
