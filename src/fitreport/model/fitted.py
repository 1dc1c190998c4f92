"""Fitting a recipe: one path for every family, weight and set of groups."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from fitreport.model.design import Design
from fitreport.model.errors import Clustered, Errors, Folds
from fitreport.model.families import GAUSSIAN, Family
from fitreport.model.frame import Columns, Frame, Values
from fitreport.model.recipe import Recipe
from fitreport.model.terms import Factor, Polynomial
from fitreport.numerics import sandwich
from fitreport.numerics.absorb import Groups
from fitreport.numerics.arrays import (
    Floats,
    Ints,
    correlation,
    crossed,
    mean_of,
    row_squares,
    scaled_rows,
)
from fitreport.numerics.basis import Basis, factorise, factorise_penalised
from fitreport.numerics.durations import RiskSets
from fitreport.numerics.fit import Fit, least_squares
from fitreport.numerics.inference import Addition, Estimates, Inference, addition
from fitreport.numerics.irls import Problem

# A curve that won a contest fits its own rows a little too well, and is not the true shape either.
_PRICE_OF_CHOICE = 0.25  # added to its standard errors
_AT_RISK = "(time at risk)"


@dataclass(frozen=True, eq=False)
class Fitted:
    recipe: Recipe
    frame: Frame
    fit: Fit
    y: Floats  # the response, per unit of size
    size: Floats | None
    prior: Floats | None  # each row's size times its weight and its copies
    absorbed: Floats | None = None  # the part of the linear predictor that the row's groups give

    @property
    def design(self) -> Design:
        return self.recipe.design

    @property
    def family(self) -> Family:
        return self.recipe.family

    @property
    def errors(self) -> Errors:
        return self.recipe.errors

    @cached_property
    def mean(self) -> Floats:
        return self.family.link.mean(self.fit.linear)

    def matrix(self) -> Floats:
        """Only a shrunk model keeps it: its rows are limited, and its many terms slow to make."""
        return self._kept_matrix if self.design.ridge else self.design.matrix(self.frame.columns)

    @cached_property
    def _kept_matrix(self) -> Floats:
        return self.design.matrix(self.frame.columns)

    @cached_property
    def within_groups(self) -> Floats:
        """The matrix with the groups swept out, under the fit's own weights."""
        assert self.fit.groups is not None
        return self.fit.groups.centred(self.matrix(), self.fit.weights)

    def with_errors(self, errors: Errors) -> "Fitted":
        return (
            self
            if errors == self.errors
            else replace(self, recipe=replace(self.recipe, errors=errors))
        )

    def with_limits(self, low: float, high: float) -> "Fitted":
        """The same fit, of a response that cannot leave this range."""
        limited = replace(self, recipe=replace(self.recipe, family=self.family.within(low, high)))
        vars(limited)["inference"] = self.inference  # costly, and unchanged
        return limited

    def edited(self, **changes: Any) -> "Fitted":
        recipe = replace(self.recipe, **changes)
        return fit(recipe, self.frame, near=self._as_start(recipe))

    def _as_start(self, recipe: Recipe) -> Floats | None:
        """Its linear predictor, where that saves another fit some steps."""
        alike = recipe.family == self.family and recipe.size == self.recipe.size
        return self.fit.linear if alike and self.fit.diverging is None else None

    def with_fixed_baseline(self) -> "Fitted":
        """Durations as plain counts over their time at risk, so that edits can be compared."""
        recipe = self.recipe
        if recipe.event is None:
            return self
        assert self.size is not None
        frame = replace(self.frame, columns={**self.frame.columns, _AT_RISK: self.size})
        return fit(
            replace(recipe, response=recipe.event, event=None, size=_AT_RISK, within=()), frame
        )

    def without(self, rows: Ints) -> "Fitted | None":
        """The refit without these rows; None if what is left cannot be fitted."""
        frame, first = self.frame.without(rows), self.design.focus
        if frame.n <= self.fit.rank + 1 or not np.ptp(frame[first]):
            return None
        if not np.ptp(np.delete(self.y, rows)):
            return None
        recipe = replace(self.recipe, design=self.design.rescaled(frame.columns))
        near = self._as_start(recipe)
        return fit(recipe, frame, near=None if near is None else np.delete(near, rows))

    @cached_property
    def inference(self) -> Inference:
        """What the report stands by."""
        fit, level_scores = self.fit, None
        if self.absorbed is not None:
            # Other groups would have had other levels, which leaves the overall one less sure.
            own = scaled_rows(self.absorbed - mean_of(self.absorbed, fit.weights), fit.root_weights)
            level_scores = fit.basis.q[:, 0] * own
        kind, variances = self.errors.variances(fit, self.frame, level_scores)
        if chosen := [self.design.own[column] for column in self.recipe.chosen_shapes]:
            directions = np.linalg.qr(fit.basis.solve[self.design.places(chosen)].T)[0]
            wider = np.eye(fit.basis.rank) + _PRICE_OF_CHOICE * directions @ directions.T
            variances = tuple(replace(one, root=wider @ one.root) for one in variances)
        return Inference(kind, fit.beta, fit.basis.solve, variances, self._pinned(variances[0]))

    def _pinned(self, variance: sandwich.Variance) -> Floats:
        fit = self.fit
        if variance.uneven is not None and not (
            isinstance(self.errors, Clustered) and self.errors.own_terms
        ):
            clusters, which = np.nonzero(variance.uneven.shares > 1 - 1e-9)
            return np.asarray(variance.uneven.directions[clusters, : fit.basis.rank, which])
        pinned = fit.basis.q[np.isinf(fit.slack) & (not fit.exact and not fit.dispersion[0])]
        if fit.groups is not None:
            pinned[:, 0] = 0  # a group of one row pins its own level, and nothing else
        return np.asarray(pinned)

    @cached_property
    def classical(self) -> Inference:
        """The textbook's, in which a family that has a dispersion of its own keeps it."""
        fit = self.fit
        variance = sandwich.classical(fit, 1.0 if fit.dispersion[0] else fit.sigma)
        return Inference("classical", fit.beta, fit.basis.solve, (variance,), fit.basis.q[:0])

    def coefficients(self, confidence: float) -> Estimates:
        """In the data's units."""
        return self.inference.estimate(self.design.to_natural, confidence)

    def joint_p(self, contrasts: Floats) -> float:
        """That all are zero. A robust test is too eager over small groups, so both must agree."""
        if (p := self.likelihood_ratio_p(contrasts)) is not None:
            return p
        robust = self.inference.joint_p(contrasts)
        return robust if len(contrasts) == 1 else float(np.fmax(robust, self.usual_p(contrasts)))

    def usual_p(self, contrasts: Floats) -> float:
        variance = sandwich.classical(self.fit, self.fit.sigma)
        return replace(self.classical, variances=(variance,)).joint_p(contrasts)

    def likelihood_ratio_p(self, contrasts: Floats) -> float | None:
        """The penalised test, for contrasts that separation would send to infinity."""
        diverging = self.fit.diverging
        if (
            diverging is None
            or isinstance(self.errors, Clustered)
            or not contrasts[:, diverging].any()
        ):
            return None
        return self._problem.likelihood_ratio_p(contrasts, self.fit)

    @cached_property
    def _problem(self) -> Problem:
        basis, columns = _factorised(self.design, self.frame, self.fit.groups)
        return Problem(self.family, basis, columns, self.y, self.prior, self.fit.groups)

    def addition(self, columns: Floats) -> Addition:
        return addition(self.fit, columns, lambda scores: self.errors.pieces(scores, self.frame))

    def held_out(self, folds: Folds | None) -> Floats:
        """Each row's mean as predicted without that row, or without its fold."""
        return self.family.link.mean(
            self.fit.linear - self.fit.held_out_shift(self.fit.residuals, folds)
        )

    @cached_property
    def unknowable(self) -> Floats:
        """A column for each aliased coefficient: a direction that the rows say nothing about."""
        basis = self.fit.basis
        directions = np.eye(len(basis.aliased))[:, basis.aliased]
        if not directions.size:
            return directions
        aliased = self.fit.weighted(self.design.matrix(self.frame.columns)[:, basis.aliased])
        directions -= basis.solve @ (basis.q.T @ aliased)
        return np.where(np.abs(directions) > 1e-7, directions, 0.0)

    @cached_property
    def typical(self) -> dict[str, Values]:
        """One row: each number's mean, and the commonest of the levels that occur together."""
        design, frame, typical = self.design, self.frame, {}
        alike = np.ones(frame.n, dtype=bool)
        for column, term in design.own.items():
            values = frame[column]
            if isinstance(term, Factor) or _is_flag(values):
                codes = (
                    values if isinstance(term, Factor) else (values == values.max()).astype(np.intp)
                )
                rows = np.bincount(codes) * (np.bincount(codes, alike) > 0)
                alike &= codes == rows.argmax()
                typical[column] = values[[alike.argmax()]]
            else:
                typical[column] = values.mean(keepdims=True)
        return typical

    def along(self, column: str, x: Values) -> Columns:
        """Rows with these values in one column, and typical ones in the others."""
        return {**self.typical, column: x}

    def mean_at(self, columns: Columns) -> Floats:
        return self.family.link.mean(self.design.matrix(columns) @ self.fit.beta)

    def carried_to(self, means: Floats) -> Floats:
        """Each row's response, had its mean been this one."""
        return self.family.link.carry(self.y, self.mean, means)

    @property
    def is_simple(self) -> bool:
        """Whether its one column is all that it allows for."""
        return len(self.design.own) == 1 and not self.recipe.within

    @property
    def is_plain(self) -> bool:
        """Whether it is least squares with no groups swept out, so a row is its columns alone."""
        return self.family.least_squares and not self.recipe.within

    def adjusted_y(self, column: str) -> Floats:
        """The response as it would be with the other columns at their typical values."""
        if self.is_simple:
            return self.y
        design = Design(tuple(self.design.involving(column)), intercept=False)
        own, rows = self.design.places(list(design.terms)), self.along(column, self.frame[column])
        rest = np.delete(self.design.matrix(self.typical)[0] * self.fit.beta, own).sum()
        return self.carried_to(
            self.family.link.mean(design.matrix(rows) @ self.fit.beta[own] + rest)
        )


