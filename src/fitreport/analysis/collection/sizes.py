"""A response that counts events, beside a column that says how many chances each row had."""

import itertools
import re
from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Doubt, Reading, Seen
from fitreport.analysis.rivals.trials import trial_model
from fitreport.columns import roles
from fitreport.columns.variable import Variable
from fitreport.model import families
from fitreport.model.fitted import Fitted, fit
from fitreport.model.terms import Log
from fitreport.numerics.arrays import Floats, correlation
from fitreport.text import phrases

_NAMED = re.compile(
    r"\b(expos\w*|pop|popn|population|holders|persons?|pyears|at risk|service|visits|visitors|n|"
    r"size|trials|hours|days|weeks|months|years|km|miles|members|customers|employees|patients|"
    r"residents|inhabitants|orders|sessions|users|impressions|attempts|applications|games)\b"
)
_MOST_TRIED = 3
_MOST_PAIRED = 30
_WIDE, _NARROW = 0.3, 0.2  # standard deviations of the size's log
_COUNT_LIKE = (0.4, 5.0)  # variance over that of pure chance
_ONLY_CHANCE = 2.0
_POPULATION = 50  # times the count
_SLACK, _SLACK_PER_SPREAD = (0.15, 0.3), 0.2  # in the power of the size to which the count grows
_NEAR = 0.5
_CLEARLY = 3  # standard errors
_NEARLY_ALL, _FEWEST_TRIALS = 0.8, 5
_BY_CHANCE = 0.01  # that shuffled sizes would hold the counts too
_ROUNDING = 0.01
_GLANCE = 5_000


def ratio(reading: Reading) -> Seen | None:
    """A response that is one column divided by another, whether typed so or stored."""
    data, drawn, y = reading.data, reading.data.sampling, reading.data.response
    if y.categorical or roles.is_whole(y) or drawn.size or drawn.event or drawn.weight:
        return None
    if reading.spec.family == "gaussian" or y.values.min() < 0:
        return None
    parts = [c for c in data.columns if roles.is_measurement(c) and c is not y and c.present.all()]
    parts = sorted(parts, key=lambda c: c.name not in y.sources)[:_MOST_PAIRED]
    for top, bottom in itertools.permutations(parts, 2):
        if not (scale := _scale(y.values, top.values, bottom.values)) or not roles.is_whole(top):
            continue
        key = (
            "trials"
            if roles.is_whole(bottom) and (top.values <= bottom.values).all()
            else "exposure"
        )
        found = reading.with_options(y=top.name, **{key: bottom.name})
        if found is None or not _dispersion(found.fitted) < 2 * _COUNT_LIKE[1]:
            return None
        if scale != 1:  # results must stay in the response's own units
            found = reading.with_options(weight=bottom.name)
        if found is None:
            return None
        return Assumed(
            found,
            f"The response is {top.label} divided by {bottom.label}, so rows with more "
            f"{bottom.label} count for more.",
        )
    return None


def _scale(y: Floats, top: Floats, bottom: Floats) -> float:
    """The factor by which y is the ratio, give or take rounding; 0 if it is not."""
    for rows in (slice(20), slice(None)):
        if bottom[rows].min() <= 0:
            return 0.0
        exact = top[rows] / bottom[rows]
        fits = [
            k
            for k in (1.0, 100.0, 1e3, 1e5)
            if np.abs(y[rows] - k * exact).max() <= _ROUNDING * y.mean()
        ]
        if not fits:
            return 0.0
    return fits[0]


@dataclass(frozen=True, eq=False)
class _Size:
    column: Variable
    option: str
    dispersion: float
    sure: bool
    plain: bool  # worth following even where it changes no verdict


