"""Deciding what each column holds, and reading it as that."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fitreport.read.categories import as_category
from fitreport.read.cells import Cells, evenly, spread
from fitreport.read.locate.kinds import DATE, NUMBER, TEXT, kind_and_word
from fitreport.read.names import match_column, no_such_column
from fitreport.read.table import Column
from fitreport.read.values.dates import dates_from_numbers, draft_dates
from fitreport.read.values.levels import read_levels
from fitreport.read.values.missing import missing_numbers
from fitreport.read.values.number_shapes import number_shape
from fitreport.read.values.numerals import draft_numbers, plain_numbers
from fitreport.read.values.reading import Draft, Reading
from fitreport.read.values.shapes import distinct_shapes
from fitreport.read.values.zones import with_zones
from fitreport.read.wording import listed
from fitreport.spec import Spec
from fitreport.threads import each_column

_SAMPLE = 300
_FEW_LEVELS = 12
_LONGEST_STRAY = 200
_PLAIN = re.compile(r"[-+]?9*\.?9*([eE][-+]?9+)?")


@dataclass(frozen=True, eq=False)
class Untyped:
    """`column` has the names and the unit, and also the values if there are no cells to read."""

    column: Column
    cells: Cells | None = None
    is_category: bool = False  # declared so by a DataFrame, in the order of column.levels if any
    digits: Cells | None = None  # of a DataFrame's integers, where the values have lost some


def type_columns(
    sources: Sequence[Untyped],
    lines: NDArray[np.int64],
    spec: Spec,
    delimiter: str,
    excluded: set[str],
) -> tuple[list[Column], list[str]]:
    """The typed columns, and notes on how those that are not excluded were read."""
    asked = _asked_categorical([s.column for s in sources if s.column.name not in excluded], spec)
    sources = [_without_missing(source, spec.missing) for source in sources]
    drafts = each_column(lambda source: _draft(source, spec, delimiter), sources, len(lines))
    given = {"number": spec.decimal, "date": spec.date_order}
    proven = {(draft.kind, draft.proves) for draft in drafts if draft and draft.proves}

    def finished(at: int) -> tuple[Column, Iterable[str]]:
        source, draft, reading = sources[at], drafts[at], None
        if draft:
            others = [convention for kind, convention in proven if kind == draft.kind]
            reading = draft.finish(given[draft.kind] or _convention(draft, others))
        return _typed(source, reading, lines, spec, source.column.name in asked)

    columns = []
    remarks: dict[str, list[str]] = {}
    for column, said in each_column(finished, range(len(sources)), len(lines)):
        columns.append(column)
        for remark in () if column.name in excluded else said:
            remarks.setdefault(remark, []).append(column.name)
    return columns, [text.replace("{columns}", listed(names)) for text, names in remarks.items()]


def _asked_categorical(columns: Sequence[Column], spec: Spec) -> set[str]:
    names = set()
    for name in spec.categorical:
        column = match_column(columns, name)
        if column is None:
            raise no_such_column(columns, name)
        names.add(column.name)
    return names


def _without_missing(source: Untyped, typed: Sequence[str]) -> Untyped:
    if source.cells is None or not typed:
        return source
    found = source.cells.among([text.strip() for text in typed])
    return replace(source, cells=source.cells.emptied(found)) if found.any() else source


def _convention(draft: Draft, others: list[str]) -> str:
    """A column's own cells come first, and then the other columns if they all agree."""
    if draft.proves or draft.suggests:
        return draft.proves or draft.suggests
    return others[0] if len(others) == 1 else "" if others else draft.usual