def _is_flag(values: Floats) -> bool:
    return len(np.unique(values[:50])) <= 2 and bool(
        np.isin(values, [values.min(), values.max()]).all()
    )


def fit(
    recipe: Recipe, frame: Frame, basis: Basis | None = None, near: Floats | None = None
) -> Fitted:
    """`basis` saves factorising the matrix again, where there are no groups to sweep out."""
    design, y = recipe.design, frame[recipe.response]
    size, weight, copies = (
        None if name is None else frame[name]
        for name in (recipe.size, recipe.weight, recipe.copies)
    )
    weight = None if weight is None else weight / mean_of(weight, copies)
    factors = [frame.codes(name) for name in recipe.within]
    groups = Groups.of(factors) if factors and recipe.event is None else None
    basis, columns = (
        (basis, basis.q) if basis and not groups else _factorised(design, frame, groups)
    )
    risk = None
    if recipe.event is not None:
        strata = reduce(crossed, factors) if factors else None
        risk = RiskSets(y, frame[recipe.event], strata, _product(weight, copies))
        y, size = frame[recipe.event], risk.time_at_risk(basis)
    y, prior = y if size is None else y / size, _product(size, weight, copies)

    if recipe.family.least_squares and prior is None:
        solved = least_squares(basis, y, design.intercept, groups)
    else:
        solved = Problem(recipe.family, basis, columns, y, prior, groups).solve(near)
    if risk is not None and solved.diverging is None:
        solved = risk.with_baseline_errors(solved)
    if weight is not None or copies is not None:
        sampled = weight if weight is not None and _is_survey_weight(weight, solved) else None
        solved = replace(solved, copies=copies, stands_for=_product(sampled, copies))
    fitted = Fitted(recipe, frame, solved, y, size, prior)
    return fitted if groups is None else _for_the_average_group(fitted)


