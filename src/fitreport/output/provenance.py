"""Telling the files that fitreport wrote from everyone else's, by what is inside them."""

import contextlib
import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from fitreport.errors import InputError
from fitreport.version import __version__

# A template's copy of a report's tag has {{ version }} where this has digits.
_TAG = r'<meta name="generator" content="fitreport( \d[^"]*)?">'
_PLACES_FOR_TAG = (r"(?i)<head(\s[^>]*)?>\n?", r"(?i)\A(\s*<!doctype[^>]*>\n?)?")
_JSON = re.compile(rb'\{\r?\n "schema": \d+,\r?\n "summary": \[')
_OBJECT_STREAM = re.compile(rb"/Type /ObjStm[^>]*>>\s*stream\r?\n")
_FIGURE_HEAD = 2_000  # bytes of a PNG that come before its pixels, at most
# A CSV has no place for a mark, but a spreadsheet saves this header again without the quotes.
_ROWS = re.compile(
    rb'\xef\xbb\xbf(?:(?:"[^"]*")+,)*"predicted[^"]*","low[^"]*","high[^"]*",'
    rb'(?:"residual[^"]*",)?"note[^"]*"\r?\n'
)
_SEAL = b"fitreport sha256 "
_SEAL_LENGTH = len(_SEAL) + 64
PARQUET_KEY = b"written by fitreport"


def protect_others(paths: Iterable[Path]) -> list[Path]:
    """The paths that hold an earlier file of ours. One that holds anyone else's is an error."""
    earlier = [path for path in paths if _has_content(path)]
    if others := [path for path in earlier if not is_ours(path)]:
        one = len(others) == 1
        named = ", ".join(f"'{path}'" for path in others)
        raise InputError(
            f"{named} {'was' if one else 'were'} not written by fitreport, so nothing was "
            f"replaced. Move {'it' if one else 'them'}, or choose another name or output folder."
            + " A file that Word or Excel has saved counts as yours."
            * any(path.suffix in (".docx", ".xlsx", ".csv") for path in others)
        )
    return earlier


def tagged(page: str) -> str:
    """With our generator tag, whatever the template. WeasyPrint makes the first one /Creator."""
    page = re.sub(rf"{_TAG}\n?", "", page, count=1)
    place = next(found.end() for where in _PLACES_FOR_TAG if (found := re.search(where, page)))
    tag = f'<meta name="generator" content="fitreport {__version__}">\n'
    return page[:place] + tag + page[place:]


def figure_mark(file_name: str) -> str:
    """What a figure carries inside it, to tell it from a user's own file or renamed copy."""
    return f"fitreport figure {file_name};"


def sealed(archive: bytes) -> bytes:
    """A Word or Excel file with its own hash as the zip's comment, so that an edit shows."""
    body = archive[:-2] + _SEAL_LENGTH.to_bytes(2, "little")  # a zip ends with the comment's length
    return body + _SEAL + hashlib.sha256(body).hexdigest().encode()


def is_ours(path: Path) -> bool:
    content = _content(path)
    if content.startswith(b"\x89PNG"):
        return figure_mark(path.name).encode(errors="replace") in content[:_FIGURE_HEAD]
    if content.startswith(b"%PDF"):
        return b"/Creator (fitreport " in _pdf_objects(content)
    if content.startswith(b"PK"):
        return content == sealed(content[:-_SEAL_LENGTH])
    if content.startswith(b"PAR1"):
        return PARQUET_KEY in content[-8 - int.from_bytes(content[-8:-4], "little") :]
    if _JSON.match(content) or _ROWS.match(content):
        return True
    return _is_our_page(content) or _is_our_message(content)


def _is_our_page(content: bytes) -> bool:
    head = content.partition(b"</head>")[0]
    found = re.search(_TAG.encode(), head)
    # The index of release 0.1.0 has no version in its tag, so a copy of its template has none.
    return found is not None and bool(found[1] or not re.search(rb"\{[{%]", head))


def _is_our_message(content: bytes) -> bool:
    headers = re.split(rb"\r?\n\r?\n", content, maxsplit=1)[0]
    return b'boundary="=_fitreport_0_"' in headers and not re.search(rb"(?m)^Received:", headers)


def _pdf_objects(content: bytes) -> bytes:
    """Those of a PDF as WeasyPrint left it. A reader's comments are saved after a first end."""
    found = _OBJECT_STREAM.search(content)
    if found and content.count(b"startxref") == 1:
        with contextlib.suppress(zlib.error):
            objects = zlib.decompressobj().decompress(content[found.end() :], 100_000_000)
            return objects if b"/Producer (WeasyPrint " in objects else b""
    return b""


def _has_content(path: Path) -> bool:
    real = Path(os.path.realpath(path))  # new/../a.pdf is a.pdf, once writing has made new/
    with contextlib.suppress(OSError):
        return real.is_file() and real.stat().st_size > 0
    return False


def _content(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        if _has_content(path):
            return Path(os.path.realpath(path)).read_bytes()
    return b""
