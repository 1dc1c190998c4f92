"""The numbers of a report with their verdicts and summary, before anything is drawn."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from fitreport.analysis.collection.reading import Reading
from fitreport.analysis.drivers.explain import explain
from fitreport.analysis.drivers.features import source_of
from fitreport.analysis.findings import Findings, investigate
from fitreport.checks.card import Card
from fitreport.columns.dataset import Dataset
from fitreport.columns.prepare import prepare
from fitreport.errors import InputError
from fitreport.read.table import Table
from fitreport.results import as_json, tables
from fitreport.scoring.saved_answer import SavedAnswer
from fitreport.scoring.scorer import Scorer
from fitreport.scoring.tables import as_frame
from fitreport.scoring.track_record import Accuracy
from fitreport.spec import Spec
from fitreport.summary import Summary, summarise

if TYPE_CHECKING:
    import pandas as pd

    from fitreport.read.sources.parts import Data

_MOST_SHARED = 5  # of the main response's drivers, for a further response


@dataclass(frozen=True)
class Changes:
    """How a report differs from its previous build."""

    material: bool
    notes: tuple[str, ...]
    accuracy: Accuracy | None = None


@dataclass(frozen=True)
class PastEffect:
    """The main effect as one build gave it."""

    dated: str
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    spec: Spec
    findings: Findings
    summary: Summary
    also: tuple["Analysis", ...] = ()
    changes: Changes | None = None
    history: tuple[PastEffect, ...] = ()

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

    @property
    def scorer(self) -> Scorer:
        if self.findings.scorer is None:
            raise InputError("A further response has no predictions. Give it to -y.")
        return self.findings.scorer

    def predict(self, table: "Data", **options: object) -> "pd.DataFrame":
        """The answer's predictions for the rows of another table, with a DataFrame's own index."""
        return SavedAnswer(self.scorer).predict(table, **options)

    def row_results(self) -> Any:
        """The table's own rows with their predictions, as an Arrow table."""
        return tables.rows(self.findings, self.scorer, self.spec)

    def rows(self) -> "pd.DataFrame":
        return as_frame(self.row_results())

    def coefficients(self) -> "pd.DataFrame":
        """Those of the typed model."""
        return tables.coefficients(as_json.response(self.findings, self.summary))

    def effects(self) -> "pd.DataFrame":
        """The answer's, one comparison to a row."""
        return tables.effects(as_json.response(self.findings, self.summary))

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, exactly as the JSON file holds them."""
        changes = self.changes
        return {
            "schema": as_json.SCHEMA,
            **as_json.response(self.findings, self.summary),
            **as_json.exploration(self.findings),
            "also": [as_json.response(a.findings, a.summary) for a in self.also],
            "changes": changes
            and {
                "material": changes.material,
                "notes": list(changes.notes),
                "accuracy": changes.accuracy and as_json.accuracy(changes.accuracy),
            },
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
