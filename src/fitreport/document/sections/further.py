"""The responses named with --also, each in brief."""

from collections.abc import Iterator

from fitreport.document.blocks import Block, Callout, Heading, Text
from fitreport.document.sections.answer_figure import answer_figure
from fitreport.document.sections.coefficients import robust_table
from fitreport.document.sections.diagnostics import residual_figures
from fitreport.results import Analysis


def further(analysis: Analysis) -> Iterator[Block]:
    for number, also in enumerate(analysis.also, 1):
        summary = also.summary
        yield Heading(summary.headline)
        yield Text(" ".join((*summary.answer, *summary.cautions, *summary.notes)))
        yield answer_figure(also.findings, f"also_{number}", 150)
        yield robust_table(also.findings.answer.regression)
        if warnings := [row.message for row in also.card if row.standing == "warn"]:
            yield Callout(" ".join(warnings))
        yield from residual_figures(also, f"also_{number}_diagnostics", brief=True)
