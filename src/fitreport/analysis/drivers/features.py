"""A column as one or more that a model can take: without gaps, and with its seasons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.columns import roles
from fitreport.columns.privacy import FEWEST_TO_NAME, MISSING_LEVEL, RARE_LEVELS
from fitreport.columns.seasons import cycles, season
from fitreport.columns.variable import Variable
from fitreport.read.names import typed_name
from fitreport.text.numbers import decimals_for

_MOST_LEVELS = 250
_MOST_CELLS = 40_000_000  # of one column's dummies


def source_of(feature: Variable) -> str:
    return next(iter(feature.sources), feature.name)


def is_gap(feature: Variable) -> bool:
    """Whether it marks the rows in which its source has no value."""
    return feature.name == f"missing({source_of(feature)})"


def features_of(columns: Sequence[Variable]) -> list[Variable]:
    """Of columns that are missing in just the same rows, only the first gets a mark for that."""
    found, gaps = [], set()
    for column in columns:
        if column.categorical:
            found.append(_pooled(column))
            continue
        found += [_filled(column), *map(_pooled, _seasons(column))]
        absent = ~column.present
        if absent.sum() >= FEWEST_TO_NAME and (rows := np.packbits(absent).tobytes()) not in gaps:
            gaps.add(rows)
            mark = _made_from(column, f"missing({column.name})", f"a gap in {column.label}")
            found.append(replace(mark, values=absent.astype(np.int32), levels=("known", "missing")))
    return [feature for feature in found if roles.varies(feature)]


def _made_from(column: Variable, name: str, label: str) -> Variable:
    sources = frozenset([column.name])
    return Variable(name, "category", column.values, sources=sources, label=label, symbol=name)


def _filled(column: Variable) -> Variable:
    """With the middle value in each gap. The mark for the gaps then carries their own level."""
    if (present := column.present).all() or not present.any():
        return column
    return replace(column, values=np.where(present, column.values, middle(column)))


def middle(column: Variable) -> float:
    """Its median; rounded, since it is saved."""
    known = column.values[column.present]
    median = np.partition(known, len(known) // 2)[len(known) // 2]
    return float(round(median, decimals_for(known.std(), 3)))


def _seasons(column: Variable) -> list[Variable]:
    found = []
    for part in cycles(column) if column.present.any() else ():
        name, codes = f"{part}({typed_name(column)})", season(part, column)
        made = _made_from(column, name, f"{part} of {column.label}")
        found.append(replace(made, values=codes.values, levels=codes.levels, formula=name))
    return found


def _pooled(column: Variable) -> Variable:
    """With one level for the rare ones, and one for the gaps."""
    rows = np.bincount(column.values + 1, minlength=len(column.levels) + 1)
    most = min(_MOST_LEVELS, max(_MOST_CELLS // len(column.values), 8))
    least = 1 if column.named else FEWEST_TO_NAME
    if len(rows) > most:
        least = max(least, int(np.sort(rows)[-most]) + 1)
    kept = rows >= least
    if kept[1:].all() and not rows[0]:
        return column
    places = np.r_[np.flatnonzero(kept[1:]) + 1, np.flatnonzero(kept[:1])]
    codes = np.full(len(rows), len(places), np.int32)
    codes[places] = np.arange(len(places))
    names = (MISSING_LEVEL, *column.levels)
    levels = (*(names[place] for place in places), *[RARE_LEVELS] * bool(rows[~kept].any()))
    return replace(column, values=codes[column.values + 1], levels=levels)