def fit_line(x: Floats, y: Floats) -> Fitted:
    recipe = Recipe("y", GAUSSIAN, Design((Polynomial.of("x", x),)))
    return fit(recipe, Frame({"x": x, "y": y}, np.arange(len(x))))


def _product(*factors: Floats | None) -> Floats | None:
    given = [factor for factor in factors if factor is not None]
    return reduce(scaled_rows, given) if given else None


def _factorised(design: Design, frame: Frame, groups: Groups | None) -> tuple[Basis, Floats]:
    """The basis, and its columns as they are before the groups are swept out."""
    matrix = design.matrix(frame.columns)
    swept = matrix if groups is None else groups.centred(matrix, None)
    if (penalty := design.penalty) is not None:
        basis = factorise_penalised(swept, penalty)
    else:
        basis = factorise(swept, np.sqrt(row_squares(matrix.T)) if groups else None)
    return basis, basis.q if groups is None else (basis.solve.T @ matrix.T).T


def _is_survey_weight(weight: Floats, solved: Fit) -> bool:
    """A precision weight evens out the residuals. One that unevens them counts people instead."""
    sizes, logs = np.abs(solved.residuals), np.log(weight)
    return abs(correlation(sizes / np.sqrt(weight), logs)) <= abs(correlation(sizes, logs))


def _for_the_average_group(fitted: Fitted) -> Fitted:
    """With the intercept at which predictions that know no group are right on average."""
    link, beta = fitted.family.link, fitted.fit.beta.copy()
    own = fitted.design.matrix(fitted.frame.columns) @ beta
    wanted = link.linear(mean_of(fitted.mean, fitted.prior))
    for _ in range(30):
        shift = float(wanted - link.linear(mean_of(link.mean(own), fitted.prior)))
        beta[0] += shift
        own += shift
        if abs(shift) <= 1e-10 * (1 + abs(wanted)):
            break
    return replace(fitted, fit=replace(fitted.fit, beta=beta), absorbed=fitted.fit.linear - own)
