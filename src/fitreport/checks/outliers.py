"""Does a response far from all the others change the answer?"""

import numpy as np

from fitreport.checks.rows import advice, line_numbers
from fitreport.checks.verdict import Check, Verdict, nothing_to_judge
from fitreport.study.regression import Regression
from fitreport.text import numbers, phrases


def judge(regression: Regression) -> Verdict:
    data, odd, fit = regression.data, regression.diagnosis.odd, regression.model.fit
    if regression.logistic:
        return Verdict("skipped", "An outcome with two values cannot be far out.")
    rows = odd.outliers
    largest = float(np.abs(fit.levelled).max()) / (fit.sigma or 1.0)
    evidence = f"Largest error: {numbers.rounded(largest, 1)} standard deviations."
    if not len(rows):
        if skipped := nothing_to_judge(regression):
            return skipped
        if odd.harmless:
            few = phrases.count(odd.harmless, "row is", "rows are")
            return Verdict(
                "pass", f"{few} far from the fit, with no real effect on it.", "", evidence
            )
        other = "other " * bool(len(odd.influential))
        return Verdict("pass", f"No {other}stray value changes the answer.", "", evidence)
    named = phrases.sentence(phrases.lines(data, rows))
    if len(rows) == 1 and data.response.named:
        clean = odd.clean
        at = clean.design.matrix([values[rows] for values in regression.model.values])
        expected = numbers.supported(float((at @ clean.fit.beta)[0]), 3 * clean.fit.sigma)
        finding = (
            f"{named} is an outlier: {data.response.label} is "
            f"{phrases.value_of(data.response, data.y[rows[0]], 7)} where the other rows suggest "
            f"about {phrases.with_unit(expected, data.response.unit)}."
        )
    else:
        finding = (
            f"{named} {'is an outlier' if len(rows) == 1 else 'are outliers'}: "
            f"{data.response.label} is far from what the other rows suggest."
        )
    return Verdict(
        "warn", finding, advice(data, rows, data.response), evidence, line_numbers(regression, rows)
    )


CHECK = Check("outliers", "Outliers", judge)
