"""Deciding what each column holds, and reading it as that."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fitreport.numerics.arrays import Mask
from fitreport.read.categories import as_category
from fitreport.read.cells import Cells, evenly, spread
from fitreport.read.layout import Untyped
from fitreport.read.names import match_column, no_such_column
from fitreport.read.table import Column, Written
from fitreport.read.uses import column_uses
from fitreport.read.values.date_numbers import dates_from_numbers
from fitreport.read.values.dates import SERIAL_SHAPE, draft_dates
from fitreport.read.values.disguises import with_plain_months, with_plain_steps
from fitreport.read.values.drafts import Draft, Parsed
from fitreport.read.values.elapsed import are_race_times, draft_elapsed, elapsed_shape
from fitreport.read.values.kinds import DATE, NUMBER, TEXT, kind_and_word
from fitreport.read.values.labels import are_labels, holds_values, keeps_text, lost_digits
from fitreport.read.values.levels import read_levels
from fitreport.read.values.missing import missing_numbers
from fitreport.read.values.number_shapes import number_shape
from fitreport.read.values.numerals import MULTIPLIED, draft_numbers, plain_numbers
from fitreport.read.values.precision import without_single_precision
from fitreport.read.values.shapes import distinct_shapes
from fitreport.read.values.zones import with_zones
from fitreport.read.wording import listed
from fitreport.spec import Spec
from fitreport.threads import in_threads

_SAMPLE = 300
_LONGEST_STRAY = 200
_PLAIN = re.compile(r"[-+]?9*\.?9*([eE][-+]?9+)?")


def type_columns(
    untyped_columns: Sequence[Untyped],
    lines: NDArray[np.int64],
    spec: Spec,
    delimiter: str,
    excluded: set[str],
) -> tuple[list[Column], list[str]]:
    """The typed columns, and notes on how those that are not excluded were read."""
    heads = [untyped.column for untyped in untyped_columns if untyped.column.name not in excluded]
    for name in spec.categorical:
        if match_column(heads, name) is None:
            raise no_such_column(heads, name)
    uses = column_uses(heads, spec)
    untyped_columns = [_without_missing(untyped, spec.missing) for untyped in untyped_columns]
    drafts = in_threads(
        lambda untyped: _draft(untyped, spec, delimiter, uses[untyped.column.name]),
        untyped_columns,
        len(lines),
    )
    given = {"number": spec.decimal, "date": spec.date_order}
    proven = {(draft.kind, draft.proves) for draft in drafts if draft and draft.proves}

    def finished(at: int) -> tuple[Column, Iterable[str]]:
        untyped, draft, parsed = untyped_columns[at], drafts[at], None
        if draft:
            others = [convention for kind, convention in proven if kind == draft.kind]
            parsed = draft.finish(given[draft.kind] or _convention(draft, others))
        return _typed(untyped, parsed, lines, spec, uses[untyped.column.name])

    columns = []
    remarks: dict[str, list[str]] = {}
    for column, said in in_threads(finished, range(len(untyped_columns)), len(lines)):
        columns.append(column)
        for remark in () if column.name in excluded else said:
            remarks.setdefault(remark, []).append(column.name)
    return columns, [text.replace("{columns}", listed(names)) for text, names in remarks.items()]


def _without_missing(untyped: Untyped, typed: Sequence[str]) -> Untyped:
    untyped = replace(untyped, cells=untyped.digits) if untyped.digits else untyped
    if untyped.cells is None or not typed:
        return untyped
    found = untyped.cells.among([text.strip() for text in typed])
    return replace(untyped, cells=untyped.cells.emptied(found)) if found.any() else untyped


def _convention(draft: Draft, others: list[str]) -> str:
    """A column's own cells come first, and then the other columns if they all agree."""
    if draft.proves or draft.suggests:
        return draft.proves or draft.suggests
    return others[0] if len(others) == 1 else "" if others else draft.usual


