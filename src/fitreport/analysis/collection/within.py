"""Whether units, once found, are better compared each with itself."""

from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Doubt, Reading, Seen
from fitreport.analysis.collection.sharing import (
    FEWEST_GROUPS,
    Shared,
    Split,
)
from fitreport.checks.verdict import HINT
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import dense_codes
from fitreport.text import phrases

LEANING = 0.25  # the p at which a layout that implies groups is believed
LEAST_MOVEMENT = 0.05  # the share of the predictor's variation that lies within the groups


@dataclass(frozen=True, eq=False)
class Units:
    split: Split
    shared: Shared
    movement: float  # the share of the first predictor's variation that lies within them
    compare_within: bool


def panel(reading: Reading) -> Seen | None:
    """Its errors already allow for the series, so only the comparison is in question."""
    data = reading.data
    assert data.series is not None and data.time is not None
    series = Split(data.series, dense_codes(data.series.values))
    if series.count < FEWEST_GROUPS or data.series.name in data.modelled:
        return None
    shared = series.shared(reading.fitted.fit)
    if not shared.p < LEANING or series.fixes(data.focus) or data.time.name in data.focus.inputs:
        return None
    period = Split(data.time, dense_codes(data.time.values)) if data.time.present.all() else None
    return within_units(
        reading, reading, Units(series, shared, series.share_within(data.focus), False), period
    )


def within_units(
    reading: Reading, pooled: Reading, found: Units, period: Split | None
) -> Seen | None:
    """Each unit compared with itself, where the layout is for that or it tells another tale."""
    data, split = reading.data, found.split
    steady = [x for x in data.predictors if split.fixes(x)]
    if steady and len(data.terms) > len(data.predictors):
        return None
    moving = tuple(x.name for x in data.predictors if x not in steady)
    options = {"x": moving, "predict": (), "reference": ()} if steady else {}
    if (inside := reading.with_options(within=(split.column.name,), **options)) is None:
        return None
    label, also = split.column.label, ""
    if period is not None and _is_time_itself(data.focus, split, period):
        period = None
    if period is not None and period.shared(inside.fitted.fit).p < LEANING:
        both = inside.with_options(within=(split.column.name, period.column.name))
        if both is not None and both.effect.knowable and not both.fitted.unknowable.size:
            inside, also = (
                both,
                f", and allows for what they all share in each {period.column.label}",
            )
    if pooled.data.sampling.cluster is not None:
        inside = inside.with_options(cluster=split.column.name) or inside
    # In small groups, each with odds of its own, only the chances themselves can be compared.
    chances = inside.with_options(family="gaussian") if inside.fitted.family.two_outcomes else None
    overturned = _overturns(chances or inside, pooled)
    if steady and not overturned:
        return None
    if steady:
        opening = f"Comparing each {label} only with itself"
        return Doubt(
            f"whether each {label} is compared with the others or with itself",
            (("Comparing all the rows", pooled), (opening, inside)),
            f"For the second, use {phrases.option('--within', split.column.name)} and leave out "
            f"{phrases.listed([x.label for x in steady], 3)}.",
        )
    followed = period is not None and found.movement >= LEAST_MOVEMENT
    followed = followed and (found.shared.p < HINT or (chances or inside).disagrees_with(pooled))
    if not (found.compare_within or followed or overturned):
        return None
    faded = pooled.clear and not (chances or inside).clear
    sentence = (
        f"Each {label} has several rows and a level of its own, so the answer compares rows only "
        f"within the same {label}{also}."
    )
    return Assumed(
        inside, sentence, ("With all rows pooled", pooled) if overturned or faded else None
    )


def _is_time_itself(focus: Variable, units: Split, period: Split) -> bool:
    """Whether it moves almost alike in all units, as age does from visit to visit."""
    moves = focus.values - units.means(focus.values.astype(float))[units.codes]
    return period.share_within(replace(focus, kind="number", values=moves)) < LEAST_MOVEMENT


def _overturns(inside: Reading, pooled: Reading) -> bool:
    """Whether a clear pooled effect is mostly gone, or reversed, within the groups."""
    before, after = (one.effect.comparisons[0].difference for one in (pooled, inside))
    apart = abs(before.value - after.value) > 2 * np.hypot(before.se, after.se)
    return bool(apart and after.value / (before.value or 1) < 1 / 2)
