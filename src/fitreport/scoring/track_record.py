"""A model's record on its own rows, and how it then does on new ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitreport.numerics.arrays import Floats, Ints
from fitreport.numerics.distributions import f_tail
from fitreport.read.hashes import Hashes, among, hashed, told_apart
from fitreport.read.table import Table
from fitreport.scoring.scorer import Scorer, Scores

_MOST_ROWS = 20_000  # that are scored
_WILDEST = 3.0  # times the typical miss, which is all that one row can count for
_UNHEARD_OF = 5.0  # times the typical miss, where the answer's own rows came nowhere near
_LEVEL = 0.002
_LEAST_LOSS = 1.15
_MOST_THINNED = 0.05  # of the rows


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
    unheard_of: float  # a square so large that it is a loss even in a single row
    rows: int
    shared: Floats  # the correlation of those squares among 1, 2, 4, ... rows that come together
    own_scale: float  # from the widths to the response's units

    @classmethod
    def of(
        cls,
        scorer: Scorer,
        table: Table,
        labels: Sequence[str],
        arrival: Sequence[str],
        leverage: float,
    ) -> "TrackRecord | None":
        """None if a prediction cannot be set against a row.

        `labels` tell rows apart beside the model's columns. Rows come in the order of the first
        column of `arrival` that the table has, or else in the table's.
        """
        if not scorer.response:
            return None
        known = {column.name: column for column in table.columns}
        order = next((known[name].values for name in arrival if name in known), table.lines)
        misses, widths = _misses(scorer, _scored(scorer, table, np.argsort(order, kind="stable")))
        if len(misses) < 2 or not misses.any():
            return None
        # A fit's own rows are closer to it than new ones will be.
        sizes = (misses / widths / (1 - min(leverage, 0.5))) ** 2
        typical = math.sqrt(np.minimum(sizes, _WILDEST**2 * sizes.mean()).mean())
        capped = np.minimum(sizes / typical**2, _WILDEST**2)
        scale = math.sqrt((misses @ misses) / (widths @ widths)) / (1 - min(leverage, 0.5))
        shared = _shared(np.copysign(np.sqrt(capped), misses), len(table.lines) / len(misses))
        if len(np.unique(order)) < len(order):
            # A run of rows straddles two days, but a night brings a whole one, twice as alike.
            shared = np.minimum(2 * shared, 1)
        fields = (*scorer.response, *scorer.fields, *scorer.size)
        keys = {field.name for field in fields if not field.formula} | known.keys() & labels
        return cls(
            scorer,
            tuple(sorted(keys)),
            typical,
            float(capped.mean()),
            max(float(capped.var()), 0.5 * float(capped.mean()) ** 2),
            max(_UNHEARD_OF**2, 2 * float(sizes.max()) / typical**2),
            len(misses),
            shared,
            scale,
        )

    def hashes(self, table: Table) -> Hashes | None:
        """One for each row. None if the table has lost one of the columns."""
        values = self._values(table)
        return None if values is None else told_apart(values)

    def on_new_rows(self, table: Table, seen: Hashes) -> Accuracy | None:
        if (values := self._values(table)) is None or not len(new := _new_rows(values, seen)):
            return None
        scores = _scored(self.scorer, table, new)
        misses, widths = _misses(self.scorer, scores)
        if not (count := len(misses)):
            return None
        error, expected = (math.sqrt(v @ v / count) for v in (misses, widths * self.own_scale))
        squares = (misses / widths / self.typical) ** 2
        loss = float(np.minimum(squares, _WILDEST**2).mean()) / self.mean
        p = f_tail(loss, self._df(count, len(new)), self._df(self.rows, len(seen)))
        is_clear = (count > 1 and p < _LEVEL) or np.median(squares) > self.unheard_of
        worse = is_clear and min(math.sqrt(loss), error / expected) > _LEAST_LOSS
        covered = None
        if scores.actual is not None and not self.scorer.model.family.two_outcomes:
            inside = (scores.low <= scores.actual) & (scores.actual <= scores.high)
            covered = float(inside.sum() / count)
        rows = round(count * len(new) / len(scores.predicted))
        return Accuracy(rows, error, expected, covered, bool(worse))

    def _values(self, table: Table) -> Hashes | None:
        """A hash of each row's keys, which equal rows share."""
        known = {column.name: column for column in table.columns}
        if not known.keys() >= set(self.keys):
            return None
        fields = {f.name: f for f in (*self.scorer.response, *self.scorer.fields) if not f.formula}
        columns = [fields[k].conformed(known[k]) if k in fields else known[k] for k in self.keys]
        return hashed(columns)

    def _df(self, scored: int, among: int) -> float:
        """Of the mean square of rows that were `scored`, `among` so many that came together."""
        shared = float(np.interp(math.log2(among), np.arange(len(self.shared)), self.shared))
        return 2 * self.mean**2 / self.variance / (shared + (1 - shared) / scored)


def _shared(misses: Floats, step: float) -> Floats:
    """From misses in the order of their coming, `step` rows apart.

    Rows of one day or one shop miss together, so a night of them is less evidence than it seems.
    """
    count, spectrum = len(misses), np.fft.rfft(misses, 2 * len(misses))
    products = np.fft.irfft(np.abs(spectrum) ** 2)[:count]
    lags = np.arange(1, max(count // 2, 2))
    # Squares correlate as the square of what the misses do, less what chance alone gives.
    likeness = (products[lags] / products[0] * count / (count - lags)) ** 2 - 1 / (count - lags)
    spans = np.maximum(2.0 ** np.arange(math.log2(count * step) + 1) / step, 2)
    pairs = np.maximum(spans[:, None] - lags, 0)
    return np.asarray(np.clip(pairs @ likeness / (spans * (spans - 1) / 2), 0, 1))


def _new_rows(values: Hashes, seen: Hashes) -> Ints:
    """None are known where many rows equal one that has gone, since new ones may stand in for it.

    Those that then seem new are only the kinds of row that happen to have gained.
    """
    is_new = ~among(told_apart(values), seen)
    if len(values) - is_new.sum() < len(seen):
        kinds, counts = np.unique(values, return_counts=True)
        is_thinned = among(told_apart(np.r_[values, kinds])[len(values) :], seen)
        is_new &= counts[is_thinned].sum() <= _MOST_THINNED * len(values)
    return np.flatnonzero(is_new)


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
