"""Does each row bring new information, or does it echo the one before it in time?"""

from fitreport.checks.verdict import Check, Verdict, nothing_to_judge
from fitreport.study.regression import Regression
from fitreport.study.residuals import LEAST_SERIAL, serial_matters
from fitreport.text import numbers, phrases


def judge(regression: Regression) -> Verdict:
    data, diagnosis = regression.data, regression.diagnosis
    if data.time is None and serial_matters(diagnosis.serial):
        same = f"Rows of the same {data.series.label}" if data.series else "Copies of a row"
        return Verdict(
            "warn",
            f"{same} miss the fit together, so they hold less information than their number "
            "suggests.",
            "The intervals count each such batch as one observation.",
        )
    if data.time is None or data.order is None:
        return Verdict(
            "skipped", "No one column orders the rows in time.", "If one does, name it with --time."
        )
    if skipped := nothing_to_judge(regression):
        return skipped
    serial = diagnosis.serial
    if serial is None:
        if diagnosis.working.exact:
            return Verdict("skipped", "A curve leaves almost no scatter to examine.")
        values = phrases.count(data.order.periods, "value")
        return Verdict("skipped", f"With {values}, {data.time.label} is too coarse to judge this.")
    r = numbers.rounded(serial.r, 2)
    evidence = f"Correlation of successive errors: {r}; {numbers.p_is(serial.p)}."
    if diagnosis.spurious_trend is not None:
        return Verdict(
            "warn",
            f"Both {data.response.label} and {data.focus.label} drift over time, which is enough "
            "to make unrelated series look related.",
            "Go by the fit on their changes, not by the slope.",
            evidence,
        )
    if serial_matters(serial):
        same = f" for the same {data.series.label}" if data.series else ""
        return Verdict(
            "warn",
            f"Each error resembles the one before it{same} (serial correlation {r}), so the rows "
            "hold less information than their number suggests.",
            "The intervals allow for it (HAC).",
            evidence,
        )
    if diagnosis.dependence is not None:
        return Verdict(
            "pass",
            "Successive errors may be alike, but there are too few to be sure.",
            "As a precaution the intervals allow for it (HAC).",
            evidence,
        )
    if serial.r < -LEAST_SERIAL and serial.p > 0.999:
        finding = "Successive errors tend to alternate, which usually makes intervals cautious."
    else:
        finding = f"In order of {data.time.label}, one error says little about the next."
    return Verdict("pass", finding, evidence=evidence)


CHECK = Check("independence", "Independence", judge)
