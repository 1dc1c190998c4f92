"""The numbers of a report with their verdicts and summary, before anything is drawn."""

from dataclasses import dataclass, replace
from typing import Any

from fitreport import results_json
from fitreport.analysis.collection.reading import Reading
from fitreport.analysis.drivers.explain import explain
from fitreport.analysis.drivers.features import source_of
from fitreport.analysis.findings import Findings, investigate
from fitreport.checks.card import Card
from fitreport.columns.dataset import Dataset
from fitreport.columns.prepare import prepare
from fitreport.read.table import Table
from fitreport.spec import Spec
from fitreport.summary import Summary, summarise

_MOST_SHARED = 5  # of the main response's drivers, for a further response


@dataclass(frozen=True)
class Changes:
    """How a report differs from its previous build."""

    material: bool
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    spec: Spec
    findings: Findings
    summary: Summary
    also: tuple["Analysis", ...] = ()
    changes: Changes | None = None

    @classmethod
    def of(cls, table: Table, spec: Spec) -> "Analysis":
        def judged(findings: Findings, also: tuple[Analysis, ...] = ()) -> Analysis:
            return cls(spec, findings, summarise(findings), also)

        main, *further = prepare(table, spec)
        asked = Reading.of(table, spec, main)
        if spec.x:
            findings = investigate(asked)
        else:
            findings = explain(asked, frozenset().union(*(d.response.inputs for d in further)))
        readings = (
            _further(asked, findings, text, data)
            for text, data in zip(spec.also, further, strict=True)
        )
        return judged(findings, tuple(judged(investigate(one, briefly=True)) for one in readings))

    @property
    def card(self) -> Card:
        return self.findings.card

    @property
    def warnings(self) -> list[str]:
        """The names of the main response's checks that warn."""
        return [row.check.name for row in self.card if row.typed.status == "warn"]

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, exactly as the JSON file holds them."""
        changes = self.changes
        return {
            "schema": results_json.SCHEMA,
            **results_json.response(self.findings, self.summary),
            **results_json.exploration(self.findings),
            "also": [results_json.response(a.findings, a.summary) for a in self.also],
            "changes": changes and {"material": changes.material, "notes": list(changes.notes)},
        }

    def __repr__(self) -> str:
        return f"<Analysis: {self.summary.headline}>"


def _further(main: Reading, findings: Findings, response: str, data: Dataset) -> Reading:
    """The main response stays among the others, since any of them may define a column."""
    spec = main.spec
    spec = replace(
        spec,
        y=response,
        x=spec.x or tuple(map(source_of, findings.data.predictors[:_MOST_SHARED])),
        also=(*filter(None, [spec.y]), *spec.also),
        by=(),
        family=None,
        exposure=None,
        trials=None,
        event=None,
    )
    if not data.predictors:
        data = next(prepare(main.table, spec, {c.name for c in data.unpooled if c.named}))
    return Reading.of(main.table, spec, data)
