"""The report card: each check's verdict on the typed model, and what the answer leaves of it."""

from dataclasses import dataclass, replace
from typing import Literal

from fitreport.checks import CHECKS
from fitreport.checks.diagnosis import Diagnosis
from fitreport.checks.verdict import Check, Verdict


@dataclass(frozen=True)
class Judged:
    check: Check
    typed: Verdict
    left: Verdict  # on the answer
    shown: Verdict  # what page one says
    handled: bool  # the typed model has the flaw, and the answer deals with it

    @property
    def standing(self) -> Literal["pass", "warn", "skipped", "handled"]:
        return "handled" if self.handled or self.shown.allowed_for else self.shown.status

    @property
    def message(self) -> str:
        return f"{self.shown.finding} {self.shown.action}".strip()


Card = tuple[Judged, ...]


def _in_a_plain_fit(verdict: Verdict) -> Verdict:
    """A flaw that the answer does not have must not read as one of the answer's."""
    finding = verdict.finding
    return replace(verdict, finding=f"In a plain fit, {finding[:1].lower()}{finding[1:]}")


def report_card(typed: Diagnosis, answer: Diagnosis, without_odd_rows: bool) -> Card:
    def judged(check: Check) -> Judged:
        first = check.judge(typed)
        left = first if answer is typed else check.judge(answer)
        if first.status == "skipped" and left.status == "warn":
            first = left  # the flaw was there, but took the answer's reading of the rows to see
        flawed = first.status == "warn"
        if left.lines and without_odd_rows:
            them = "it" if len(left.lines) == 1 else "them"
            left = replace(
                _in_a_plain_fit(left),
                action=f"The answer is fitted without {them}. {left.action}",
                allowed_for=True,
            )
        if left.status == "warn":
            return Judged(check, first, left, left, flawed and left.allowed_for)
        shed = first if first.of_the_data else _in_a_plain_fit(first)
        return Judged(
            check, first, left, replace(shed, action=first.remedy) if flawed else left, flawed
        )

    return tuple(map(judged, CHECKS))
