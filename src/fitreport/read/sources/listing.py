"""The tables in a folder, or those that match a glob, in natural order."""

import contextlib
import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from fitreport.errors import InputError

TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".gz"}
    | {".jsonl", ".ndjson", ".sav", ".zsav", ".dta", ".sas7bdat", ".xpt", ".arrow", ".feather"}
)
_FOLDER_SUFFIXES = TABLE_SUFFIXES | {".txt", ".tab", ".dat", ".json", ".zip", ".pq", ".parq"}
_WILDCARD = re.compile(r"[*?\[]")
_BYSTANDER = re.compile(
    r"\..*|~\$.*"  # hidden, or what Excel leaves beside an open workbook
    r"|_(SUCCESS|(common_)?metadata|(started|committed)_.*)"  # Spark's
    r"|.*(\.(pdf|png|eml|docx)|-(wal|shm|journal))"  # a report's files, and SQLite's helpers
)
_ABOUT = re.compile(r"(read_?me|licen[cs]e)\b", re.I)
_OUR_START = re.compile(rb'\A\{\r?\n "schema": \d+,\r?\n "summary"|"generator" content="fitreport')
_OUR_ROWS = re.compile(rb'\xef\xbb\xbf"[^\n]*,"predicted[^"]*","low')
_OUR_END = re.compile(rb"(?s)/sheet2\.xml.*fitreport sha256 \w{64}\Z")  # scores have one sheet
_GLANCE = 16_384  # bytes
_TABLE_LOGS = ("_delta_log", ".hoodie", "metadata/*.metadata.json")


def split_glob(text: str) -> tuple[str, str]:
    """The folder before the first wildcard, and the pattern under it, which may be empty."""
    steps = Path(text).parts
    wild = next((at for at, step in enumerate(steps) if _WILDCARD.search(step)), len(steps))
    return str(Path(*steps[:wild])), "/".join(steps[wild:])


def matching(folder: Path, pattern: str) -> list[Path]:
    """As paths from the folder. JSON and HTML count only where the pattern asks for them."""
    found = map(Path, glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    unasked = {".json", ".html"} - {Path(pattern).suffix}
    return _in_order(
        path
        for path in found
        if path.suffix not in unasked
        and not (folder / path).is_dir()
        and (_is_data(folder / path) or (pattern.endswith("_rows.csv") and _is_ours(folder / path)))
    )


def in_folder(folder: Path) -> tuple[list[Path], list[str]]:
    """Its tables, as paths from it, and a note on whatever else it holds."""
    if any(next(folder.glob(log), None) for log in _TABLE_LOGS):
        raise InputError(
            f"'{folder}' is a Delta, Iceberg or Hudi table, whose files include rows that have "
            "been deleted. Export its current rows, or query it through a database."
        )
    tables, others = _walk(folder, Path(), partitions_only=True)
    if not tables:
        tables, others = _walk(folder, Path(), partitions_only=False)
    kinds = sorted({"subfolders" if (folder / p).is_dir() else f"*{p.suffix}" for p in others})
    note = f"Not read, as no tables: {len(others):,} more in the folder ({', '.join(kinds[:6])})."
    return _in_order(tables), [note] * bool(others)


def _walk(root: Path, under: Path, partitions_only: bool) -> tuple[list[Path], list[Path]]:
    tables, others = [], []
    try:
        entries = list(os.scandir(root / under))
    except OSError as error:
        raise InputError(f"Cannot read '{root / under}': {error.strerror}. Check it.") from None
    for entry in entries:
        path = under / entry.name
        if entry.is_dir():
            if entry.name.startswith((".", "_")) and "=" not in entry.name:
                continue
            if "=" in entry.name or not (partitions_only or entry.is_symlink()):
                more, rest = _walk(root, path, partitions_only)
                tables += more
                others += rest
            elif any(map(_is_table, (root / path).rglob("*.*"))):
                others.append(path)
        elif _is_table(root / path):
            tables.append(path)
        elif _is_data(root / path) and not _ABOUT.match(entry.name):
            others.append(path)
    return tables, others


def _is_table(path: Path) -> bool:
    # Hive's parts have no ending.
    known = path.suffix.lower() in _FOLDER_SUFFIXES or ("=" in path.parent.name and not path.suffix)
    return known and not _ABOUT.match(path.name) and _is_data(path)


def _is_data(path: Path) -> bool:
    bystander = _BYSTANDER.fullmatch(path.name) or path.parent.name == ".fitreport"
    return not (bystander or _is_ours(path))


def _is_ours(path: Path) -> bool:
    """A report's file, which the next report must not take for more data."""
    if path.name.endswith((".json", ".html", ".xlsx", "_rows.csv")) and path.is_file():
        with contextlib.suppress(OSError), path.open("rb") as file:
            if path.suffix == ".csv":
                return bool(_OUR_ROWS.match(file.read(_GLANCE)))
            if path.suffix == ".xlsx":
                file.seek(max(path.stat().st_size - _GLANCE, 0))
                return bool(_OUR_END.search(file.read()))
            return bool(_OUR_START.search(file.read(4_096)))
    return False


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """part-2 comes before part-10."""
    return sorted(
        paths, key=lambda p: ([re.sub(r"\d+", lambda n: n[0].zfill(30), s) for s in p.parts], p)
    )
