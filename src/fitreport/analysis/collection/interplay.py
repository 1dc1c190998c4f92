"""An interaction between two of the predictors that were named."""

import itertools

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Reading, Seen
from fitreport.analysis.interactions import p_over_cells
from fitreport.analysis.rivals.trials import trial_model
from fitreport.analysis.typed import product
from fitreport.checks.verdict import HINT, SCAN, SURE
from fitreport.columns.variable import Variable
from fitreport.model import families
from fitreport.model.fitted import Fitted
from fitreport.model.terms import Polynomial, block, width
from fitreport.numerics.arrays import Floats, few_distinct
from fitreport.numerics.inference import Addition
from fitreport.read.names import typed_name

_MOST_PREDICTORS = 12
_ALL_PAIRS = 4  # predictors; with more, only the first one's pairs are tried
_MOST_TERMS = 24
_ROWS_PER_TERM = 4
_LEAST_SHARE = 0.02  # of the squared error


def interplay(reading: Reading) -> Seen | None:
    data, fit = reading.data, reading.fitted.fit
    columns = data.predictors[:_MOST_PREDICTORS]
    if len(columns) < 2 or len(data.terms) > len(data.predictors):
        return None
    if fit.exact or fit.diverging is not None or not reading.fitted.design.intercept:
        return None
    pairs = [
        (a, b)
        for a, b in itertools.combinations(columns, 2)
        if (a is data.focus or len(columns) <= _ALL_PAIRS)
        and not a.inputs & b.inputs
        and width(product("", [a, b])) <= min(_MOST_TERMS, fit.df / _ROWS_PER_TERM)
    ]
    if not pairs:
        return None
    trial = trial_model(reading.diagnosis.fitted, reading.diagnosis.odd.dropped)
    tests = [trial.addition(_columns(trial, *pair)) for pair in pairs]
    ps = [_p(trial, test, *pair) * len(pairs) for test, pair in zip(tests, pairs, strict=True)]
    best = int(np.nan_to_num(ps, nan=1).argmin())
    a, b = pairs[best]
    if not tests[best].share >= _LEAST_SHARE:
        return None
    if not ps[best] < (SCAN if _is_expected(trial, a, b) else SCAN / 2):
        return None
    # A curve, or effects that multiply, can pass for an interaction.
    rivals = _rivals(trial, reading, a, b)
    if not all(
        _p(one, one.addition(_columns(one, a, b)), a, b) * len(pairs) < 2 * HINT for one in rivals
    ):
        return None
    swing = max(_swing(trial, a, b), _swing(trial, b, a))
    if swing < (1 / 2 if ps[best] < SURE else 1):
        return None
    found = reading.with_options(x=(*reading.predictors, f"{typed_name(a)}*{typed_name(b)}"))
    if found is None:
        return None
    return Assumed(
        found,
        f"The link with {a.label} is not the same for every value of {b.label}, so the answer "
        "lets it vary.",
    )


def _is_expected(fitted: Fitted, *pair: Variable) -> bool:
    """Between crossed factors, or columns that each matter. Otherwise it is a second chance."""
    design = fitted.design
    own = (design.contrasts(design.involving(c.name)) for c in pair)
    return all(c.categorical for c in pair) or all(fitted.usual_p(rows) < HINT for rows in own)


def _p(fitted: Fitted, test: Addition, *pair: Variable) -> float:
    terms = width(product("", list(pair)))
    return p_over_cells(fitted, test.p, test.p_classical, terms) if terms > 1 else test.p


def _columns(fitted: Fitted, a: Variable, b: Variable) -> Floats:
    return block(product("", [a, b]), fitted.frame.columns)


def _rivals(trial: Fitted, reading: Reading, *pair: Variable) -> list[Fitted]:
    design, data = trial.design, reading.data
    for column in pair:
        values = trial.frame[column.name]
        if not column.categorical and (few := few_distinct(values, 3)) is None:
            design = design.reshaped(Polynomial.of(column.name, values, 3))
        elif not column.categorical and few is not None:
            design = design.reshaped(Polynomial.of(column.name, values, len(few) - 1))
    free = trial.family.least_squares and not (reading.spec.family or data.response.log)
    family = families.for_values(trial.y, data.response.unit) if free else None
    return [trial.edited(design=design, family=one) for one in (trial.family, family) if one]


def _swing(trial: Fitted, subject: Variable, other: Variable) -> float:
    """How far the subject's effect varies over the rows, against its average. From 1, it turns."""
    full = trial.edited(design=trial.design.plus(product("*", [subject, other])))
    columns = full.frame.columns
    shuffled = np.random.default_rng(0).permutation(columns[subject.name])
    moved = (
        full.design.matrix({**columns, subject.name: shuffled}) - full.design.matrix(columns)
    ) @ full.fit.beta
    average = (
        trial.design.matrix({**columns, subject.name: shuffled}) - trial.design.matrix(columns)
    ) @ trial.fit.beta
    return float(np.std(moved - average) / (np.std(average) or 1e-300))
