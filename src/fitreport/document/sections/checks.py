"""What the lines of the report card lead to: the evidence, and how each check is made."""

from collections.abc import Mapping

from fitreport.checks.verdict import ALPHA, Check
from fitreport.document.blocks import Cell, TableBlock
from fitreport.document.sections.tables import table
from fitreport.results import Analysis

VERDICTS = {"pass": "OK", "handled": "Allowed for", "warn": "Warning", "skipped": "Skipped"}


def evidence_anchor(check: Check) -> str:
    return f"evidence-{check.name}"


def method_anchor(check: Check) -> str:
    return f"method-{check.name}"


def evidence_table(analysis: Analysis, figures: Mapping[str, str]) -> TableBlock:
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


def methods_table(analysis: Analysis) -> TableBlock:
    rows = [
        (
            Cell(row.check.title, anchor=method_anchor(row.check), link=evidence_anchor(row.check)),
            row.check.method,
        )
        for row in analysis.card
    ]
    note = (
        f"The checks share one budget for false alarms, so a test is clear only below p = {ALPHA}."
    )
    return table("How each check is made", ("Check", "Method"), rows, (0, 1), note)
