"""Rows that do not belong with the rest, and what they do to the answer.

Suspects are set aside together, so that one cannot hide another, and each is then predicted from
the remaining rows. Whether the odd ones matter is judged by refitting without them.
"""

from dataclasses import dataclass, replace

import numpy as np

from fitreport.checks import linearity
from fitreport.checks.verdict import ALPHA, HINT
from fitreport.columns.dataset import Dataset
from fitreport.model.errors import Independent
from fitreport.model.fitted import Fitted
from fitreport.model.scatter import FITTED, Scatter
from fitreport.model.terms import Factor, Polynomial
from fitreport.numerics.arrays import (
    Floats,
    Ints,
    Mask,
    beyond_gap,
    mean_of,
    ratio,
    row_squares,
    scaled_rows,
)
from fitreport.numerics.basis import factorise
from fitreport.numerics.distributions import t_critical
from fitreport.numerics.fit import least_squares
from fitreport.numerics.inference import Estimate

_HIGH_LEVERAGE = 2.5  # times the average
_MOST_SUSPECTS = 0.2
_DOMINANT = 0.7  # leverage at which one row holds most of what is known about a slope
_FEWEST_DF = 4
_CLEAR_OF_TAIL = 3  # times the largest deviance of the other rows
_HEAVY = 0.5  # Cook's distance
LEAST_SHIFT = 0.5  # standard errors
LEAST_SCATTER_DROP = 0.05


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
        return self.shift >= LEAST_SHIFT and change >= 0.02 * abs(self.without_rows.value)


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


def find_odd_rows(fitted: Fitted, confidence: float) -> OddRows:
    none = np.empty(0, dtype=np.intp)
    fit = fitted.fit
    if len(pinned := _pinned(fitted)):
        return OddRows(none, pinned, fitted, decisive=True)
    if fit.exact or fit.df < _FEWEST_DF or fit.diverging is not None:
        return OddRows(none, none, fitted)
    isolated = _isolated(fitted)
    suspects = np.union1d(isolated, _suspects(fitted))
    bulk = fitted.without(suspects) if 0 < len(suspects) <= max(_MOST_SUSPECTS * fit.n, 1) else None
    if bulk is None or bulk.fit.df < _FEWEST_DF - 1 or bulk.fit.diverging is not None:
        return OddRows(none, none, fitted)
    strange, far = (_judge if fitted.is_plain else _surprises)(
        fitted, bulk, suspects, np.isin(suspects, isolated)
    )
    rows = suspects[strange]
    clean = bulk if strange.all() else fitted.without(rows) if len(rows) else None
    if clean is None:
        return OddRows(none, none, fitted)
    effect = consequence(fitted, clean, confidence)
    dominant = fit.basis.leverage[rows].max() > _DOMINANT
    if not (effect.moves or effect.scatter_drop >= LEAST_SCATTER_DROP or dominant):
        return OddRows(none, none, fitted, harmless=len(rows))
    worst_first = np.argsort(-fit.cooks_distance[rows], kind="stable")
    rows, far = rows[worst_first], far[strange][worst_first]
    return OddRows(rows[~far], rows[far], clean, effect)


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
    return np.asarray(rows[np.abs(basis.q[rows] @ slope) > 1e-6 * np.linalg.norm(slope)])


def _beyond_gap_and_weighty(values: Floats, share: float) -> Ints:
    rows = beyond_gap(values)
    weighty = (
        len(rows)
        and ((values[rows] - values.mean()) ** 2).sum() >= share * len(values) * values.var()
    )
    return rows if weighty else rows[:0]


def _isolated(fitted: Fitted) -> Ints:
    """Rows cut off from the rest, in some predictor, by a wide gap."""
    found = [_beyond_gap_and_weighty(fitted.frame[name], 0.02) for name in fitted.design.numeric]
    return np.unique(np.concatenate([np.empty(0, dtype=np.intp), *found]))


def _high_leverage(fitted: Fitted) -> Mask:
    basis = fitted.fit.basis
    return basis.leverage > _HIGH_LEVERAGE * basis.rank / fitted.fit.n


