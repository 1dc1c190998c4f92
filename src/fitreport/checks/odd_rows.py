"""Rows that do not belong with the rest, and what they do to the answer.

Suspects are set aside together, so that one cannot hide another, and each is then predicted from
the remaining rows. Whether the odd ones matter is judged by refitting without them.
"""

from dataclasses import dataclass

import numpy as np

from fitreport.checks.odd_cluster import is_a_group, is_a_rating, odd_cluster
from fitreport.checks.strangeness import (
    ROUNDING,
    high_leverage,
    strange_misses,
    surprises,
)
from fitreport.checks.verdict import ALPHA
from fitreport.columns.dataset import Dataset
from fitreport.model.errors import Independent
from fitreport.model.fitted import Fitted
from fitreport.model.terms import Factor
from fitreport.numerics.arrays import (
    Floats,
    Ints,
    Mask,
    beyond_gap,
    ratio,
    row_squares,
)
from fitreport.numerics.distributions import t_critical
from fitreport.numerics.inference import Estimate

_MOST_SUSPECTS = 0.2
_FEWEST_DF = 4
_DOMINANT = 0.7  # leverage at which one row holds most of what is known about a slope
_HEAVY = 0.5  # Cook's distance
LEAST_SHIFT = 0.5  # standard errors
LEAST_SCATTER_DROP = 0.05
_LEAST_CHANGE = 0.02  # of the coefficient
_USUAL_LEVERAGE = 0.95  # a quantile
_WEIGHTY_VALUES = 0.02  # of a predictor's variation

# A suspect is only set aside to be judged, so these are lenient.
_SUSPECT_PULL = 0.1  # Cook's distance
_SUSPECT_MISS, _SUSPECT_MISS_FAR_OUT = 3, 2.2  # standard deviations
_SUSPECT_SHARE = 0.005  # of the squared error
_NEARLY = 0.8  # of the miss at which a row is strange


@dataclass(frozen=True, eq=False)
class Consequence:
    """The coefficient that moves most, with and without some rows."""

    coefficient: int
    with_rows: Estimate
    without_rows: Estimate
    shift: float  # in standard errors of the fit without them
    scatter_drop: float

    @property
    def moves(self) -> bool:
        change = abs(self.with_rows.value - self.without_rows.value)
        return self.shift >= LEAST_SHIFT and change >= _LEAST_CHANGE * abs(self.without_rows.value)


@dataclass(frozen=True, eq=False)
class OddRows:
    outliers: Ints  # an odd response, worst first
    influential: Ints  # an odd or decisive position among the predictors
    clean: Fitted  # the fit without the rows that matter
    consequence: Consequence | None = None  # of them all together
    harmless: int = 0  # odd rows that change nothing
    decisive: bool = False  # the other rows cannot give a slope at all

    @property
    def rows(self) -> Ints:
        return np.concatenate([self.influential, self.outliers])

    @property
    def dropped(self) -> Ints:
        """The rows that `clean` lacks: not the decisive ones, without which there is no fit."""
        return self.rows[:0] if self.decisive else self.rows


def coded_rows(data: Dataset, fitted: Fitted, confidence: float) -> OddRows | None:
    """Rows that hold a suspected code for missing, which would set off every other check."""
    masks = np.zeros((2, data.n), dtype=bool)
    for code in data.codes:
        in_response = code.column.name in {data.response.name, *data.response.sources}
        masks[int(in_response and fitted.fit.has_scatter), code.rows] = True
    rows = np.flatnonzero(masks.any(axis=0))
    if not len(rows) or (clean := fitted.without(rows)) is None:
        return None
    outliers, influential = np.flatnonzero(masks[1] & ~masks[0]), np.flatnonzero(masks[0])
    return OddRows(outliers, influential, clean, consequence(fitted, clean, confidence))


def find_odd_rows(data: Dataset, fitted: Fitted, confidence: float) -> OddRows:
    none = np.empty(0, dtype=np.intp)
    fit = fitted.fit
    if len(pinned := _pinned(fitted)):
        return OddRows(none, pinned, fitted, decisive=True)
    if fit.exact or fit.df < _FEWEST_DF or fit.diverging is not None:
        return OddRows(none, none, fitted)
    rows, far, clean = _one_by_one(data, fitted)
    cluster = odd_cluster(data, fitted, rows)
    if cluster is not None and not np.isin(cluster, rows).all():
        rows, clean = cluster, fitted.without(cluster)
        far = np.full(len(rows), clean is not None and _lie_beyond(fitted, clean, rows))
    if clean is None:
        return OddRows(none, none, fitted)
    effect = consequence(fitted, clean, confidence)
    dominant = fit.basis.leverage[rows].max() > _DOMINANT
    if not (effect.moves or effect.scatter_drop >= LEAST_SCATTER_DROP or dominant):
        return OddRows(none, none, fitted, harmless=len(rows))
    worst_first = np.argsort(-fit.cooks_distance[rows], kind="stable")
    rows, far = rows[worst_first], far[worst_first]
    return OddRows(rows[~far], rows[far], clean, effect)


