"""The report card. A new check is one file here and one line in _FILES."""

from importlib import import_module

from fitreport.checks.verdict import Check, Verdict
from fitreport.study.regression import Regression

_FILES = (
    "linearity",
    "equal_variance",
    "independence",
    "normality",
    "outliers",
    "influence",
    "collinearity",
    "sample_size",
)
CHECKS: tuple[Check, ...] = tuple(import_module(f"{__name__}.{file}").CHECK for file in _FILES)

Card = tuple[tuple[Check, Verdict], ...]


def run_checks(regression: Regression) -> Card:
    return tuple((check, check.judge(regression)) for check in CHECKS)
