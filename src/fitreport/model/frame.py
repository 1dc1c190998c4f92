"""The rows that a model is fitted to, as arrays by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitreport.numerics.arrays import Ints, dense_codes
from fitreport.numerics.serial import Order

Values = NDArray[Any]  # numbers, or the codes of a category's levels
Columns = Mapping[str, Values]


@dataclass(frozen=True, eq=False)
class Frame:
    columns: Columns
    rows: Ints  # each one's place in the dataset
    order: Order | None = None
    _codes: dict[str, Ints] = field(default_factory=dict, init=False)

    @property
    def n(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Values:
        return self.columns[name]

    def codes(self, name: str) -> Ints:
        """The column as groups, numbered from 0 without gaps."""
        if name not in self._codes:
            self._codes[name] = dense_codes(self.columns[name])
        return self._codes[name]

    def with_column(self, name: str, values: Values) -> "Frame":
        """`values` has every row of the dataset."""
        return replace(self, columns={**self.columns, name: values[self.rows]})

    def take(self, places: Ints) -> "Frame":
        columns = {name: values[places] for name, values in self.columns.items()}
        return Frame(columns, self.rows[places], self.order and self.order.subset(places))

    def without(self, places: Ints) -> "Frame":
        return self.take(np.delete(np.arange(self.n), places))
