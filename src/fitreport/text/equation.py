"""A model's terms as readers see them, and the model as an equation."""

import itertools
import math
import re

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.model.design import INTERCEPT, Design
from fitreport.model.fitted import Fitted
from fitreport.model.pieces import Pieces
from fitreport.model.terms import Factor, Log, Polynomial, Product, Spline, Term, block
from fitreport.numerics.inference import Estimates
from fitreport.text import numbers, phrases
from fitreport.text.families import family_words
from fitreport.text.outcome import Outcome

_MOST_TERMS = 8


def term_labels(data: Dataset, design: Design) -> list[str]:
    """The coefficients' names, in the model's order."""
    labels = (label for term in design.terms for label in _labels(data, term))
    return [INTERCEPT] * design.intercept + list(labels)


def term_in_words(data: Dataset, design: Design, place: int) -> str:
    """One coefficient's name in a sentence: "cond being used" for cond[used]."""
    text = term_labels(data, design)[place]
    for column in sorted(data.modelled.values(), key=lambda column: -len(column.symbol)):
        text = re.sub(rf"(?<={re.escape(column.symbol)})\[(.*?)\](?= ×|$)", r" being \1", text)
        text = text.replace(column.symbol, column.label)
    return "the baseline" if text == INTERCEPT else text


def _labels(data: Dataset, term: Term) -> list[str]:
    if isinstance(term, Product):
        parts = itertools.product(*(_labels(data, part) for part in term.parts))
        return [
            names[0] + numbers.superscript(len(names))
            if len(set(names)) == 1
            else " × ".join(names)
            for names in parts
        ]
    column = data.modelled[term.column]
    if isinstance(term, Factor):
        return [f"{column.symbol}[{phrases.shorten(term.levels[code], 30)}]" for code in term.coded]
    if isinstance(term, Polynomial):
        name = f"({column.symbol})" if column.formula == column.symbol else column.symbol
        return [column.symbol] + [name + numbers.superscript(k) for k in range(2, term.degree + 1)]
    if isinstance(term, Log):
        return [f"log({column.symbol})"]
    if isinstance(term, Pieces):
        return [f"the curve in {column.symbol}"] * len(term.names)
    if isinstance(term, Spline):
        return [
            f"curve in {column.symbol}, point {index}" for index in range(2, len(term.knots) + 1)
        ]
    return [f"{column.symbol} from {phrases.value_of(column, term.at)}"]


def shape_name(term: Term) -> str:
    if isinstance(term, Polynomial):
        return "a parabola" if term.degree == 2 else f"a curve of degree {term.degree}"
    if isinstance(term, Spline):
        return "a smooth curve" if term.smooth else "straight pieces"
    return "a logarithmic curve" if isinstance(term, Log) else "a step"


def equation(data: Dataset, fitted: Fitted, coefficients: Estimates) -> str:
    design, fit = fitted.design, fitted.fit
    labels, sizes = term_labels(data, design), [1.0] * design.intercept
    for term in design.terms:
        if isinstance(term, Polynomial):
            largest = float(np.abs(fitted.frame[term.column]).max())
            sizes += [largest**power for power in range(1, term.degree + 1)]
        elif isinstance(term, Product):
            sizes += list(
                np.abs(block(term, fitted.frame.columns)).max(axis=0) / term.natural()[1, 0]
            )
        else:
            sizes += [1.0] * len(term.names)
    noise = 1e-11 * float(abs(fit.linear).max()) if fit.exact else 0.0
    miss = fit.sigma if fitted.family.link.name == "identity" else 0.5
    parts = []
    for index, size in enumerate(sizes):
        value, se = coefficients.value[index], coefficients.se[index]
        if fit.basis.aliased[index] or (
            abs(value) * size < noise and (index or not fitted.recipe.within)
        ):
            continue
        # Enough digits that the equation, worked by hand, gives the report's own predictions.
        needed = miss / 5 / size
        text = numbers.supported(abs(value), needed if math.isnan(se) else min(se, needed))
        constant = design.intercept and index == 0
        parts.append(f"{'−' if value < 0 else '+'} {text}" + f" × {labels[index]}" * (not constant))
    if fitted.recipe.within or fitted.recipe.event:
        levels = [f"a level for each {column.symbol}" for column in data.sampling.within]
        parts = [
            f"+ {own}" for own in ["a baseline"] * bool(fitted.recipe.event) or levels
        ] + parts[1:]
    if len(parts) > _MOST_TERMS:
        parts[_MOST_TERMS - 1 :] = [f"+ {len(parts) - _MOST_TERMS + 1} more terms"]
    right = " ".join(parts).removeprefix("+ ") or "0"
    right = "−" + right[2:] if right.startswith("− ") else right
    return f"{_left_side(data, fitted)} = {right}"


def _left_side(data: Dataset, fitted: Fitted) -> str:
    drawn, name = data.sampling, data.response.symbol
    if drawn.event is not None:
        name = f"rate of {drawn.event.symbol}"
    elif drawn.size is not None:
        name = f"{name} / {drawn.size.symbol}"
    elif not Outcome.of(data).is_amount:
        name += f" = {phrases.shorten(data.success or '')}" * (data.success != "True")
    scale = family_words(fitted.family).scale
    return f"{scale}({name})" if scale else name
