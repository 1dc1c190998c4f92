"""A column as the model sees it: cut to the rows in use, and named as the report will name it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns.privacy import FEWEST_TO_NAME
from fitreport.numerics.arrays import Floats, Ints, few_distinct
from fitreport.read.table import Column

_LONGEST_LABEL = 80


@dataclass(frozen=True, eq=False)
class Variable(Column):
    label: str = ""
    missing: int = 0  # before incomplete rows were left out
    named: bool = False  # the user asked about it, so a single row's value may be printed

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
        missing = len(column.values) - int(np.count_nonzero(column.present))
        column = take(column, rows)
        return cls(
            **{**vars(column), "unit": unit, "label": label, "missing": missing, "named": named}
        )

    @property
    def categorical(self) -> bool:
        return self.kind == "category"

    def shown_values(self, most: int) -> Floats | None:
        """Its distinct values, if there are at most `most` and each may be printed."""
        distinct = few_distinct(self.values, most)
        if distinct is None or self.named:
            return distinct
        rarest = min(np.count_nonzero(self.values == value) for value in distinct)
        return distinct if rarest >= FEWEST_TO_NAME else None

    @property
    def sort_order(self) -> list[int]:
        """The codes of the levels: by value if all are numbers, and else by code point."""
        codes = range(len(self.levels))
        try:
            return sorted(codes, key=lambda code: float(self.levels[code]))
        except ValueError:
            return sorted(codes, key=lambda code: self.levels[code])


def take(column: Column, rows: Ints | None) -> Column:
    """These rows of the column, with only the levels that they hold. None stands for all rows."""
    if rows is None:
        return column
    values = column.values[rows]
    if column.kind != "category":
        return replace(column, values=values)
    used = np.zeros(len(column.levels) + 1, dtype=bool)
    used[values] = True
    used[-1] = False  # the slot that missing values, coded -1, fall into
    recode = np.where(used, np.cumsum(used) - 1, -1).astype(values.dtype)
    levels = tuple(column.levels[code] for code in np.flatnonzero(used))
    return replace(column, values=recode[values], levels=levels)
