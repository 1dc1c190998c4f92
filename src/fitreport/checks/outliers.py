"""Does a response far from all the others change the answer?"""

from typing import TYPE_CHECKING

import numpy as np

from fitreport.checks.rows import ORDINARY, advice, line_numbers, situation
from fitreport.checks.verdict import Check, Verdict, nothing_to_judge
from fitreport.text import names, numbers, phrases

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis


def judge(diagnosis: "Diagnosis") -> Verdict:
    data, odd, fit = diagnosis.data, diagnosis.odd, diagnosis.fitted.fit
    if diagnosis.fitted.family.two_outcomes or not fit.has_scatter:
        return Verdict("skipped", "Does not apply where each row is an event or none.")
    rows = odd.outliers
    largest = float(np.abs(fit.levelled).max()) / (fit.sigma or 1.0)
    evidence = f"Largest error: {numbers.rounded(largest, 1)} standard deviations."
    if not len(rows):
        if skipped := nothing_to_judge(diagnosis):
            return skipped
        if odd.harmless:
            few = phrases.count(odd.harmless, "row is", "rows are")
            return Verdict(
                "pass", f"{few} far from the fit, with no real effect on it.", "", evidence
            )
        other = "other " * bool(len(odd.influential))
        return Verdict("pass", f"No {other}stray value changes the answer.", "", evidence)
    named = phrases.sentence(phrases.lines(data, rows))
    lines, name = line_numbers(diagnosis, rows), names.as_one(data.response.plain_label)
    if len(lines) == 1 and data.response.named and diagnosis.fitted.is_plain:
        expected = odd.clean.mean_at(diagnosis.fitted.frame.take(rows[:1]).columns)
        factor, unit = data.response.told
        seen, usual = factor * data.response.plain(np.r_[data.y[rows[0]], expected])
        about = (
            numbers.rough(usual)
            if data.response.log
            else numbers.supported(usual, 3 * factor * odd.clean.fit.sigma)
        )
        finding = (
            f"{named}{situation(data, rows[0])} is an outlier: {name} is "
            f"{phrases.with_unit(numbers.exact(seen, 7), unit)} where the other rows suggest "
            f"about {phrases.with_unit(about, unit)}."
        )
    else:
        named += situation(data, rows[0]) * (len(lines) == 1)
        are = "is an outlier" if len(lines) == 1 else "are outliers"
        finding = f"{named} {are}: {name} is far from what the other rows suggest."
    return Verdict(
        "warn", finding, advice(data, rows, data.response), evidence, lines, remedy=ORDINARY
    )


CHECK = Check(
    "outliers",
    "Outliers",
    "Predicts each suspect row from the others, and warns if refitting without the strays moves a "
    "coefficient by half a standard error or cuts the scatter by 5%.",
    judge,
)
