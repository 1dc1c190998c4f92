"""Does the model have the right shape? For two outcomes, this is its calibration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fitreport.checks.verdict import ALPHA, Check, Verdict, nothing_to_judge
from fitreport.model.fitted import Fitted
from fitreport.model.scatter import FITTED, Scatter, axis
from fitreport.model.terms import Polynomial, Spline, block
from fitreport.numerics.arrays import Floats, few_distinct, scaled_rows, sorted_quantiles
from fitreport.numerics.basis import factorise
from fitreport.numerics.fit import Fit, least_squares
from fitreport.numerics.inference import Addition, addition
from fitreport.numerics.step import Jump, best_jump
from fitreport.read.names import typed_name
from fitreport.text import numbers, phrases

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis

ORIGIN = "(origin)"  # in place of a column's name: the fit misses because it is held to the origin

_LEAST_SHARE = 0.03
_LEAST_SHARE_OF_TWO_OUTCOMES = 0.02  # which leave more error that no model can remove
LEAST_VISIBLE = 0.005
_OVERWHELMING = 0.75
_LEAST_GAIN_OF_STEP = 0.05  # over the curve
_USE = {FITTED: 0.7, ORIGIN: 1.5}  # of naming such a bend, against naming a predictor's
_MOST_TRIED = 12
_KNOTS = [0.05, 0.35, 0.65, 0.95]


@dataclass(frozen=True)
class Bend:
    along: str  # a column, FITTED or ORIGIN
    p: float
    share: float  # of the squared error, which a curve would remove
    matters: bool
    step: Jump | None = None  # where two levels fit better than any curve


def _curve_columns(values: Floats, degree: int = 1) -> list[Floats]:
    """Ways in which a fit could bend: the next power, and a spline with straight ends."""
    distinct = few_distinct(values, degree + 2)
    if distinct is not None and len(distinct) <= degree + 1:
        return []
    z = (values - values.mean()) / values.std()
    power = z * z
    for _ in range(degree - 1):
        power *= z
    if distinct is not None:
        return [power[:, None]]
    knots = np.unique(sorted_quantiles(np.sort(z), _KNOTS))
    if len(knots) < len(_KNOTS) or degree > 1:
        return [power[:, None], np.array([power, power * z]).T]

    def cubed(knot: float) -> Floats:
        past = np.maximum(z - knot, 0)
        return np.asarray(past * past * past)

    last = cubed(knots[3])
    tail = (cubed(knots[2]) - last) / (knots[3] - knots[2])
    spline = [(cubed(knot) - last) / (knots[3] - knot) - tail for knot in knots[:2]]
    return [power[:, None], np.array(spline).T]


def _ways_to_bend(fitted: Fitted, along: str) -> list[Floats]:
    if along == ORIGIN:
        return [np.ones((fitted.fit.n, 1))]
    if along == FITTED:
        return _curve_columns(axis(fitted, FITTED))[: 1 if fitted.fit.has_scatter else 2]
    term, values = fitted.design.own[along], fitted.frame[along]
    if isinstance(term, Polynomial):
        return _curve_columns(values, term.degree)
    shares = np.linspace(0.05, 0.95, len(term.names) + 4)
    knots = np.unique(sorted_quantiles(np.sort(values), shares))
    return [block(Spline(along, tuple(knots)), {along: values})] if len(knots) > 2 else []


def find_bend(fitted: Fitted, columns: Sequence[str] | None = None) -> Bend | None:
    """The clearest bend along these columns, or along anything. None where none could show."""
    design, fit = fitted.design, fitted.fit
    numeric = design.numeric if columns is None else list(columns)
    axes = numeric
    if len(axes) > _MOST_TRIED:
        axes = sorted(axes, key=lambda along: -_curvature(fitted, along))[:_MOST_TRIED]
    others = [FITTED] * (columns is None and len(design.own) > 1 and bool(axes))
    tests = [
        (_p_of(fit, test), along, test.share)
        for along in axes + others + [ORIGIN] * (not design.intercept)
        for way in _ways_to_bend(fitted, along)
        if not math.isnan((test := fitted.addition(way)).p)
    ]
    if not tests:
        return None
    tries = len(tests) + len(numeric) - len(axes)
    clear = [test for test in tests if test[0] * tries < ALPHA]
    p, along, share = max(clear, key=lambda t: t[2] * _USE.get(t[1], 1)) if clear else min(tests)
    # A small bend still matters where it is most of what there is to see.
    line_share = float(axis(fitted, FITTED).var()) * fit.weight_per_case / fit.sigma**2
    least = _LEAST_SHARE if fit.has_scatter else _LEAST_SHARE_OF_TWO_OUTCOMES
    large = share >= least or share >= max(LEAST_VISIBLE, line_share / 2)
    return Bend(along, min(p * tries, 1.0), share, bool(clear) and large)


def _p_of(fit: Fit, test: Addition) -> float:
    """Robust tests take a large bend's own misfit for noise, and in a short table miss it."""
    return test.p_classical if test.share >= _OVERWHELMING and fit.has_scatter else test.p


