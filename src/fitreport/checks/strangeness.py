"""Whether rows that were set aside are strange, as the remaining rows predict them."""

from dataclasses import replace

import numpy as np

from fitreport.checks import linearity
from fitreport.checks.verdict import ALPHA, HINT
from fitreport.model.fitted import Fitted
from fitreport.model.scatter import FITTED, Scatter
from fitreport.model.terms import Polynomial
from fitreport.numerics.arrays import (
    Floats,
    Ints,
    Mask,
    beyond_gap,
    mean_of,
    row_squares,
    scaled_rows,
)
from fitreport.numerics.basis import factorise
from fitreport.numerics.distributions import t_critical
from fitreport.numerics.fit import least_squares

_HIGH_LEVERAGE = 2.5  # times the average
_ALL_DECIDING = 0.95  # leverage at which nothing is left to check the row against
_MANY_ROWS = 100
_LONG_TAIL = 0.02  # the p of the test of normality
_GAP, _GAP_AMONG_FEW = 2.5, 1.8  # times the largest miss in that tail
_CLEAR_OF_TAIL = 3  # times the largest deviance of the other rows
ROUNDING = 1e-6


def high_leverage(fitted: Fitted) -> Mask:
    basis = fitted.fit.basis
    return basis.leverage > _HIGH_LEVERAGE * basis.rank / fitted.fit.n


def surprises(fitted: Fitted, bulk: Fitted, suspects: Ints, isolated: Mask) -> tuple[Mask, Mask]:
    """Like strange_misses, for any family: by the deviance, which bounds the chance of a miss."""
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


def strange_misses(
    fitted: Fitted, bulk: Fitted, suspects: Ints, isolated: Mask
) -> tuple[Mask, Mask]:
    """Which suspects are strange, and which of them because of where their predictors lie."""
    n, y, values = fitted.fit.n, fitted.y[suspects], fitted.frame.take(suspects)
    matrix = bulk.design.matrix(values.columns)
    predicted, precision = matrix @ bulk.fit.beta, _precision(fitted)[suspects]
    reach = row_squares(matrix @ bulk.fit.basis.solve) * precision
    high = high_leverage(fitted)
    own = fitted.fit.basis.leverage[suspects]
    dominant = isolated & (own > _ALL_DECIDING)
    ordinary_y = (bulk.y.min() <= y) & (y <= bulk.y.max())
    far = isolated | (high[suspects] & ordinary_y)

    bend = None if bulk.fit.exact else linearity.find_bend(bulk)
    working = linearity.straightened(bulk, bend)
    miss = y - predicted
    if bend is not None and bend.p < HINT and bend.along != linearity.ORIGIN:
        # Far out along a curve, being off the straight line is no surprise.
        curve_miss, curve_reach = miss_from_curve(fitted, bulk, suspects, bend.along)
        kinder = np.abs(curve_miss) / np.sqrt(1 + curve_reach) < np.abs(miss) / np.sqrt(1 + reach)
        kinder &= ~(isolated & ordinary_y)  # as a typo in a predictor is
        miss, reach = np.where(kinder, curve_miss, miss), np.where(kinder, curve_reach, reach)

    scale = np.full(len(y), max(working.sigma, ROUNDING * fitted.fit.sigma))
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
    if tails.moments.omnibus_p < _LONG_TAIL and not working.exact:
        # In a long tail, a large residual is odd only if it stands well clear of that tail.
        signed = np.copysign(z, miss)
        clear = np.isin(
            np.arange(len(z)),
            beyond_gap(
                np.concatenate([signed, tails.ordered]), _GAP if n >= _MANY_ROWS else _GAP_AMONG_FEW
            ),
        )
        limits = np.where(isolated | clear, limits, np.inf)
    strange = (z > limits) | dominant
    if strange.any() and bend is not None and bend.p < HINT:
        strange &= ~ordinary_in_logs(fitted, bulk, suspects, limit(n))
    return strange, far


def ordinary_in_logs(fitted: Fitted, bulk: Fitted, suspects: Ints, limit: float) -> Mask:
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


def miss_from_curve(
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
