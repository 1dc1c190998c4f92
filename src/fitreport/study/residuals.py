"""Patterns in a fit's residuals: a bend, a changing spread, a lopsided tail, a memory.

Each is measured with the earlier ones taken out, so that one flaw does not pass for another.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, few_distinct, quantile_bins, sorted_quantiles
from fitreport.numerics.design import CategoricalTerm, NumericTerm
from fitreport.numerics.inference import Addition, Dependence, addition
from fitreport.numerics.least_squares import Basis, Fit, factorise, least_squares
from fitreport.numerics.moments import Moments
from fitreport.numerics.serial import SerialCorrelation, serial_correlation
from fitreport.numerics.spread import SpreadCurve, SpreadTest, spread_test
from fitreport.numerics.step import Step, best_step
from fitreport.study.model import Model

ALPHA = 0.006  # for each check, so that together they warn on under 5% of clean tables
HINT = 0.05  # enough to take a precaution, though not to warn
FITTED = -1  # in place of a predictor's index: along the fitted values
ORIGIN = -2  # likewise: the fit misses because it is held to the origin

LEAST_BEND_SHARE = 0.03
LEAST_LOGISTIC_BEND_SHARE = 0.02  # two outcomes leave more error that no model can remove
LEAST_SPREAD_RATIO = 1.5
LEAST_SERIAL = 0.2
_OVERWHELMING = 0.75
_FEWEST_PAIRS = 11
_FEW_ROWS = 60
_MOST_LEVELS_COMPARED = 30
_MOST_BENDS_TRIED = 12


def precaution_level(rows: int) -> float:
    """The p below which prediction ranges adapt: the fewer the rows, the more the tests miss."""
    return 3 * HINT if rows < _FEW_ROWS else HINT if rows < 150 else 2 * ALPHA


@dataclass(frozen=True)
class Bend:
    along: int  # a predictor's index, FITTED or ORIGIN
    p: float
    share: float  # of the squared error, which a curve would remove
    matters: bool
    step: Step | None = None  # where two levels fit better than any curve


@dataclass(frozen=True, eq=False)
class Spread:
    along: int  # a predictor's index or FITTED
    p: float
    test: SpreadTest
    curve: SpreadCurve | None  # present at a hint

    @property
    def matters(self) -> bool:
        return self.p < ALPHA and self.test.ratio >= LEAST_SPREAD_RATIO


@dataclass(frozen=True, eq=False)
class Tails:
    moments: Moments
    ordered: Floats  # the standardised residuals, sorted

    @property
    def lopsidedness(self) -> float:
        """From -1 to 1: how much further the top 2.5% lie from the median than the bottom."""
        low, middle, high = sorted_quantiles(self.ordered, [0.025, 0.5, 0.975])
        return float((high + low - 2 * middle) / (high - low)) if high > low else 0.0

    @property
    def heaviness(self) -> float:
        """The standard deviation over what the middle half suggests: 1 for the normal."""
        low, high = sorted_quantiles(self.ordered, [0.25, 0.75])
        return float(self.ordered.std() * 1.349 / (high - low)) if high > low else math.inf

    @property
    def hinted(self) -> bool:
        return self.moments.omnibus_p < precaution_level(self.moments.n)


def standardised(model: Model, fit: Fit, spread: Spread | None) -> Floats:
    if spread is None or spread.curve is None:
        return fit.levelled / (fit.sigma or 1.0)
    return fit.levelled / spread.curve.at(spread_axis(model, spread.along))


def measure_tails(values: Floats) -> Tails:
    return Tails(Moments.of(values), np.sort(values))


def curve_columns(values: Floats, degree: int = 1) -> list[Floats]:
    """Ways in which a fit could bend: the next power, and a spline with straight ends."""
    distinct = few_distinct(values, degree + 2)
    if distinct is not None and len(distinct) <= degree + 1:
        return []
    z = (values - values.mean()) / values.std()
    power = z * z
    for _ in range(degree - 1):
        power *= z
    if distinct is not None or len(z) < 15:
        return [power[:, None]]
    knots = np.unique(sorted_quantiles(np.sort(z), [0.05, 0.35, 0.65, 0.95]))
    if len(knots) < 4 or degree > 1:
        return [power[:, None], np.array([power, power * z]).T]

    def cubed(knot: float) -> Floats:
        past = np.maximum(z - knot, 0)
        return np.asarray(past * past * past)

    last = cubed(knots[3])
    tail = (cubed(knots[2]) - last) / (knots[3] - knots[2])
    spline = [(cubed(knot) - last) / (knots[3] - knot) - tail for knot in knots[:2]]
    return [power[:, None], np.array(spline).T]


def _ways_to_bend(model: Model, along: int) -> list[Floats]:
    if along == ORIGIN:
        return [np.ones((model.fit.n, 1))]
    if along == FITTED:
        return curve_columns(spread_axis(model, FITTED))[: 2 if model.fit.logistic else 1]
    term = model.design.terms[along]
    assert isinstance(term, NumericTerm)
    return curve_columns(model.values[along], term.degree)


def find_bend(
    model: Model, dependence: Dependence | None = None, along_fitted: bool = True
) -> Bend | None:
    """The clearest bend along any numeric predictor. None where none could show."""
    axes = model.numeric
    if len(axes) > _MOST_BENDS_TRIED:
        axes = sorted(axes, key=lambda along: -_curvature(model, along))[:_MOST_BENDS_TRIED]
    tests = [
        (_p_of(model, test), along, test.share)
        for along in [*axes, *[FITTED] * (along_fitted and len(model.values) > 1 and bool(axes))]
        + [ORIGIN] * (not model.design.intercept)
        for columns in _ways_to_bend(model, along)
        if not math.isnan((test := addition(model.fit, columns, dependence)).p)
    ]
    if not tests:
        return None
    tries = len(tests) + len(model.numeric) - len(axes)
    clear = [test for test in tests if test[0] * tries < ALPHA]
    # Of the clear bends, a named predictor's is the more useful unless it is much the smaller.
    weight = {FITTED: 0.7, ORIGIN: 1.5}
    p, along, share = max(clear, key=lambda t: t[2] * weight.get(t[1], 1)) if clear else min(tests)
    # A small bend still matters where it is most of what there is to see.
    line_share = float(model.fit.fitted.var()) / (
        model.fit.sigma**2 * (5 if model.fit.logistic else 1)
    )
    least = LEAST_LOGISTIC_BEND_SHARE if model.fit.logistic else LEAST_BEND_SHARE
    large = share >= least or share >= max(0.005, line_share / 2)
    return Bend(along, min(p * tries, 1.0), share, bool(clear) and large)


def _p_of(model: Model, test: Addition) -> float:
    """Robust tests take a large bend's own misfit for noise, and in a short table miss it."""
    return test.p_classical if test.share >= _OVERWHELMING and not model.fit.logistic else test.p


