"""How one predictor's effect depends on another."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fitreport.analysis.effects import effect_of
from fitreport.analysis.values import commonest_levels, observed_quantiles, round_places
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.averages import Averages
from fitreport.model.effects import Comparison, Effect
from fitreport.model.errors import Independent
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Values
from fitreport.model.terms import Product, block, inputs
from fitreport.numerics.distributions import holm
from fitreport.numerics.inference import UNKNOWN, Estimate, verdict_level

_SMALL_CELL = 0.1  # leverage
_MOST_SLICES = 6
_MOST_SLICED = 8  # interactions


@dataclass(frozen=True, eq=False)
class DoubleDifference:
    """For two columns of two values: how much larger one's gap is at the other's second value."""

    levels: Values  # of the subject; these and the moderator's have the reference first
    moderator_levels: Values
    difference: Estimate  # unknown if swept-out groups hide the averages, and there is a link
    linear: Estimate


@dataclass(frozen=True, eq=False)
class Interaction:
    columns: tuple[Variable, ...]  # as typed
    subject: Variable  # the one that comes first among the predictors
    moderator: Variable
    p: float
    clear: bool
    slices: tuple[tuple[float, Effect], ...]  # the subject's effect at values of the moderator
    double: DoubleDifference | None

    @property
    def telling(self) -> list[tuple[float, Comparison]]:
        """At each value, the one of the subject's comparisons that changes most between them."""
        sizes = np.array(
            [[one.linear.value for one in effect.comparisons] for _, effect in self.slices]
        )
        if not sizes.size:
            return []
        best = int(np.nan_to_num(np.fmax.reduce(sizes) - np.fmin.reduce(sizes), nan=-1).argmax())
        told = ((at, effect.comparisons[best]) for at, effect in self.slices)
        return [(at, one) for at, one in told if not math.isnan(one.linear.value)]


def interactions(
    data: Dataset, fitted: Fitted, confidence: float, references: Mapping[str, float]
) -> tuple[Interaction, ...]:
    design = fitted.design
    products: dict[frozenset[str], list[Product]] = {}
    for term in design.terms:
        if isinstance(term, Product) and len(inputs(term)) > 1:
            products.setdefault(frozenset(inputs(term)), []).append(term)
    ps = [_p(fitted, terms) for terms in products.values()]
    found: list[Interaction] = []
    for (names, terms), p, adjusted in zip(products.items(), ps, holm(ps), strict=True):
        subject, moderator, *_ = (column for name, column in data.modelled.items() if name in names)
        at = (
            telling_values(moderator, references)
            if len(names) == 2 and len(found) < _MOST_SLICED
            else np.empty(0)
        )
        sliced = [
            effect_of(
                fitted, subject, confidence, references.get(subject.name), {moderator.name: at[[i]]}
            )
            for i in range(len(at))
        ]
        double = None
        if len(at) == 2 and len(terms[0].names) == 1 and (levels := sliced[0][0]) is not None:
            levels = (
                np.sort(levels)
                if subject.name not in references and not subject.categorical
                else levels
            )
            double = _double_difference(
                fitted, terms[0], subject.name, levels, moderator.name, at, confidence, p
            )
        slices = tuple(
            (float(value), effect) for value, (_, effect) in zip(at, sliced, strict=True)
        )
        columns = tuple(data.modelled[name] for name in inputs(terms[0]))
        found.append(
            Interaction(
                columns, subject, moderator, p, adjusted < verdict_level(confidence), slices, double
            )
        )
    return tuple(found)


def _p(fitted: Fitted, terms: list[Product]) -> float:
    places = fitted.design.places(list(terms))
    places = places[
        ~fitted.unknowable[places].any(axis=1)
        if len(places) == 1
        else ~fitted.fit.basis.aliased[places]
    ]
    contrasts = np.eye(len(fitted.design.names))[places]
    contrasts = contrasts[~fitted.inference.rests_on_one(contrasts)]
    if len(contrasts) == 1 and fitted.fit.diverging is None:
        return float(fitted.inference.estimate(contrasts, 0.95).p[0])
    if not len(contrasts):
        return math.nan
    p = fitted.joint_p(contrasts)
    return (
        p
        if fitted.fit.diverging is not None
        else p_over_cells(fitted, p, fitted.usual_p(contrasts))
    )


def p_over_cells(fitted: Fitted, robust: float, classical: float, added: int = 0) -> float:
    """Small cells cannot each show their own scatter, so there the robust test need only lean.

    `added` counts the interaction's terms, if the model does not have them yet.
    """
    leverage = fitted.fit.leverage.max() + added / fitted.fit.cases
    small = isinstance(fitted.errors, Independent) and leverage > _SMALL_CELL
    return float(np.fmax(classical, robust / 2)) if small else robust


def telling_values(
    column: Variable, references: Mapping[str, float], most: int = _MOST_SLICES
) -> Values:
    """Its levels with the reference first, or a low, a typical and a high value."""
    if column.categorical:
        common = set(commonest_levels(column, most))
        values: Values = np.array([code for code in column.sort_order if code in common])
    elif (values := column.shown_values(3)) is None:  # type: ignore[assignment]
        values = np.unique(round_places(column, observed_quantiles(column.values, [0.1, 0.5, 0.9])))
        return (
            values
            if len(values) > 1
            else round_places(column, observed_quantiles(np.unique(column.values), [0, 0.5]))
        )
    return values[np.argsort(values != references.get(column.name), kind="stable")]


def _double_difference(
    fitted: Fitted,
    term: Product,
    subject: str,
    levels: Values,
    moderator: str,
    at: Values,
    confidence: float,
    p: float,
) -> DoubleDifference | None:
    if math.isnan(p):
        return None
    signs = np.array([1.0, -1.0, -1.0, 1.0])
    linear = np.zeros((1, len(fitted.design.names)))
    linear[0, fitted.design.spans[term]] = signs @ block(
        term, {subject: np.tile(levels, 2), moderator: np.repeat(at, 2)}
    )
    on_link = difference = fitted.inference.estimate(linear, confidence)[0]
    if fitted.family.link.name != "identity":
        cells = [Averages(fitted, subject, {moderator: at[[index]]}).at(levels) for index in (0, 1)]
        value = signs @ np.concatenate([cell.value for cell in cells])
        gradient = signs @ np.vstack([cell.gradient for cell in cells])
        difference = (
            UNKNOWN
            if np.isnan(value)
            else fitted.inference.estimate(gradient[None], confidence, np.array([value]))[0]
        )
    return DoubleDifference(levels, at, difference, on_link)