def _draft(untyped: Untyped, spec: Spec, delimiter: str, uses: Set[str]) -> Draft | None:
    """The column as numbers or dates, if a sample of it gives reason to try."""
    name, cells = untyped.column.name, untyped.cells
    if cells is None or untyped.is_category:
        return None
    cells = with_plain_months(name, cells)
    if not uses & {"group", "category", "match"}:
        cells = with_plain_steps(cells)
    sample = cells.take(evenly(len(cells), _SAMPLE))
    if sample.filled.sum() < len(sample) / 2:
        sample = cells.take(spread(np.flatnonzero(cells.filled), _SAMPLE))
    shapes, places, _ = distinct_shapes(sample)
    kinds: Counter[int] = Counter()
    serials = elapsed = 0
    for shape, count in zip(shapes, np.bincount(places).tolist(), strict=True):
        kinds[kind_and_word(shape)[0]] += count
        serials += count * bool(SERIAL_SHAPE.fullmatch(shape))
        elapsed += count * bool((form := elapsed_shape(shape)) and form.is_evident)
    if elapsed > sample.filled.sum() / 10 or (elapsed and are_race_times(sample)):
        return draft_elapsed(name, cells, uses, spec.elapsed)
    if kinds[TEXT] > 9 * (kinds[NUMBER] + kinds[DATE]):
        return None
    if kinds[DATE] > max(kinds[NUMBER] - serials, serials / 5):
        return draft_dates(name, cells, spec.date_order)
    if cells.stored is None and all(_PLAIN.fullmatch(shape) for shape in shapes):
        forms = filter(None, map(number_shape, shapes))
        has_point = any(form.decimal_mark for form in forms)
        if (spec.decimal != "," and has_point) or not (cells.data == ord(".")).any():
            quick = plain_numbers(cells, "." if has_point else "")
            if quick:
                return quick
    return draft_numbers(name, cells, delimiter, spec.decimal)


def _typed(
    untyped: Untyped, parsed: Parsed | None, lines: NDArray[np.int64], spec: Spec, uses: Set[str]
) -> tuple[Column, Iterable[str]]:
    column, cells = untyped.column, untyped.cells
    remarks: Iterable[str] = ()
    if cells is None:
        column = _without_codes(without_single_precision(column), spec)
    elif parsed is None or are_labels(column.name, cells, parsed, uses):
        if parsed and holds_values(cells, parsed):
            cells = cells.emptied(_is_missing(parsed, spec))
        found, remarks = read_levels(column.name, cells, column.levels)
        column = replace(column, kind="category", values=found.values, levels=found.levels)
    else:
        column, remarks = _with_values(column, cells, parsed, lines, spec, uses)
    stored = column.values if cells is None else cells.stored
    if uses & {"group", "category"} and lost_digits(stored, cells):
        column = replace(
            column,
            doubt=f"The column '{column.name}' holds numbers that are too long to have kept their "
            "last digits, so its values cannot be told apart. Export the column as text.",
        )
    column = replace(column, hidden=column.hidden and not uses)
    return (as_category(column) if "category" in uses else column), remarks


def _with_values(
    column: Column,
    cells: Cells,
    parsed: Parsed,
    lines: NDArray[np.int64],
    spec: Spec,
    uses: Set[str],
) -> tuple[Column, Iterable[str]]:
    column = replace(column, kind=parsed.kind, values=parsed.values, elapsed=parsed.elapsed)
    column = _without_codes(without_single_precision(column), spec)
    if parsed.kind == "number" and "category" not in uses:
        parsed = dates_from_numbers(column.name, replace(parsed, values=column.values))
        column = replace(column, kind=parsed.kind, values=parsed.values)
    rows = np.flatnonzero(parsed.stray)
    texts, places = cells.take(rows).distinct()
    shortened = np.array([text[:_LONGEST_STRAY] for text in texts.tolist()], object)
    stray = zip(lines[rows].tolist(), shortened[places].tolist(), strict=True)
    column = replace(
        column,
        unit=parsed.unit or column.unit * (MULTIPLIED not in parsed.remarks),  # it may be "$M"
        stray={**column.stray, **dict(stray)},
        doubt=column.doubt or (parsed.doubt and f"The column '{column.name}' {parsed.doubt}"),
    )
    if parsed.zones is not None:
        column = with_zones(column, parsed.zones)
    elif parsed.kind == "number" and not parsed.elapsed and keeps_text(cells, parsed, uses):
        absent = ~column.present & ~parsed.stray
        kept = cells.emptied(absent) if absent.any() else cells
        column = replace(column, written=Written(column.values, kept))
    return column, () if parsed.doubt else parsed.remarks


def _is_missing(parsed: Parsed, spec: Spec) -> Mask:
    coded = np.isin(parsed.values, missing_numbers(spec.missing))
    return (np.isnan(parsed.values) & ~parsed.stray) | coded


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
