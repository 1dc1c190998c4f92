"""Is the scatter around the fit the same everywhere?"""

from typing import TYPE_CHECKING

from fitreport.checks.verdict import ALPHA, HINT, Check, Verdict, no_scatter_to_judge
from fitreport.model.scatter import FITTED, Spread
from fitreport.numerics.distributions import chi2_tail
from fitreport.text import names, numbers, phrases
from fitreport.text.slopes import is_time

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis


_LEAST_RATIO = 1.5
_VAST = 100
_PEAK = 1.2  # times the scatter at either end


def judge(diagnosis: "Diagnosis") -> Verdict:
    spread = diagnosis.scatter.spread if diagnosis.scatter else None
    if skipped := no_scatter_to_judge(diagnosis):
        return skipped
    if not diagnosis.fitted.family.least_squares:
        return _dispersion(diagnosis)
    if spread is None or diagnosis.odd.decisive:
        return Verdict("skipped", "There are too few rows in each part of the data to tell.")
    ratio = numbers.number(spread.test.ratio, 2)
    evidence = f"Widest over narrowest spread: {ratio}; {numbers.p_is(spread.p)}."
    if not (spread.p < ALPHA and spread.test.ratio >= _LEAST_RATIO):
        slight = spread.p < ALPHA
        finding = (
            "The scatter varies a little, not enough to matter."
            if slight
            else "No clear change in the size of the errors."
        )
        return Verdict("pass", finding, evidence=evidence)
    times, than = (
        (f"{ratio} times as wide", "as") if spread.test.ratio < _VAST else ("far wider", "than")
    )
    wide, narrow = _places(diagnosis, spread)
    return Verdict(
        "warn",
        f"The scatter is uneven: {times} {wide} {than} {narrow}.",
        "That does not bias the estimate; the intervals and prediction ranges allow for it.",
        evidence,
        allowed_for=True,
        remedy="The answer allows for that.",
    )


def _dispersion(diagnosis: "Diagnosis") -> Verdict:
    """For a family whose scatter follows its mean: whether there is more than it expects."""
    fit = diagnosis.working
    if not fit.dispersion[0]:
        return Verdict("pass", "The model lets the scatter change with the average.")
    times, p = fit.ss_residual / fit.df, chi2_tail(fit.ss_residual, fit.df)
    evidence = f"Dispersion: {numbers.number(times, 2)}; {numbers.p_is(p)}."
    if p >= ALPHA or times < _LEAST_RATIO:
        if p < HINT:
            finding = "The counts vary somewhat more than chance alone would make them."
            return Verdict("pass", finding, "The intervals allow for it.", evidence)
        finding = "No clear sign that the counts vary more than chance alone would make them."
        return Verdict("pass", finding, "", evidence)
    finding = (
        f"The counts vary {numbers.number(times**0.5, 2)} times as widely as chance alone would "
        "make them."
    )
    action = "The intervals and prediction ranges allow for it."
    return Verdict("warn", finding, action, evidence, allowed_for=True)


def _places(diagnosis: "Diagnosis", spread: Spread) -> tuple[str, str]:
    sds = spread.test.sds
    wide, narrow = int(sds.argmax()), int(sds.argmin())
    column = None if spread.along == FITTED else diagnosis.data.modelled[spread.along]
    if column is not None and column.categorical:
        return phrases.where(column, wide), phrases.where(column, narrow, again=True)
    timed = column is not None and is_time(column)
    words = ("early", "middling", "late") if timed else ("low", "middling", "high")
    # The two ends get their plain names unless the extreme really lies between them.
    inner = range(1, len(sds) - 1)
    if wide in inner and sds[wide] > _PEAK * max(sds[0], sds[-1]):
        first, second = words[1], words[0 if narrow < wide else 2]
    elif narrow in inner and sds[narrow] < min(sds[0], sds[-1]) / _PEAK:
        first, second = words[0 if wide < narrow else 2], words[1]
    else:
        first, second = (words[2], words[0]) if wide > narrow else (words[0], words[2])
    name = "the prediction" if column is None else names.as_one(column.label)
    return f"where {name} is {first}", f"where it is {second}"


CHECK = Check(
    "equal_variance",
    "Scatter",
    "Compares the size of the errors between parts of each predictor and of the fitted values, "
    "and warns if the widest is clearly 1.5 times the narrowest or more.",
    judge,
)
