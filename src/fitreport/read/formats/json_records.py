"""JSON as a table: a list of records, perhaps inside an object, or one record on each line."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fitreport.errors import InputError, NoRows
from fitreport.read.formats.arrow import as_frame
from fitreport.read.formats.frames import frame_layout
from fitreport.read.formats.records import BATCH_ROWS, array_of, one_array
from fitreport.read.layout import Layout
from fitreport.read.sizes import check_shape
from fitreport.read.wording import listed

_LINES_NAME = re.compile(r"(?i)\.(jsonl|ndjson)(\.gz)?'$")
_DEEPEST = 8  # an object further in stays one cell
_MORE_PAGES = {"next", "nextpage", "nextpagetoken", "nextcursor", "nexturl", "nextlink", "hasmore"}

Record = dict[str, Any]


def read_json(place: str, text: str, key: str | None) -> Layout:
    if _LINES_NAME.search(place) and text.lstrip().startswith("{"):
        return _from_lines(place, text)  # a single record may hold a list that is no table
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _damaged(place, error.lineno, error.msg) from None
        return _from_lines(place, text)
    except (ValueError, RecursionError):
        raise _damaged(place, 1, "it is nested too deep, or a number is too long") from None
    if not isinstance(document, dict):
        return _layout(place, _batches(place, document))
    if (columns := _as_columns(document)) is not None:
        table = pa.table({name: array_of(values) for name, values in columns.items()})
        return frame_layout(place, as_frame(table))
    lists = dict(_lists_of_records(document))
    if not lists and "\n" not in text.strip():
        return _from_lines(place, text)  # of which there is one
    key = _chosen(place, lists, key)
    if _has_more_pages(document):
        raise InputError(f"{place} is only one page of several. Ask for all the rows at once.")
    layout = _layout(place, _batches(place, lists[key]))
    return replace(layout, notes=[f"The table is '{key}' in the JSON.", *layout.notes])


def _from_lines(place: str, text: str) -> Layout:
    lines = text.split("\n")  # not splitlines, which also splits at characters inside strings
    numbers = [number for number, line in enumerate(lines, 1) if line.strip()]

    def parsed(number: int) -> Record:
        try:
            record = json.loads(lines[number - 1])
        except (ValueError, RecursionError) as error:
            raise _damaged(place, number, getattr(error, "msg", "it cannot be parsed")) from None
        if not isinstance(record, dict):
            raise _damaged(place, number, "it is no record")
        return record

    def batches() -> Iterator[list[Record]]:
        for start in range(0, len(numbers), BATCH_ROWS):
            yield list(map(parsed, numbers[start : start + BATCH_ROWS]))

    return replace(_layout(place, batches()), lines=np.array(numbers, np.int64))


def _batches(place: str, records: object) -> Iterator[list[Record]]:
    if not isinstance(records, list) or set(map(type, records)) - {dict}:
        raise _not_a_table(place)
    for start in range(0, len(records), BATCH_ROWS):
        yield records[start : start + BATCH_ROWS]


def _layout(place: str, batches: Iterator[list[Record]]) -> Layout:
    chunks: dict[str, list[Any]] = {}
    rows = 0
    for records in batches:
        found = dict(_columns(place, records, "", rows))
        for name in {**chunks, **found}:
            column = chunks.setdefault(name, [pa.nulls(rows)] if rows else [])
            column.append(found[name] if name in found else pa.nulls(len(records)))
        rows += len(records)
        check_shape(place, rows, len(chunks))
    if not rows:
        raise NoRows(f"{place} is empty: it has no rows of data. Check the export.")
    return frame_layout(place, as_frame(pa.table({n: one_array(c) for n, c in chunks.items()})))


def _columns(
    place: str, records: Sequence[Record], prefix: str, before: int
) -> Iterator[tuple[str, Any]]:
    """An object inside a record gives columns such as address.city."""
    keys = dict.fromkeys(chain.from_iterable(records))
    check_shape(place, before + len(records), len(keys))
    for key in keys:
        values = [record.get(key) for record in records]
        name = (prefix + key).encode(errors="replace").decode()
        if dict in set(map(type, values)) and prefix.count(".") < _DEEPEST:
            inner = [value if isinstance(value, dict) else {} for value in values]
            yield from _columns(place, inner, f"{name}.", before)
            values = [None if isinstance(value, dict) else value for value in values]
            if values.count(None) == len(values):
                continue
        yield name, array_of(values)


def _as_columns(document: Record) -> dict[str, list[Any]] | None:
    """The other shapes that pandas and R write: by column, or as "columns" with "data"."""
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and set(map(type, rows)) == {list}:
        distinct = {name for name in names if isinstance(name, str)}
        if set(map(len, rows)) != {len(names)} or len(distinct) < len(names):
            return None
        return {name: [row[at] for row in rows] for at, name in enumerate(names)}
    parts = list(document.values())
    if parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if not all(map(str.isdigit, parts[0])):
            return None
        parts = [[part[row] for row in parts[0]] for part in parts]
    is_flat = all(isinstance(part, list) and dict not in map(type, part) for part in parts)
    if len(parts) > 1 and is_flat and len(set(map(len, parts))) == 1:
        return dict(zip(document, parts, strict=True))
    return None


def _lists_of_records(document: Record, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, list) and (not value or isinstance(value[0], dict)):
            yield prefix + key, value
        elif isinstance(value, dict) and prefix.count(".") < _DEEPEST and key != "schema":
            yield from _lists_of_records(value, f"{prefix}{key}.")


def _chosen(place: str, lists: dict[str, list[Any]], typed: str | None) -> str:
    if not lists:
        raise _not_a_table(place)
    filled = [key for key, records in lists.items() if records] or list(lists)[:1]
    if typed in lists or (typed is None and len(filled) == 1):
        return typed or filled[0]
    problem = "holds several lists of records" if typed is None else f"has no list '{typed}'"
    raise InputError(f"{place} {problem}. --table takes {listed(filled, 'or', 12)}.")


def _has_more_pages(document: Record) -> bool:
    inner = (value.items() for value in document.values() if isinstance(value, dict))
    return any(
        value and key.rpartition(".")[2].replace("_", "").lower() in _MORE_PAGES
        for key, value in chain(document.items(), *inner)
    )


def _not_a_table(place: str) -> InputError:
    return InputError(
        f"{place} is JSON, but not a table. It needs a list of records, or a record on each line."
    )


def _damaged(place: str, line: int, reason: str) -> InputError:
    return InputError(
        f"{place} is JSON that is damaged or cut off on line {line:,} ({reason}). Save it again."
    )
