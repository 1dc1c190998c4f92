"""Rows that do not belong with the rest, and what they do to the answer.

Suspects are set aside together, so that one cannot hide another, and each is then predicted from
the remaining rows. Whether the odd ones matter is judged by refitting without them.
"""

import math
from dataclasses import dataclass

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.numerics.arrays import Floats, Ints, Mask, beyond_gap, ratio, row_squares
from fitreport.numerics.design import Design, NumericTerm
from fitreport.numerics.distributions import expit, t_critical
from fitreport.numerics.inference import Estimate, robust
from fitreport.numerics.least_squares import factorise, least_squares
from fitreport.study import residuals
from fitreport.study.model import Model
from fitreport.study.residuals import ALPHA

_HIGH_LEVERAGE = 2.5  # times the average
_MOST_SUSPECTS = 0.2
_DOMINANT = 0.7  # leverage at which one row holds most of what is known about a slope
_FEWEST_DF = 4
_HEAVY = 0.5  # Cook's distance
LEAST_SHIFT = 0.5  # standard errors
LEAST_SCATTER_DROP = 0.05


@dataclass(frozen=True, eq=False)
class Consequence:
    """The coefficient that moves most, with and without some rows."""

    column: int
    with_rows: Estimate
    without_rows: Estimate
    shift: float  # in standard errors of the fit without them
    scatter_drop: float

    @property
    def moves(self) -> bool:
        change = abs(self.with_rows.value - self.without_rows.value)
        return self.shift >= LEAST_SHIFT and change >= 0.02 * abs(self.without_rows.value)


@dataclass(frozen=True, eq=False)
class OddRows:
    outliers: Ints  # an odd response, worst first
    influential: Ints  # an odd or decisive position among the predictors
    clean: Model  # the fit without the rows that matter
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


def coded_rows(data: Dataset, model: Model, confidence: float) -> OddRows | None:
    """Rows that hold a suspected code for missing, which would set off every other check."""
    masks = np.zeros((2, data.n), dtype=bool)
    for code in data.codes:
        in_response = code.column.name in {data.response.name, *data.response.sources}
        masks[int(in_response and not model.fit.logistic), code.rows] = True
    rows = np.flatnonzero(masks.any(axis=0))
    if not len(rows) or (clean := model.without(rows)) is None:
        return None
    outliers, influential = np.flatnonzero(masks[1] & ~masks[0]), np.flatnonzero(masks[0])
    return OddRows(outliers, influential, clean, consequence(model, clean, confidence))


def find_odd_rows(model: Model, confidence: float) -> OddRows:
    none = np.empty(0, dtype=np.intp)
    fit = model.fit
    if len(pinned := _pinned(model)):
        return OddRows(none, pinned, model, decisive=True)
    if fit.exact or fit.df < _FEWEST_DF or fit.diverging is not None:
        return OddRows(none, none, model)
    isolated = _isolated(model)
    suspects = np.union1d(isolated, _suspects(model))
    bulk = model.without(suspects) if 0 < len(suspects) <= max(_MOST_SUSPECTS * fit.n, 1) else None
    if bulk is None or bulk.fit.df < _FEWEST_DF - 1 or bulk.fit.diverging is not None:
        return OddRows(none, none, model)
    strange, far = _judge(model, bulk, suspects, np.isin(suspects, isolated))
    rows = suspects[strange]
    clean = bulk if strange.all() else model.without(rows) if len(rows) else None
    if clean is None:
        return OddRows(none, none, model)
    effect = consequence(model, clean, confidence)
    dominant = fit.basis.leverage[rows].max() > _DOMINANT
    if not (effect.moves or effect.scatter_drop >= LEAST_SCATTER_DROP or dominant):
        return OddRows(none, none, model, harmless=len(rows))
    worst_first = np.argsort(-fit.cooks_distance[rows], kind="stable")
    rows, far = rows[worst_first], far[strange][worst_first]
    return OddRows(rows[~far], rows[far], clean, effect)