def _curvature(model: Model, along: int) -> float:
    squares = (model.values[along] - model.values[along].mean()) ** 2
    squares -= squares.mean()
    return float(abs(squares @ model.fit.residuals) / (math.sqrt(squares @ squares) or 1.0))


def as_step(model: Model, bend: Bend, curved: Fit) -> Bend | None:
    """The bend as one jump, if that leaves clearly less error than the curve with more terms."""
    step = best_step(model.values[0], model.y)
    if step is None or step.ss_residual > 0.95 * curved.ss_residual:
        return None
    return replace(bend, share=1 - step.ss_residual / model.fit.ss_residual, step=step)


def straightened(model: Model, bend: Bend | None) -> Fit:
    """The fit with the bend taken out, for the other checks to look at."""
    fit = model.fit
    if bend is None or not bend.matters or fit.logistic:
        return fit
    ways = _ways_to_bend(model, bend.along)
    if bend.step is not None:
        ways = [bend.step.heights(model.values[0])[:, None] - bend.step.before]
    if bend.along == ORIGIN:
        ways += _ways_to_bend(model, 0) if 0 in model.numeric else []
    columns = np.hstack(ways)
    added = factorise(fit.basis.remainder(columns), np.linalg.norm(columns, axis=0))
    residuals = added.remainder(fit.residuals)
    q = np.vstack([fit.basis.q.T, added.q.T]).T
    basis = Basis(q, np.empty((0, q.shape[1])), fit.basis.aliased)
    # Rounded data leave a faint pattern of their own once the curve has taken everything else.
    exact = residuals @ residuals < 1e-5 * fit.ss_residual
    return Fit(basis, fit.beta, model.y - residuals, residuals, exact=bool(exact))


