"""How each of a model's columns is made from a table that it has never seen."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns.privacy import MISSING_LEVEL, RARE_LEVELS
from fitreport.errors import InputError
from fitreport.model import terms
from fitreport.model.frame import Values
from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.categories import as_category
from fitreport.read.table import Column, Kind


@dataclass(frozen=True, eq=False)
class Remark:
    rows: Mask
    text: str
    fatal: bool = False  # those rows get no prediction


@dataclass(frozen=True)
class Field:
    """A column that is read, or with a formula computed from those before it."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    formula: str = ""

    def conformed(self, column: Column) -> Column:
        """As this kind of column, with these levels first and any new ones after them."""
        column = replace(column, name=self.name)
        if self.kind == "category":
            return _with_levels(as_category(column), self.levels)
        if column.kind == "category":  # too few of its cells were values for the reader to see it
            values = np.array([*(_parsed(level, self.kind) for level in column.levels), np.nan])
            return Column(self.name, self.kind, values[column.values])
        if column.kind != self.kind and column.present.any():
            raise InputError(
                f"'{self.name}' held {self.kind}s when the model was made, and holds "
                f"{column.kind}s here. Check the column."
            )
        return replace(column, kind=self.kind)


def _parsed(text: str, kind: Kind) -> float:
    try:
        if kind == "date":
            return float(
                (np.datetime64(text, "s") - np.datetime64(0, "s")) / np.timedelta64(1, "D")
            )
        value = float({"False": "0", "True": "1"}.get(text, text))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) else np.nan


def _loosely(level: str) -> str:
    """What the reader takes for one label: any case or spacing, and 7 for 007 or 7.0."""
    text = " ".join(unicodedata.normalize("NFKC", level).casefold().split()).removesuffix(".")
    number = _parsed(text.title(), "number")
    return text if np.isnan(number) or abs(number) >= 2**53 else repr(number)


def _with_levels(column: Column, known: tuple[str, ...]) -> Column:
    places = {level: code for code, level in enumerate(known)}
    loose: dict[str, int | None] = {}
    for code, level in enumerate(known):
        key = _loosely(level)
        loose[key] = None if key in loose else code
    codes, new = [], list[str]()
    for level in column.levels:
        found = places.get(level) if level in places else loose.get(_loosely(level))
        codes.append(len(known) + len(new) if found is None else found)
        new += [level] * (found is None)
    values = np.array([*codes, -1], np.int32)[column.values]
    return replace(column, values=values, levels=(*known, *new))


@dataclass(frozen=True, eq=False)
class Rest:
    """Takes from a stand-in what its lead predicts of it."""

    lead: terms.Term
    beta: Floats  # the constant first
    scale: float

    def of(self, values: Floats, columns: Mapping[str, Values]) -> Floats:
        expected = self.beta[0] + terms.block(self.lead, columns) @ self.beta[1:]
        return np.asarray(np.round((values - expected) / self.scale, 9))


@dataclass(frozen=True, eq=False)
class Input:
    """One of the model's columns, from the field that is its `source`."""

    name: str
    source: str
    levels: tuple[str, ...] = ()  # none for a number
    span: tuple[float, float] | None = None  # of a number's values, rounded outwards unless named
    fill: float | None = None  # for a gap, which then costs no prediction
    marks_gaps: bool = False
    rest: Rest | None = None

    def made(self, column: Column, made: Mapping[str, Values]) -> tuple[Values, list[Remark]]:
        """`made` are the inputs before it."""
        absent = ~column.present
        if self.marks_gaps:
            return absent.astype(np.int32), []
        remarks = [Remark(absent, f"{self.source} is missing", self.fill is None)]
        if self.levels:
            values = self._codes(column)
            return values, [*remarks, *self._strangers(column, values)]
        usable = self.fill if self.fill is not None else self.span[0] if self.span else 1.0
        values = np.where(absent, usable, column.values)
        if self.span is not None:
            outside = (values < self.span[0]) | (values > self.span[1])
            remarks.append(Remark(outside, f"{self.source} is outside the range of the data"))
        return (values if self.rest is None else self.rest.of(values, made)), remarks

    def _codes(self, column: Column) -> Values:
        places = {level: code for code, level in enumerate(self.levels)}
        other = places.get(RARE_LEVELS, -1)
        codes = [
            *(places.get(level, other) for level in column.levels),
            places.get(MISSING_LEVEL, -1),
        ]
        return np.asarray(np.array(codes, np.int32)[column.values])

    def _strangers(self, column: Column, codes: Values) -> Iterator[Remark]:
        yield Remark(column.present & (codes < 0), f"{self.source} has an unseen level")
        if RARE_LEVELS in self.levels:
            pooled = column.present & (codes == self.levels.index(RARE_LEVELS))
            yield Remark(pooled, f"{self.source} has a rare or unseen level")
