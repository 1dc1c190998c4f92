"""What page one says, composed from the findings."""

from dataclasses import dataclass

from fitreport.study.findings import Findings
from fitreport.summary.answer import answer
from fitreport.summary.cautions import cautions
from fitreport.summary.notes import notes


@dataclass(frozen=True)
class Summary:
    headline: str  # the finding in one line, without a full stop
    answer: tuple[str, ...]
    cautions: tuple[str, ...]  # what changes the answer
    notes: tuple[str, ...]  # what else the reader should know

    @property
    def sentences(self) -> list[str]:
        return [f"{self.headline}.", *self.answer, *self.cautions, *self.notes]


def summarise(findings: Findings) -> Summary:
    headline, *sentences = answer(findings)
    return Summary(
        headline, tuple(sentences), tuple(cautions(findings, headline)), tuple(notes(findings))
    )
