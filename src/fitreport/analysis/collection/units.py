"""Rows that belong together: clusters, pairs, repeated measures and panels."""

import math
from dataclasses import replace

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Reading, Seen
from fitreport.analysis.collection.sharing import (
    FEWEST_GROUPS,
    Split,
    smooth_terms,
    splits,
    unbent,
)
from fitreport.analysis.collection.within import LEANING, LEAST_MOVEMENT, Units, panel, within_units
from fitreport.checks.diagnosis import Diagnosis, diagnose
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable, as_units
from fitreport.model.errors import Clustered
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import correlation, dense_codes, ranks
from fitreport.numerics.basis import factorise
from fitreport.numerics.fit import Fit, least_squares
from fitreport.numerics.inference import verdict_level
from fitreport.numerics.sandwich import FEWEST_CLUSTERS

_SURE = 0.01  # after Bonferroni's correction, where only the residuals speak for the groups
_BY_DESIGN = 0.5  # where the layout speaks too, any likeness counts
_FEWEST_UNITS = 8
_MANY = 200  # groups, among which a smooth trend too faint to see counts for nothing
_LEAST_INFLATION = 1.15  # of a slope's variance
_LEAST_GAIN = 0.8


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
    rivals = [s for s in rivals if s.count >= FEWEST_GROUPS]
    rivals = [
        s
        for s in rivals
        if _could_be_units(s) or any(map(s.fixes, data.predictors)) or _is_balanced(s, data.focus)
    ]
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
    if kinds and not within and not _changes_a_verdict(clustered, reading):
        return None
    return within or Assumed(
        clustered,
        f"Rows with the same {label} resemble one another, so the intervals rest on those "
        f"{best.split.count:,} groups and not on the single rows.",
    )


def _changes_a_verdict(clustered: Reading, plain: Reading) -> bool:
    before, after = (
        one.fitted.coefficients(0.95).p[1:] < verdict_level(plain.spec.confidence)
        for one in (plain, clustered)
    )
    return (
        clustered.disagrees_with(plain)
        or len(before) != len(after)
        or bool((before & ~after).any())
    )


def _is_balanced(split: Split, focus: Variable) -> bool:
    """Whether every group meets the same conditions, as the blocks of an experiment do."""
    return not np.ptp(split.sizes) and split.share_within(focus) > 1 - 1e-9


def _could_be_units(split: Split) -> bool:
    """Units are many and small. A few large groups are kinds, like the grades of a diamond."""
    return split.count >= 50 or split.typical_size <= split.count * (
        10 if split.count >= _FEWEST_UNITS else 2
    )


def _judged(split: Split, data: Dataset, fit: Fit, tried: int, in_grid: bool) -> Units | None:
    column, size, plain = split.column, split.typical_size, split.shared(fit)
    fixed = [x for x in data.predictors if split.fixes(x)]
    movement = split.share_within(data.focus)
    if plain.p > 1 - _SURE / tried / 10 and size < 10 and movement > LEAST_MOVEMENT:
        return Units(split, plain, movement, True)  # matched so that each set holds both outcomes
    if not plain.p < _BY_DESIGN:
        return None
    repeated = movement > 1 - 1e-9 and (size <= 2 * split.count or plain.correlation > 0.5)
    if in_grid and plain.p < (LEANING if movement < 0.6 or repeated else _SURE):
        return Units(split, plain, movement, repeated)
    # A predictor is also fixed by the amount that it was made from, as an age band is by age.
    laid_out = column.categorical or _in_blocks(split) or not _rises_with(split, fixed)
    if repeated or (fixed and laid_out):
        return (
            Units(split, plain, movement, repeated) if not repeated or plain.p < LEANING else None
        )
    if not plain.p * tried < _SURE or (not column.categorical and _is_amount(split, data)):
        return None
    many = column.categorical or split.count > _MANY
    shared = plain if many else split.shared(fit.extended(smooth_terms(column)))
    if not shared.p * tried < _SURE:
        return None
    # Moulton's factor, for the predictor that the groups have most in common.
    alike = max(1 - split.share_within(x) for x in data.predictors[:10]) * size - 1
    precise = size <= split.count and 1 - shared.correlation < _LEAST_GAIN * movement
    precise = precise and (
        column.categorical or split.sizes.std() < 0.4 * split.sizes.mean() or _in_blocks(split)
    )
    inflated = 1 + alike * shared.correlation > _LEAST_INFLATION
    return Units(split, shared, movement, precise) if precise or inflated else None


def _is_amount(split: Split, data: Dataset) -> bool:
    """Neighbouring amounts are alike in other ways too, and their sizes thin out at the ends."""
    if not np.ptp(split.sizes):
        return False
    together = _in_blocks(split)  # then neighbours may be alike for having been listed together
    if not together and np.mean(split.sizes == 1) > 0.35:
        return True
    for values in (data.y, *(x.values for x in data.predictors[:10] if not split.fixes(x))):
        means = ranks(split.means(values.astype(float)))
        trend = correlation(np.arange(split.count, dtype=float), means)
        alike = 0 if together else correlation(means[1:], means[:-1])
        if max(abs(trend), alike) * math.sqrt(split.count) > 2.8 and (
            not together or abs(trend) > 0.5
        ):
            return True
    sizes = np.log(split.sizes)
    return correlation(sizes[1:], sizes[:-1]) > max(2 / math.sqrt(split.count), 0.5 * together)


def _in_blocks(split: Split) -> bool:
    """Whether the groups are of one size, or each one's rows lie mostly together."""
    runs = np.count_nonzero(np.diff(split.codes)) + 1
    return bool(
        not np.ptp(split.sizes) or runs - split.count < 0.2 * (len(split.codes) - split.count)
    )


def _rises_with(split: Split, fixed: list[Variable]) -> bool:
    steps = [np.diff(split.means(x.values.astype(float))) for x in fixed]
    return all(
        np.count_nonzero(np.abs(one) > 0.5) < len(x.levels)
        if x.categorical
        else min(one.max(), -one.min()) <= 1e-9 * np.abs(one).max()
        for x, one in zip(fixed, steps, strict=True)
    )


def _outermost(inner: Units, found: list[Units], fit: Fit) -> Units:
    """Schools rather than classes, but people rather than their ages."""
    means = inner.split.means(fit.residuals)
    for outer in sorted(found, key=lambda one: -one.split.count):
        coarser = outer.split.count < inner.split.count and outer.movement <= inner.movement + 1e-9
        if coarser and is_nested(inner.split.codes, outer.split.codes):
            codes = np.empty(inner.split.count, np.intp)
            codes[inner.split.codes] = outer.split.codes
            level = least_squares(factorise(np.ones((len(means), 1))), means, True)
            if Split(outer.split.column, codes).shared(level).p < _SURE / len(found):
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
