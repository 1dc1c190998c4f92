"""A model's predictions averaged over the observed rows, with one column set or moved."""

from dataclasses import dataclass

import numpy as np

from fitreport.model import terms
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns, Values
from fitreport.numerics.arrays import Floats, Ints, Mask, scaled_rows, sums_by

_BINS = 2_000  # of the rest of the linear predictor, which leaves an error near one in a million
_MOST_CELLS = 10_000_000  # values times rows times coefficients, past which rows are sampled


@dataclass(frozen=True, eq=False)
class Averaged:
    """Each with its gradient along the coefficients. NaN where no observed row can stand in."""

    value: Floats
    gradient: Floats
    linear: Floats  # the gradient of the same average of the linear predictor


class Averages:
    """`held` fixes other columns at one value each. The matrix is the model's own, if at hand."""

    def __init__(
        self,
        fitted: Fitted,
        column: str,
        held: Columns | None = None,
        matrix: Floats | None = None,
        most_rows: int | None = None,
    ) -> None:
        design, fit = fitted.design, fitted.fit
        self._link, self._beta, self._column = fitted.family.link, fit.beta, column
        self._terms, self._partners = design.involving(column), design.partners(column)
        self._own = design.places(self._terms)
        whole = fitted.matrix() if matrix is None else matrix
        rows = _even_sample(fit.linear, most_rows or fit.n)
        self._columns = {name: fitted.frame[name][rows] for name in design.own} | dict(held or {})
        self._weights = (np.ones(fit.n) if fitted.prior is None else fitted.prior)[rows]
        self._matrix = self._observed = _of_rows(whole, rows)
        self._linear = fit.linear[rows]
        if held:
            self._matrix = self._observed.copy(order="F")
            for term in dict.fromkeys(t for name in held for t in design.involving(name)):
                term.fill(self._matrix[:, design.spans[term]], self._columns)
            self._linear = self._linear + self._matrix @ fit.beta - self._observed @ fit.beta
        # Where the rest of the prediction leans on the coefficients, the groups' levels lean back.
        self._lean = self._matrix
        if fit.groups is not None and self._link.name != "identity":
            self._lean = _of_rows(fitted.within_groups, rows)
            self._lean = self._lean + (self._matrix - self._observed) if held else self._lean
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
        blocks = np.hstack(self._blocks({self._column: values}))
        rest = (
            self._linear - self._matrix[:, self._own] @ self._beta[self._own]
            if self._link.name != "identity"
            else None
        )
        weights, rest, lean, own = self._binned(rest, len(values))
        mean = self._link.mean(rest + (blocks @ self._beta[self._own])[:, None])
        pull = self._link.slope(mean) * weights
        gradient, linear = pull @ lean, np.tile(weights @ lean, (len(values), 1))
        gradient[:, self._own] += scaled_rows(blocks, pull.sum(axis=1)) - pull @ own
        linear[:, self._own] += blocks - weights @ own
        return Averaged(mean @ weights, gradient, linear)

    def _binned(self, rest: Floats | None, values: int) -> tuple[Floats, Floats, Floats, Floats]:
        """For bins of like rows: weights, the rest of the prediction, all columns, and its own."""
        weights = self._weights / self._weights.sum()
        if rest is None:  # without a link, the average prediction is that at the average row
            row = weights @ self._matrix
            level = weights @ self._linear - row[self._own] @ self._beta[self._own]
            return np.ones(1), np.array([level]), row[None], row[None, self._own]
        if len(rest) <= 2 * _BINS or values <= len(self._beta) / 2:
            return weights, rest, self._lean, self._matrix[:, self._own]
        codes = ((rest - rest.min()) * (_BINS / (np.ptp(rest) or 1))).astype(np.intp)
        mass = np.bincount(codes, weights).astype(float)

        def means(values: Floats) -> Floats:
            return scaled_rows(
                sums_by(codes, scaled_rows(values, weights), len(mass))[mass > 0],
                1 / mass[mass > 0],
            )

        return mass[mass > 0], means(rest), means(self._lean), means(self._matrix[:, self._own])

    def _row_by_row(self, values: Values) -> Averaged:
        own = self._own
        most = max(_MOST_CELLS // (len(values) * len(own)), _BINS)
        rows = _even_sample(self._linear, most)
        partners = {
            name: v if len(v := self._columns[name]) == 1 else v[rows] for name in self._partners
        }
        present = _of_rows(self._matrix[:, own], rows)
        blocks = [self._blocks({**partners, self._column: value}) for value in values[:, None]]
        weights = self._weights[rows]
        if self._unknowable is not None:
            moved = (self._matrix[rows] - self._observed[rows]) @ self._unknowable
            moved -= present @ self._unknowable[own]
            for parts in blocks:
                weights = weights * _near_zero(moved + _times(parts, self._unknowable[own]))
        if not weights.any():
            return self._unknown(len(values))
        weights, lean = weights / weights.sum(), _of_rows(self._lean, rows)
        rest = self._linear[rows] - present @ self._beta[own]
        means = self._link.mean(np.array([rest + _times(p, self._beta[own]) for p in blocks]))
        pulls = weights * self._link.slope(means)
        gradient, linear = pulls @ lean, np.tile(weights @ lean, (len(values), 1))
        gradient[:, own] += list(map(_totals, pulls, blocks)) - pulls @ present
        linear[:, own] += [_totals(weights, parts) for parts in blocks] - weights @ present
        return Averaged(means @ weights, gradient, linear)

    def _blocks(self, columns: Columns) -> list[Floats]:
        """One for each term. That of a term which is the same in every row has one row."""
        return [terms.block(term, columns) for term in self._terms]

    def _unknown(self, count: int) -> Averaged:
        return Averaged(np.full(count, np.nan), *np.zeros((2, count, len(self._beta))))


def _even_sample(linear: Floats, most: int) -> Ints | slice:
    """Rows spread evenly from the lowest prediction to the highest."""
    if len(linear) <= most:
        return slice(None)
    places = ((np.arange(most) + 0.5) * len(linear) / most).astype(np.intp)
    return np.sort(np.argsort(linear, kind="stable")[places])


def _of_rows(matrix: Floats, rows: Ints | slice) -> Floats:
    return matrix if isinstance(rows, slice) else matrix.T.take(rows, axis=1).T


def _total(weights: Floats, rows: Floats) -> Floats:
    return np.asarray(weights.sum() * rows[0] if len(rows) == 1 else weights @ rows)


def _totals(weights: Floats, blocks: list[Floats]) -> Floats:
    return np.concatenate([_total(weights, block) for block in blocks])


def _times(blocks: list[Floats], factors: Floats) -> Floats:
    """The blocks, side by side, times a vector or a matrix."""
    ends = np.cumsum([block.shape[1] for block in blocks[:-1]], dtype=int)
    return np.asarray(sum(map(np.matmul, blocks, np.split(factors, ends))))


def _near_zero(rows: Floats) -> Mask:
    return np.asarray(
        (np.abs(rows) <= 1e-6 * np.abs(rows).max() + 1e-7 * (len(rows) > 1)).all(axis=1)
    )
