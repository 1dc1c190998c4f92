"""Getting a file's bytes, unpacked, and telling which kind of file they are."""

import gzip
import hashlib
import io
import os
import sys
import zipfile
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from fitreport.errors import InputError, did_you_mean
from fitreport.limits import MAX_BYTES
from fitreport.read.wording import listed

Format = Literal["text", "workbook", "parquet"]

_BLOCK = 1 << 22
_MOST_WRAPPINGS = 3
_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".gz"}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_OTHER_FILES = {
    "a PDF": (b"%PDF-",),
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "an SQLite database": (b"SQLite format 3",),
    "an archive other than zip or gzip": (b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a"),
    "an Arrow, SPSS or Stata file": (b"ARROW1", b"$FL2", b"<stata_dta>"),
    "a web page or XML": (b"<!DOCTYPE", b"<!doctype", b"<html", b"<HTML", b"<?xml", b"<table"),
    "JSON": (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"),
    "a Git LFS pointer": (b"version https://git-lfs",),
}


@dataclass(frozen=True)
class Source:
    name: str
    sha256: Future[str]  # computed meanwhile, on another core
    format: Format
    notes: tuple[str, ...]


def read_source(path: str | os.PathLike[str]) -> tuple[Source, bytes]:
    name = "stdin" if os.fspath(path) == "-" else Path(path).name
    data = _read_stdin() if os.fspath(path) == "-" else _read_file(Path(path))
    hasher = ThreadPoolExecutor(1)
    sha256 = hasher.submit(lambda raw: hashlib.sha256(raw).hexdigest(), data)
    hasher.shutdown(wait=False)
    notes: list[str] = []
    for _ in range(_MOST_WRAPPINGS):
        try:
            inner = _unpacked(name, data, notes)
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, UnicodeError):
            raise InputError(
                f"'{name}' is damaged, cut short or protected by a password. Unpack it, or save "
                "it again."
            ) from None
        if inner is None:
            return Source(name, sha256, _format(name, data), tuple(notes)), data
        data = inner
    raise InputError(f"'{name}' is an archive within archives. Unpack it first.")


def _read_stdin() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return _read_within_limit("stdin", sys.stdin.buffer)


def _read_file(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"'{path}' is a folder. Name a file in it.")
        if path.is_file():
            _check_size(path.name, path.stat().st_size)
            return path.read_bytes()
        with path.open("rb") as stream:
            return _read_within_limit(path.name, stream)
    except FileNotFoundError:
        beside = [str(other) for other in path.parent.glob("*.*")]
        near = [other for other in beside if did_you_mean(path.stem, [Path(other).stem])]
        hint = did_you_mean(str(path), near) or " Check the name and the folder."
        raise InputError(f"There is no such file: '{path}'.{hint}") from None
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the file.") from None


def _read_within_limit(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    whole = io.BytesIO()
    while block := stream.read(_BLOCK):
        whole.write(block)
        _check_size(name, whole.tell())
    return whole.getvalue()


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"'{name}' holds more than the limit of {MAX_BYTES:,} bytes, counted unpacked. "
            "Save only the rows and columns that are needed."
        )


def _unpacked(name: str, data: bytes, notes: list[str]) -> bytes | None:
    """What an archive holds; None for anything else, including a workbook."""
    if data.startswith(b"\x1f\x8b"):
        # Counting first, and keeping nothing, refuses a bomb without the memory to hold it.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            size = 0
            while block := stream.read(_BLOCK):
                size += len(block)
                _check_size(name, size)
        return gzip.decompress(data)
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _WORKBOOK_PARTS & set(archive.namelist()):
            _check_size(name, sum(member.file_size for member in archive.infolist()))
            return None
        member = _only_table(name, archive)
        _check_size(name, member.file_size)
        notes.append(f"The table is '{member.filename}' in the archive.")
        with archive.open(member) as packed:
            return packed.read(member.file_size + 1)


def _only_table(name: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    if "[Content_Types].xml" in archive.namelist():
        raise InputError(f"'{name}' is a document, not a table. Save its table as CSV or xlsx.")
    files = {
        PurePosixPath(member.filename.lower()): member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    }
    tables = [member for path, member in files.items() if path.suffix in _TABLE_SUFFIXES] or [
        member for path, member in files.items() if path.stem not in ("readme", "license")
    ]
    if not tables:
        raise InputError(f"The archive '{name}' is empty: it holds no table. Check the export.")
    if len(tables) > 1:
        names = listed([member.filename for member in tables])
        raise InputError(f"'{name}' holds several files: {names}. Unpack it and name one.")
    return tables[0]


def _format(name: str, data: bytes) -> Format:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if data.startswith(b"PAR1\x15"):
        return "parquet"
    start = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    for kind, beginnings in _OTHER_FILES.items():
        if start.startswith(beginnings):
            raise InputError(f"'{name}' is {kind}, not a table. Save the table as CSV or xlsx.")
    return "text"
