"""What a check is, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis

# The levels of p at which the checks and the analysis act.
HINT = 0.05  # enough to take a precaution, though not to warn
SCAN = 0.04  # for the best of a scan: short of 5%, since robust tests are a little eager
ALPHA = 0.006  # for each check, so that together they warn on under 5% of clean tables
SURE = 0.002  # where one test alone overrules the usual reading

FEWEST_DF = 5


@dataclass(frozen=True)
class Verdict:
    status: Literal["pass", "warn", "skipped"]
    finding: str  # what was found, and whether it changes the answer
    action: str = ""  # what was done about it, or what to do
    evidence: str = ""  # the statistic, for a reader who wants it
    lines: tuple[int, ...] = ()  # the rows that a warning is about
    allowed_for: bool = False  # by the model that was judged, as its action says
    remedy: str = "The answer does not have this flaw."  # said if that is so
    of_the_data: bool = False  # the finding stays true whichever model answers


@dataclass(frozen=True)
class Check:
    name: str  # its key in the JSON
    title: str
    method: str  # as the report describes it
    judge: Callable[["Diagnosis"], Verdict]


def nothing_to_judge(diagnosis: "Diagnosis") -> Verdict | None:
    """The verdict for a check on the residuals, when they can show nothing."""
    fit, clean = diagnosis.fitted.fit, diagnosis.odd.clean.fit
    if fit.exact:
        return Verdict("skipped", "The fit is exact, so there are no errors to examine.")
    if clean.exact:
        return Verdict("skipped", "The other rows fit exactly, so there are no errors to examine.")
    if fit.diverging is not None:
        return Verdict("skipped", "Cannot be judged while the outcomes are separated.")
    if clean.df < FEWEST_DF:
        return Verdict("skipped", "There are too few rows to tell.")
    return None


def no_scatter_to_judge(diagnosis: "Diagnosis") -> Verdict | None:
    """The same, for a check on the size or the shape of the scatter."""
    if diagnosis.fitted.family.two_outcomes or not diagnosis.fitted.fit.has_scatter:
        return Verdict("skipped", "Does not apply where each row is an event or none.")
    if diagnosis.working.exact and diagnosis.bent:
        return Verdict("skipped", "A curve leaves almost no scatter to examine.")
    return nothing_to_judge(diagnosis)
