"""Typing a stack: as one table, except that each file keeps its own marks, dates and totals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fitreport.numerics.arrays import Mask
from fitreport.read.categories import without_unused_levels
from fitreport.read.layout import Untyped
from fitreport.read.places import Lines
from fitreport.read.stack.joining import zones_of
from fitreport.read.stack.matching import Piece
from fitreport.read.stack.stack import NOTHING_USUAL, Stack
from fitreport.read.table import Column
from fitreport.read.totals.finding import find_totals
from fitreport.read.values.column_types import type_columns
from fitreport.read.values.zones import with_zones
from fitreport.read.wording import listed
from fitreport.spec import Spec

_ISO_DATE = r"^(\d{4}-\d\d-\d\d|$)"

Own = tuple[Piece, slice, Column]  # a file, its rows in the stack, and a column as it reads alone


def stacked_columns(stack: Stack, spec: Spec, excluded: set[str]) -> tuple[list[Column], list[str]]:
    """Together, so that a label is one level everywhere, and March settles 01/02 in February."""
    layout = stack.layout
    columns, notes = type_columns(layout.columns, layout.lines, spec, layout.delimiter, excluded)
    pairs = list(zip(layout.columns, columns, strict=True))
    if layout.delimiter != "," or any(_may_differ(*pair) for pair in pairs):
        names = {c.name for s, c in pairs if s.cells is not None and c.kind != "category"}
        together, columns = columns, _file_by_file(stack, columns, spec, names)
        changed = (a for a, b in zip(columns, together, strict=True) if a.values is not b.values)
        if told := [column.name for column in changed if column.name not in excluded]:
            quiet = excluded | set(told)  # what was said of those is not true of every file
            notes = type_columns(layout.columns, layout.lines, spec, layout.delimiter, quiet)[1]
            notes.append(f"Each file was read in its own way of writing {listed(told)}.")
    return [replace(c, doubt=stack.misfits.get(c.name, c.doubt)) for c in columns], notes


def stacked_totals(stack: Stack, columns: Sequence[Column]) -> tuple[Mask, list[str]]:
    lines = stack.layout.lines
    cut = [_slices(column, stack) for column in columns if column.name not in stack.added]
    found = [find_totals(own, lines[rows]) for rows, *own in zip(stack.rows, *cut, strict=True)]
    unsummed = dict.fromkeys(name for _, names in found for name in names)
    return np.concatenate([totals for totals, _ in found]), list(unsummed)


def _may_differ(untyped: Untyped, column: Column) -> bool:
    """Between commas, numbers without a comma and ISO dates mean the same in every file."""
    if untyped.cells is None or column.kind == "category":
        return False
    if column.kind == "date":
        return not untyped.cells.matching(_ISO_DATE).all()
    return bool(column.doubt or (untyped.cells.data == ord(",")).any())


def _file_by_file(
    stack: Stack, joint: Sequence[Column], spec: Spec, names: set[str]
) -> list[Column]:
    alone = _alone(stack, spec, names)
    columns = [_reconciled(column, alone.get(column.name, [])) for column in joint]
    is_uniform = len({piece.layout.delimiter for piece in stack.pieces}) == 1
    if not is_uniform or all(a.values is b.values for a, b in zip(columns, joint, strict=True)):
        return columns
    # What is merely usual for a delimiter does not stand against what a file like it proves.
    for name, proven in _alone(stack, spec, names, NOTHING_USUAL).items():
        alone[name] = [b if b[2].doubt else a for a, b in zip(alone[name], proven, strict=True)]
    return [_reconciled(column, alone.get(column.name, [])) for column in joint]


def _alone(stack: Stack, spec: Spec, names: set[str], delimiter: str = "") -> dict[str, list[Own]]:
    found: dict[str, list[Own]] = {}
    plain = replace(spec, categorical=())
    for piece, rows in zip(stack.pieces, stack.rows, strict=True):
        layout, between = piece.layout, delimiter or piece.layout.delimiter
        own = [untyped for untyped in layout.columns if untyped.column.name in names]
        for column in type_columns(own, layout.lines, plain, between, set())[0]:
            found.setdefault(column.name, []).append((piece, rows, column))
    return found


def _reconciled(joint: Column, alone: Sequence[Own]) -> Column:
    """A file that settles its own reading keeps it; only files of its kind settle the others."""
    alone = [own for own in alone if own[2].kind == joint.kind and own[2].present.any()]
    settled = [own for own in alone if not own[2].doubt]
    alike = {(column.unit, column.elapsed) for _, _, column in alone} == {
        (joint.unit, joint.elapsed)
    }
    column = _with_own_values(joint, settled, alike)
    guides = {piece.layout.delimiter for piece, _, _ in settled}
    is_uniform = len({piece.layout.delimiter for piece, _, _ in alone}) == 1
    for piece, _, own in alone:
        is_guided = is_uniform or piece.layout.delimiter in guides
        if own.doubt and (joint.doubt or column is not joint or not is_guided):
            return replace(column, doubt=f"In '{piece.part.name}': {own.doubt}")
    return replace(column, doubt="") if alike and joint.doubt else column


def _with_own_values(joint: Column, settled: Sequence[Own], alike: bool) -> Column:
    values, stray, changed = joint.on_own_clock.values.copy(), dict(joint.stray), []
    for piece, rows, own in settled:
        if own.elapsed != joint.elapsed or own.unit not in (joint.unit, ""):
            continue
        # What does not go with the other files' unit stays left out.
        new = (
            own.on_own_clock.values if alike else np.where(joint.present[rows], own.values, np.nan)
        )
        if not np.allclose(values[rows], new, rtol=1e-14, atol=0, equal_nan=True):
            values[rows] = new
            changed.append(piece.layout.lines[own.present & ~np.isnan(new)])
            stray |= own.stray
    if not changed:
        return joint
    read = _among(np.fromiter(stray, np.int64), np.concatenate(changed))
    stray = {line: text for line, text in stray.items() if line not in read}
    if joint.kind == "date":
        return with_zones(replace(joint, values=values, stray=stray), zones_of(joint))
    written = joint.written and replace(joint.written, values=values)
    return replace(joint, values=values, stray=stray, written=written)


def _among(lines: Lines, others: Lines) -> set[int]:
    return set(lines[np.isin(lines, others)].tolist())


def _slices(column: Column, stack: Stack) -> Iterator[Column]:
    """Each file's rows, at a cost that follows those rows and not the whole column's levels."""
    strays: list[dict[int, str]] = [{} for _ in stack.rows]
    parts = stack.places.parts(np.fromiter(column.stray, np.int64)).tolist()
    for part, (line, text) in zip(parts, column.stray.items(), strict=True):
        strays[part][line] = text
    for rows, stray in zip(stack.rows, strays, strict=True):
        values, levels = column.values[rows], column.levels
        if len(levels) > len(values):
            used, values = np.unique(np.append(values, -1), return_inverse=True)
            values, levels = values[:-1] - 1, tuple(levels[code] for code in used[1:].tolist())
        yield without_unused_levels(replace(column, values=values, levels=levels, stray=stray))