def consequence(model: Model, clean: Model, confidence: float) -> Consequence:
    before = robust(model.fit).estimate(model.design.to_natural, confidence)
    after = robust(clean.fit).estimate(clean.design.to_natural, confidence)
    usual = np.sqrt(row_squares(clean.design.to_natural @ clean.fit.basis.solve)) * clean.fit.sigma
    shifts = ratio(np.abs(before.value - after.value), np.fmax(after.se, usual))
    shifts = np.nan_to_num(np.where(clean.fit.basis.aliased, 0, shifts), posinf=1e9)
    first = model.design.spans[0].start
    # The first predictor is what the report is about, so it speaks whenever it moves.
    column = first if shifts[first] >= LEAST_SHIFT else first + int(shifts[first:].argmax())
    if shifts[column] < LEAST_SHIFT:
        column = first
    drop = 1 - clean.fit.sigma / (model.fit.sigma or 1)
    return Consequence(column, before[column], after[column], float(shifts[column]), drop)


def heaviest_row(model: Model, confidence: float) -> tuple[int, Consequence] | None:
    """The row with the largest Cook's distance, if leaving it out moves a coefficient."""
    cooks = model.fit.cooks_distance
    row = int(cooks.argmax())
    rest = model.without(np.array([row])) if cooks[row] > _HEAVY else None
    if rest is None or rest.fit.diverging is not None:
        return None
    effect = consequence(model, rest, confidence)
    return (row, effect) if effect.moves else None


def _pinned(model: Model) -> Ints:
    """Rows with leverage 1 on which the first predictor's slope rests."""
    basis = model.fit.basis
    rows = np.flatnonzero(np.isinf(basis.slack))
    first = model.design.terms[0]
    if len(first.names) > 1 and not isinstance(first, NumericTerm):
        return rows[:0]
    slope = basis.solve[model.design.spans[0].stop - 1]
    return np.asarray(rows[np.abs(basis.q[rows] @ slope) > 1e-6 * np.linalg.norm(slope)])


def _beyond_gap_and_weighty(values: Floats, share: float) -> Ints:
    rows = beyond_gap(values)
    weighty = (
        len(rows)
        and ((values[rows] - values.mean()) ** 2).sum() >= share * len(values) * values.var()
    )
    return rows if weighty else rows[:0]


def _isolated(model: Model) -> Ints:
    """Rows cut off from the rest, in some predictor, by a wide gap."""
    found = [_beyond_gap_and_weighty(model.values[index], 0.02) for index in model.numeric]
    return np.unique(np.concatenate([np.empty(0, dtype=np.intp), *found]))


def _high_leverage(model: Model) -> Mask:
    basis = model.fit.basis
    return basis.leverage > _HIGH_LEVERAGE * basis.rank / model.fit.n


def _suspects(model: Model) -> Ints:
    fit = model.fit
    if fit.logistic:
        return np.flatnonzero((fit.cooks_distance > 0.1) & (np.abs(fit.levelled) > 3))
    share = fit.levelled**2 / fit.ss_residual
    rows = np.flatnonzero(share > max(0.005, 2 / fit.n))
    t = np.sqrt((fit.df - 1) * share[rows] / np.maximum(1 - share[rows], 1e-12))
    limit = np.where(_high_leverage(model)[rows], 2.2, 0.8 * t_critical(1 - ALPHA / fit.n, fit.df))
    rows = rows[(t > limit) & ~np.isinf(fit.basis.slack[rows])]
    cut_off = _beyond_gap_and_weighty(fit.residuals, 0.05)
    return np.union1d(rows, cut_off) if len(cut_off) > 1 else rows


