"""The results as tables: for DataFrames, and the rows for files too."""

from typing import TYPE_CHECKING, Any

from fitreport.analysis.findings import Findings
from fitreport.read.cells import Cells, to_arrow
from fitreport.read.names import find_column
from fitreport.scoring.scorer import Scorer
from fitreport.scoring.tables import as_arrow, beside
from fitreport.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


def rows(findings: Findings, scorer: Scorer, spec: Spec) -> Any:
    """Every row that --where keeps, even one that could not be fitted."""
    table = findings.data.table
    known = {column.name: column for column in table.columns}
    named = [find_column(table, spec.id).name] if spec.id else []
    drawn = (column.name for column in findings.answer.data.sampling)
    used = (field.name for field in (*scorer.response, *scorer.fields))
    names = dict.fromkeys([*named, findings.data.response.name, *used, *drawn])
    places = [("line", to_arrow(table.places.own_lines(table.lines)))]
    if table.places.files and "file" not in names:
        files = Cells.of(table.places.files).rearranged(table.places.parts(table.lines))
        places.append(("file", files.text))
    own = [(n + "_original" * (n == "line"), as_arrow(known[n])) for n in names if n in known]
    return beside([*places, *own], findings.scores)


def _frame(records: list[dict[str, Any]], texts: set[str]) -> "pd.DataFrame":
    """With each interval as two columns, and NaN for a number that is null."""
    import pandas as pd

    def flat(record: dict[str, Any]) -> dict[str, Any]:
        row = dict[str, Any]()
        for key, value in record.items():
            ends = (key.replace("ci", end) for end in ("low", "high"))
            is_interval = key in ("ci", "ratio_ci")
            row |= (
                dict(zip(ends, value or (None, None), strict=True)) if is_interval else {key: value}
            )
        return row

    frame = pd.DataFrame(map(flat, records))
    return frame.astype({name: float for name in frame.columns if name not in texts})


def coefficients(results: dict[str, Any]) -> "pd.DataFrame":
    return _frame(results["model"]["coefficients"], {"term"})


def effects(results: dict[str, Any]) -> "pd.DataFrame":
    records = [
        {"column": one["column"], **comparison, **{k: one[k] for k in ("p", "clear", "importance")}}
        for one in results["answer"]["effects"]
        for comparison in one["comparisons"]
    ]
    return _frame(records, {"column", "level", "against", "clear"})
