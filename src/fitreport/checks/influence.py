"""Does a row far out among the predictors pull the fit towards itself?"""

import numpy as np

from fitreport.checks.rows import advice, line_numbers
from fitreport.checks.verdict import Check, Verdict, nothing_to_judge
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints
from fitreport.study.odd_rows import heaviest_row
from fitreport.study.regression import Regression
from fitreport.text import numbers, phrases
from fitreport.text.equation import moved


def judge(regression: Regression) -> Verdict:
    data, odd, fit = regression.data, regression.diagnosis.odd, regression.model.fit
    rows = odd.influential
    if odd.decisive:
        return Verdict(
            "warn",
            f"The slope rests on {phrases.lines(data, rows)} alone: the other rows cannot give "
            "one.",
            f"Collect rows at other values of {data.focus.label}.",
            "Leverage: 1.",
            line_numbers(regression, rows),
        )
    if not len(rows) and (skipped := nothing_to_judge(regression)):
        return skipped
    cooks = fit.cooks_distance
    top = np.array([cooks.argmax()])
    evidence = (
        f"Largest Cook's distance: {numbers.number(cooks[top[0]], 2)}, {phrases.lines(data, top)}."
    )
    if not len(rows):
        if not len(odd.outliers) and (
            heavy := heaviest_row(regression.model, regression.confidence)
        ):
            return Verdict(
                "pass",
                f"{phrases.sentence(phrases.lines(data, top))} weighs most, though it is not "
                f"clearly out of place: without it, {moved(regression, heavy[1])}.",
                "The intervals allow for its weight.",
                evidence,
            )
        other = "other " * bool(len(odd.outliers))
        return Verdict("pass", f"No {other}row decides the answer by its position.", "", evidence)
    column = _furthest_out(regression, rows)
    named = phrases.sentence(phrases.lines(data, rows))
    if len(rows) == 1:
        value = phrases.value_of(column, column.values[rows[0]], 8) if column.named else "unusual"
        finding = f"{named}, where {column.label} is {value}, pulls the fit towards itself."
    else:
        finding = f"{named} have unusual values of {column.label} and pull the fit towards them."
    return Verdict(
        "warn", finding, advice(data, rows, column), evidence, line_numbers(regression, rows)
    )


def _furthest_out(regression: Regression, rows: Ints) -> Variable:
    def distance(column: Variable) -> float:
        if column.categorical:
            return 0.0
        others = np.delete(column.values, rows)
        return float(np.abs(column.values[rows] - others.mean()).mean() / (others.std() or 1e-100))

    return max(regression.data.predictors, key=distance)


CHECK = Check("influence", "Influential rows", judge)
