"""Other shapes for the first predictor, each scored on rows that it did not see."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitreport.numerics.arrays import Floats, few_distinct, sums_by
from fitreport.numerics.design import Design, NumericTerm
from fitreport.numerics.inference import Dependence, Estimate, robust
from fitreport.numerics.least_squares import Basis, Fit, factorise, least_squares
from fitreport.numerics.lowess import lowess
from fitreport.numerics.step import Step
from fitreport.numerics.validation import held_out_shift
from fitreport.study.model import Model

_HIGHEST_DEGREE = 4
_MOST_UNITS = 20_000


def takes_logs(name: str) -> tuple[bool, bool]:
    """Whether the model takes the log of the first predictor, and of the response."""
    return name in ("log_x", "log_log"), name in ("log_y", "log_log")


@dataclass(frozen=True, eq=False)
class Alternative:
    name: str
    errors: Floats  # squared errors on held-out rows, summed by row, bundle or block
    n: int
    curve: Callable[[Floats], Floats]  # along the first predictor, the others typical
    slope: Callable[[], Estimate] | None = None  # on the model's own scale; costs a pass over rows

    @property
    def cv_rmse(self) -> float:
        return math.sqrt(self.errors.sum() / self.n)

    @property
    def logs(self) -> tuple[bool, bool]:
        return takes_logs(self.name)

    def shortfall(self, best: "Alternative") -> tuple[float, float]:
        """How much worse this is than another: as a share, and in standard errors."""
        gaps = self.errors - best.errors
        noise = float(gaps.std(ddof=1)) * math.sqrt(len(gaps))
        return self.cv_rmse / (best.cv_rmse or 1e-300) - 1, float(gaps.sum()) / (noise or 1e-300)


class ShapeFitter:
    """Fits the shapes, sharing one factorisation among the polynomials and one among the logs."""

    def __init__(
        self, model: Model, in_blocks: bool, dependence: Dependence | None, confidence: float
    ) -> None:
        self.model, self.confidence = model, confidence
        self.dependence = dependence
        self.folds = model.order.blocks() if in_blocks and model.order else None
        self.blocks = None
        if self.folds is not None:
            self.blocks = [np.flatnonzero(self.folds[0] == fold) for fold in range(self.folds[1])]

    def score(self, errors: Floats) -> Floats:
        with np.errstate(over="ignore"):
            squares = errors * errors
        if self.folds is not None:
            return sums_by(self.folds[0], squares, self.folds[1])
        if len(squares) <= _MOST_UNITS:
            return squares
        bundles = _MOST_UNITS // 10 - 1
        whole = len(squares) // bundles * bundles
        sums: Floats = squares[:whole].reshape(-1, bundles).sum(axis=0)
        sums[: len(squares) - whole] += squares[whole:]
        return sums

    def curve(
        self, design: Design, beta: Floats, log_x: bool = False, smear: float | None = None
    ) -> Callable[[Floats], Floats]:
        model = self.model
        first = [term.name for term in design.terms].index(model.design.terms[0].name)

        def at(x: Floats) -> Floats:
            values = model.along(np.log(np.where(x > 0, x, np.nan)) if log_x else x)
            values.insert(first, values.pop(0))
            linear = design.matrix(values)[:, : len(beta)] @ beta
            return model.response_scale(linear) if smear is None else smear * _exp(linear)

        return at

    def held_out(self, fit: Fit) -> Floats:
        shift = held_out_shift(fit.basis, fit.residuals, self.blocks)
        return fit.fitted - (shift if fit.root_weights is None else shift / fit.root_weights)

    def make(
        self, name: str, design: Design, basis: Basis, log_y: Floats | None = None
    ) -> Iterator[Alternative]:
        model = self.model
        fit = model.solve(basis, True) if log_y is None else least_squares(basis, log_y)
        if fit.diverging is not None:
            return
        smear = None if log_y is None else float(_exp(fit.residuals).mean())
        held_out = self.held_out(fit)
        predicted = model.response_scale(held_out) if smear is None else smear * _exp(held_out)
        curve = self.curve(design, fit.beta, takes_logs(name)[0], smear)

        def slope() -> Estimate:
            again = model.solve(basis, True) if log_y is None else least_squares(basis, log_y)
            row = design.to_natural[len(again.beta) - 1, : len(again.beta)]
            return robust(again, self.dependence).estimate(row[None], self.confidence)[0]

        errors = self.score(model.y - predicted)
        yield Alternative(name, errors, fit.n, curve, slope if name.startswith("log") else None)

    def step(self, step: Step) -> Alternative:
        """Scored with the place of the jump taken as known."""
        model = self.model
        later = (model.values[0] >= step.at).astype(float)
        fit = least_squares(factorise(np.array([np.ones(len(later)), later]).T), model.y)
        return Alternative("step", self.score(model.y - self.held_out(fit)), fit.n, step.heights)

    def shapes(self, may_log_x: bool, may_log_y: bool) -> Iterator[Alternative]:
        model = self.model
        (first, *others), (x, *other_values) = model.design.terms, model.values
        if not isinstance(first, NumericTerm):
            design = model.design
            basis = model.fit.basis
            if model.fit.logistic or not design.intercept:
                design = replace(design, intercept=True)
                basis = factorise(design.matrix(model.values))
            yield from self.make("linear", design, basis)
            return

        distinct = few_distinct(x, 10)
        values = 11 if distinct is None else len(distinct)
        highest = max(1, min(_HIGHEST_DEGREE, values - 1, (model.fit.df - 1) // 2))
        # With the powers last, each polynomial's basis is the start of the next one's.
        design = Design((*others, replace(first, degree=highest)))
        basis = factorise(design.matrix([*other_values, x]))
        start = design.spans[-1].start
        for degree in range(1, highest + 1):
            if degree == 1 or not basis.aliased[start + degree - 1]:
                name = "linear" if degree == 1 else f"poly{degree}"
                yield from self.make(name, design, basis.leading(start + degree))
        if values <= 2:
            return
        log_y = np.log(model.y) if may_log_y and model.y.min() > 0 else None
        if log_y is not None:
            line = basis.leading(start + 1)
            yield from self.make("log_y", design, replace(line, q=line.q.copy(order="F")), log_y)
        del basis
        if values > 5 and model.fit.n >= 10 and (not others or not model.fit.logistic):
            smooth, held_out = lowess(x, model.adjusted_y, self.folds)
            low, high = (0, 1) if model.fit.logistic else (-np.inf, np.inf)
            errors = model.adjusted_y - np.clip(held_out, low, high)
            if others:  # the other predictors' coefficients were fitted on the held-out rows too
                errors *= 1 + (start - 1) / model.fit.df
            yield Alternative(
                "lowess", self.score(errors), len(x), lambda at: np.clip(smooth.at(at), low, high)
            )
        if may_log_x and x.min() > 0:
            log_x = np.log(x)
            design = Design((*others, NumericTerm.of(first.name, log_x)))
            basis = factorise(design.matrix([*other_values, log_x]))
            yield from self.make("log_x", design, basis)
            if log_y is not None:
                yield from self.make("log_log", design, basis, log_y)


def _exp(values: Floats) -> Floats:
    return np.exp(np.minimum(values, 300))
