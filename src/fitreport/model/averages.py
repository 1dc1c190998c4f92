"""A model's predictions averaged over the observed rows, with one column set or moved."""

from dataclasses import dataclass

import numpy as np

from fitreport.model import terms
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns, Values
from fitreport.numerics.arrays import Floats, Mask, mean_of, scaled_rows, sums_by

_BINS = 2_000  # of the rest of the linear predictor, which leaves an error near one in a million
_MOST_CELLS = 20_000_000  # values times rows times coefficients, past which rows are sampled


@dataclass(frozen=True, eq=False)
class Averaged:
    """Each with its gradient along the coefficients. NaN where no observed row can stand in."""

    value: Floats
    gradient: Floats
    linear: Floats  # the gradient of the same average of the linear predictor


class Averages:
    """`held` fixes other columns at one value each. The matrix is the model's own, if at hand."""

    def __init__(
        self, fitted: Fitted, column: str, held: Columns | None = None, matrix: Floats | None = None
    ) -> None:
        design, fit = fitted.design, fitted.fit
        self._link, self._beta, self._column = fitted.family.link, fit.beta, column
        self._terms = design.involving(column)
        self._own = design.places(self._terms)
        self._columns = {**fitted.frame.columns, **(held or {})}
        self._weights = np.ones(fit.n) if fitted.prior is None else fitted.prior
        self._observed = design.matrix(fitted.frame.columns) if matrix is None else matrix
        self._matrix = design.matrix(self._columns) if held else self._observed
        self._linear = (
            fit.linear + (self._matrix - self._observed) @ fit.beta if held else fit.linear
        )
        self._partners = design.partners(column)
        # Where the rest of the prediction leans on the coefficients, the groups' levels lean back.
        self._lean = self._matrix
        if fit.groups is not None and self._link.name != "identity":
            self._lean = (
                self._matrix - self._observed + fit.groups.centred(self._observed, fit.weights)
            )
        touched = fitted.unknowable[self._own].any() or (bool(held) and fitted.unknowable.size)
        self._unknowable = fitted.unknowable if touched else None

    def slope(self) -> Averaged:
        """The average change in the mean for one unit of the column."""
        parts = [terms.slopes(term, self._column, self._columns) for term in self._terms]
        rows = max(map(len, parts))
        change = np.hstack([np.broadcast_to(part, (rows, part.shape[1])) for part in parts])
        weights = self._weights
        if self._unknowable is not None:
            known = _near_zero(change @ self._unknowable[self._own]) & _near_zero(
                (self._matrix - self._observed) @ self._unknowable
            )
            weights = weights * known
        if not weights.any():
            return self._unknown(1)
        weights = weights / weights.sum()
        linear, gradient = np.zeros((2, len(self._beta)))
        linear[self._own] = _total(weights, change)
        if self._link.name == "identity":
            return Averaged(linear[None] @ self._beta, linear[None], linear[None])
        mean, steepness = self._link.mean(self._linear), change @ self._beta[self._own]
        pull = weights * self._link.slope(mean)
        gradient += (weights * self._link.curvature(mean) * steepness) @ self._lean
        gradient[self._own] += _total(pull, change)
        return Averaged(np.array([(pull * steepness).sum()]), gradient[None], linear[None])

    def at(self, values: Values) -> Averaged:
        """The average with the column at each value, over the rows that could have any of them."""
        if self._partners or self._unknowable is not None:
            return self._row_by_row(values)
        blocks = self._blocks({self._column: values})
        rest = (
            self._linear - self._matrix[:, self._own] @ self._beta[self._own]
            if self._link.name != "identity"
            else None
        )
        weights, rest, lean = self._binned(rest)
        mean = self._link.mean(rest + (blocks @ self._beta[self._own])[:, None])
        pull = self._link.slope(mean) * weights
        gradient, linear = pull @ lean, np.tile(weights @ lean, (len(values), 1))
        gradient[:, self._own] += scaled_rows(blocks, pull.sum(axis=1))
        linear[:, self._own] += blocks
        return Averaged(mean @ weights, gradient, linear)

    def _binned(self, rest: Floats | None) -> tuple[Floats, Floats, Floats]:
        """Weights, the rest of the linear predictor, and its gradient, for bins of like rows."""
        weights = self._weights / self._weights.sum()
        if (
            rest is None
        ):  # without a link, the average of the predictions is that at the average row
            row = weights @ self._matrix
            level = weights @ self._linear - row[self._own] @ self._beta[self._own]
            row[self._own] = 0
            return np.ones(1), np.array([level]), row[None]
        codes = np.arange(len(rest))
        if len(rest) > 2 * _BINS:
            codes = ((rest - rest.min()) * (_BINS / (np.ptp(rest) or 1))).astype(np.intp)
        mass = np.bincount(codes, weights).astype(float)

        def means(values: Floats) -> Floats:
            return scaled_rows(
                sums_by(codes, scaled_rows(values, weights), len(mass))[mass > 0],
                1 / mass[mass > 0],
            )

        lean = means(self._lean)
        lean[:, self._own] = (
            0
            if self._lean is self._matrix
            else lean[:, self._own] - means(self._matrix[:, self._own])
        )
        return mass[mass > 0], means(rest), lean

    def _row_by_row(self, values: Values) -> Averaged:
        count, own = len(self._weights), self._own
        most = max(_MOST_CELLS // (len(values) * len(own)), _BINS)
        rows = np.arange(count)
        if count > most:
            rows = np.argsort(self._linear, kind="stable")[
                ((np.arange(most) + 0.5) * count / most).astype(np.intp)
            ]
        partners = {
            name: v if len(v := self._columns[name]) == 1 else v[rows] for name in self._partners
        }
        present = self._matrix[rows][:, own]
        changes = [
            self._blocks({**partners, self._column: values[[i]]}) - present
            for i in range(len(values))
        ]
        weights = self._weights[rows]
        if self._unknowable is not None:
            moved = (self._matrix[rows] - self._observed[rows]) @ self._unknowable
            for change in changes:
                weights = weights * _near_zero(moved + change @ self._unknowable[own])
        if not weights.any():
            return self._unknown(len(values))
        weights, lean = weights / weights.sum(), self._lean[rows]
        found = self._unknown(len(values))
        found.linear[:] = mean_of(lean, weights)
        for index, change in enumerate(changes):
            mean = self._link.mean(self._linear[rows] + change @ self._beta[own])
            pull = weights * self._link.slope(mean)
            found.value[index], found.gradient[index] = weights @ mean, pull @ lean
            found.gradient[index, own] += pull @ change
            found.linear[index, own] += weights @ change
        return found

    def _blocks(self, columns: Columns) -> Floats:
        parts = [terms.block(term, columns) for term in self._terms]
        rows = max(map(len, parts))
        return np.hstack([np.broadcast_to(part, (rows, part.shape[1])) for part in parts])

    def _unknown(self, count: int) -> Averaged:
        return Averaged(np.full(count, np.nan), *np.zeros((2, count, len(self._beta))))


def _total(weights: Floats, rows: Floats) -> Floats:
    return np.asarray(weights.sum() * rows[0] if len(rows) == 1 else weights @ rows)


def _near_zero(rows: Floats) -> Mask:
    return np.asarray(
        (np.abs(rows) <= 1e-6 * np.abs(rows).max() + 1e-7 * (len(rows) > 1)).all(axis=1)
    )
