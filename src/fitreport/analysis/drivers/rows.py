"""The rows as the search sees them: weighted, and with what they share taken out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitreport.model.errors import Clustered
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, Ints, correlation, mean_of, scaled_rows, sums_by
from fitreport.numerics.evidence import Sums
from fitreport.numerics.irls import working
from fitreport.threads import in_threads

_SERIAL = (2.0, 0.98)  # standard errors from zero to count at all, and the most that it can be
_MOST_SHARED = 0.95
_ROWS_AT_ONCE = 750
_WILD = 3.75  # times the mean miss: three standard deviations of a normal one
_LONGEST_STEP = 2.5  # under a link, where a first step can overshoot by far


@dataclass(frozen=True, eq=False)
class Rows:
    """One step of reweighting, from a linear predictor."""

    null: Fitted  # of the constant alone, with the family, the weights and the groups
    linear: Floats
    tamed: bool = False  # the worst misses count for less, or a curve would be bent to each

    @cached_property
    def _working(self) -> tuple[Floats, Floats]:
        miss, weights = working(self.null.family, self.null.y, self.linear, self.null.prior)
        if self.tamed and self.null.fit.has_scatter:
            sizes = np.abs(miss) * np.sqrt(weights)
            weights = weights / np.maximum(sizes / (_WILD * sizes.mean() or 1), 1) ** 2
        return miss, weights

    @property
    def weights(self) -> Floats:
        return self._working[1]

    @cached_property
    def target(self) -> Floats:
        return self.linear + self._working[0]

    @cached_property
    def residuals(self) -> Floats:
        return self.whitened(self._working[0])

    @cached_property
    def variance(self) -> float:
        return float(self.residuals @ self.residuals) / len(self.residuals)

    @property
    def plain_variance(self) -> float:
        """With what rows share left in."""
        return float(np.mean(self._plain_residuals**2))

    def centred(self, values: Floats) -> Floats:
        if (groups := self.null.fit.groups) is not None and values.size:
            values = groups.centred(values, self.weights)
        return np.asarray(values - mean_of(values, self.weights))

    def whitened(self, values: Floats) -> Floats:
        """So that a column gains nothing from what rows of one cluster, or one time, share."""
        values = self.centred(values)
        np.multiply(values.T, np.sqrt(self.weights), out=values.T)
        if self._in_clusters is not None:
            codes, removed = self._in_clusters
            values -= scaled_rows(sums_by(codes, values, len(removed)), removed)[codes]
        if (order := self.null.frame.order) is not None and self._persistence:
            values = order.innovations(values, self._persistence)
        return values

    @cached_property
    def _plain_residuals(self) -> Floats:
        return np.asarray(self.centred(self._working[0]) * np.sqrt(self.weights))

    @cached_property
    def _in_clusters(self) -> tuple[Ints, Floats] | None:
        """Each row's cluster, and the part of its sum to take from each of its rows."""
        errors = self.null.errors
        if not isinstance(errors, Clustered):
            return None
        if errors.own_terms or errors.column in self.null.recipe.within:
            return None
        codes, residuals = self.null.frame.codes(errors.column), self._plain_residuals
        sizes, total = np.bincount(codes), float(residuals @ residuals)
        alike = float((np.bincount(codes, residuals) ** 2).sum()) - total
        shared = alike / max(float(sizes @ (sizes - 1)), 1) / (total / len(codes) or 1)
        shared = min(max(shared, 0.0), _MOST_SHARED)
        return codes, (1 - np.sqrt((1 - shared) / (1 + (sizes - 1) * shared))) / sizes

    @cached_property
    def _persistence(self) -> float:
        order = self.null.frame.order
        if order is None or order.periods < 3 or self._in_clusters is not None:
            return 0.0
        residuals, count = self._plain_residuals, 1
        if order.series is not None:  # or the series' own levels would pass for persistence
            sizes = np.bincount(order.series)
            levels = np.bincount(order.series, residuals) / sizes.clip(1)
            residuals = residuals - levels[order.series]
            count = int(np.count_nonzero(sizes > 1))
        earlier, later = order.neighbours(residuals)
        r = correlation(earlier, later)
        r += (1 + 3 * max(r, 0)) * count / (len(earlier) + count)  # a short series understates it
        return min(r, _SERIAL[1]) if r * np.sqrt(len(earlier)) > _SERIAL[0] else 0.0

    def sums(self, matrix: Floats, known: Sums | None = None) -> Sums:
        """`known` are those of the first columns."""
        first = 0 if known is None else len(known.moments)
        if known is not None and first == matrix.shape[1]:
            return known
        target, fit = self.whitened(self.target), self.null.fit

        def products(parts: Iterable[tuple[slice, Floats]]) -> Floats:
            """With the moments as their last row."""
            found = np.zeros((matrix.shape[1] - first + 1, matrix.shape[1]))
            for rows, part in parts:
                found[:-1] += part[:, first:].T @ part
                found[-1] += target[rows] @ part
            return found

        found = np.sum(in_threads(products, self._in_parts(matrix), matrix.size // 30), axis=0)
        gram = np.empty((matrix.shape[1],) * 2)
        gram[first:] = found[:-1]
        if known is not None:
            gram[:first, :first], gram[:first, first:] = known.gram, found[:-1, :first].T
        return Sums(gram, found[-1], float(target @ target), max(fit.df, 1), fit.dispersion)

    def _in_parts(self, matrix: Floats) -> list[Iterable[tuple[slice, Floats]]]:
        """Whitened. Unrelated rows go in two halves and a few at a time, with no second matrix."""
        if self.null.fit.groups or self._in_clusters or self._persistence:
            return [[(slice(None), self.whitened(matrix))]]
        means, roots = mean_of(matrix, self.weights), np.sqrt(self.weights)[:, None]
        spans = [slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(matrix), _ROWS_AT_ONCE)]

        def part(rows: slice) -> tuple[slice, Floats]:
            centred = matrix[rows] - means
            return rows, np.multiply(centred, roots[rows], out=centred)

        return [map(part, spans[::2]), map(part, spans[1::2])]

    def next(self, explained: Floats) -> "Rows":
        """With this as the columns' part of the linear predictor."""
        linear = self.target - self.centred(self.target - explained)
        if self.null.family.power:
            linear = self.linear + np.clip(linear - self.linear, -_LONGEST_STEP, _LONGEST_STEP)
        return Rows(self.null, linear, True)
