"""What a check is, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from fitreport.study.diagnosis import FEWEST_DF
from fitreport.study.regression import Regression


@dataclass(frozen=True)
class Verdict:
    status: Literal["pass", "warn", "skipped"]
    finding: str  # what was found, and whether it changes the answer
    action: str = ""  # what was done about it, or what to do
    evidence: str = ""  # the statistic, for a reader who wants it
    lines: tuple[int, ...] = ()  # the rows that a warning is about

    @property
    def message(self) -> str:
        return f"{self.finding} {self.action}".strip()


@dataclass(frozen=True)
class Check:
    name: str  # its key in the JSON
    title: str
    judge: Callable[[Regression], Verdict]


def nothing_to_judge(regression: Regression) -> Verdict | None:
    """The verdict for a check on the residuals, when they can show nothing."""
    fit, clean = regression.model.fit, regression.diagnosis.odd.clean.fit
    if fit.exact:
        return Verdict("skipped", "The fit is exact, so there are no errors to examine.")
    if clean.exact:
        return Verdict("skipped", "The other rows fit exactly, so there are no errors to examine.")
    if fit.diverging is not None:
        return Verdict("skipped", "Cannot be judged while the outcomes are separated.")
    if clean.df < FEWEST_DF:
        return Verdict("skipped", "There are too few rows to tell.")
    return None


def no_scatter_to_judge(regression: Regression) -> Verdict | None:
    """The same, for a check on the size or the shape of the scatter."""
    if regression.logistic:
        return Verdict("skipped", "Does not apply to an outcome with two values.")
    if regression.diagnosis.working.exact and regression.diagnosis.bent:
        return Verdict("skipped", "A curve leaves almost no scatter to examine.")
    return nothing_to_judge(regression)
