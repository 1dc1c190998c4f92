"""Spec -> Table -> Analysis -> Report.

Imports are late so that the PDF process starts before anything slow is loaded here.
"""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from fitreport.clock import fixed_time
from fitreport.interpreter import tuned
from fitreport.output.printer import Printer
from fitreport.spec import Spec

if TYPE_CHECKING:
    from fitreport.output.report import Report
    from fitreport.read.sources.parts import Data
    from fitreport.results import Analysis

Progress = Callable[[str], None]


def _quietly(step: str) -> None:
    pass


@tuned
def analyze(data: "Data", spec: Spec, progress: Progress = _quietly) -> "Analysis":
    fixed_time()
    progress("Reading the table")
    from fitreport.read.load import load

    table = load(data, spec)
    progress(f"Fitting and checking {len(table.lines):,} rows")
    from fitreport.results import Analysis

    return Analysis.of(table, spec)


@tuned
def make_report(data: "Data", spec: Spec, progress: Progress = _quietly) -> "Report":
    fixed_time()  # before the PDF process inherits the environment
    with Printer() if "pdf" in spec.format else contextlib.nullcontext() as printer:
        analysis = analyze(data, spec, progress)
        from fitreport.output.report import Report

        progress("Drawing and laying out the report")
        report = Report(analysis)
        if printer is not None:
            report.typeset(printer)
    return report
