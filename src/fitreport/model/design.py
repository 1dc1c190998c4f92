"""A model's terms side by side."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.model.frame import Columns
from fitreport.model.terms import Factor, Polynomial, Product, Term, inputs
from fitreport.numerics.arrays import Floats, Ints

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Design:
    terms: tuple[Term, ...]
    intercept: bool = True
    ridge: tuple[float, ...] = ()  # penalties on the squares of the first coefficients

    @cached_property
    def names(self) -> list[str]:
        return [INTERCEPT] * self.intercept + [name for term in self.terms for name in term.names]

    @cached_property
    def spans(self) -> "dict[Term, slice[int, int, None]]":
        """The matrix's columns for each term."""
        ends = np.cumsum([self.intercept, *(len(term.names) for term in self.terms)]).tolist()
        return {term: slice(ends[i], ends[i + 1]) for i, term in enumerate(self.terms)}

    @cached_property
    def own(self) -> dict[str, Term]:
        """Each column's own term, as against the products that it is in."""
        return {term.column: term for term in self.terms if not isinstance(term, Product)}

    @property
    def focus(self) -> str:
        """The first predictor."""
        return next(iter(self.own))

    @property
    def numeric(self) -> list[str]:
        return [column for column, term in self.own.items() if not isinstance(term, Factor)]

    def involving(self, column: str) -> list[Term]:
        return list(self._by_input.get(column, ()))

    @cached_property
    def _by_input(self) -> dict[str, list[Term]]:
        found: dict[str, list[Term]] = {}
        for term in self.terms:
            for column in dict.fromkeys(inputs(term)):
                found.setdefault(column, []).append(term)
        return found

    def places(self, terms: list[Term]) -> Ints:
        return np.concatenate([np.arange(len(self.names))[self.spans[term]] for term in terms])

    def contrasts(self, terms: list[Term]) -> Floats:
        """A row for each coefficient of the terms, which picks it out."""
        return np.eye(len(self.names))[self.places(terms)]

    def first(self, column: str) -> int:
        """The place of the column's first coefficient."""
        return self.spans[self.own[column]].start

    def partners(self, column: str) -> list[str]:
        """The columns that it interacts with."""
        return list(
            {name: 0 for term in self.involving(column) for name in inputs(term) if name != column}
        )

    def is_straight(self, column: str) -> bool:
        """Whether the column has a slope that does not change along it."""
        term = self.own[column]
        powers = any(
            isinstance(other, Product) and sum(part.column == column for part in other.parts) > 1
            for other in self.terms
        )
        return isinstance(term, Polynomial) and term.degree == 1 and not powers

    def has_one_slope(self, column: str) -> bool:
        return self.is_straight(column) and not self.partners(column)

    def reshaped(self, shape: Term) -> "Design":
        """With another shape for one column, in place of its own term and its powers."""
        (column,) = inputs(shape)
        terms = (shape if term == self.own[column] else term for term in self.terms)
        return replace(self, terms=tuple(t for t in terms if t is shape or inputs(t) != (column,)))

    def plus(self, *terms: Term) -> "Design":
        return replace(self, terms=(*self.terms, *terms))

    def rescaled(self, columns: Columns) -> "Design":
        """For other rows. Those that set a scale may have left the rest crowded in a corner."""

        if self.ridge:
            return self

        def again(term: Term) -> Term:
            if not isinstance(term, Polynomial):
                return term
            fresh = Polynomial.of(term.column, columns[term.column])
            return replace(term, centre=fresh.centre, scale=fresh.scale)

        return replace(self, terms=tuple(map(again, self.terms)))

    def matrix(self, columns: Columns) -> Floats:
        rows = max(len(columns[name]) for name in self.own or columns)
        matrix = np.empty((rows, len(self.names)), order="F")
        matrix[:, : int(self.intercept)] = 1
        for term, span in self.spans.items():
            term.fill(matrix[:, span], columns)
        return matrix

    @property
    def penalty(self) -> Floats | None:
        """The ridge as rows to stand under the matrix."""
        if not self.ridge:
            return None
        return np.eye(len(self.ridge), len(self.names)) * np.sqrt(self.ridge)[:, None]

    @cached_property
    def to_natural(self) -> Floats:
        """The matrix that turns fitted coefficients into those of the raw columns and powers."""
        transform = np.eye(len(self.names))
        for term, span in self.spans.items():
            natural = term.natural()
            transform[span, span] = natural[1:]
            if self.intercept:
                transform[0, span] = natural[0]
        return transform