def _judge(model: Model, bulk: Model, suspects: Ints, isolated: Mask) -> tuple[Mask, Mask]:
    """Which suspects are strange, and which of them because of where their predictors lie."""
    n, y = model.fit.n, model.y[suspects]
    values = [column[suspects] for column in model.values]
    matrix = bulk.design.matrix(values)
    predicted = matrix @ bulk.fit.beta
    reach = row_squares(matrix @ bulk.fit.basis.solve)
    high = _high_leverage(model)
    if model.fit.logistic:
        chance = expit((2 * y - 1) * predicted / np.sqrt(1 + math.pi * reach / 8))
        surprising = chance < np.where(isolated, 0.02, ALPHA / n)
        return surprising, np.ones(len(y), dtype=bool)

    own = model.fit.basis.leverage[suspects]
    dominant = isolated & (own > (_DOMINANT if n >= 100 else 0.95))
    ordinary_y = (bulk.y.min() <= y) & (y <= bulk.y.max())
    beyond = reach > 1.5 * bulk.fit.basis.leverage.max()
    far = isolated | (high[suspects] & (ordinary_y | beyond))

    bend = None if bulk.fit.exact else residuals.find_bend(bulk)
    working = residuals.straightened(bulk, bend)
    miss = y - predicted
    if bend is not None and bend.p < residuals.HINT and bend.along != residuals.ORIGIN:
        # Far out along a curve, being off the straight line is no surprise.
        curve_miss, curve_reach = _miss_from_curve(model, bulk, suspects, bend.along)
        kinder = np.abs(curve_miss) / np.sqrt(1 + curve_reach) < np.abs(miss) / np.sqrt(1 + reach)
        kinder &= ~(isolated & (own > 0.5) & ordinary_y)
        miss, reach = np.where(kinder, curve_miss, miss), np.where(kinder, curve_reach, reach)

    scale = np.full(len(y), max(working.sigma, 1e-6 * model.fit.sigma))
    spread = None if working.exact else residuals.find_spread(bulk, working)
    if spread is not None and spread.curve is not None:
        along = predicted if spread.along == residuals.FITTED else values[spread.along]
        # A widening scatter, carried on far enough, would excuse any typo.
        scale = np.minimum(
            spread.curve.at(along), np.where(isolated, 2 * spread.curve.sds.max(), np.inf)
        )
    z = np.abs(miss) / (scale * np.sqrt(1 + reach))

    def limit(tries: float, alpha: float = ALPHA) -> float:
        return t_critical(1 - alpha / max(tries, 1), working.df)

    limits = np.where(
        isolated, limit(isolated.sum(), residuals.HINT), np.where(far, limit(high.sum()), limit(n))
    )
    tails = residuals.measure_tails(residuals.standardised(bulk, working, spread))
    if tails.moments.omnibus_p < 0.02 and tails.moments.kurtosis > 3 and not working.exact:
        # In a long tail, a large residual is odd only if it stands well clear of that tail.
        signed = np.copysign(z, miss)
        clear = np.isin(
            np.arange(len(z)),
            beyond_gap(np.concatenate([signed, tails.ordered]), 2.5 if n >= 100 else 1.8),
        )
        limits = np.where(isolated | clear, limits, np.inf)
    strange = (z > limits) | dominant
    if strange.any() and bend is not None and bend.p < residuals.HINT:
        strange &= ~_ordinary_in_logs(model, bulk, suspects, limit(n))
    return strange, far


def _ordinary_in_logs(model: Model, bulk: Model, suspects: Ints, limit: float) -> Mask:
    """The suspects that fit in on the log scale that suits the other rows best, if one does."""
    x, ordinary, least = model.values[0], np.zeros(len(suspects), dtype=bool), bulk.fit.ss_residual
    if not model.straight:
        return ordinary
    for log_x, log_y in ((True, False), (False, True), (True, True)):
        if (log_x and x.min() <= 0) or (log_y and model.y.min() <= 0):
            continue
        along, y = (np.log(v) if logged else v for v, logged in ((x, log_x), (model.y, log_y)))
        design = Design((NumericTerm.of("x", along), *model.design.terms[1:]))
        matrix = design.matrix([along, *model.values[1:]])
        fit = least_squares(factorise(np.delete(matrix, suspects, axis=0)), np.delete(y, suspects))
        errors = bulk.y - (np.exp(np.minimum(fit.fitted, 300)) if log_y else fit.fitted)
        if (ss_residual := float(errors @ errors)) < least:
            least, rows = ss_residual, matrix[suspects]
            scale = max(fit.sigma, 1e-9 * y.std()) * np.sqrt(
                1 + row_squares(rows @ fit.basis.solve)
            )
            ordinary = np.abs(y[suspects] - rows @ fit.beta) < limit * scale
    return ordinary


def _miss_from_curve(
    model: Model, bulk: Model, suspects: Ints, along: int
) -> tuple[Floats, Floats]:
    """The suspects' errors and reach when the other rows are fitted with a cubic along an axis."""
    matrix = bulk.design.matrix([column[suspects] for column in model.values])
    if along == residuals.FITTED:
        inside, outside = bulk.fit.fitted, matrix @ bulk.fit.beta
    else:
        inside, outside = bulk.values[along], model.values[along][suspects]

    def powers(values: Floats) -> Floats:
        z = (values - inside.mean()) / inside.std()
        return np.array([z * z, z * z * z]).T

    basis = factorise(np.hstack([bulk.fit.basis.q, powers(inside)]))
    rows = np.hstack([matrix @ bulk.fit.basis.solve, powers(outside)]) @ basis.solve
    return model.y[suspects] - rows @ (bulk.y @ basis.q), row_squares(rows)
