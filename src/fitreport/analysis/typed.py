"""The model that was asked for."""

from dataclasses import replace

import numpy as np

from fitreport.columns.dataset import COPY_CODES, Dataset
from fitreport.columns.products import TypedTerm
from fitreport.columns.requirements import blaming
from fitreport.columns.sampling import finished
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import MAX_MODEL_CELLS, MAX_TERMS
from fitreport.model import families
from fitreport.model.design import Design
from fitreport.model.errors import Clustered, Independent
from fitreport.model.fitted import Fitted, fit
from fitreport.model.frame import Frame
from fitreport.model.recipe import Recipe
from fitreport.model.terms import Factor, Polynomial, Product, Term, width
from fitreport.spec import Spec

_FINISHED, _CASES = "(finished)", "(cases)"
_UNINFORMED = 1e5  # times the standard error that a known baseline would give


def typed_model(data: Dataset, spec: Spec) -> Fitted:
    """Without predictors, the model of the constant alone."""
    if not data.predictors:
        return fit(recipe_for(data, spec, Design(())), frame_of(data))
    design = _design(data, spec)
    with blaming(data.loss_of_rows):
        _require_room(data, design)
    fitted = fit(recipe_for(data, spec, design), frame_of(data))
    _require_estimates(data, fitted)
    return fitted


def recipe_for(data: Dataset, spec: Spec, design: Design) -> Recipe:
    drawn = data.sampling
    return Recipe(
        data.response.name,
        families.for_request(
            spec.family,
            data.success is not None,
            data.y,
            *(c is not None for c in (drawn.exposure, drawn.trials, drawn.event)),
        ),
        design,
        size=drawn.size.name if drawn.size else None,
        weight=drawn.weight.name if drawn.weight else None,
        copies=None if data.cases_each is None else _CASES,
        event=_FINISHED if drawn.event else None,
        within=tuple(groups.name for groups in drawn.within),
        errors=Independent() if drawn.cluster is None else Clustered(drawn.cluster.name),
    )


def _require_estimates(data: Dataset, fitted: Fitted) -> None:
    design = fitted.design
    first = design.own[data.focus.name]
    if isinstance(first, Polynomial) and fitted.fit.basis.aliased[design.spans[first]][1:].any():
        raise InputError(
            f"'{data.focus.name}' has too few different values for degree {first.degree}. Lower "
            "the degree."
        )
    if fitted.fit.profiled is not None and np.abs(fitted.fit.profiled[1]).max() > _UNINFORMED:
        raise InputError(
            "When a duration ends, the rows that are still running never differ from it in one of "
            "the predictors, so there is nothing to compare. Use fewer predictors or groups."
        )
    if fitted.fit.df < 1 - fitted.fit.dispersion[0]:
        raise InputError(
            f"Too few rows: the groups of --within and the predictors use up all {data.n:,}. Use "
            "fewer or coarser groups."
        )


def frame_of(data: Dataset) -> Frame:
    known = (*filter(None, [data.series]), *data.sampling, *data.modelled.values())
    made = {
        data.response.name: data.y,
        _FINISHED: data.sampling.event and finished(data.sampling.event),
        _CASES: data.cases_each,
        COPY_CODES: data.copies,
    }
    columns = {column.name: column.values for column in known}
    columns |= {name: values for name, values in made.items() if values is not None}
    return Frame(columns, np.arange(data.n), data.order)


def own_term(
    column: Variable, every_level: bool = False, through_origin: bool = False
) -> Polynomial | Factor:
    if column.categorical:
        return Factor(column.name, column.levels, tuple(column.sort_order[not every_level :]))
    return Polynomial.of(column.name, column.values, through_origin=through_origin)


def product(name: str, columns: list[Variable]) -> Product:
    return Product(name, tuple(own_term(column, through_origin=True) for column in columns))


def _design(data: Dataset, spec: Spec) -> Design:
    if spec.degree > 1 and data.focus.categorical:
        raise InputError(
            f"--degree needs a numeric first predictor, and '{data.focus.name}' is not."
        )
    terms: list[Term] = []
    for typed in data.terms:
        columns = [data.modelled[name] for name in typed.factors]
        if len(columns) == 1:
            # Without an intercept, the first categorical predictor needs no reference level.
            every_level = spec.no_intercept and not any(isinstance(t, Factor) for t in terms)
            term = own_term(columns[0], every_level, spec.no_intercept)
            if isinstance(term, Polynomial) and columns[0] is data.focus:
                term = replace(term, degree=spec.degree)
            terms.append(term)
        elif terms and isinstance(last := terms[-1], Polynomial) and _is_next_power(typed, last):
            usual = tuple(last.names[1:])
            terms[-1] = replace(last, degree=last.degree + 1, power_names=(*usual, typed.name))
        elif sum(column.categorical for column in columns) > len(
            {c.name for c in columns if c.categorical}
        ):
            raise InputError(f"'{typed.name}' multiplies a category by itself. Leave it out.")
        else:
            terms.append(product(typed.name, columns))
    return Design(tuple(terms), not spec.no_intercept)


def _is_next_power(typed: TypedTerm, term: Polynomial) -> bool:
    return typed.factors == (term.column,) * (term.degree + 1)


def _require_room(data: Dataset, design: Design) -> None:
    widest = max(data.predictors, key=lambda predictor: len(predictor.levels))
    terms = design.intercept + sum(map(width, design.terms))
    remedy = "Use fewer predictors or a lower --degree."
    if 2 * len(widest.levels) > terms:
        remedy = (
            f"'{widest.name}' is text with {len(widest.levels):,} values; leave it out, or give "
            "it to --within."
        )
    if terms > MAX_TERMS:
        raise InputError(f"The model has {terms:,} terms, and the limit is {MAX_TERMS:,}. {remedy}")
    if data.n < (fewest := terms + (data.sampling.size is None)):
        raise InputError(
            f"Too few rows: {data.n:,} cannot support {terms:,} coefficients, which need at least "
            f"{fewest:,}. {remedy}"
        )
    if data.n * terms > MAX_MODEL_CELLS:
        raise InputError(
            f"{data.n:,} rows times {terms:,} terms is past the limit of {MAX_MODEL_CELLS:,}. "
            f"{remedy}"
        )