def _suspects(fitted: Fitted) -> Ints:
    fit = fitted.fit
    if not fitted.family.least_squares:
        return np.flatnonzero((fit.cooks_distance > 0.1) & (np.abs(fit.levelled) > 3))
    share = fit.levelled**2 / fit.ss_residual
    rows = np.flatnonzero(share > max(0.005, 2 / fit.n))
    t = np.sqrt((fit.df - 1) * share[rows] / np.maximum(1 - share[rows], 1e-12))
    limit = np.where(_high_leverage(fitted)[rows], 2.2, 0.8 * t_critical(1 - ALPHA / fit.n, fit.df))
    rows = rows[(t > limit) & ~np.isinf(fit.slack[rows])]
    cut_off = _beyond_gap_and_weighty(
        fit.residuals if fit.stands_for is None else fit.levelled, 0.05
    )
    return np.union1d(rows, cut_off) if len(cut_off) > 1 else rows


def _surprises(fitted: Fitted, bulk: Fitted, suspects: Ints, isolated: Mask) -> tuple[Mask, Mask]:
    """Like _judge, for any family: by the deviance, which bounds the chance of such a miss."""
    family, y = fitted.family, fitted.y[suspects]
    matrix = bulk.design.matrix(fitted.frame.take(suspects).columns)
    linear = matrix @ bulk.fit.beta
    if (
        groups := fitted.fit.groups
    ) is not None:  # each group's level moves to make up for the change
        change = bulk.design.matrix(fitted.frame.columns) @ bulk.fit.beta - fitted.fit.linear
        swept = groups.centred(change, fitted.fit.weights) - mean_of(change, fitted.fit.weights)
        linear = (fitted.fit.linear + swept)[suspects]
    doubt = np.sqrt(row_squares(matrix @ bulk.fit.basis.solve)) * bulk.fit.sigma
    means = family.link.mean(linear + np.array([[-1.0], [1.0]]) * doubt)
    kindest = np.where((means[0] <= y) & (y <= means[1]), 0, family.deviance(y, means).min(axis=0))
    deviance = kindest * _precision(fitted)[suspects]
    chance = np.where(isolated, HINT / 2, ALPHA / fitted.fit.n)
    strange = deviance / 2 > -np.log(chance) * bulk.fit.sigma**2
    if not fitted.fit.has_scatter:
        return strange, np.ones(len(y), dtype=bool)
    # In a long tail, a large miss is odd only if it stands well clear of that tail.
    usual = family.deviance(bulk.y, bulk.mean) * _precision(bulk) / bulk.fit.slack
    return strange & (deviance > _CLEAR_OF_TAIL * usual.max()), isolated


def _precision(fitted: Fitted) -> Floats:
    weights = np.ones(fitted.fit.n) if fitted.prior is None else fitted.prior
    return weights if fitted.fit.stands_for is None else weights / fitted.fit.stands_for


