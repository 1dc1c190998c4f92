"""Rows that belong together: clusters, pairs, repeated measures and panels."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Reading, Seen
from fitreport.analysis.collection.sharing import (
    FEWEST_GROUPS,
    SLIGHT,
    Split,
    smooth_terms,
    splits,
    unbent,
)
from fitreport.analysis.collection.within import LEANING, LEAST_MOVEMENT, Units, panel, within_units
from fitreport.checks.diagnosis import Diagnosis, diagnose
from fitreport.checks.trend import CLEAR_DRIFT
from fitreport.checks.verdict import SURE
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable, as_units
from fitreport.model.errors import Clustered
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import correlation, crossed, dense_codes, ranks
from fitreport.numerics.fit import Fit
from fitreport.numerics.sandwich import FEWEST_CLUSTERS

_ALIKE = 0.01  # after Bonferroni's correction, where only the residuals speak for the groups
_BY_DESIGN = 0.5  # where the layout speaks too, any likeness counts
_FEWEST_UNITS, _MOST_KINDS = 8, 50
_SIZE_PER_UNIT = 10  # the most rows in a group, over the number of groups
_LARGEST_MATCH = 10  # rows
_MANY = 200  # groups, among which a smooth trend too faint to see counts for nothing
_LEAST_INFLATION = 1.15  # of a slope's variance
_MOST_VARIANCE_LEFT = 0.8  # of a slope's, when it is measured within the groups
_STRONG = 0.5  # a correlation
_MOST_SCATTERED = 0.2  # of the rows
_MOST_SINGLES = 0.35  # of the groups
_MOST_PREDICTORS = 10


def units(reading: Reading) -> Seen | None:
    data, drawn, fit = reading.data, reading.data.sampling, reading.fitted.fit
    if drawn.cluster or drawn.within or data.copies is not None or fit.exact:
        return None
    if data.series is not None:
        seen = panel(reading)
        # With enough series, its errors are clustered already.
        if seen or dense_codes(data.series.values).max() + 1 >= FEWEST_CLUSTERS:
            return seen
    others = splits(data)
    rivals = [s for s in others if data.time is None or s.column.name != data.time.name]
    rivals = [s for s in rivals if _could_be_units(s, data)]
    if not rivals:
        return None
    fit = unbent(data, fit)
    periods = {s: next((t for t in others if s.crosses(t)), None) for s in rivals}
    judged = (
        _judged(s, data, fit, len(rivals), bool(t and t.count <= s.count))
        for s, t in periods.items()
    )
    found = [one for one in judged if one is not None]
    if not found:
        return None
    best = _outermost(max(found, key=lambda one: one.shared.evidence), found, fit)
    name, label = best.split.column.name, best.split.column.label
    if (clustered := reading.with_options(cluster=name)) is None:
        return None
    period = periods[best.split]
    within = (
        None if best.split.fixes(data.focus) else within_units(reading, clustered, best, period)
    )
    # A few large groups may be all that there are, as a town's districts are, and not a sample.
    kinds = best.split.typical_size > 2 * best.split.count and not any(
        map(best.split.fixes, data.predictors)
    )
    if kinds and not within and not clustered.disagrees_with(reading):
        return None
    return within or Assumed(
        clustered,
        f"Rows with the same {label} resemble one another, so the intervals rest on those "
        f"{best.split.count:,} groups and not on the single rows.",
    )


def _could_be_units(split: Split, data: Dataset) -> bool:
    """Units are many and small, or laid out so. A few large groups are kinds, like grades."""
    if np.count_nonzero(split.sizes > 1) < FEWEST_GROUPS:
        return False
    factors = [x.values for x in data.predictors if x.categorical and split.fixes(x)]
    if factors and reduce(crossed, factors).max() + 1 == split.count:
        return False  # it only names the cells of the predictors
    largest = split.count * (_SIZE_PER_UNIT if split.count >= _FEWEST_UNITS else 2)
    laid_out = not np.ptp(split.sizes) or any(map(split.fixes, data.predictors))
    return laid_out or split.count >= _MOST_KINDS or split.typical_size <= largest


def _judged(split: Split, data: Dataset, fit: Fit, tried: int, in_grid: bool) -> Units | None:
    column, size, plain = split.column, split.typical_size, split.shared(fit)
    fixed = [x for x in data.predictors if split.fixes(x)]
    movement = split.share_within(data.focus)
    if movement > LEAST_MOVEMENT and _are_matched(split, data, tried):
        return Units(split, plain, movement, True)
    if not plain.p < _BY_DESIGN:
        return None
    repeated = movement > 1 - SLIGHT and (size <= 2 * split.count or plain.correlation > _STRONG)
    if repeated:
        return Units(split, plain, movement, True) if plain.p < LEANING else None
    # A predictor is also fixed by the amount that it was made from, as an age band is by age.
    laid_out = fixed and (column.categorical or _in_blocks(split) or not _rises_with(split, fixed))
    if laid_out or (in_grid and plain.p < _ALIKE):
        return Units(split, plain, movement, False)
    if not plain.p * tried < _ALIKE or (not column.categorical and _is_amount(split, data)):
        return None
    many = column.categorical or split.count > _MANY
    shared = plain if many else split.shared(fit.extended(smooth_terms(column)))
    if not shared.p * tried < _ALIKE:
        return None
    # Moulton's factor, for the predictor that the groups have most in common.
    common = max(1 - split.share_within(x) for x in data.predictors[:_MOST_PREDICTORS])
    inflated = 1 + (common * size - 1) * shared.correlation > _LEAST_INFLATION
    precise = size <= split.count and 1 - shared.correlation < _MOST_VARIANCE_LEFT * movement
    return Units(split, shared, movement, precise) if precise or inflated else None


def _are_matched(split: Split, data: Dataset, tried: int) -> bool:
    """Whether the groups differ less than by chance, as when each holds a case and its controls."""
    sets = split.typical_size < _LARGEST_MATCH and np.mean(split.sizes == 1) < _MOST_SINGLES
    return bool(sets) and (1 - split.shared_in(data.y).p) * tried < SURE


def _is_amount(split: Split, data: Dataset) -> bool:
    """Neighbouring amounts are alike in other ways too, and their sizes thin out at the ends."""
    if not np.ptp(split.sizes):
        return False
    together = _in_blocks(split)  # then neighbours may be alike for having been listed together
    if not together and np.mean(split.sizes == 1) > _MOST_SINGLES:
        return True
    least, error = _STRONG * together, 1 / math.sqrt(split.count)
    moving = (x.values for x in data.predictors[:_MOST_PREDICTORS] if not split.fixes(x))
    for values in (data.y, *moving):
        means = ranks(split.means(values.astype(float)))
        trend = correlation(np.arange(split.count, dtype=float), means)
        alike = correlation(means[1:], means[:-1])
        if max(abs(trend), alike) > max(CLEAR_DRIFT * error, least):
            return True
    sizes = np.log(split.sizes)
    return correlation(sizes[1:], sizes[:-1]) > max(2 * error, least)


def _in_blocks(split: Split) -> bool:
    """Whether the groups are of one size, or each one's rows lie mostly together."""
    runs = np.count_nonzero(np.diff(split.codes)) + 1
    return bool(
        not np.ptp(split.sizes)
        or runs - split.count < _MOST_SCATTERED * (len(split.codes) - split.count)
    )


