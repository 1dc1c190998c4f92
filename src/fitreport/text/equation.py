"""The fitted model as an equation."""

import math

from fitreport.numerics.design import INTERCEPT, CategoricalTerm
from fitreport.study.odd_rows import Consequence
from fitreport.study.regression import Regression
from fitreport.text import numbers, phrases

_MOST_TERMS = 8


def term_labels(regression: Regression) -> list[str]:
    """The coefficients' names as readers see them, in the model's order."""
    design = regression.model.design
    labels = [INTERCEPT] * design.intercept
    for term, column in zip(design.terms, regression.data.predictors, strict=True):
        if isinstance(term, CategoricalTerm):
            labels += [f"{column.label}[{phrases.shorten(term.levels[c], 30)}]" for c in term.coded]
        else:
            name = (
                f"({column.label})"
                if column.formula == column.label and term.degree > 1
                else column.label
            )
            labels += [column.label] + [
                name + numbers.superscript(k) for k in range(2, term.degree + 1)
            ]
    return labels


def moved(regression: Regression, effect: Consequence) -> str:
    """What leaving some rows out does: "the slope would be 0.73 rather than 0.60"."""
    what = f"coefficient of {term_labels(regression)[effect.column]}"
    if regression.model.straight and len(regression.data.predictors) == 1:
        what = "slope"
    before, after = (
        numbers.supported(e.value, e.se) for e in (effect.with_rows, effect.without_rows)
    )
    return f"the {what} would be {after}" + (
        " too" if after == before else f" rather than {before}"
    )


def equation(regression: Regression) -> str:
    data, design = regression.data, regression.model.design
    labels = term_labels(regression)
    sizes = [1.0] * design.intercept
    for term, column in zip(design.terms, data.predictors, strict=True):
        largest = 1.0 if column.categorical else float(abs(column.values).max())
        sizes += [largest ** (1 if column.categorical else k + 1) for k in range(len(term.names))]
    noise = 1e-11 * float(abs(data.y).max()) if regression.model.fit.exact else 0.0
    parts = []
    for index, (coefficient, size) in enumerate(zip(regression.coefficients, sizes, strict=True)):
        value, se = coefficient.robust.value, coefficient.robust.se
        if math.isnan(value) or abs(value) * size < noise:
            continue
        # Enough digits that the equation, worked by hand, gives the report's own predictions.
        needed = regression.model.fit.sigma / 5 / size
        text = numbers.supported(abs(value), needed if math.isnan(se) else min(se, needed))
        constant = design.intercept and index == 0
        parts.append(f"{'−' if value < 0 else '+'} {text}" + f" × {labels[index]}" * (not constant))
    if len(parts) > _MOST_TERMS:
        parts[_MOST_TERMS - 1 :] = [f"+ {len(parts) - _MOST_TERMS + 1} more terms"]
    right = " ".join(parts).removeprefix("+ ") or "0"
    right = "−" + right[2:] if right.startswith("− ") else right
    left = f"log odds({phrases.event(data)})" if regression.logistic else data.response.label
    return f"{left} = {right}"