def _curvature(fitted: Fitted, along: str) -> float:
    squares = (fitted.frame[along] - fitted.frame[along].mean()) ** 2
    squares -= squares.mean()
    return float(abs(squares @ fitted.fit.residuals) / (math.sqrt(squares @ squares) or 1.0))


def as_step(fitted: Fitted, bend: Bend, curved: Fit) -> Bend:
    """The bend as one jump, if that leaves clearly less error than the curve with more terms."""
    design = fitted.design
    plain = fitted.family.least_squares and fitted.prior is None and design.intercept
    if not (plain and fitted.is_simple and design.is_straight(bend.along)):
        return bend
    step = best_jump(fitted.frame[bend.along], fitted.y)
    if step is None or step.ss_residual > (1 - _LEAST_GAIN_OF_STEP) * curved.ss_residual:
        return bend
    return replace(bend, share=1 - step.ss_residual / fitted.fit.ss_residual, step=step)


def straightened(fitted: Fitted, bend: Bend | None) -> Fit:
    """The fit with the bend taken out, for the other checks to look at."""
    if bend is None or not bend.matters:
        return fitted.fit
    ways = _ways_to_bend(fitted, bend.along)
    if bend.step is not None:
        ways = [(fitted.frame[bend.along] >= bend.step.at)[:, None].astype(float)]
    if bend.along == ORIGIN:
        ways += [
            way for column in fitted.design.numeric[:1] for way in _ways_to_bend(fitted, column)
        ]
    return fitted.fit.extended(np.hstack(ways))


def holds_when_weighted(fitted: Fitted, bend: Bend, scatter: Scatter) -> bool:
    """Whether the bend is still there when rows count for less where the scatter is wide."""
    spread, fit = scatter.spread, fitted.fit
    if bend.step or spread is None or spread.curve is None:
        return True
    weights = 1 / spread.curve.at(axis(fitted, spread.along))
    evened = least_squares(
        factorise(scaled_rows(fit.basis.q, weights)), fit.residuals * weights, False
    )
    ways = (scaled_rows(fit.weighted(way), weights) for way in _ways_to_bend(fitted, bend.along))
    return any(_p_of(evened, addition(evened, way)) < ALPHA for way in ways)


def judge(diagnosis: "Diagnosis") -> Verdict:
    data, bend, design = diagnosis.data, diagnosis.bend, diagnosis.fitted.design
    if skipped := nothing_to_judge(diagnosis):
        return skipped
    if bend is None:
        return Verdict("skipped", "No curve could show with the values that the predictors take.")
    evidence = (
        f"Added curve: {numbers.p_is(bend.p)}; it removes "
        f"{numbers.percent(max(bend.share, 0))} of the squared error."
    )
    if bend.matters or diagnosis.curved:
        finding, action, remedy = _warning(diagnosis, bend)
        shaped = bool(diagnosis.curved or bend.step)
        return Verdict("warn", finding, action, evidence, remedy=remedy, of_the_data=shaped)
    if groups := diagnosis.explained_by:
        finding = f"No clear curve within {groups} groups."
    elif diagnosis.fitted.family.two_outcomes and bend.p >= ALPHA:
        finding = "No sign that the predicted chances stray from the observed rates."
    elif bend.p < ALPHA:
        finding = "There is a slight curve, too small to matter."
    elif diagnosis.fitted.family.least_squares and all(map(design.is_straight, design.numeric)):
        finding = "No clear curve: a straight line is a fair summary."
    else:
        finding = f"The fit leaves no clear pattern in {data.response.label} behind."
    return Verdict("pass", finding, evidence=evidence)


def _warning(diagnosis: "Diagnosis", bend: Bend) -> tuple[str, str, str]:
    """The finding, what to do if the answer has the flaw too, and what to say if it does not."""
    data = diagnosis.data
    if bend.matters and bend.along == ORIGIN:
        finding = "The data do not pass through the origin, so forcing the fit there distorts it."
        return finding, "Drop --no-intercept.", ""
    if bend.step is not None:
        condition = f"{typed_name(data.focus)} >= {phrases.typed_value(data.focus, bend.step.at)}"
        advice = f"To compare before and after, use {phrases.option('-x', condition)}."
        finding = "The data jump from one level to another, so one slope is misleading."
        return finding, advice, f"The answer has that step. {advice}"
    if diagnosis.curved:
        names = phrases.listed([data.modelled[name].label for name in diagnosis.curved], 3)
        finding = f"The relationship with {names} is curved."
        return (
            finding,
            "Without --as-typed, the answer follows the curve.",
            "The answer follows the curve.",
        )
    if diagnosis.fitted.design.ridge:
        return "Part of the pattern is beyond the model.", "Predictions are off in places.", ""
    if bend.along == FITTED:
        return (
            "The effects of the predictors do not simply add up.",
            "Predictions are off in places; try a product of two predictors as -x.",
            "The answer allows for that.",
        )
    return (
        f"The relationship with {data.modelled[bend.along].label} bends in a way that the fit "
        "misses.",
        "Predictions are off in places.",
        "The answer leaves no such pattern.",
    )


CHECK = Check(
    "linearity",
    "Shape",
    "Adds curves to the model, and warns if one clearly removes about 3% of the squared error or "
    "more, or if a curve predicts clearly better.",
    judge,
)