def _rises_with(split: Split, fixed: list[Variable]) -> bool:
    steps = [np.diff(split.means(x.values.astype(float))) for x in fixed]
    return all(
        np.count_nonzero(one.round()) < len(x.levels)
        if x.categorical
        else min(one.max(), -one.min()) <= SLIGHT * np.abs(one).max()
        for x, one in zip(fixed, steps, strict=True)
    )


def _outermost(inner: Units, found: list[Units], fit: Fit) -> Units:
    """Schools rather than classes, but people rather than their ages."""
    means = inner.split.means(fit.residuals)
    for outer in sorted(found, key=lambda one: -one.split.count):
        alike = outer is not inner and outer.movement <= inner.movement + SLIGHT
        if alike and is_nested(inner.split.codes, outer.split.codes):
            codes = np.empty(inner.split.count, np.intp)
            codes[inner.split.codes] = outer.split.codes
            if Split(outer.split.column, codes).shared_in(means).p < _ALIKE / len(found):
                return outer
    return inner


def unnamed_units(typed: Reading) -> Variable | None:
    seen = units(typed)
    return seen.reading.data.sampling.cluster if isinstance(seen, Assumed) else None


def allowing_for_units(typed: Reading, followed: Reading) -> Diagnosis:
    """The typed model, with errors that allow for any clusters that were found."""
    data, found = typed.data, followed.data.sampling.cluster
    if found is None or data.sampling.cluster is not None:
        return typed.diagnosis
    column = next(one for one in data.unpooled if one.name == found.name)
    frame = typed.fitted.frame.with_column(column.name, as_units(column, data.lines).values)
    fitted = replace(typed.fitted, frame=frame).with_errors(Clustered(column.name))
    return replace(diagnose(data, fitted, typed.spec.confidence), units=column)
