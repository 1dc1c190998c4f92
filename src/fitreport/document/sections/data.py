"""What was read and how, the rows left out, and a summary of each column."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitreport.analysis.explore import NumericSummary, level_sizes
from fitreport.columns import clocks
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.document.blocks import Block, TableBlock, Text
from fitreport.document.sections.tables import shown_of, table
from fitreport.results import Analysis
from fitreport.text import numbers, phrases

_MOST_NUMERIC = 16
_MOST_CATEGORICAL = 10
_MOST_REASONS = 20
_MOST_RUNS = 400
_MOST_RUNS_IF_ASKED = 12


def data(analysis: Analysis) -> Iterator[Block]:
    dataset = analysis.findings.data
    source = dataset.table
    original = [column for column in source.columns if not column.sources]
    used = (
        "All the rows are used."
        if not dataset.left_out
        else (
            f"The model uses {dataset.rows_used:,} rows and leaves out "
            f"{dataset.rows_read - dataset.rows_used:,}."
        )
    )
    size = f"{phrases.count(dataset.rows_read, 'row')} and {phrases.count(len(original), 'column')}"
    sentences = [
        f"The table has {size}.",
        used,
        *source.notes,
    ]
    if derived := [c for c in source.columns if c.sources]:
        formulas = [c.name if c.name == c.formula else f"{c.name} = {c.formula}" for c in derived]
        sentences.append(f"Derived columns: {'; '.join(formulas)}.")
    if dataset.sampling.count is not None:
        sentences.append("From here on, each row counts as often as the cases that it stands for.")
    if dataset.time is not None:
        panel = f", within each {dataset.series.label}" if dataset.series else ""
        sentences.append(f"The rows are ordered in time by {dataset.time.label}{panel}.")
    named_by = dataset.row_names and dataset.row_names.name
    if withheld := [column.label for column in dataset.withheld if column.name != named_by]:
        sentences.append(
            f"No values are shown for {phrases.listed(withheld, 12)}, which could point to "
            "single rows or people."
        )
    yield Text(" ".join(sentences), "lead")
    if dataset.left_out:
        yield _left_out(dataset)

    own = {v.name for v in (dataset.response, *dataset.predictors, *sum(dataset.groupings, ()))}
    for categorical, most, make in (
        (False, _MOST_NUMERIC, _numeric),
        (True, _MOST_CATEGORICAL, _categorical),
    ):
        columns = [c for c in dataset.columns if c.categorical == categorical and not c.doubt]
        first = {
            c.name
            for c in sorted(
                columns, key=lambda c: (c.name != dataset.response.name, c.name not in own)
            )[:most]
        }
        if shown := [column for column in columns if column.name in first]:
            notes = [shown_of(len(shown), len(columns), "such columns")]
            if any(column.missing for column in shown) and dataset.rows_used < len(source.lines):
                notes.append(
                    "Missing values are counted before rows are left out; the rest describes the "
                    "rows used."
                )
            if not categorical and not all(column.named for column in shown):
                notes.append("Extremes are given only for the columns that were asked about.")
            yield make(shown, " ".join(notes).strip())


def _left_out(dataset: Dataset) -> TableBlock:
    parts = dataset.left_out[:_MOST_REASONS]
    rows = [
        (
            phrases.shorten(part.reason, 120),
            f"{len(part.lines):,}",
            dataset.table.places.runs(
                part.lines, _MOST_RUNS_IF_ASKED if part.asked else _MOST_RUNS
            ),
        )
        for part in parts
    ]
    cut = len(parts) < len(dataset.left_out) or any(" more" in row[2] for row in rows)
    note = "The JSON file lists every line." * cut
    return table("Rows left out", ("Reason", "Rows", "Lines"), rows, (0, 2), note)


def _numeric(columns: list[Variable], note: str) -> TableBlock:
    rows = []
    for column in (replace(column, log=None) for column in columns):
        if column.told_in:
            factor, unit = column.told_in
            column = replace(column, values=column.values * factor, unit=unit, told_in=None)
        s = NumericSummary.of(replace(column, values=column.on_own_clock.values))
        if column.kind == "date":
            low, median, high = map(numbers.date, (s.low, s.median, s.high))
            cells = [
                numbers.UNDEFINED,
                numbers.UNDEFINED,
                low[:10],
                median[: 10 if column.named else 7],
                high[:10],
            ]
        else:
            decimals = numbers.decimals_for(s.sd or s.mean, 3)
            decimals = max(decimals, 0) if abs(s.mean) < 1e6 and column.named else decimals
            decimals = max(decimals, 0) if clocks.is_year(column) else decimals
            cells = [numbers.rounded(value, decimals) for value in (s.mean, s.sd)]
            for value in (s.low, s.median, s.high):
                whole = s.low.is_integer() and s.high.is_integer() and value.is_integer()
                plain = phrases.value_of(column, value, 15, unit=False) if whole else ""
                cells.append(
                    plain if whole and abs(value) < 1e9 else numbers.rounded(value, decimals)
                )
            if clocks.is_year(column):
                cells = [cell.replace(",", "") for cell in cells]
        if not column.named:  # unrounded, a median is one row's value
            cells = list(map(str, cells))
        rows.append(
            (phrases.shorten(phrases.axis_title(column), 64), f"{column.missing:,}", *cells)
        )
    header = ("Column", "Missing", "Mean", "Std. dev.", "Lowest", "Median", "Highest")
    kept = range(len(header)) if any(c.named for c in columns) else (0, 1, 2, 3, 5)
    return table(
        "Numbers and dates" if any(c.kind == "date" for c in columns) else "Numeric columns",
        [header[place] for place in kept],
        [[row[place] for place in kept] for row in rows],
        note=note,
        align=False,
    )


def _categorical(columns: list[Variable], note: str) -> TableBlock:
    rows = []
    for column in columns:
        sizes = level_sizes(column)
        commonest = np.argsort(-sizes, kind="stable")[:3] if len(sizes) > 4 else range(len(sizes))
        text = ", ".join(
            f"{phrases.shorten(column.levels[c], 24)} ({sizes[c]:,})" for c in commonest
        )
        if len(sizes) > 4:
            text = "all different" if sizes.max() == 1 else f"{text},\u00a0…"
        rows.append(
            (phrases.shorten(column.label, 64), f"{column.missing:,}", f"{len(sizes):,}", text)
        )
    return table(
        "Categorical columns",
        ("Column", "Missing", "Levels", "Rows at each level"),
        rows,
        (0, 3),
        note,
    )
