"""Unpacking a file's bytes, and telling which kind of file they are."""

import gzip
import hashlib
import io
import re
import zipfile
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from fitreport.errors import InputError
from fitreport.read.sizes import BLOCK_BYTES, check_size
from fitreport.read.sources.listing import TABLE_SUFFIXES
from fitreport.read.sources.parts import SQLITE_START
from fitreport.read.wording import listed

Format = Literal[
    "text",
    "workbook",
    "html",
    "json",
    "parquet",
    "arrow",
    "sqlite",
    "SPSS",
    "Stata",
    "SAS",
    "XPORT",
]

_MOST_WRAPPINGS = 3
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_BINARY_STARTS: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "arrow": rb"ARROW1\0",
    "sqlite": SQLITE_START,
    "SPSS": rb"\$FL[23]@",
    "Stata": rb"<stata_dta>|[h-s][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "XPORT": rb"HEADER RECORD\*{7}LIB",
}
_TEXT_STARTS: dict[Format, bytes] = {
    "json": rb'\{\s*("[^"]*"\s*:|\}\s*$)|\[\s*(\{|\]\s*$|\[\s*["\d-])|\[[\r\n]',
    "html": rb"(?is)<(!doctype|\?xml|(html|head|meta|style)[\s>]|([a-z!].*<)?table[\s>])",
}
_OTHER_FILES = {
    "a PDF": (b"%PDF-",),
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "an archive other than zip or gzip": (b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a"),
    "a Git LFS pointer": (b"version https://git-lfs",),
}


@dataclass(frozen=True)
class Unpacked:
    sha256: Future[str]  # computed meanwhile, on another core
    format: Format
    notes: tuple[str, ...]


def unpack(name: str, data: bytes) -> tuple[Unpacked, bytes]:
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
            return Unpacked(sha256, _format(name, data), tuple(notes)), data
        data = inner
    raise InputError(f"'{name}' is an archive within archives. Unpack it first.")


def _unpacked(name: str, data: bytes, notes: list[str]) -> bytes | None:
    """What an archive holds; None for anything else, including a workbook."""
    if data.startswith(b"\x1f\x8b"):
        # Counting first, and keeping nothing, refuses a bomb without the memory to hold it.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            size = 0
            while block := stream.read(BLOCK_BYTES):
                size += len(block)
                check_size(name, size)
        return gzip.decompress(data)
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _WORKBOOK_PARTS & set(archive.namelist()):
            check_size(name, sum(member.file_size for member in archive.infolist()))
            return None
        member = _only_table(name, archive)
        check_size(name, member.file_size)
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
    tables = [member for path, member in files.items() if path.suffix in TABLE_SUFFIXES] or [
        member for path, member in files.items() if path.stem not in ("readme", "license")
    ]
    if not tables:
        raise InputError(f"The archive '{name}' is empty: it holds no table. Check the export.")
    if len(tables) > 1:
        names = listed([member.filename for member in tables])
        raise InputError(f"'{name}' holds several files: {names}. Unpack it and name one.")
    return tables[0]


def _format(name: str, data: bytes) -> Format:
    # Without its zero bytes, the start of UTF-16 reads like ASCII.
    start = data[:2_000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lstrip()
    for starts, text in ((_BINARY_STARTS, data), (_TEXT_STARTS, start)):
        for format, pattern in starts.items():
            if re.match(pattern, text):
                return format
    for kind, beginnings in _OTHER_FILES.items():
        if data.startswith(beginnings):
            raise InputError(f"'{name}' is {kind}, not a table. Save the table as CSV or xlsx.")
    return "text"