def _one_by_one(data: Dataset, fitted: Fitted) -> tuple[Ints, Mask, Fitted | None]:
    """The rows that are each strange, whether by their position, and the fit without them."""
    isolated = _isolated(fitted)
    suspects = np.union1d(isolated, _suspects(data, fitted))
    few = 0 < len(suspects) <= max(_MOST_SUSPECTS * fitted.fit.n, 1)
    bulk = fitted.without(suspects) if few else None
    if bulk is None or bulk.fit.df < _FEWEST_DF - 1 or bulk.fit.diverging is not None:
        return suspects[:0], np.empty(0, dtype=bool), None
    strange, far = (strange_misses if fitted.is_plain else surprises)(
        fitted, bulk, suspects, np.isin(suspects, isolated)
    )
    rows = suspects[strange]
    clean = bulk if strange.all() else fitted.without(rows) if len(rows) else None
    return rows, far[strange], clean


def _lie_beyond(fitted: Fitted, clean: Fitted, rows: Ints) -> bool:
    """Whether their predictors are unusual. Their own leverage would not say: they share it."""
    basis = clean.fit.basis
    reach = row_squares(clean.design.matrix(fitted.frame.take(rows).columns) @ basis.solve)
    return bool(np.median(reach) > np.quantile(basis.leverage, _USUAL_LEVERAGE))


def consequence(fitted: Fitted, clean: Fitted, confidence: float) -> Consequence:
    before, after = (
        one.with_errors(Independent()).coefficients(confidence) for one in (fitted, clean)
    )
    usual = np.sqrt(row_squares(clean.design.to_natural @ clean.fit.basis.solve)) * clean.fit.sigma
    shifts = ratio(np.abs(before.value - after.value), np.fmax(after.se, usual))
    shifts = np.nan_to_num(np.where(clean.fit.basis.aliased, 0, shifts), posinf=1e9)
    shifts[: int(fitted.design.intercept)] = 0
    # The first predictor is what the report is about, so it speaks whenever it moves.
    first = fitted.design.first(fitted.design.focus)
    place = int(shifts.argmax()) if shifts[first] < LEAST_SHIFT <= shifts.max() else first
    drop = 1 - clean.fit.sigma / (fitted.fit.sigma or 1)
    return Consequence(place, before[place], after[place], float(shifts[place]), drop)


def heaviest_row(fitted: Fitted, confidence: float) -> tuple[int, Consequence] | None:
    """The row with the largest Cook's distance, if leaving it out moves a coefficient."""
    cooks = fitted.fit.cooks_distance
    row = int(cooks.argmax())
    rest = fitted.without(np.array([row])) if cooks[row] > _HEAVY else None
    if rest is None or rest.fit.diverging is not None:
        return None
    effect = consequence(fitted, rest, confidence)
    return (row, effect) if effect.moves else None


def _pinned(fitted: Fitted) -> Ints:
    """Rows with leverage 1 on which the first predictor's slope rests."""
    basis, design = fitted.fit.basis, fitted.design
    rows, first = np.flatnonzero(np.isinf(fitted.fit.slack)), design.own[design.focus]
    if fitted.fit.dispersion[0] or (isinstance(first, Factor) and len(first.names) > 1):
        return rows[:0]
    slope = basis.solve[design.spans[first].stop - 1]
    return np.asarray(rows[np.abs(basis.q[rows] @ slope) > ROUNDING * np.linalg.norm(slope)])


def _beyond_gap_and_weighty(values: Floats, share: float) -> Ints:
    rows = beyond_gap(values)
    weighty = (
        len(rows)
        and ((values[rows] - values.mean()) ** 2).sum() >= share * len(values) * values.var()
    )
    return rows if weighty else rows[:0]


def _isolated(fitted: Fitted) -> Ints:
    """Rows cut off from the rest, in some predictor, by a wide gap."""
    found = [
        _beyond_gap_and_weighty(fitted.frame[name], _WEIGHTY_VALUES)
        for name in fitted.design.numeric
    ]
    return np.unique(np.concatenate([np.empty(0, dtype=np.intp), *found]))


def _suspects(data: Dataset, fitted: Fitted) -> Ints:
    fit = fitted.fit
    if not fitted.family.least_squares:
        return np.flatnonzero(
            (fit.cooks_distance > _SUSPECT_PULL) & (np.abs(fit.levelled) > _SUSPECT_MISS)
        )
    share = fit.levelled**2 / fit.ss_residual
    rows = np.flatnonzero(share > max(_SUSPECT_SHARE, 2 / fit.n))
    t = np.sqrt((fit.df - 1) * share[rows] / np.maximum(1 - share[rows], 1e-12))
    usual = _NEARLY * t_critical(1 - ALPHA / fit.n, fit.df)
    limit = np.where(high_leverage(fitted)[rows], _SUSPECT_MISS_FAR_OUT, usual)
    rows = rows[(t > limit) & ~np.isinf(fit.slack[rows])]
    cut_off = _beyond_gap_and_weighty(
        fit.residuals if fit.stands_for is None else fit.levelled, LEAST_SCATTER_DROP
    )
    masked = len(cut_off) > 1 and not (is_a_rating(fitted) or is_a_group(data, fitted, cut_off))
    return np.union1d(rows, cut_off) if masked else rows
