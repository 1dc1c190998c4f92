"""The Python entry points."""

import os
from typing import TYPE_CHECKING

from fitreport import pipeline
from fitreport.clock import fixed_time
from fitreport.spec import Spec

if TYPE_CHECKING:
    from fitreport.output.report import Report
    from fitreport.read.sources.parts import Data
    from fitreport.results import Analysis
    from fitreport.scoring.saved_answer import SavedAnswer


def analyze(data: "Data", **options: object) -> "Analysis":
    """Fit and check a frame, files or a URL, without drawing. Keywords are the long options.

    Raises InputError if the request or the data cannot be used.
    """
    return pipeline.analyze(data, Spec.of(options))


def report(data: "Data", **options: object) -> "Report":
    """The whole report, to save or to show in a notebook. Keywords are the long options.

    Raises InputError if the request or the data cannot be used.
    """
    return pipeline.make_report(data, Spec.of(options))


def load(path: str | os.PathLike[str]) -> "SavedAnswer":
    """The answer in a report's JSON file, to predict with. Raises InputError if it holds none."""
    fixed_time()
    from fitreport.scoring.saved_answer import load_answer

    return load_answer(path)
