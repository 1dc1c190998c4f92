"""The Python entry points."""

from typing import TYPE_CHECKING

from fitreport import pipeline
from fitreport.spec import Spec

if TYPE_CHECKING:
    from fitreport.output.report import Report
    from fitreport.results import Analysis


def analyze(data: pipeline.Source, **options: object) -> "Analysis":
    """Fit and check a DataFrame or a file, without drawing. Keywords are the long options.

    Raises InputError if the request or the data cannot be used.
    """
    return pipeline.analyse(data, Spec.of(options))


def report(data: pipeline.Source, **options: object) -> "Report":
    """The whole report, to save or to show in a notebook. Keywords are the long options.

    Raises InputError if the request or the data cannot be used.
    """
    return pipeline.make_report(data, Spec.of(options))