def _draft(source: Untyped, spec: Spec, delimiter: str) -> Draft | None:
    """The column as numbers or dates, if a sample of it gives reason to try."""
    cells = source.cells
    if cells is None or source.is_category:
        return None
    sample = cells.take(evenly(len(cells), _SAMPLE))
    if sample.filled.sum() < len(sample) / 2:
        sample = cells.take(spread(np.flatnonzero(cells.filled), _SAMPLE))
    shapes, places, _ = distinct_shapes(sample)
    kinds: Counter[int] = Counter()
    for shape, count in zip(shapes, np.bincount(places).tolist(), strict=True):
        kinds[kind_and_word(shape)[0]] += count
    if kinds[TEXT] > 9 * (kinds[NUMBER] + kinds[DATE]):
        return None
    if kinds[DATE] > kinds[NUMBER]:
        return draft_dates(cells, spec.date_order)
    if cells.stored is None and all(_PLAIN.fullmatch(shape) for shape in shapes):
        forms = filter(None, map(number_shape, shapes))
        has_point = any(form.decimal_mark for form in forms)
        if (spec.decimal != "," and has_point) or not (cells.data == ord(".")).any():
            quick = plain_numbers(cells, "." if has_point else "")
            if quick:
                return quick
    return draft_numbers(cells, delimiter, spec.decimal)


def _typed(
    source: Untyped, reading: Reading | None, lines: NDArray[np.int64], spec: Spec, asked: bool
) -> tuple[Column, Iterable[str]]:
    column, cells = source.column, source.cells
    if cells is None:
        column = _without_codes(column, spec)
        return (as_category(column) if asked else column), ()
    if (
        reading is None
        or not _holds_values(cells, reading)
        or (asked and _are_labels(cells, reading))
    ):
        if reading and asked:
            cells = cells.emptied(np.isnan(reading.values) & ~reading.stray)
        found, remarks = read_levels(column.name, cells, column.levels)
        return replace(column, kind="category", values=found.values, levels=found.levels), remarks
    column = _without_codes(replace(column, kind=reading.kind, values=reading.values), spec)
    if reading.kind == "number" and not asked:
        reading = dates_from_numbers(column.name, replace(reading, values=column.values))
        column = replace(column, kind=reading.kind, values=reading.values)
    rows = np.flatnonzero(reading.stray)
    texts, places = cells.take(rows).distinct()
    shortened = np.array([text[:_LONGEST_STRAY] for text in texts.tolist()], object)
    column = replace(
        column,
        unit=reading.unit or column.unit,
        stray=dict(zip(lines[rows].tolist(), shortened[places].tolist(), strict=True)),
        doubt=reading.doubt and f"The column '{column.name}' {reading.doubt}",
    )
    if reading.zones is not None:
        column = with_zones(column, reading.zones)
    return (as_category(column) if asked else column), () if reading.doubt else reading.remarks


def _without_codes(column: Column, spec: Spec) -> Column:
    """With infinities and the numbers given by --missing as NaN."""
    if column.kind != "number":
        return column
    absent = np.isinf(column.values)
    for code in missing_numbers(spec.missing):
        absent |= column.values == code
    return (
        replace(column, values=np.where(absent, np.nan, column.values)) if absent.any() else column
    )


def _holds_values(cells: Cells, reading: Reading) -> bool:
    """Whether the text cells are strays among values, and not labels that include some numbers."""
    strays = int(reading.stray.sum())
    present = ~np.isnan(reading.values)
    if not strays:
        return bool(present.any()) or not cells.among(["None", "none"]).any()
    texts, _ = cells.take(np.flatnonzero(reading.stray)).distinct()
    distinct = len(np.unique(reading.values[spread(np.flatnonzero(present), _SAMPLE)]))
    if distinct > _FEW_LEVELS:
        return bool(reading.doubt or present.sum() >= strays or len(texts) <= 3)
    if distinct == 1 and strays >= 3:
        return False  # 6-MP and control
    has_digits = texts.matching("[0-9]")
    if strays >= 3 and len(texts) <= _FEW_LEVELS and has_digits.all():
        return False  # 1, 2, 3 and 4+
    if reading.unit.isalpha() and (has_digits.any() or len(texts) > 1):
        return False  # 1st, 2nd and 3rd, or 1Story, 2Story and Split
    return bool(present.sum() >= strays)


def _are_labels(cells: Cells, reading: Reading) -> bool:
    """Whether going through numbers would lose something: text, leading zeros or late digits."""
    lossy = reading.kind == "number" and cells.matching("^0[0-9]+$|[0-9]{16}|[A-Za-z]$").any()
    return bool(lossy or reading.doubt or reading.stray.any())
