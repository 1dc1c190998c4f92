"""The values in the rows that the report points out."""

from collections.abc import Iterator

import numpy as np

from fitreport.analysis.drawn.residuals import Residuals
from fitreport.document.blocks import Block, Text
from fitreport.document.sections.tables import shown_of, table
from fitreport.results import Analysis
from fitreport.text import phrases

_MOST_ROWS = 10
_MOST_PREDICTORS = 6


def odd_rows_table(analysis: Analysis) -> Iterator[Block]:
    """Only columns that the author named may show a single row's value."""
    diagnosis = analysis.findings.answer.diagnosis
    data = diagnosis.data
    predictors = [column for column in data.predictors if column.named]
    if diagnosis.fitted.fit.exact:
        return
    warned = [line for row in analysis.card for line in row.shown.lines]
    odd = np.r_[diagnosis.odd.rows, np.flatnonzero(np.isin(data.lines, warned))]
    if not predictors:
        if len(odd):
            yield Text(
                "The values in rows that stand apart are given only for predictors named with -x."
            )
        return
    rows = odd if len(odd) else Residuals(diagnosis).ringed
    rows = rows[np.sort(np.unique(data.lines[rows], return_index=True)[1])]
    if not len(rows):
        return
    one, several = ("stands apart", "stand apart") if len(odd) else ("weighs most", "weigh most")
    title = f"The row that {one}" if len(rows) == 1 else f"The rows that {several}"
    shown = *predictors[:_MOST_PREDICTORS], data.sampling.size, data.response
    columns = [column for column in shown if column and column.named]
    cells = [
        (
            phrases.lines(data, np.array([row])).removeprefix("line "),
            *(phrases.value_of(column, column.values[row], 8, unit=False) for column in columns),
        )
        for row in rows[:_MOST_ROWS]
    ]
    names = (phrases.shorten(phrases.axis_title(c), 120 // (len(columns) + 1)) for c in columns)
    notes = (
        shown_of(len(cells), len(rows), "rows", "; the JSON file lists every line"),
        shown_of(min(len(predictors), _MOST_PREDICTORS), len(predictors), "predictors"),
    )
    words = [0, *(place for place, c in enumerate(columns, 1) if c.categorical)]
    yield table(title, ("Line", *names), cells, words, " ".join(notes).strip())
