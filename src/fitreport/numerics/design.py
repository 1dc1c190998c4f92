"""The model matrix.

Numbers are centred and scaled before powers are taken, which keeps the matrix well conditioned.
All fitting and predicting happens on that scale; `to_natural` turns coefficients back into the
data's units.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitreport.numerics.arrays import Floats

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class NumericTerm:
    name: str
    centre: float
    scale: float
    degree: int = 1
    power_names: tuple[str, ...] = ()  # in place of x^2, x^3 and so on

    @classmethod
    def of(cls, name: str, values: Floats, degree: int = 1) -> "NumericTerm":
        return cls(name, float(values.mean()), float(np.ptp(values)) / 2 or 1.0, degree)

    @property
    def names(self) -> list[str]:
        usual = [f"{self.name}^{power}" for power in range(2, self.degree + 1)]
        return [self.name, *self.power_names[: len(usual)], *usual[len(self.power_names) :]]


@dataclass(frozen=True)
class CategoricalTerm:
    name: str
    levels: tuple[str, ...]
    coded: tuple[int, ...]  # the levels that have a column: all but the reference

    @property
    def names(self) -> list[str]:
        return [f"{self.name}[{self.levels[code]}]" for code in self.coded]


Term = NumericTerm | CategoricalTerm


@dataclass(frozen=True)
class Design:
    terms: tuple[Term, ...]
    intercept: bool = True

    @cached_property
    def names(self) -> list[str]:
        return [INTERCEPT] * self.intercept + [name for term in self.terms for name in term.names]

    @cached_property
    def spans(self) -> "list[slice[int, int, None]]":
        """The columns of each term."""
        ends = np.cumsum([self.intercept, *(len(term.names) for term in self.terms)])
        return [slice(int(ends[i]), int(ends[i + 1])) for i in range(len(self.terms))]

    def matrix(self, values: Sequence[NDArray[Any]]) -> Floats:
        """One row for each entry of the values, which hold one array for each term."""
        matrix = np.empty((len(values[0]), len(self.names)), order="F")
        if self.intercept:
            matrix[:, 0] = 1
        for term, span, column in zip(self.terms, self.spans, values, strict=True):
            if isinstance(term, CategoricalTerm):
                for index, code in enumerate(term.coded, span.start):
                    matrix[:, index] = column == code
                continue
            scaled = (column - term.centre) / term.scale
            matrix[:, span.start] = scaled if self.intercept else column / term.scale
            for index in range(span.start + 1, span.stop):
                np.multiply(matrix[:, index - 1], scaled, out=matrix[:, index])
        return matrix

    @cached_property
    def to_natural(self) -> Floats:
        """The matrix that turns fitted coefficients into those of the raw columns and powers."""
        transform = np.eye(len(self.names))
        for term, span in zip(self.terms, self.spans, strict=True):
            if isinstance(term, CategoricalTerm):
                continue
            step = np.array([-term.centre, 1.0]) / term.scale
            polynomial = step if self.intercept else np.array([0.0, 1 / term.scale])
            for index in range(span.start, span.stop):
                transform[span.start : index + 1, index] = polynomial[1:]
                if self.intercept:
                    transform[0, index] = polynomial[0]
                polynomial = np.convolve(polynomial, step)
        return transform
