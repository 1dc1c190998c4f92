"""What the lines of the report card lead to: the evidence, and how each check is made."""

from collections.abc import Mapping

from fitreport.checks.verdict import ALPHA, Check
from fitreport.document.blocks import Cell, Table
from fitreport.document.sections.tables import table
from fitreport.results import Analysis

VERDICTS = {"pass": "OK", "handled": "Allowed for", "warn": "Warning", "skipped": "Skipped"}

_METHODS = {
    "linearity": "Adds curves to the model, and warns if one clearly removes about 3% of the "
    "squared error or more, or if a curve predicts clearly better.",
    "equal_variance": "Compares the size of the errors between parts of each predictor and of the "
    "fitted values, and warns if the widest is clearly 1.5 times the narrowest or more.",
    "independence": "Correlates the errors of neighbours in time, or of rows in one batch, and "
    "warns if they clearly echo one another or if two series share a trend.",
    "normality": "Tests the errors' skew and tails (D'Agostino and Pearson), and warns of a skew "
    "of 0.6, or of tails that widen the standard deviation by half.",
    "outliers": "Predicts each suspect row from the others, and warns if refitting without the "
    "strays moves a coefficient by half a standard error or cuts the scatter by 5%.",
    "influence": "Finds rows with unusual predictors that the others do not foresee, or on which "
    "the fit rests, and judges them by refitting without them.",
    "collinearity": "Measures how far the other predictors inflate each one's variance (VIF), and "
    "warns from 10, unless those slopes are very clear all the same.",
    "sample_size": "Warns below 10 rows, 5 rows a term, 3 in a level of the first predictor or 10 "
    "of the rarer outcome a term, and if the outcomes separate.",
}


def evidence_anchor(check: Check) -> str:
    return f"evidence-{check.name}"


def method_anchor(check: Check) -> str:
    return f"method-{check.name}"


def evidence_table(analysis: Analysis, figures: Mapping[str, str]) -> Table:
    """`figures` names the one that shows each check's flaw, if the report has it."""
    rows = [
        (
            Cell(
                row.check.title,
                anchor=evidence_anchor(row.check),
                link=f"figure-{figures[row.check.name]}"
                if row.check.name in figures and row.standing != "skipped"
                else "",
            ),
            Cell(VERDICTS[row.standing], row.standing),
            row.shown.evidence or row.message,
        )
        for row in analysis.card
    ]
    note = "A check warns only when its test is clear and the flaw is large enough to matter."
    note += " For a flaw that the answer has shed, the evidence is the typed model's." * bool(
        analysis.summary.reasons
    )
    header = "Check", "Verdict", "Evidence"
    return table("The evidence behind the report card", header, rows, (0, 1, 2), note)


def methods_table(analysis: Analysis) -> Table:
    rows = [
        (
            Cell(row.check.title, anchor=method_anchor(row.check), link=evidence_anchor(row.check)),
            _METHODS[row.check.name],
        )
        for row in analysis.card
    ]
    note = (
        f"The checks share one budget for false alarms, so a test is clear only below p = {ALPHA}."
    )
    return table("How each check is made", ("Check", "Method"), rows, (0, 1), note)
