"""Odd rows that lie together, and so pull the fit to themselves until none of them looks odd."""

from dataclasses import replace

import numpy as np

from fitreport.checks import linearity
from fitreport.checks.strangeness import ROUNDING, miss_from_curve, ordinary_in_logs
from fitreport.checks.verdict import FEWEST_DF, HINT
from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.model import families
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, Ints, Mask, dense_codes, few_distinct
from fitreport.numerics.serial import serial_correlation
from fitreport.numerics.trimmed import trimmed_residuals, valley

_FEWEST_ROWS, _ROWS_PER_TERM, _MOST_TERMS = 15, 3, 25
_OFF, _FAR_OFF = 2.0, 3.0  # standard deviations from the fit: each row, and the middle one
_APART = 0.015  # the chance of such a valley in a mere tail
_FEWEST_TOGETHER, _LEAST_SHARE = 3, 0.025  # fewer rows do not hide one another
_MOSTLY = 2 / 3
_GLANCE = 5_000
_MOST_GRADES, _ROWS_PER_GRADE, _MOST_DOSES = (10, 50), 50, 12
_WANDERING = 0.5  # the correlation of successive errors


def odd_cluster(data: Dataset, fitted: Fitted, suspects: Ints) -> Ints | None:
    """Its rows, with those of the suspects that are still far off once it is set aside."""
    fitted = _in_logs(fitted)
    fit = fitted.fit
    if not fitted.is_plain or fitted.prior is not None or not fitted.design.intercept:
        return None
    if fit.n < max(_FEWEST_ROWS, _ROWS_PER_TERM * fit.rank) or fit.rank > _MOST_TERMS:
        return None
    if is_a_rating(fitted):
        return None
    residuals, scale = trimmed_residuals(fit.basis.q, fit.residuals)
    if scale < ROUNDING * fit.sigma:
        return None
    found = [rows for side in (1, -1) for rows in _apart(fitted, side * residuals / scale)]
    for rows in sorted(found, key=len, reverse=True):
        bulk = None if is_a_group(data, fitted, rows) else fitted.without(rows)
        if bulk is None or bulk.fit.df < FEWEST_DF or bulk.fit.rank < fit.rank or bulk.fit.exact:
            continue
        matrix = bulk.design.matrix(fitted.frame.columns)
        misses = (fitted.y - matrix @ bulk.fit.beta) / bulk.fit.sigma
        if abs(np.median(misses[rows])) > _FAR_OFF and not (
            _wanders(bulk) or _on_a_curve(fitted, bulk, rows)
        ):
            return np.union1d(rows, suspects[np.abs(misses[suspects]) > _FAR_OFF])
    return None


def _in_logs(fitted: Fitted) -> Fitted:
    """Amounts whose scatter is in proportion, as least squares on their logs."""
    recipe, frame = fitted.recipe, fitted.frame
    if recipe.family.power != 2 or recipe.within or fitted.prior is not None:
        return fitted
    logs = replace(frame, columns={**frame.columns, recipe.response: np.log(fitted.y)})
    return replace(fitted, frame=logs).edited(family=families.GAUSSIAN)


def _apart(fitted: Fitted, z: Floats) -> list[Ints]:
    """Rows above the fit that a valley parts from the rest: by height, or with their position."""
    n = len(z)
    seen = slice(None) if n <= _GLANCE else np.random.default_rng(0).choice(n, _GLANCE, False)
    above, near = z[seen] > _FAR_OFF, np.abs(z[seen]) < _FAR_OFF
    if above.sum() < max(_FEWEST_TOGETHER, _LEAST_SHARE * len(above)):
        return []
    columns = [z, *(fitted.frame[name] for name in fitted.design.numeric)]
    places = np.array([values[seen] for values in columns])
    units = places.std(axis=1) + 1e-300
    places /= units[:, None]
    towards = np.median(places[:, above], axis=1) - places[:, near].mean(axis=1)
    weights = np.linalg.pinv(np.atleast_2d(np.cov(places[:, near]))) @ towards / units
    found = []
    for along in (z, np.asarray(sum(w * v for w, v in zip(weights, columns, strict=True)))):
        cut = valley(along[seen], _most(len(above)))
        if cut is None or cut[1] > _APART:
            continue
        beyond: Mask = along >= cut[0]
        rows = np.flatnonzero(beyond & (z > _OFF))
        if max(_MOSTLY * beyond.sum(), _LEAST_SHARE * n) <= len(rows) <= _most(n):
            found.append(rows)
    return found


def _most(n: int) -> int:
    """More rows than this are a part of the data, and no oddity."""
    return int(0.15 * n) + 4


def _wanders(bulk: Fitted) -> bool:
    """A series that drifts, or has seasons, leaves its line for a stretch as a matter of course."""
    if bulk.frame.order is None:
        return False
    serial = serial_correlation(bulk.fit.levelled, bulk.frame.order, bulk.fit.rank)
    return serial.r > _WANDERING


def _on_a_curve(fitted: Fitted, bulk: Fitted, rows: Ints) -> bool:
    """Whether the other rows bend towards them."""
    bend = linearity.find_bend(bulk)
    if bend is None or bend.p >= HINT:
        return False
    if ordinary_in_logs(fitted, bulk, rows, _FAR_OFF).mean() > 1 / 2:
        return True
    if not bend.matters:
        return False
    misses, reach = miss_from_curve(fitted, bulk, rows, bend.along)
    return bool(np.median(np.abs(misses) / np.sqrt(1 + reach)) < _FAR_OFF * bulk.fit.sigma)


def is_a_rating(fitted: Fitted) -> bool:
    """A scale of a few values is all clusters and gaps."""
    grades = int(np.clip(fitted.fit.n / _ROWS_PER_GRADE, *_MOST_GRADES))
    return few_distinct(fitted.y, grades) is not None


def is_a_group(data: Dataset, fitted: Fitted, rows: Ints) -> bool:
    """Whether a column accounts for them: they are the rows of a dose, say, or of a region."""
    for name in fitted.design.own.keys() - fitted.design.numeric:
        codes = fitted.frame.codes(name)
        sizes = np.bincount(codes)
        if (2 * np.bincount(codes[rows], minlength=len(sizes)) >= sizes).any():
            return True  # nothing says which half of a level is the odd one
    groups = (c.values[fitted.frame.rows] for c in data.unused if roles.could_be_groups(c))
    doses = (fitted.frame[name] for name in fitted.design.numeric)
    for values in (*groups, *(x for x in doses if few_distinct(x, _MOST_DOSES) is not None)):
        codes = dense_codes(np.nan_to_num(values, nan=-1))
        sizes = np.bincount(codes)
        theirs = np.bincount(codes[rows], minlength=len(sizes))
        if theirs[(theirs > _MOSTLY * sizes) & (sizes > 2)].sum() > _MOSTLY * len(rows):
            return True
    return False