def _judge(fitted: Fitted, bulk: Fitted, suspects: Ints, isolated: Mask) -> tuple[Mask, Mask]:
    """Which suspects are strange, and which of them because of where their predictors lie."""
    n, y, values = fitted.fit.n, fitted.y[suspects], fitted.frame.take(suspects)
    matrix = bulk.design.matrix(values.columns)
    predicted, precision = matrix @ bulk.fit.beta, _precision(fitted)[suspects]
    reach = row_squares(matrix @ bulk.fit.basis.solve) * precision
    high = _high_leverage(fitted)
    own = fitted.fit.basis.leverage[suspects]
    dominant = isolated & (own > (_DOMINANT if n >= 100 else 0.95))
    ordinary_y = (bulk.y.min() <= y) & (y <= bulk.y.max())
    beyond = reach > 1.5 * bulk.fit.basis.leverage.max()
    far = isolated | (high[suspects] & (ordinary_y | beyond))

    bend = None if bulk.fit.exact else linearity.find_bend(bulk)
    working = linearity.straightened(bulk, bend)
    miss = y - predicted
    if bend is not None and bend.p < HINT and bend.along != linearity.ORIGIN:
        # Far out along a curve, being off the straight line is no surprise.
        curve_miss, curve_reach = _miss_from_curve(fitted, bulk, suspects, bend.along)
        kinder = np.abs(curve_miss) / np.sqrt(1 + curve_reach) < np.abs(miss) / np.sqrt(1 + reach)
        kinder &= ~(isolated & (own > 0.5) & ordinary_y)
        miss, reach = np.where(kinder, curve_miss, miss), np.where(kinder, curve_reach, reach)

    scale = np.full(len(y), max(working.sigma, 1e-6 * fitted.fit.sigma))
    scatter = Scatter.of(bulk, working.levelled, working.sigma)
    spread, tails = None if working.exact else scatter.spread, scatter.tails
    if spread is not None and spread.curve is not None:
        along = predicted if spread.along == FITTED else values[spread.along]
        # A widening scatter, carried on far enough, would excuse any typo.
        scale = np.minimum(
            spread.curve.at(along), np.where(isolated, 2 * spread.curve.sds.max(), np.inf)
        )
    z = np.abs(miss) * np.sqrt(precision) / (scale * np.sqrt(1 + reach))

    def limit(tries: float, alpha: float = ALPHA) -> float:
        return t_critical(1 - alpha / max(tries, 1), working.df)

    limits = np.where(
        isolated, limit(isolated.sum(), HINT), np.where(far, limit(high.sum()), limit(n))
    )
    if tails.moments.omnibus_p < 0.02 and tails.moments.kurtosis > 3 and not working.exact:
        # In a long tail, a large residual is odd only if it stands well clear of that tail.
        signed = np.copysign(z, miss)
        clear = np.isin(
            np.arange(len(z)),
            beyond_gap(np.concatenate([signed, tails.ordered]), 2.5 if n >= 100 else 1.8),
        )
        limits = np.where(isolated | clear, limits, np.inf)
    strange = (z > limits) | dominant
    if strange.any() and bend is not None and bend.p < HINT:
        strange &= ~_ordinary_in_logs(fitted, bulk, suspects, limit(n))
    return strange, far


def _ordinary_in_logs(fitted: Fitted, bulk: Fitted, suspects: Ints, limit: float) -> Mask:
    """The suspects that fit in on the log scale that suits the other rows best, if one does."""
    name, ordinary, least = (
        fitted.design.focus,
        np.zeros(len(suspects), dtype=bool),
        bulk.fit.ss_residual,
    )
    if not fitted.design.is_straight(name):
        return ordinary
    x = fitted.frame[name]
    for log_x, log_y in ((True, False), (False, True), (True, True)):
        if (log_x and x.min() <= 0) or (log_y and fitted.y.min() <= 0):
            continue
        along, y = (np.log(v) if logged else v for v, logged in ((x, log_x), (fitted.y, log_y)))
        design = replace(fitted.design.reshaped(Polynomial.of(name, along)), intercept=True)
        matrix = design.matrix({**fitted.frame.columns, name: along})
        fit = least_squares(factorise(np.delete(matrix, suspects, axis=0)), np.delete(y, suspects))
        errors = bulk.y - (np.exp(np.minimum(fit.linear, 300)) if log_y else fit.linear)
        if (ss_residual := float(errors @ errors)) < least:
            least, rows = ss_residual, matrix[suspects]
            scale = max(fit.sigma, 1e-9 * y.std()) * np.sqrt(
                1 + row_squares(rows @ fit.basis.solve)
            )
            ordinary = np.abs(y[suspects] - rows @ fit.beta) < limit * scale
    return ordinary


def _miss_from_curve(
    fitted: Fitted, bulk: Fitted, suspects: Ints, along: str
) -> tuple[Floats, Floats]:
    """The suspects' errors and reach when the other rows are fitted with a cubic along an axis."""
    matrix = bulk.design.matrix(fitted.frame.take(suspects).columns)
    if along == FITTED:
        inside, outside = bulk.fit.linear, matrix @ bulk.fit.beta
    else:
        inside, outside = bulk.frame[along], fitted.frame[along][suspects]

    def powers(values: Floats) -> Floats:
        z = (values - inside.mean()) / inside.std()
        return np.array([z * z, z * z * z]).T

    basis = factorise(np.hstack([bulk.fit.basis.q, bulk.fit.weighted(powers(inside))]))
    rows = np.hstack([matrix @ bulk.fit.basis.solve, powers(outside)]) @ basis.solve
    return fitted.y[suspects] - rows @ (
        scaled_rows(bulk.y, bulk.fit.root_weights) @ basis.q
    ), row_squares(rows)
