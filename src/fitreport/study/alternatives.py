"""Other shapes for the first predictor, ranked by their error on rows that they did not see."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitreport.data.dataset import Dataset
from fitreport.stats.arrays import Floats, few_distinct, sums_by
from fitreport.stats.design import Design, NumericTerm
from fitreport.stats.huber import huber
from fitreport.stats.inference import Dependence, Estimate, robust
from fitreport.stats.least_squares import Basis, Fit, factorise, least_squares
from fitreport.stats.lowess import lowess
from fitreport.stats.validation import held_out_shift
from fitreport.study.diagnosis import FEWEST_DF, Diagnosis
from fitreport.study.model import Model, Skipped
from fitreport.study.residuals import FITTED

# Models of one tier are equally simple.
TIERS = {
    "linear": 0,
    "log_x": 1,
    "log_y": 1,
    "log_log": 1,
    "poly2": 2,
    "huber": 3,
    "poly3": 4,
    "poly4": 5,
    "lowess": 6,
}
STRAIGHT = ("linear", "huber")
_HIGHEST_DEGREE = 4
_MOST_UNITS = 20_000
_LEAST_GAIN = 0.02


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

    def shortfall(self, best: "Alternative") -> tuple[float, float]:
        """How much worse this is than another: as a share, and in standard errors."""
        gaps = self.errors - best.errors
        noise = float(gaps.std(ddof=1)) * math.sqrt(len(gaps))
        return self.cv_rmse / (best.cv_rmse or 1e-300) - 1, float(gaps.sum()) / (noise or 1e-300)


@dataclass(frozen=True, eq=False)
class Alternatives:
    models: tuple[Alternative, ...]
    recommended: Alternative
    slope: Estimate | None  # the recommended model's, if it is in logs
    huber: Floats | None  # its coefficients in the data's units, from every row
    in_blocks: bool

    def named(self, name: str) -> Alternative | None:
        return next((model for model in self.models if model.name == name), None)

    @property
    def curved(self) -> bool:
        return self.recommended.name not in STRAIGHT


def compare(
    data: Dataset, model: Model, diagnosis: Diagnosis, confidence: float
) -> Alternatives | Skipped:
    clean = diagnosis.odd.clean
    if model.fit.diverging is not None:
        return Skipped("The outcomes are perfectly separated, so every shape would fit alike.")
    if clean.fit.df < FEWEST_DF:
        return Skipped("There are too few rows to test other models on rows that they did not see.")
    in_blocks = clean.order is not None and diagnosis.serial is not None
    maker = _Maker(clean, in_blocks, diagnosis.clean_dependence, confidence)
    logs = data.focus.kind == "number" and not data.focus.formula.startswith("log")
    robust_fit = None if model.fit.logistic or model.fit.exact else huber(model.fit)
    found = list(maker.shapes(logs, not data.response.formula.startswith("log")))
    if model.straight or 0 not in model.numeric:
        own = robust_fit if clean is model else None
        if own is None and robust_fit is not None and not clean.fit.exact:
            own = huber(clean.fit)
        if own is not None and model.design.intercept:
            held_out = own.residuals + held_out_shift(clean.fit.basis, own.pull, maker.blocks)
            curve = maker.curve(clean.design, own.beta)
            found.append(Alternative("huber", maker.score(held_out), clean.fit.n, curve))
    order = ("linear", "poly2", "poly3", "poly4", "huber", "lowess", "log_x", "log_y", "log_log")
    models = sorted(
        (one for one in found if math.isfinite(one.cv_rmse)), key=lambda one: order.index(one.name)
    )
    bend = diagnosis.bend
    bent = bend is not None and bend.matters and bend.along in (0, FITTED)
    recommended = _recommend(models, bent or not model.straight, clean)
    if diagnosis.odd.decisive:
        recommended = models[0]
    # What stays alive in the slopes' closures is let go here: on a large table it is most memory.
    slope = recommended.slope() if recommended.slope else None
    kept = {one.name: replace(one, slope=None) for one in models}
    coefficients = None if robust_fit is None else model.design.to_natural @ robust_fit.beta
    return Alternatives(
        tuple(kept.values()), kept[recommended.name], slope, coefficients, in_blocks
    )


def _recommend(models: list[Alternative], bent: bool, model: Model) -> Alternative:
    """The simplest model that is not clearly worse than the best."""
    line, best = models[0], min(models, key=lambda one: one.cv_rmse)
    if line.cv_rmse <= 1e-9 * float(model.y.std()):
        return line
    share, errors = line.shortfall(best)
    least = _LEAST_GAIN / (4 if model.fit.logistic else 1)
    # The best of several looks good by luck, so unless a bend was found it must win by a margin.
    if not (share > least / 4 if bent else share > 1.5 * least and errors > 3):
        return line
    rivals = [one for one in models[1:] if one.cv_rmse < line.cv_rmse]
    rivals = [one for one in rivals if one.name != "huber"] or rivals if bent else rivals
    best = min(rivals, key=lambda one: one.cv_rmse)

    def close(one: Alternative) -> bool:
        share, errors = one.shortfall(best)
        halfway = one.cv_rmse - best.cv_rmse <= (line.cv_rmse - best.cv_rmse) / 2
        exact = one.cv_rmse <= 1e-9 * line.cv_rmse
        return exact or (halfway and (share < least or (errors < 1.5 and share < 5 * least)))

    return min(filter(close, rivals), key=lambda one: (TIERS[one.name], one.cv_rmse))


class _Maker:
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
        curve = self.curve(design, fit.beta, name in ("log_x", "log_log"), smear)

        def slope() -> Estimate:
            again = model.solve(basis, True) if log_y is None else least_squares(basis, log_y)
            row = design.to_natural[len(again.beta) - 1, : len(again.beta)]
            return robust(again, self.dependence).estimate(row[None], self.confidence)[0]

        errors = self.score(model.y - predicted)
        yield Alternative(name, errors, fit.n, curve, slope if name.startswith("log") else None)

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
