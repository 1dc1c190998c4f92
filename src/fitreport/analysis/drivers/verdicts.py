"""Which blocks are clear, given that so many were tried.

Each is tested with the others in the model and its own shrinking undone. The weakest is dropped and
the rest are tested again, so that two which overlap do not hide each other.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fitreport.analysis.drivers.blocks import Block, holds_groups
from fitreport.analysis.drivers.trial import Trial
from fitreport.model.errors import Clustered
from fitreport.numerics.arrays import Floats, scaled_rows
from fitreport.numerics.distributions import f_tail

_ROWS_PER_TERM = 15
OVERWHELMING = 100
_BLURRED = 2.0  # times the variance


@dataclass(frozen=True, eq=False)
class Verdicts:
    clear: dict[Block, float]  # with p, multiplied by the number of rivals
    hidden: frozenset[Block]  # clear ones that the unclear ones blur, by overlapping with them
    unclear: dict[Block, float]  # with p as it stands, when each was dropped

    def with_clear(self, more: dict[Block, float]) -> "Verdicts":
        unclear = {block: p for block, p in self.unclear.items() if block not in more}
        return Verdicts(self.clear | more, self.hidden, unclear)


class _Tests:
    """The coefficients in use, each scaled to a prior variance of 1."""

    def __init__(self, trial: Trial) -> None:
        posterior = trial.posterior
        self._trial, self._used, self._total = trial, posterior.used, posterior.total
        self._scale = np.sqrt(posterior.variances[self._used])
        root = posterior.root / self._scale[:, None]
        self._covariance, self._beta = root @ root.T, posterior.beta[self._used] / self._scale
        self._df = max(trial.sums.df - posterior.freedom.sum(), 1)
        self._places = {
            block: np.flatnonzero((self._used >= span.start) & (self._used < span.stop))
            for block, span in trial.spans.items()
        }
        self._shapes = {block: self._shapes_of(block) for block in trial.blocks}
        self._misses = (
            trial.rows.whitened(trial.rows.target) - trial.whitened @ posterior.beta[self._used]
        ) / trial.slack
        self._pulls = ((self._covariance * self._scale) @ trial.whitened.T).T
        self._doubts = {block: self._doubt(block) for block in trial.blocks}

    def _shapes_of(self, block: Block) -> list[Floats]:
        """For each of its parts, the relative variances of the block's scaled coefficients."""
        span, places, shapes = self._trial.spans[block], self._places[block], []
        for part in block.parts:
            shape = np.zeros(span.stop - span.start)
            shape[part.places] = part.shape
            if np.isin(part.places + span.start, self._used).all():
                shapes.append(shape[self._used[places] - span.start] / self._scale[places] ** 2)
        return shapes

    def _precision(self, block: Block) -> Floats:
        places = self._places[block]
        return np.linalg.inv(self._covariance[places][:, places]).astype(float)

    def information(self, block: Block) -> float:
        """How much the rows tell of its simplest part, beside the blocks that are still in."""
        return float((np.diag(self._precision(block)) - 1) @ self._shapes[block][0])

    def p(self, block: Block) -> float:
        sums, precision = self._trial.sums, self._precision(block)
        scores = precision @ self._beta[self._places[block]]
        information, variance = precision - np.eye(len(scores)), sums.variance(self._total)
        factors, most = self._doubts[block]
        df, ps = min(self._df if sums.dispersion[1] > 1 else math.inf, most), [1.0]
        for shape, factor in zip(self._shapes[block], factors, strict=True):
            weighted = information * shape
            if (size := float(np.trace(weighted))) > 0:
                count = max(size**2 / float((weighted * weighted.T).sum()), 1.0)
                ps.append(f_tail(float(scores**2 @ shape) / size / variance / factor, count, df))
        return min(ps) * min(len(block.parts), 2.5)  # its parts are far from independent

    def _doubt(self, block: Block) -> tuple[list[float], float]:
        """How much uneven or related rows add to each part's variance, and a limit on the df."""
        trial, places, null = self._trial, self._places[block], self._trial.rows.null
        precision, variance = self._precision(block), trial.sums.variance(self._total)
        pulls = self._pulls[:, places] @ precision
        copies = null.fit.copies
        scores = scaled_rows(pulls, self._misses / (1 if copies is None else np.sqrt(copies)))
        seen, df = (scores * scores).sum(axis=0), block.df
        if not null.fit.has_scatter and null.recipe.weight is None:  # the mean fixes the variance
            seen = (pulls * pulls).sum(axis=0)
        if isinstance(null.errors, Clustered):
            pieces, between = null.errors.pieces(scaled_rows(pulls, self._misses), null.frame)
            seen, df = np.maximum(seen, (pieces * pieces).sum(axis=0)), min(df, between)
        excess, usual = seen / variance - (pulls * pulls).sum(axis=0), np.diag(precision) - 1
        shapes = self._shapes[block]
        return [
            1 + max(float(excess @ shape), 0) / (float(usual @ shape) or 1) for shape in shapes
        ], df

    def drop(self, block: Block) -> None:
        places = self._places[block]
        across = self._covariance[:, places]
        precision = np.linalg.inv(across[places])
        self._total += float(self._beta[places] @ precision @ self._beta[places])
        self._df += len(places) - float(np.trace(across[places]))
        self._beta = self._beta - across @ (precision @ self._beta[places])
        self._covariance = self._covariance - across @ precision @ across.T


def verdicts(trial: Trial, rivals: Mapping[Block, float], level: float) -> Verdicts:
    tests, unclear = _Tests(trial), dict[Block, float]()
    at_first = {block: tests.p(block) for block in trial.blocks}
    known = {block: tests.information(block) for block in trial.blocks}
    # With rows to spare, the full model's own test is sound, and dropping others only blunts it.
    roomy = _ROWS_PER_TERM * trial.posterior.freedom.sum() < trial.sums.df
    sure = level if roomy else level / OVERWHELMING
    clear = {block: p * rivals[block] for block, p in at_first.items() if p * rivals[block] < sure}
    ps = {block: p * rivals[block] for block, p in at_first.items() if block not in clear}
    while ps and ps[weakest := max(ps, key=ps.__getitem__)] >= level:
        unclear[weakest] = min(ps.pop(weakest) / rivals[weakest], 1.0)
        if not holds_groups(weakest.columns[0]) or weakest.is_pair:  # even faint ones can mislead
            tests.drop(weakest)
            ps = {block: tests.p(block) * rivals[block] for block in ps}
    clear |= ps
    hidden = (block for block in clear if tests.information(block) > _BLURRED * known[block])
    return Verdicts(clear, frozenset(hidden), unclear)
