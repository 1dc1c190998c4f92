"""The checks of the report card. A new check is one file here and one line in _FILES."""

from importlib import import_module

from fitreport.checks.verdict import Check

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