def size(reading: Reading) -> Seen | None:
    data, drawn, y = reading.data, reading.data.sampling, reading.data.response
    if not roles.is_whole(y) or y.unit or y.values.min() < 0 or drawn.size or drawn.event:
        return None
    if reading.spec.family == "gaussian" or reading.spec.line:
        return None
    rivals = [c for c in data.unused if _could_be_size(c, y.values)]
    rivals.sort(
        key=lambda c: -correlation(np.sqrt(c.values[:_GLANCE]), np.sqrt(y.values[:_GLANCE]))
    )
    best_few = [*filter(_is_named, rivals)][:_MOST_TRIED] + rivals[:_MOST_TRIED]
    if not rivals:
        return None
    trial = trial_model(reading.fitted, np.flatnonzero(y.values < 0))
    found = [
        one
        for c in dict.fromkeys(best_few)
        if (one := _as_trials(c, trial, len(rivals)) or _as_exposure(c, trial))
    ]
    if not found:
        return None
    best = min(found, key=lambda one: (not one.sure, not _is_named(one.column), one.dispersion))
    label, name = best.column.label, best.column.name
    if (rates := reading.with_options(**{best.option: best.column.name})) is None:
        return None
    differ = rates.disagrees_with(reading)
    if not (differ or best.plain):
        return None
    if best.sure:
        seen = "never exceed" if best.option == "trials" else "grow in proportion to"
        return Assumed(
            rates,
            f"The counts of {y.label} {seen} {label}, so the answer compares rates and not totals.",
            (f"Ignoring {label}", reading) if differ and reading.clear else None,
        )
    if not differ:
        return None
    return Doubt(
        f"whether {y.label} should be taken relative to {label}",
        (("In total", reading), (f"Relative to {label}", rates)),
        f"For rates, use {phrases.option('--exposure', name)}; for totals, --as-typed.",
    )


def _is_named(column: Variable) -> bool:
    return bool(_NAMED.search(roles.words_of(column.name)))


def _could_be_size(column: Variable, y: Floats) -> bool:
    if not (roles.is_measurement(column) and column.present.all()) or column.values.min() < 0:
        return False
    if roles.is_whole(column) and (column.values <= y).all() and 2 * column.values.sum() > y.sum():
        return False  # a part of the count
    used = column.values > 0
    return not y[~used].any() and bool(np.log(column.values[used][:_GLANCE]).std() >= _NARROW)


def _dispersion(fitted: Fitted) -> float:
    return fitted.fit.ss_residual / fitted.fit.df if fitted.fit.df else 1.0


def _over(column: Variable, trial: Fitted, trials: bool) -> Fitted:
    frame = trial.frame.with_column(column.name, column.values)
    family = families.for_request(None, False, trial.y, not trials, trials, False)
    recipe = replace(trial.recipe, family=family, size=column.name)
    return fit(recipe, frame.without(np.flatnonzero(frame[column.name] == 0)))


def _as_trials(column: Variable, trial: Fitted, tried: int) -> _Size | None:
    """A ceiling that the counts come close to, and that fits each row's own count only."""
    n, y = column.values[trial.frame.rows], trial.y
    if (
        not roles.is_whole(column)
        or (y > n).any()
        or not (y >= _NEARLY_ALL * n)[n >= _FEWEST_TRIALS].any()
    ):
        return None
    could_hold = 1 - np.searchsorted(np.sort(n), y) / len(n)
    if np.log(could_hold).sum() > np.log(_BY_CHANCE / tried):
        return None
    dispersion = _dispersion(_over(column, trial, True))
    like = _COUNT_LIKE[0] < dispersion < _COUNT_LIKE[1] / 2
    return _Size(column, "trials", dispersion, True, True) if like else None


def _as_exposure(column: Variable, trial: Fitted) -> _Size | None:
    """Twice the size gives twice the count, whatever the predictors."""
    rates = _over(column, trial, False)
    values = rates.frame[column.name]
    free = rates.edited(design=rates.design.plus(Log.of(column.name, values)))
    place = free.design.first(column.name)
    if free.fit.df <= 2 or free.fit.basis.aliased[place]:
        return None
    excess, spread = free.coefficients(0.95)[place], float(np.log(values).std())
    power, dispersion, counts = 1 + excess.value, _dispersion(rates), rates.y * values
    named, whole = _is_named(column), roles.is_whole(column)
    vast = values.sum() > _POPULATION * counts.sum()
    population = vast and named
    # Another count is as likely a second outcome, which would add scatter of its own.
    sibling = whole and not (named or vast)
    like_chance = dispersion < (_ONLY_CHANCE if sibling else _COUNT_LIKE[1] * (1 + vast))
    count_like = like_chance or population or (named and counts.min() <= 2)
    if dispersion < _COUNT_LIKE[0] or not (count_like or named):
        return None
    # Over a very wide range, small differences between large and small rows become significant.
    slack = max(_CLEARLY * excess.se, np.clip(_SLACK_PER_SPREAD * spread, *_SLACK))
    # For true counts it is enough that the power is nearer 1 than 0. Other amounts must show it.
    shown = power > 1 - _NEAR and (like_chance or 2 * excess.se < power < 1 + _NEAR)
    if abs(excess.value) > slack or not (shown or population):
        return None
    grows = power > (2 if named else _CLEARLY) * excess.se or population
    plain = named or spread >= 2 * _WIDE
    return _Size(column, "exposure", dispersion, count_like and grows and spread >= _WIDE, plain)
