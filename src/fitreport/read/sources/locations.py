"""DATA as it was typed, and the parts that it stands for at this moment."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from fitreport.errors import InputError, did_you_mean
from fitreport.limits import MAX_FILES
from fitreport.read.sources import listing, urls
from fitreport.read.sources.parts import STDIN, Part, Source

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_SQLITE_URL = re.compile(r"(?i)sqlite(?:\+(?:py|aio)sqlite)?:///(?:file:)?([^?]+).*")
_MOST_PRINTED = 100  # names in a report's command


@dataclass(frozen=True)
class Location:
    """One word of DATA: a URL, or a path with perhaps a pattern under it."""

    url: str = field(default="", repr=False)
    path: Path | None = field(default=None, repr=False)  # neither, if its variable is not set
    pattern: str = field(default="", repr=False)
    variable: str = ""  # that holds it
    folder_name: str = ""  # empty where no folder was typed
    is_mistyped: bool = False  # no file has this name, which looks as if it held a secret

    @classmethod
    def of(cls, text: str, base: Path) -> "Location":
        variable = ""
        if text.startswith("env:") and not os.path.lexists(base / text):
            if not re.fullmatch(r"[A-Za-z_]\w*", variable := text.removeprefix("env:")):
                raise InputError("env: takes the name of a variable, as in env:SALES_DB, no $.")
            if not (text := os.environ.get(variable, "").strip()):
                return cls(variable=variable)
        if "\0" in text or not text:
            raise InputError("The data must be a path or a URL, and is empty or holds a NUL.")
        if urls.scheme(text).partition("+")[0] == "sqlite":
            if not (file := _SQLITE_URL.fullmatch(text)):
                raise InputError("A SQLite URL is sqlite:///PATH. The path alone will do too.")
            return cls(path=base / unquote(file[1]), variable=variable)
        if urls.scheme(text):
            return cls(text, variable=variable)
        folder, pattern = listing.split_glob(text := os.path.expanduser(text))  # noqa: PTH111
        is_there = os.path.lexists(base / text)
        if not is_there and urls.may_hold_secret(text):
            return cls(path=base / text, variable=variable, is_mistyped=True)
        if is_there or not pattern:
            return cls("", base / text, "", variable, Path(text).parent.name)
        return cls("", base / folder, pattern, variable, Path(folder).name)

    @property
    def is_many(self) -> bool:
        return bool(self.pattern) or (self.path is not None and os.path.isdir(self.path))  # noqa: PTH112

    @property
    def shown(self) -> str:
        """Without its secrets, and like any file without its folder."""
        if self.variable:
            return f"env:{self.variable}"
        if self.is_mistyped:
            return "data"
        if self.path is None:
            return urls.shown(self.url)
        return self.pattern or Path(os.path.abspath(self.path)).name  # noqa: PTH100

    def name(self, table: str | None) -> str:
        if self.variable or (self.url and not urls.is_web(self.url)):
            return (
                (table or "").rpartition(".")[2]
                or self.variable
                or urls.last_name(self.url)
                or "query"
            )
        if self.url:
            return urls.last_name(self.url) or "download"
        if self.pattern:
            return _stack_name([re.split(r"[*?\[]", self.pattern)[0]], self.folder_name)
        return "stdin" if self.path == STDIN else self.shown

    def files(self) -> tuple[list[Path], list[str]]:
        """At least one, with notes on any that were passed over."""
        assert self.path is not None
        if not self.is_many:
            if self.path != STDIN and not os.path.lexists(self.path):
                raise self._absent("There is no such file:", _nearest(self.path))
            return [self.path], []
        if self.pattern:
            found, notes = listing.matching(self.path, self.pattern), list[str]()
        else:
            found, notes = listing.in_folder(self.path)
        if not found and self.pattern:
            raise self._absent("No file matches", " Check the pattern and the folder.")
        if not found:
            raise InputError(f"The folder '{self.path}' is empty: it holds no table. Check it.")
        return [self.path / path for path in found], notes

    def _absent(self, problem: str, hint: str) -> InputError:
        if self.variable or self.is_mistyped:
            what = f"the value of {self.variable}" if self.variable else "the name that was given"
            return InputError(
                f"{problem} {what}, which is not shown, as it may hold a secret. Check it; a URL "
                "starts like https:// or postgresql://."
            )
        return InputError(f"{problem} '{Path(self.path or '', self.pattern)}'.{hint}")


@dataclass(frozen=True)
class Locations:
    all: tuple[Location, ...]

    @classmethod
    def of(cls, data: Iterable[str | os.PathLike[str]], base: Path = Path()) -> "Locations":
        """Paths start from `base`. Nothing is opened, so a source that is down is no error yet."""
        return cls(tuple(Location.of(os.fspath(text), base) for text in data))

    @property
    def is_stacked(self) -> bool:
        return len(self.all) > 1 or self.all[0].is_many

    @property
    def paths(self) -> list[Path]:
        return [location.path for location in self.all if location.path is not None]

    def name(self, table: str | None = None) -> str:
        first, *others = self.all
        if not others:
            return first.name(table)
        names = [location.name(table).partition(".")[0] for location in self.all]
        together = all(other.folder_name == first.folder_name for other in others)
        return _stack_name(names, first.folder_name * together)

    def source(self, table: str | None = None) -> Source:
        found: dict[object, tuple[Path | str, str]] = {}  # a file that is named twice is read once
        notes, roots = [], []
        for one in self.all:
            if one.url:
                found[one.url] = one.url, one.shown
            elif one.path is None:
                raise InputError(
                    f"The environment variable {one.variable} is not set, or is empty. Put the "
                    "URL or the path of the data in it."
                )
            else:
                paths, passed_over = one.files()
                found |= {os.path.realpath(path): (path, "") for path in paths}
                notes += passed_over
                roots.append(os.path.abspath(one.path if one.is_many else one.path.parent))  # noqa: PTH100
        if len(found) > MAX_FILES:
            raise InputError(
                f"There are {len(found):,} files, more than the limit of {MAX_FILES:,}. Choose "
                "fewer, or merge them first."
            )
        root = _common_folder(roots)
        parts = tuple(_part(location, name, root) for location, name in found.values())
        if len({part.name for part in parts}) < len(parts):
            raise InputError(
                "Two of the URLs differ only in what is not shown, so their rows could not be told "
                "apart. Put each in a variable, and give those as env:NAME."
            )
        return Source(self.name(table), self._given(root), parts, self.is_stacked, tuple(notes))

    def _given(self, root: str) -> tuple[str, ...]:
        words = [
            one.shown
            if one.variable or one.path is None or len(self.all) == 1
            else Path(_from(root, one.path), one.pattern).as_posix()
            for one in self.all
        ]
        return (*words[:_MOST_PRINTED], *[urls.HIDDEN] * (len(words) > _MOST_PRINTED))


def _part(location: Path | str, shown: str, root: str) -> Part:
    if isinstance(location, str) or location == STDIN:
        return Part(shown or "stdin", location)
    name = _from(root, location)
    pairs = (map(unquote, step.split("=", 1)) for step in name.parts[:-1] if "=" in step[1:])
    partition = tuple((key, "" if value == _NULL_PARTITION else value) for key, value in pairs)
    return Part(name.as_posix(), location, partition)


def _common_folder(folders: Sequence[str]) -> str:
    try:
        return os.path.commonpath(folders)
    except ValueError:  # there are none, or they are on several drives
        return ""


def _from(root: str, path: Path) -> Path:
    return Path(os.path.relpath(path, root)) if root else path


def _stack_name(names: Sequence[str], folder: str) -> str:
    """The whole words that they all start with, as "sales" in sales_jan and sales_jun."""
    start = os.path.commonprefix(list(names))  # noqa: RUF071 (of text, not of paths)
    start = re.sub(r"[\W_]*[^\W_]*$" if names[1:] else r"[\W_]+$", "", start)
    is_telling = re.search(r"[^\W\d_]", start) and not re.search("[=/]", names[0])
    return start if is_telling else folder.strip(".") or "stacked"


def _nearest(path: Path) -> str:
    beside = glob.glob(f"{glob.escape(str(path.parent))}/*.*")  # noqa: PTH207 (which may raise)
    beside = [str(Path(other)) for other in beside]
    near = [other for other in beside if did_you_mean(path.stem, [Path(other).stem])]
    return did_you_mean(str(path), near) or " Check the name and the folder."
