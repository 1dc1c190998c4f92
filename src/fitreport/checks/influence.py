"""Does a row far out among the predictors pull the fit towards itself?"""

from typing import TYPE_CHECKING

import numpy as np

from fitreport.checks.odd_rows import heaviest_row
from fitreport.checks.rows import ORDINARY, advice, line_numbers, moved
from fitreport.checks.verdict import Check, Verdict, nothing_to_judge
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import Ints
from fitreport.text import names, numbers, phrases

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis


def judge(diagnosis: "Diagnosis") -> Verdict:
    data, odd, fit = diagnosis.data, diagnosis.odd, diagnosis.fitted.fit
    rows = odd.influential
    if odd.decisive:
        return Verdict(
            "warn",
            f"The slope rests on {phrases.lines(data, rows)} alone: the other rows cannot give "
            "one.",
            f"Collect rows at other values of {data.focus.label}.",
            "Leverage: 1.",
            line_numbers(diagnosis, rows),
        )
    if not len(rows) and (skipped := nothing_to_judge(diagnosis)):
        return skipped
    cooks = fit.cooks_distance
    top = np.array([cooks.argmax()])
    evidence = (
        f"Largest Cook's distance: {numbers.number(cooks[top[0]], 2)}, {phrases.lines(data, top)}."
    )
    if not len(rows):
        if not len(odd.outliers) and (
            heavy := heaviest_row(diagnosis.fitted, diagnosis.confidence)
        ):
            return Verdict(
                "pass",
                f"{phrases.sentence(phrases.lines(data, top))} weighs most, but is not "
                f"clearly out of place. Without it, {moved(diagnosis, heavy[1])}.",
                "The intervals allow for its weight.",
                evidence,
            )
        other = "other " * bool(len(odd.outliers))
        return Verdict("pass", f"No {other}row has too much pull on the answer.", "", evidence)
    column = _furthest_out(diagnosis, rows)
    named = phrases.sentence(phrases.lines(data, rows))
    lines = line_numbers(diagnosis, rows)
    if len(lines) == 1:
        where = f"with an unusual value of {column.plain_label}"
        if column.named:
            where = names.where(column, phrases.value_of(column, column.values[rows[0]], 8))
        finding = f"{named}, {where}, pulls the fit towards itself."
    else:
        finding = (
            f"{named} have unusual values of {column.plain_label} and pull the fit towards them."
        )
    return Verdict("warn", finding, advice(data, rows, column), evidence, lines, remedy=ORDINARY)


def _furthest_out(diagnosis: "Diagnosis", rows: Ints) -> Variable:
    def distance(column: Variable) -> float:
        if column.categorical:
            return 0.0
        others = np.delete(column.values, rows)
        return float(np.abs(column.values[rows] - others.mean()).mean() / (others.std() or 1e-100))

    return max(diagnosis.data.predictors, key=distance)


CHECK = Check(
    "influence",
    "Influential rows",
    "Finds rows with unusual predictors that the others do not foresee, or on which the fit "
    "rests, and judges them by refitting without them.",
    judge,
)
