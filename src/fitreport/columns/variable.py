"""A column as the model sees it: cut to the rows in use, and named as the report will name it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from fitreport.columns.privacy import FEWEST_TO_NAME, MISSING_LEVEL, RARE_LEVELS
from fitreport.numerics.arrays import Floats, Ints, few_distinct
from fitreport.read.categories import as_category
from fitreport.read.names import match_column
from fitreport.read.table import Column

_LONGEST_LABEL = 80
_TIME_UNITS = ((1.0, "days"), (24.0, "hours"), (1440.0, "minutes"), (86_400.0, "seconds"))


_LOG = re.compile(r"(?i)log(10)?\s*\(\s*(`[^`]+`|(?:[^()]|\([^()]*\))+?)\s*\)")

# What stands for a space in total_bill and Sepal.Length, but not in U.S., v1.2 or shop.com.
_JOINER = re.compile(r"(?<=[^\W_])_+(?=[^\W_])|(?<=[^\W\d_]{2})\.(?=[^\W\d_])(?!(?:com|org)\b)")

C = TypeVar("C", bound=Column)


@dataclass(frozen=True)
class Logged:
    """What a column is the log of."""

    label: str
    unit: str
    base: float  # natural logs in one of the column's units


@dataclass(frozen=True, eq=False)
class Variable(Column):
    label: str = ""  # in prose: "total bill"
    symbol: str = ""  # in equations and among coefficients: "total_bill"
    verbatim: bool = False  # its label was given, so even its case is kept
    missing: int = 0  # before incomplete rows were left out
    log: "Logged | None" = None
    trait: bool = False  # a year that describes its row, and is not the time of it
    named: bool = False  # the user asked about it, so a single row's value may be printed
    told_in: tuple[float, str] | None = (
        None  # of elapsed days: a factor, and the unit that it gives
    )

    @classmethod
    def of(
        cls, column: Column, rows: Ints | None, labels: Mapping[str, str], named: bool = False
    ) -> "Variable":
        label = " ".join(labels.get(column.name, column.name).split())
        unit = column.unit
        if column.name in labels and (typed := re.search(r"\s[(\[]([^()\[\]]+)[)\]]$", label)):
            unit = typed[1]
        if unit:
            label = re.sub(rf"\s*[(\[]{re.escape(unit)}[)\]]$", "", label) or label
        if len(label) > _LONGEST_LABEL:
            label = label[: _LONGEST_LABEL - 1] + "…"
        symbol, label = label, label if column.name in labels else _in_words(column, label)
        missing = len(column.values) - int(np.count_nonzero(column.present))
        column = take(column, rows)
        own = {"unit": unit, "label": label, "symbol": symbol, "missing": missing, "named": named}
        return cls(
            **{**vars(column), **own}, verbatim=column.name in labels, told_in=_told_in(column)
        )

    @property
    def categorical(self) -> bool:
        return self.kind == "category"

    @property
    def plain_label(self) -> str:
        """As readers think of it: without the log that the model takes."""
        return self.log.label if self.log else self.label

    @property
    def plain_unit(self) -> str:
        return self.log.unit if self.log else self.unit

    @property
    def told(self) -> tuple[float, str]:
        """The factor from its plain values to those that readers see, and their unit."""
        return self.told_in or (1.0, self.plain_unit)

    def plain(self, values: Floats) -> Floats:
        """Values on its scale, with any log turned back."""
        return np.asarray(np.exp(np.minimum(values * self.log.base, 700))) if self.log else values

    @property
    def inputs(self) -> frozenset[str]:
        """Itself and the columns of the same row that it is computed from."""
        return (frozenset() if self.lagged else self.sources) | {self.name}

    def shown_values(self, most: int) -> Floats | None:
        """Its distinct values, if there are at most `most` and each may be printed."""
        distinct = few_distinct(self.values, most)
        if distinct is None or self.named:
            return distinct
        rarest = min(np.count_nonzero(self.values == value) for value in distinct)
        return distinct if rarest >= FEWEST_TO_NAME else None

    @property
    def sort_order(self) -> list[int]:
        """The codes of the levels: by value if all are numbers, else by code point; pooled last."""
        codes = range(len(self.levels))
        try:
            return sorted(codes, key=lambda code: float(self.levels[code]))
        except ValueError:
            made = [level in (RARE_LEVELS, MISSING_LEVEL) for level in self.levels]
            return sorted(codes, key=lambda code: (made[code], self.levels[code]))


def _told_in(column: Column) -> tuple[float, str] | None:
    """The largest unit of time of which a usual value has at least two."""
    if not column.elapsed or column.kind != "number":
        return None
    sizes = np.abs(column.values)
    usual = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 2
    return next((unit for unit in _TIME_UNITS if usual * unit[0] >= 2), _TIME_UNITS[-1])


def _in_words(column: Column, name: str) -> str:
    """An expression stays as it was typed, since spaces would change how it reads."""
    words = name.replace("`", "") if column.name == column.formula else _JOINER.sub(" ", name)
    return words if words == name else words.rstrip(".")


def kept_apart(columns: Sequence[Column], labels: Mapping[str, str]) -> dict[str, str]:
    """The labels, and their own names for the columns that would read alike in words."""
    read = {}
    for column in columns:
        text = labels.get(column.name) or _in_words(column, column.name)
        read[column.name] = " ".join(text.removesuffix(f"({column.unit})").casefold().split())
    uses = Counter(read.values())
    alike = (column for column in columns if uses[read[column.name]] > 1)
    return {c.name: c.name.replace(f" ({c.unit})", f" in {c.unit}") for c in alike} | dict(labels)


def with_plain_names(
    variables: dict[str, Variable], labels: Mapping[str, str]
) -> dict[str, Variable]:
    """With each log knowing the label and the unit of what it is the log of."""
    found = dict(variables)
    for name, column in variables.items():
        if not (match := _LOG.fullmatch(column.formula.strip())):
            continue
        inner, base = match[2].strip("`"), math.log(10) if match[1] else 1.0
        source = match_column([variables[source] for source in column.sources], inner)
        of = variables[source.name] if source else None
        label, symbol, unit = (of.label, of.symbol, of.unit) if of else (inner, inner, "")
        if name in labels and not re.match(r"(?i)l(og|n)\b", column.label):
            label, symbol, unit = column.label, column.label, column.unit or unit
        if symbol != inner or name == column.formula:
            log = f"log{match[1] or ''}"
            column = replace(column, label=f"{log}({label})", symbol=f"{log}({symbol})")
        found[name] = replace(column, unit="", log=Logged(label, unit, base))
    return found


def as_groups(column: C) -> C:
    if column.kind == "category":
        return column
    coded = as_category(column)
    return replace(column, kind="category", values=coded.values, levels=coded.levels)


def as_units(column: C, lines: Ints) -> C:
    """With no row missing: a code such as 136A is a unit, and so is each row without any."""
    if column.present.all() or not column.present.any():
        return column
    groups, absent = as_groups(column), np.flatnonzero(~column.present)
    names = [column.stray.get(line, f"(line {line})") for line in lines[absent].tolist()]
    more, codes = np.unique(names, return_inverse=True)
    values = groups.values.copy()
    values[absent] = len(groups.levels) + codes
    return replace(groups, values=values, levels=(*groups.levels, *more.tolist()), stray={})


def take(column: Column, rows: Ints | None) -> Column:
    """These rows of the column, with only the levels that they hold. None stands for all rows."""
    if rows is None:
        return column
    if column.kind != "category":
        return column.at(rows)
    values = column.values[rows]
    used = np.zeros(len(column.levels) + 1, dtype=bool)
    used[values] = True
    used[-1] = False  # the slot that missing values, coded -1, fall into
    recode = np.where(used, np.cumsum(used) - 1, -1).astype(values.dtype)
    levels = tuple(column.levels[code] for code in np.flatnonzero(used))
    return replace(column, values=recode[values], levels=levels)
