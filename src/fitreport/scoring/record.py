"""A model's record on its own rows, and how it then does on new ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns.hashes import Hashes, hashed, told_apart
from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.distributions import f_tail
from fitreport.read.table import Table
from fitreport.scoring.scorer import Scorer, Scores

_MOST_ROWS = 20_000  # that are scored
_WILDEST = 3.0  # times the typical miss, which is all that one row can count for
_LEVEL = 0.002
_LEAST_LOSS = 1.15


@dataclass(frozen=True)
class Accuracy:
    """Of the previous answer on the rows that came since. Errors are root mean squared misses."""

    rows: int
    error: float
    expected_error: float
    covered: float | None  # the share inside their range; None for two outcomes
    worse: bool  # clearly, and by enough to matter


@dataclass(frozen=True, eq=False)
class TrackRecord:
    """Misses are measured in widths of each row's own range, so a change of mix is no loss."""

    scorer: Scorer
    keys: tuple[str, ...]  # the columns by which a row is known again
    typical: float  # miss on a new row, in such widths
    mean: float  # of the capped squares of misses, in units of that
    variance: float
    rows: int
    likeness: float  # the correlation between the misses of rows that come together
    own_scale: float  # from the widths to the response's units

    @classmethod
    def of(
        cls, scorer: Scorer, table: Table, time: str | None, leverage: float, likeness: float
    ) -> "TrackRecord | None":
        """None if a prediction cannot be set against a row."""
        if not scorer.response:
            return None
        misses, widths = _misses(scorer, _scored(scorer, table, np.arange(len(table.lines))))
        if len(misses) < 2 or not misses.any():
            return None
        # A fit's own rows are closer to it than new ones will be.
        sizes = (misses / widths / (1 - min(leverage, 0.5))) ** 2
        typical = math.sqrt(np.minimum(sizes, _WILDEST**2 * sizes.mean()).mean())
        capped = np.minimum(sizes / typical**2, _WILDEST**2)
        scale = math.sqrt((misses @ misses) / (widths @ widths)) / (1 - min(leverage, 0.5))
        fields = (*scorer.response, *scorer.fields, *scorer.size)
        keys = {field.name for field in fields if not field.formula} | ({time} if time else set())
        spread = max(float(capped.var()), 0.5 * float(capped.mean()) ** 2)
        return cls(
            scorer,
            tuple(sorted(keys)),
            typical,
            float(capped.mean()),
            spread,
            len(misses),
            likeness,
            scale,
        )

    def hashes(self, table: Table) -> Hashes | None:
        """None if the table has lost one of the columns."""
        known = {column.name: column for column in table.columns}
        if not known.keys() >= set(self.keys):
            return None
        fields = {f.name: f for f in (*self.scorer.response, *self.scorer.fields) if not f.formula}
        columns = [fields[k].conformed(known[k]) if k in fields else known[k] for k in self.keys]
        return told_apart(hashed(columns))

    def on_new_rows(self, table: Table, seen: Hashes) -> Accuracy | None:
        if (hashes := self.hashes(table)) is None:
            return None
        if not len(new := np.flatnonzero(~np.isin(hashes, seen))):
            return None
        scores = _scored(self.scorer, table, new)
        misses, widths = _misses(self.scorer, scores)
        if not (count := len(misses)):
            return None
        error, expected = (math.sqrt(v @ v / count) for v in (misses, widths * self.own_scale))
        loss = (
            float(np.minimum((misses / widths / self.typical) ** 2, _WILDEST**2).mean()) / self.mean
        )
        dfs = (2 * self.mean**2 / self.variance * self._independent(n) for n in (count, self.rows))
        worse = f_tail(loss, *dfs) < _LEVEL and min(math.sqrt(loss), error / expected) > _LEAST_LOSS
        covered = None
        if scores.actual is not None and not self.scorer.model.family.two_outcomes:
            covered = float(
                ((scores.low <= scores.actual) & (scores.actual <= scores.high)).sum() / count
            )
        return Accuracy(
            round(count * len(new) / len(scores.predicted)), error, expected, covered, bool(worse)
        )

    def _independent(self, rows: int) -> float:
        return max(rows * (1 - self.likeness**2) / (1 + self.likeness**2), 1.0)


def _scored(scorer: Scorer, table: Table, rows: Ints) -> Scores:
    rows = rows[:: -(-len(rows) // _MOST_ROWS)]
    columns = tuple(column.at(rows) for column in table.columns)
    return scorer.score(replace(table, columns=columns, lines=table.lines[rows]), own=True)


def _misses(scorer: Scorer, scores: Scores) -> tuple[Floats, Floats]:
    """Of the rows that have one, with the width of the range on that side."""
    if (misses := scores.residual) is None:
        return np.empty(0), np.empty(0)
    expected = scores.predicted
    widths = np.maximum(
        np.where(misses > 0, scores.high - expected, expected - scores.low),
        (scores.high - scores.low) / 8,
    )
    if scorer.model.family.two_outcomes:
        widths = np.sqrt(np.maximum(expected * (1 - expected), 0.01))
    known = ~np.isnan(misses) & (widths > 0)
    return misses[known], widths[known]
