"""From a table to a regression report. docs/python.md is the manual for this interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fitreport.clock import fixed_time
from fitreport.errors import InputError
from fitreport.version import __version__

if TYPE_CHECKING:
    from fitreport.api import analyze, load, report
    from fitreport.output.mail.smtp import Undelivered
    from fitreport.output.report import Report
    from fitreport.results import Analysis

__all__ = [
    "Analysis",
    "InputError",
    "Report",
    "Undelivered",
    "__version__",
    "analyze",
    "load",
    "report",
]

_HOMES = {
    "analyze": "api",
    "load": "api",
    "report": "api",
    "Analysis": "results",
    "Report": "output.report",
    "Undelivered": "output.mail.smtp",
}


def __getattr__(name: str) -> Any:
    """Load on first use, which keeps --help and the PDF process quick to start."""
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    if name in ("Analysis", "Report"):  # these load scipy
        fixed_time()
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
