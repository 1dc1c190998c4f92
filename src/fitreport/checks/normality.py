"""Are the errors roughly bell-shaped? That matters for single predictions, hardly for the slope."""

from typing import TYPE_CHECKING

from fitreport.checks.verdict import ALPHA, SURE, Check, Verdict, no_scatter_to_judge
from fitreport.numerics.moments import FEWEST_FOR_OMNIBUS
from fitreport.text import numbers

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis

LEAST_SKEW = 0.6
LEAST_LOPSIDEDNESS = 0.2
LEAST_HEAVINESS = 1.5
_SMALL_SAMPLE = 100  # rows, below which the test rejects about twice as often as it claims


def judge(diagnosis: "Diagnosis") -> Verdict:
    tails, r = (
        diagnosis.scatter.tails if diagnosis.scatter else None,
        max(diagnosis.fitted.errors.r, 0),
    )
    if skipped := no_scatter_to_judge(diagnosis):
        return skipped
    if not diagnosis.fitted.family.least_squares:
        return Verdict("skipped", "This model does not need bell-shaped errors.")
    if tails is None or tails.moments.n < FEWEST_FOR_OMNIBUS:
        return Verdict("skipped", "There are too few rows to tell.")
    moments = tails.moments
    evidence = (
        f"Standardised errors: skew {numbers.rounded(moments.skew, 2)}, kurtosis "
        f"{numbers.rounded(moments.kurtosis, 1)}; {numbers.p_is(moments.omnibus_p)}."
    )
    # Errors that echo one another give the test less evidence than it assumes.
    alpha = ALPHA ** ((1 + r**3) / (1.01 - r**3) if r else 1)
    clear = moments.omnibus_p < (min(alpha, SURE) if moments.n < _SMALL_SAMPLE else alpha)
    way = 1 if moments.skew > 0 else -1
    if (
        clear
        and way * moments.skew >= LEAST_SKEW
        and way * tails.lopsidedness >= LEAST_LOPSIDEDNESS
    ):
        side = "above" if way > 0 else "below"
        finding = f"The errors are skewed: the large misses are mostly {side} the fit."
    elif clear and tails.heaviness >= LEAST_HEAVINESS:
        finding = "Most errors are small, but a few are very large."
    elif clear:
        return Verdict(
            "pass",
            "The errors are not bell-shaped, but not so far off as to change the answer.",
            "",
            evidence,
        )
    else:
        return Verdict("pass", "No clear departure from a bell shape.", "", evidence)
    # The ranges follow the errors' own quantiles once there are rows beyond them.
    allowed_for = (moments.n + 1) * (1 - diagnosis.confidence) / 2 >= 1
    action = "With so few rows, treat the intervals and prediction ranges as rough."
    if allowed_for:
        action = "That matters little for averages, and the prediction ranges allow for it."
    remedy = "The answer allows for that."
    return Verdict("warn", finding, action, evidence, allowed_for=allowed_for, remedy=remedy)


CHECK = Check(
    "normality",
    "Error distribution",
    "Tests the errors' skew and tails (D'Agostino and Pearson), and warns of a skew of 0.6, or of "
    "tails that widen the standard deviation by half.",
    judge,
)