def holds_when_weighted(model: Model, bend: Bend, spread: Spread | None) -> bool:
    """Whether the bend is still there when rows count for less where the scatter is wide."""
    if bend.step or spread is None or spread.curve is None or not spread.matters:
        return True
    weights = 1 / spread.curve.at(spread_axis(model, spread.along))
    basis = factorise((model.fit.basis.q.T * weights).T)
    fit = least_squares(basis, model.fit.residuals * weights, intercept=False)
    ways = _ways_to_bend(model, bend.along)
    return any(_p_of(model, addition(fit, (columns.T * weights).T)) < ALPHA for columns in ways)


def spread_axis(model: Model, along: int) -> Floats:
    if along != FITTED:
        return model.values[along]
    # Rounding makes rows with the same predictors tie exactly.
    step = float(np.ptp(model.fit.fitted)) * 1e-9 or 1.0
    return np.round(model.fit.fitted / step) * step


def _spread_bins(model: Model, along: int) -> tuple[Ints, int] | None:
    if along == FITTED or not isinstance(model.design.terms[along], CategoricalTerm):
        return quantile_bins(spread_axis(model, along), 4 if model.fit.n >= 20 else 2)
    rows = np.bincount(model.values[along])
    comparable = len(rows) <= _MOST_LEVELS_COMPARED and rows.min() >= 5
    return (model.values[along].astype(np.intp), len(rows)) if comparable else None


def find_spread(
    model: Model, fit: Fit, serial: float = 0.0, axes: Sequence[int] = ()
) -> Spread | None:
    """The clearest change in spread, along any predictor or the fitted values."""
    sizes = np.abs(fit.levelled)
    axes = axes or list(range(len(model.values))) + [FITTED] * (len(model.values) > 1)
    # Residuals that follow one another give less evidence than their number suggests.
    inflation = (1 + serial**2) / max(1 - serial**2, 0.02)
    tests = [
        (spread_test(sizes, *bins, inflation), along)
        for along in axes
        if (bins := _spread_bins(model, along)) and bins[1] > 1
    ]
    if not tests:
        return None
    test, along = min(tests, key=lambda pair: (max(pair[0].p, 1e-12), -pair[0].ratio))
    p = min(test.p * len(tests), 1.0)
    curve = None
    if p < precaution_level(fit.n) and test.ratio >= 1.15 and fit.n >= 15:
        categorical = along != FITTED and along not in model.numeric
        curve = SpreadCurve.of(sizes, spread_axis(model, along), categorical)
    return Spread(along, p, test, curve)


def find_serial(model: Model, fit: Fit) -> SerialCorrelation | None:
    """None without an order in time, or with too few steps of it."""
    if model.order is None or fit.exact:
        return None
    serial = serial_correlation(fit.levelled, model.order, fit.basis.rank)
    return serial if serial.pairs >= _FEWEST_PAIRS else None


def serial_matters(serial: SerialCorrelation | None) -> bool:
    return serial is not None and serial.p < ALPHA and serial.r >= LEAST_SERIAL


def dependence_of(model: Model, serial: SerialCorrelation | None) -> Dependence | None:
    """In a short series a hint is enough: the test misses too much there."""
    if serial is None or model.order is None:
        return None
    hinted = model.order.periods > 1 and serial.pairs < _FEW_ROWS and serial.p < HINT
    return Dependence(model.order, serial.r) if hinted or serial_matters(serial) else None
