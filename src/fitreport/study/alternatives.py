"""The choice among alternative models: the simplest that is not clearly worse than the best."""

import math
from dataclasses import dataclass, replace

from fitreport.columns.dataset import Dataset
from fitreport.numerics.arrays import Floats
from fitreport.numerics.huber import huber
from fitreport.numerics.inference import Estimate
from fitreport.numerics.moments import Moments
from fitreport.numerics.validation import held_out_shift
from fitreport.study.diagnosis import FEWEST_DF, Diagnosis
from fitreport.study.model import Model, Skipped
from fitreport.study.residuals import FITTED
from fitreport.study.shapes import Alternative, ShapeFitter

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
_LEAST_GAIN = 0.02
_LONG_TAIL = 3  # skew


@dataclass(frozen=True, eq=False)
class Alternatives:
    models: tuple[Alternative, ...]
    recommended: Alternative
    slope: Estimate | None  # the recommended model's, if it is in logs
    huber: Floats | None  # its coefficients in the data's units, from every row
    in_blocks: bool
    slight: bool  # the recommended curve adds little to the line

    @property
    def gain(self) -> float:
        """The share of the straight line's error that the recommended model removes."""
        return 1 - self.recommended.cv_rmse / (self.models[0].cv_rmse or 1)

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
    in_blocks = diagnosis.serial is not None and bool(data.time or diagnosis.dependence)
    fitter = ShapeFitter(clean, in_blocks, diagnosis.clean_dependence, confidence)
    logs = data.focus.kind == "number" and not data.focus.formula.startswith("log")
    robust_fit = None if model.fit.logistic or model.fit.exact else huber(model.fit)
    found = list(fitter.shapes(logs, not data.response.formula.startswith("log")))
    if model.straight or 0 not in model.numeric:
        own = robust_fit if clean is model else None
        if own is None and robust_fit is not None and not clean.fit.exact:
            own = huber(clean.fit)
        if own is not None and model.design.intercept:
            held_out = own.residuals + held_out_shift(clean.fit.basis, own.pull, fitter.blocks)
            curve = fitter.curve(clean.design, own.beta)
            found.append(Alternative("huber", fitter.score(held_out), clean.fit.n, curve))
    order = ("linear", "poly2", "poly3", "poly4", "huber", "lowess", "log_x", "log_y", "log_log")
    models = sorted(
        (one for one in found if math.isfinite(one.cv_rmse)), key=lambda one: order.index(one.name)
    )
    if not models or models[0].name != "linear":
        return Skipped("With an intercept the outcomes separate, so no shapes can be compared.")
    bend = diagnosis.bend
    bent = bend is not None and bend.matters and bend.along in (0, FITTED)
    recommended = _recommend(models, bent or not model.straight, clean)
    if bend is not None and bend.step is not None:
        models.append(recommended := fitter.step(bend.step))
    if diagnosis.odd.decisive:
        recommended = models[0]
    # What stays alive in the slopes' closures is let go here: on a large table it is most memory.
    slope = recommended.slope() if recommended.slope else None
    kept = {one.name: replace(one, slope=None) for one in models}
    coefficients = None if robust_fit is None else model.design.to_natural @ robust_fit.beta
    return Alternatives(
        tuple(kept.values()),
        kept[recommended.name],
        slope,
        coefficients,
        in_blocks,
        _slight(models[0], recommended, clean),
    )


def _slight(line: Alternative, curve: Alternative, model: Model) -> bool:
    beside_the_line = line.cv_rmse**2 - curve.cv_rmse**2 < (model.y.var() - line.cv_rmse**2) / 2
    return bool(beside_the_line and curve.shortfall(line)[0] > -3 * _least_gain(model.fit.logistic))


def _least_gain(logistic: bool) -> float:
    """Most of an outcome with two values is beyond any model, so its errors differ less."""
    return _LEAST_GAIN / 4 if logistic else _LEAST_GAIN


def _recommend(models: list[Alternative], bent: bool, model: Model) -> Alternative:
    """The simplest model that is not clearly worse than the best."""
    line, best = models[0], min(models, key=lambda one: one.cv_rmse)
    if line.cv_rmse <= 1e-9 * float(model.y.std()):
        return line
    share, errors = line.shortfall(best)
    least = _least_gain(model.fit.logistic)
    logs = [one for one in models if one.logs[0] and one.cv_rmse < 0.85 * line.cv_rmse]
    if logs and not bent and Moments.of(model.values[0]).skew > _LONG_TAIL:
        # A few huge values leave the tests powerless, and are what logs are for.
        return min(logs, key=lambda one: one.cv_rmse)
    # The best of several looks good by luck, so unless a bend was found it must win by a margin.
    if not (share > least / 4 if bent else share > 1 or (share > 1.5 * least and errors > 3)):
        return line
    rivals = [one for one in models[1:] if one.cv_rmse < line.cv_rmse]
    rivals = [one for one in rivals if one.name != "huber"] or rivals if bent else rivals
    best = min(rivals, key=lambda one: one.cv_rmse)

    def close(one: Alternative) -> bool:
        share, errors = one.shortfall(best)
        behind = (one.cv_rmse - best.cv_rmse) / (line.cv_rmse - best.cv_rmse)
        near = share < least or (errors < 1.5 and (share < 5 * least or behind < 0.1))
        return one.cv_rmse <= 1e-9 * line.cv_rmse or (near and behind <= 0.5)

    return min(filter(close, rivals), key=lambda one: (TIERS[one.name], one.cv_rmse))
