"""The textbook's other shapes for the first predictor, each scored on rows that it did not see."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.rivals.trials import FOLDS, HeldOutErrors, swings
from fitreport.analysis.skipped import Skipped
from fitreport.checks.diagnosis import Diagnosis
from fitreport.checks.verdict import FEWEST_DF
from fitreport.model.design import Design
from fitreport.model.errors import Folds
from fitreport.model.fitted import Fitted, fit
from fitreport.model.terms import Log, Polynomial
from fitreport.numerics.arrays import Floats, few_distinct
from fitreport.numerics.basis import Basis, factorise
from fitreport.numerics.huber import huber
from fitreport.numerics.lowess import lowess
from fitreport.numerics.moments import Moments

_ORDER = ("linear", "poly2", "poly3", "poly4", "huber", "lowess", "log_x", "log_y", "log_log")
_HIGHEST_DEGREE = 4
_LOGGED = "(log of the response)"
_LEAST_GAIN, _LEAST_GAIN_OF_LOG = 0.03, 0.15
_LONG_TAIL = 3  # skew
_CLEARLY = 3  # standard errors
_EXACT = 1e-9
_FEWEST_VALUES_TO_SMOOTH, _FEWEST_ROWS_TO_SMOOTH = 6, 10


@dataclass(frozen=True, eq=False)
class Alternative:
    name: str
    errors: HeldOutErrors
    curve: Floats  # over the grid, with the other predictors at typical values
    swings: bool = False  # it goes its own way where there are no rows


@dataclass(frozen=True, eq=False)
class Alternatives:
    models: tuple[Alternative, ...]  # the straight one first
    grid: Floats
    huber: Floats | None  # its coefficients in the data's units, from every row
    folds: Folds | None
    rows: int  # that were used
    beaten: bool  # a curve predicts so much better that the line cannot stand

    def named(self, name: str) -> Alternative | None:
        return next((model for model in self.models if model.name == name), None)

    @property
    def curves(self) -> list[Alternative]:
        return [m for m in self.models if m.name not in ("linear", "huber") and not m.swings]

    def clearly_beats_the_line(self, model: Alternative, least: float = _LEAST_GAIN) -> bool:
        """The best of several looks good by luck, so it must win by a margin."""
        share, errors = self.models[0].errors.shortfall(model.errors)
        return share > 1 or (share > least and errors > _CLEARLY)


def compare(diagnosis: Diagnosis, trial: Fitted) -> Alternatives | Skipped:
    data, whole = diagnosis.data, diagnosis.fitted
    if whole.fit.diverging is not None:
        return Skipped("The outcomes are perfectly separated, so every shape would fit alike.")
    if diagnosis.odd.clean.fit.df < FEWEST_DF:
        return Skipped("There are too few rows to test other models on rows that they did not see.")
    folds, order = trial.errors.folds(trial.frame, FOLDS), trial.frame.order
    if folds is None and data.time is not None and diagnosis.serial is not None and order:
        folds = order.blocks(FOLDS)
    tried = _Tried(diagnosis, trial, folds)
    models = sorted(
        (one for one in tried.all() if math.isfinite(one.errors.rmse)),
        key=lambda one: _ORDER.index(one.name),
    )
    if not models or models[0].name != "linear":
        return Skipped("With an intercept the outcomes separate, so no shapes can be compared.")
    robust = huber(whole.fit) if _suits_huber(whole) else None
    natural = None if robust is None else whole.design.to_natural @ robust.beta
    found = Alternatives(tuple(models), tried.grid, natural, folds, trial.fit.n, False)
    return replace(found, beaten=_is_beaten(found, trial) and not diagnosis.odd.decisive)


def _suits_huber(fitted: Fitted) -> bool:
    return fitted.is_plain and not fitted.fit.exact and fitted.fit.stands_for is None


def _is_beaten(found: Alternatives, trial: Fitted) -> bool:
    line = found.models[0].errors.rmse
    if not trial.design.is_straight(trial.design.focus):
        return False
    if not found.curves or line <= _EXACT * float(trial.y.std()):
        return False
    # A few huge values leave the tests powerless, and are what logs are for.
    logs = (m.errors.rmse for m in found.curves if m.name in ("log_x", "log_log"))
    logged = min(logs, default=line) < (1 - _LEAST_GAIN_OF_LOG) * line
    if logged and Moments.of(trial.frame[trial.design.focus]).skew > _LONG_TAIL:
        return True
    # Most of an outcome with two values is beyond any model, so its errors differ less.
    least = _LEAST_GAIN if trial.fit.has_scatter else _LEAST_GAIN / 4
    return found.clearly_beats_the_line(min(found.curves, key=lambda m: m.errors.rmse), least)


class _Tried:
    def __init__(self, diagnosis: Diagnosis, trial: Fitted, folds: Folds | None) -> None:
        self.trial, self.folds, self.focus = trial, folds, diagnosis.data.focus
        self.x = trial.frame[self.focus.name]
        self.grid = (
            np.unique(self.x)
            if self.focus.categorical
            else np.linspace(self.x.min(), self.x.max(), 121)
        )
        self.rows = trial.along(self.focus.name, self.grid)
        self.may_log_y = trial.is_plain and not diagnosis.data.response.log and trial.y.min() > 0

    def all(self) -> Iterator[Alternative]:
        trial, name = self.trial, self.focus.name
        design = replace(trial.design, intercept=True)
        if (
            design == trial.design
            and (self.focus.categorical or design.is_straight(name))
            and _suits_huber(trial)
        ):
            yield from self._huber()
        if self.focus.categorical:
            yield from self._made("linear", design)
            return
        distinct = few_distinct(self.x, 10)
        values = 11 if distinct is None else len(distinct)
        top = Polynomial.of(
            name, self.x, max(1, min(_HIGHEST_DEGREE, values - 1, (trial.fit.df - 1) // 2))
        )
        others = tuple(term for term in design.reshaped(top).terms if term is not top)
        # With the powers last, each polynomial's basis is the start of the next one's.
        basis = factorise(Design((*others, top)).matrix(trial.frame.columns))
        for degree in range(1, top.degree + 1):
            design = Design((*others, replace(top, degree=degree)))
            if degree == 1 or not basis.aliased[len(design.names) - 1]:
                leading = basis.leading(len(design.names))
                yield from self._made("linear" if degree == 1 else f"poly{degree}", design, leading)
                if degree == 1 and values > 2 and self.may_log_y:
                    yield from self._made("log_y", design, leading, log_y=True)
        if (
            values >= _FEWEST_VALUES_TO_SMOOTH
            and trial.fit.n >= _FEWEST_ROWS_TO_SMOOTH
            and trial.prior is None
            and (trial.is_simple or trial.is_plain)
        ):
            yield self._lowess()
        if values > 2 and self.focus.kind == "number" and not self.focus.log and self.x.min() > 0:
            design = Design((*others, Log.of(name, self.x)))
            basis = factorise(design.matrix(trial.frame.columns))
            yield from self._made("log_x", design, basis)
            if self.may_log_y:
                yield from self._made("log_log", design, basis, log_y=True)

    def _made(
        self, name: str, design: Design, basis: Basis | None = None, log_y: bool = False
    ) -> Iterator[Alternative]:
        trial = self.trial
        recipe, frame = replace(trial.recipe, design=design), trial.frame
        if log_y:
            recipe, frame = (
                replace(recipe, response=_LOGGED),
                replace(frame, columns={**frame.columns, _LOGGED: np.log(trial.y)}),
            )
        fitted = fit(recipe, frame, basis)
        if fitted.fit.diverging is not None:
            return
        held_out, curve = fitted.held_out(self.folds), fitted.mean_at(self.rows)
        if log_y:  # Duan's smearing
            smear = float(_exp(fitted.y - fitted.mean).mean())
            held_out, curve = smear * _exp(held_out), smear * _exp(curve)
        wild = name.startswith("poly") and swings(fitted, design.terms[-1])
        yield Alternative(name, HeldOutErrors.of(trial, held_out, self.folds), curve, wild)

    def _huber(self) -> Iterator[Alternative]:
        trial = self.trial
        if (found := huber(trial.fit)) is not None:
            misses = trial.fit.unweighted(found.residuals) + trial.fit.held_out_shift(
                found.pull, self.folds
            )
            yield Alternative(
                "huber",
                HeldOutErrors.of(trial, trial.y - misses, self.folds),
                trial.design.matrix(self.rows) @ found.beta,
            )

    def _lowess(self) -> Alternative:
        trial = self.trial
        y = trial.adjusted_y(self.focus.name)
        smooth, held_out = lowess(self.x, y, self.folds)
        misses = y - trial.family.possible(held_out)
        # The other predictors' coefficients were fitted on the held-out rows too.
        others = (
            len(trial.design.names)
            - trial.design.intercept
            - len(trial.design.own[self.focus.name].names)
        )
        errors = HeldOutErrors.of(trial, trial.y - misses * (1 + others / trial.fit.df), self.folds)
        return Alternative("lowess", errors, trial.family.possible(smooth.at(self.grid)))


def _exp(values: Floats) -> Floats:
    return np.exp(np.minimum(values, 300))
