"""What page one says, composed from the findings."""

from dataclasses import dataclass

from fitreport.analysis.findings import Findings
from fitreport.summary import collection, drivers, predictions
from fitreport.summary.cautions import cautions
from fitreport.summary.lead import lead
from fitreport.summary.notes import notes
from fitreport.summary.reasons import reasons
from fitreport.summary.sizes import SmallTable, sizes


@dataclass(frozen=True)
class Summary:
    headline: str  # the finding in one line, without a full stop
    answer: tuple[str, ...]
    reasons: tuple[
        str, ...
    ]  # why the answer is not the typed model; each is in `answer` or `notes` too
    tables: tuple[SmallTable, ...]
    cautions: tuple[str, ...]  # what changes the answer
    notes: tuple[str, ...]  # what else the reader should know

    @property
    def sentences(self) -> list[str]:
        return [f"{self.headline}.", *self.answer, *self.cautions, *self.notes]


def summarise(findings: Findings) -> Summary:
    why, method = reasons(findings)
    why = [*collection.assumptions(findings), *why]
    doubt, answer, found = collection.in_doubt(findings), findings.answer, findings.drivers
    if found is not None and found.ranked:
        headline, *sentences = *drivers.lead(answer, found), *why
    else:
        headline, *sentences = [*doubt, *why] if doubt else lead(findings, why)
    return Summary(
        headline,
        (*sentences, *predictions.asked(findings)),
        (*why, *method),
        (
            *(() if doubt or findings.ranks_drivers else sizes(answer)),
            *predictions.tables(findings),
        ),
        (
            *(drivers.cautions(answer, found) if found else ()),
            *collection.hints(findings),
            *cautions(findings),
        ),
        (*collection.override(findings), *method, *notes(findings)),
    )
