"""A model while it is being sought: blocks of terms, each shrunk as far as the rows allow."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fitreport.analysis.drivers.blocks import Block
from fitreport.analysis.drivers.rows import Rows
from fitreport.model import terms
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, mean_of, row_squares
from fitreport.numerics.evidence import Component, Posterior, Sums, sweep, variances_of

_FIRST_STRENGTH = 10.0  # times that at which a coefficient is shrunk by half


@dataclass(frozen=True, eq=False)
class Trial:
    """Some blocks, and how strongly each of their parts is in the model."""

    rows: Rows
    blocks: tuple[Block, ...]
    matrix: Floats
    strengths: Floats
    known: Sums | None = None  # of the first columns, for these same rows

    @classmethod
    def empty(cls, null: Fitted) -> "Trial":
        return cls(Rows(null, null.fit.linear), (), np.empty((null.fit.n, 0)), np.empty(0))

    @cached_property
    def spans(self) -> "dict[Block, slice[int, int, None]]":
        ends = np.cumsum([0, *(terms.width(block.term) for block in self.blocks)]).tolist()
        return {block: slice(ends[i], ends[i + 1]) for i, block in enumerate(self.blocks)}

    @cached_property
    def parts(self) -> list[Component]:
        return [
            replace(part, places=part.places + span.start)
            for block, span in self.spans.items()
            for part in block.parts
        ]

    @cached_property
    def whitened(self) -> Floats:
        """The columns in use."""
        return self.rows.whitened(self.matrix.T[self.posterior.used].T)

    @cached_property
    def sums(self) -> Sums:
        return self.rows.sums(self.matrix, self.known)

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior(self.sums, self._variances(self.strengths))

    @cached_property
    def left(self) -> Rows:
        """The rows a step further on, whose residuals are what this model leaves."""
        return self.rows.next(self.matrix @ self.posterior.beta) if self.blocks else self.rows

    def _variances(self, strengths: Floats) -> Floats:
        return variances_of(self.parts, strengths, self.matrix.shape[1])

    def plus(self, blocks: Sequence[Block], started: bool = False) -> "Trial":
        """`started` ones are in from the first, so that two can show what neither does alone."""
        widths = [self.matrix.shape[1], *(terms.width(block.term) for block in blocks)]
        matrix, ends = np.empty((len(self.matrix), sum(widths)), order="F"), np.cumsum(widths)
        matrix[:, : ends[0]] = self.matrix
        for block, start, end in zip(blocks, ends, ends[1:], strict=False):
            block.term.fill(matrix[:, start:end], {c.name: c.values for c in block.columns})
        first = _FIRST_STRENGTH * started / float(self.rows.weights.sum())
        fresh = [first * (place == 0) for block in blocks for place in range(len(block.parts))]
        strengths = np.r_[self.strengths, fresh]
        return Trial(self.rows, (*self.blocks, *blocks), matrix, strengths, self.sums)

    def only(self, kept: Sequence[Block]) -> "Trial":
        inside = np.array([block in kept for block in self.blocks], dtype=bool)
        widths, counts = (
            np.array(sizes, dtype=np.intp)
            for sizes in (
                [span.stop - span.start for span in self.spans.values()],
                [len(block.parts) for block in self.blocks],
            )
        )
        columns = np.repeat(inside, widths)
        return Trial(
            self.rows,
            tuple(itertools.compress(self.blocks, inside)),
            self.matrix if inside.all() else self.matrix.T[columns].T,
            self.strengths[np.repeat(inside, counts)],
            self.sums.only(np.flatnonzero(columns)),
        )

    def settled(self, steps: int, newest: int = 0) -> "Trial":
        """With better strengths, and without the blocks that are left with none.

        If the `newest` blocks are counted, the first step is for them alone.
        """
        trial, first = self, sum(len(block.parts) for block in self.blocks[:-newest])
        for step in range(steps if self.blocks else 0):
            trial = replace(trial, rows=trial.left, known=None) if step else trial
            strengths = sweep(trial.sums, trial.parts, trial.strengths, 0 if step else first)
            trial = replace(trial, strengths=strengths, known=trial.sums)
        variances = trial._variances(trial.strengths)
        return trial.only([block for block, span in trial.spans.items() if variances[span].any()])

    def untamed(self) -> "Trial":
        """With every row at its full weight, and the same prior in the response's own units."""
        rows = replace(self.left, tamed=False)
        share = self.left.variance / rows.variance if rows.variance else 1.0
        # Its strengths are final, so the other columns' sums would never be read.
        used = self.posterior.used
        known = rows.sums(self.matrix.T[used].T).placed(used, self.matrix.shape[1])
        return replace(self, rows=rows, strengths=self.strengths * share, known=known)

    def added_by(self, blocks: Sequence[Block]) -> Floats:
        """To each row's linear predictor."""
        added = np.zeros(len(self.matrix))
        for span in map(self.spans.__getitem__, blocks):
            added += self.matrix[:, span] @ self.posterior.beta[span]
        return added

    def reach(self, blocks: Sequence[Block]) -> float:
        """The standard deviation of what they add."""
        added, prior = self.added_by(blocks), self.rows.null.prior
        return math.sqrt(mean_of((added - mean_of(added, prior)) ** 2, prior))

    @cached_property
    def slack(self) -> Floats:
        """One less each row's leverage."""
        posterior, weights = self.posterior, self.rows.weights
        leverage = row_squares(self.whitened @ posterior.root)
        return np.asarray(np.maximum(1 - leverage - weights / weights.sum(), 0.01))

    @cached_property
    def loss(self) -> float:
        """The mean squared miss of the rows, each predicted without itself."""
        rows, null = self.rows, self.rows.null
        miss = rows.centred(rows.target - self.matrix @ self.posterior.beta)
        means = null.family.link.mean(rows.target - miss / self.slack)
        return float(
            mean_of((null.y - np.clip(means, null.y.min(), null.y.max())) ** 2, null.prior)
        )
