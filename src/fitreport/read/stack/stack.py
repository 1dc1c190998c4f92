"""The one layout of several files, and what the reader must be told about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from fitreport.read.exclusion import excluded_names
from fitreport.read.layout import Layout, Untyped
from fitreport.read.names import match_column
from fitreport.read.places import Lines, Places
from fitreport.read.sizes import check_shape
from fitreport.read.stack.joining import one_column, repeated
from fitreport.read.stack.matching import Piece, matched, names_in
from fitreport.read.table import Column, LeftOut
from fitreport.read.wording import listed
from fitreport.spec import Spec

FILE = "file"
NOTHING_USUAL = ";"  # the delimiter under which no decimal mark is assumed
_MOST_NOTES = 20
_MOST_CAUTIONS = 3


@dataclass(frozen=True, eq=False)
class Stack:
    layout: Layout
    places: Places
    pieces: list[Piece]  # with the stack's lines
    rows: list[slice]  # each piece's
    added: frozenset[str]  # the columns that come from the files' paths
    misfits: dict[str, str]  # the columns that not every file has alike, with the message

    @classmethod
    def of(cls, pieces: Sequence[Piece], empty: Sequence[str], spec: Spec) -> "Stack":
        pieces, places = _running_on(matched(pieces))
        sizes = [len(piece.layout.lines) for piece in pieces]
        found = [{s.column.name: s for s in piece.layout.columns} for piece in pieces]
        names = list({name: None for columns in found for name in columns})
        check_shape("The stack of files", sum(sizes), len(names))
        columns = [one_column([own.get(name) for own in found], sizes) for name in names]
        columns += _from_paths(pieces, sizes, [untyped.column for untyped in columns])
        heads = [untyped.column for untyped in columns]
        excluded, file = excluded_names(heads, spec), heads[-1].name
        places = replace(places, column=file)
        added = frozenset(head.name for head in heads[len(names) :])
        if added & excluded:  # a path would show what is excluded
            numbered = (f"file {number}" for number in range(1, len(pieces) + 1))
            places, empty = replace(places, files=tuple(numbered)), ["a file"] * bool(empty)
            columns[-1] = Untyped(replace(heads[-1], levels=places.files))
        misfits = {name: problem for name in names if (problem := _misfit(name, found, pieces))}
        notes = [
            f"{len(pieces):,} file{'s were' if pieces[1:] else ' was'} stacked by column name."
            + f" The column '{file}' says where each row came from." * (file not in excluded),
            *_said_by_file(places, (piece.layout.notes for piece in pieces), _MOST_NOTES),
        ]
        cautions = [
            *_said_by_file(places, (piece.layout.cautions for piece in pieces), _MOST_CAUTIONS),
            *_gaps(places, pieces, [name for name in misfits if name not in excluded]),
            *[f"There are no rows in {listed(empty)}."] * bool(empty),
        ]
        delimiters = {piece.layout.delimiter for piece in pieces}
        layout = Layout(
            columns,
            np.concatenate([piece.layout.lines for piece in pieces]),
            _by_reason(part for piece in pieces for part in piece.layout.left_out),
            notes,
            delimiters.pop() if len(delimiters) == 1 else NOTHING_USUAL,
            tuple(cautions),
        )
        rows = [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]).tolist())]
        return cls(layout, places, pieces, rows, added, misfits)


def _running_on(pieces: Sequence[Piece]) -> tuple[list[Piece], Places]:
    """With the lines that the rows would have in one long file."""
    moved, firsts, shifts, last = [], [], [], 1
    for piece in pieces:
        layout = piece.layout
        own = np.concatenate([layout.lines[[0, -1]], *(part.lines for part in layout.left_out)])
        shift = last + 1 - int(own.min())
        firsts.append(last + 1)
        shifts.append(shift)
        last = int(own.max()) + shift
        left_out = [replace(part, lines=part.lines + shift) for part in layout.left_out]
        columns = [_shifted(untyped, shift) for untyped in layout.columns]
        layout = replace(layout, columns=columns, lines=layout.lines + shift, left_out=left_out)
        moved.append(replace(piece, layout=layout))
    return moved, Places(tuple(piece.part.name for piece in pieces), (*firsts,), (*shifts,))


def _shifted(untyped: Untyped, shift: int) -> Untyped:
    stray = {line + shift: text for line, text in untyped.column.stray.items()}
    return replace(untyped, column=replace(untyped.column, stray=stray))


def _from_paths(pieces: Sequence[Piece], sizes: list[int], taken: list[Column]) -> list[Untyped]:
    """A column for each key of the key=value folders, and last the one that names the file."""
    columns = []
    partitions = [dict(piece.part.partition) for piece in pieces]
    for key in {key: None for partition in partitions for key in partition}:
        if match_column(taken, key) is None:
            cells = repeated([partition.get(key, "") for partition in partitions], sizes)
            columns.append(Untyped(Column(key, "number", np.empty(0)), cells))
    name, known = FILE, {column.name for column in (*taken, *(s.column for s in columns))}
    while name in known:
        name = f"source_{name}"
    files = tuple(piece.part.name for piece in pieces)
    codes = np.repeat(np.arange(len(files), dtype=np.int32), sizes)
    # Where folders say what the rows are, the files are only how the rows were stored.
    return [*columns, Untyped(Column(name, "category", codes, files, hidden=any(partitions)))]


def _misfit(name: str, found: Sequence[dict[str, Untyped]], pieces: Sequence[Piece]) -> str:
    files = [piece.part.name for piece in pieces]
    if lacking := [file for file, own in zip(files, found, strict=True) if name not in own]:
        return (
            f"The column '{name}' is not in {listed(lacking)}, which does not fit the other "
            "files. Correct the header, or leave that out of the stack."
        )
    for file, own in zip(files, found, strict=True):
        if own[name].column.doubt:
            return f"In '{file}': {own[name].column.doubt}"
    units = {own[name].column.unit: file for file, own in zip(files, found, strict=True)}
    if len(stated := [unit for unit in units if unit]) > 1:
        return (
            f"The column '{name}' is in '{stated[0]}' in '{units[stated[0]]}', which does not fit "
            f"'{stated[1]}' in '{units[stated[1]]}'. Convert it to one unit."
        )
    return ""


def _gaps(places: Places, pieces: Sequence[Piece], names: list[str]) -> list[str]:
    if not names:
        return []
    lacking = [
        file
        for file, piece in zip(places.files, pieces, strict=True)
        if not set(names) <= set(names_in(piece))
    ]
    why = f"missing from {listed(lacking)}" if lacking else "not alike in all files"
    subject, verb = ("columns", "are") if names[1:] else ("column", "is")
    return [f"The {subject} {listed(names)} {verb} {why}, and {verb} not used."]


def _said_by_file(places: Places, said: Iterable[Sequence[str]], most: int) -> list[str]:
    files: dict[str, list[str]] = {}
    for file, notes in zip(places.files, said, strict=True):
        for note in notes:
            files.setdefault(note, []).append(file)
    told = [
        f"In {'each file' if len(names) == len(places.files) > 1 else listed(names)}: {note}"
        for note, names in list(files.items())[:most]
    ]
    more = f"There are {len(files) - most:,} more such notes, which a report on one file shows."
    return told + [more] * (len(files) > most)


def _by_reason(parts: Iterable[LeftOut]) -> list[LeftOut]:
    lines: dict[str, list[Lines]] = {}
    for part in parts:
        lines.setdefault(part.reason, []).append(part.lines)
    return [LeftOut(reason, np.concatenate(found)) for reason, found in lines.items()]
