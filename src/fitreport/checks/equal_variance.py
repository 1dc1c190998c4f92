"""Is the scatter around the fit the same everywhere?"""

from fitreport.checks.verdict import Check, Verdict, no_scatter_to_judge
from fitreport.study.regression import Regression
from fitreport.study.residuals import ALPHA, FITTED, Spread
from fitreport.text import numbers
from fitreport.text.slopes import is_time


def judge(regression: Regression) -> Verdict:
    spread = regression.diagnosis.spread
    if skipped := no_scatter_to_judge(regression):
        return skipped
    if spread is None or regression.diagnosis.odd.decisive:
        return Verdict("skipped", "There are too few rows in each part of the data to tell.")
    ratio = numbers.number(spread.test.ratio, 2)
    evidence = f"Widest over narrowest spread: {ratio}; {numbers.p_is(spread.p)}."
    if not spread.matters:
        slight = spread.p < ALPHA
        finding = (
            "The scatter varies a little, not enough to matter."
            if slight
            else "No clear change in the size of the errors."
        )
        return Verdict("pass", finding, evidence=evidence)
    times = f"{ratio} times as wide" if spread.test.ratio < 100 else "far wider"
    wide, narrow = _places(regression, spread)
    return Verdict(
        "warn",
        f"The scatter is uneven: {times} {wide} {'as' if spread.test.ratio < 100 else 'than'} "
        f"{narrow}.",
        "That does not bias the estimate; the intervals and prediction ranges allow for it.",
        evidence,
    )


def _places(regression: Regression, spread: Spread) -> tuple[str, str]:
    sds = spread.test.sds
    wide, narrow = int(sds.argmax()), int(sds.argmin())
    column = None if spread.along == FITTED else regression.data.predictors[spread.along]
    if column is not None and column.categorical:
        return (
            f"where {column.label} is {column.levels[wide]}",
            f"where it is {column.levels[narrow]}",
        )
    timed = column is not None and is_time(column)
    words = ("early", "middling", "late") if timed else ("low", "middling", "high")
    # The two ends get their plain names unless the extreme really lies between them.
    inner = range(1, len(sds) - 1)
    if wide in inner and sds[wide] > 1.2 * max(sds[0], sds[-1]):
        first, second = words[1], words[0 if narrow < wide else 2]
    elif narrow in inner and sds[narrow] < min(sds[0], sds[-1]) / 1.2:
        first, second = words[0 if wide < narrow else 2], words[1]
    else:
        first, second = (words[2], words[0]) if wide > narrow else (words[0], words[2])
    name = "the prediction" if column is None else column.label
    return f"where {name} is {first}", f"where it is {second}"


CHECK = Check("equal_variance", "Scatter", judge)
