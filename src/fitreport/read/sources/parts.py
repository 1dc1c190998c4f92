"""A source as the files, downloads and queries that make up its table."""

import contextlib
import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from fitreport.read.sources import urls

if TYPE_CHECKING:
    import pandas as pd

STDIN = Path("-")
SQLITE_START = b"SQLite format 3\0"


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Data: TypeAlias = (
    "str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame | ArrowStream"
)


@dataclass(frozen=True)
class Part:
    name: str  # what reports and messages call it
    location: Path | str = field(repr=False)  # text is a URL, with its secrets
    partition: tuple[tuple[str, str], ...] = ()  # the key=value folders that it lies in
    fetched: Path | bytes | None = field(default=None, repr=False)  # by a build, beforehand

    @property
    def is_query(self) -> bool:
        if not isinstance(self.location, Path):
            return not urls.is_web(self.location)
        with contextlib.suppress(OSError):
            if self.location != STDIN and self.location.is_file():
                with self.location.open("rb") as file:
                    return file.read(len(SQLITE_START)) == SQLITE_START
        return False

    @property
    def file(self) -> Path | None:
        """The file whose bytes are its content; None for a download or a query."""
        return self.location if isinstance(self.location, Path) and not self.is_query else None


@dataclass(frozen=True)
class Source:
    name: str
    given: tuple[str, ...]  # DATA as a report's command prints it
    parts: tuple[Part, ...]
    stacked: bool = False  # even with one part, since tomorrow there may be more
    notes: tuple[str, ...] = ()

    def sha256(self, hashes: Mapping[str, str]) -> str:
        """From its parts' hashes by name. A stack's is that of the list which sha256sum prints."""
        if not self.stacked:
            return hashes[self.parts[0].name]
        listing = "".join(f"{sha256}  {name}\n" for name, sha256 in hashes.items())
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
