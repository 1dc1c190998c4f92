"""How the columns move together, before any model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitreport.analysis.drawn.plotted import discrete_values
from fitreport.analysis.explore import long_tail
from fitreport.analysis.findings import Findings
from fitreport.columns import roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.document.blocks import Block, Figure, FigurePair, TableBlock, Text
from fitreport.document.charts import marks, theme
from fitreport.document.charts import relationships as charts
from fitreport.document.sections.tables import shown_of, table
from fitreport.numerics.association import Association
from fitreport.results import Analysis
from fitreport.text import numbers, phrases

_MOST_IN_MATRIX = 7
_MOST_IN_HALF_WIDTH = 4
_MOST_PAIRED = 6


def relationships(analysis: Analysis) -> Iterator[Block]:
    findings = analysis.findings
    relations = findings.relations
    # A number that only names a cluster measures nothing.
    codes, own = _unit_codes(findings.data), relations.columns if relations else ()
    places = [at for at, column in enumerate(own) if column.name not in codes][:_MOST_IN_MATRIX]
    columns, cells = tuple(own[at] for at in places), np.ix_(places, places)
    # For groups or dates, the joint plot would only repeat page one's figure.
    jointly = findings.data.focus.kind == "number" and findings.answer.focus.levels is None
    width = theme.HALF if jointly and 2 <= len(columns) <= _MOST_IN_HALF_WIDTH else theme.WIDTH
    joint = [_joint(findings, width)] if jointly else []
    if relations is None or relations.matrices is None or len(columns) < 2:
        yield Text("Fewer than two columns are measurements, so there are no correlations to show.")
        yield from joint
    else:
        total = sum(column.name not in codes for column in own) + relations.left_out
        whole = relations.matrices
        matrices = replace(
            whole,
            correlation=whole.correlation[cells],
            covariance=whole.covariance[cells],
            pairs=whole.pairs[cells],
        )
        note = shown_of(
            len(columns),
            total,
            "numeric columns",
            ": the model's own, then those most correlated with the response",
        )
        heat = _heat_map(columns, matrices, width)
        yield from [FigurePair((heat, joint[0]))] if width == theme.HALF else [heat, *joint]
        yield _covariances(columns, matrices, note)
    yield from _pairs(analysis)


def _unit_codes(data: Dataset) -> set[str]:
    units = {column.name for column in (data.sampling.cluster, *data.sampling.within) if column}
    return {c.name for c in data.columns if c.name in units and c.kind == "number"} - {
        *data.modelled
    }


def _heat_map(columns: tuple[Variable, ...], matrices: Association, width: float) -> Figure:
    count, correlation = len(columns), matrices.correlation
    # That a column goes with what it is computed from is no finding.
    akin = np.array([[bool(a.inputs & b.inputs) for a in columns] for b in columns])
    strength = np.nan_to_num(np.abs(correlation)) - akin - 2 * np.tri(count)
    first, second = divmod(int(strength.argmax()), count)
    r = numbers.rounded(correlation[first, second], 2)
    pair = f"between {columns[first].label} and {columns[second].label}"
    return Figure(
        "correlation",
        f"The strongest correlation here is {r}, {pair}"
        if count > 2
        else f"The correlation {pair} is {r}",
        "Blue pairs rise together and orange pairs move apart; 1 or −1 is a perfect line.",
        charts.heat_map([column.label for column in columns], correlation, width),
    )


def _covariances(columns: tuple[Variable, ...], matrices: Association, note: str) -> TableBlock:
    labels = heads = [phrases.shorten(column.label, 36) for column in columns]
    if max(len(word) for label in labels for word in label.split() or [""]) * len(columns) > 72:
        heads = [f"({place})" for place in range(1, len(columns) + 1)]  # the names would not fit
        labels = [f"{head} {label}" for head, label in zip(heads, labels, strict=True)]
    rows = [
        (
            label,
            *(numbers.number(value, 4 if len(columns) < 6 else 3) for value in row),
        )
        for label, row in zip(labels, matrices.covariance, strict=True)
    ]
    uneven = np.ptp(matrices.pairs) > 0
    reading = "Variances are on the diagonal." + " Each pair uses the rows that have both." * bool(
        uneven
    )
    return table(
        "Covariances", ("Column", *heads), rows, note=f"{reading} {note}".strip(), align=False
    )


def _joint(findings: Findings, width: float) -> Figure:
    data = findings.data
    sides = {c.label: long_tail(c) for c in (data.focus, data.response) if c.kind == "number"}
    tails = [
        f"a long tail of {side} values in {phrases.listed(labels)}"
        for side in ("high", "low")
        if (labels := [label for label, own in sides.items() if own == side])
    ]
    title = "There is " + (
        ", and ".join(tails) or f"no strong skew in {phrases.listed(list(sides), word='or')}"
    )
    caption = (
        f"The bars show how each column is spread by itself.{marks.Sample(data.n).shading_note}"
    )
    return Figure("joint", title, caption, charts.joint_plot(data.focus, data.response, width))


def _pairs(analysis: Analysis) -> Iterator[Figure]:
    findings = analysis.findings
    data = findings.data
    by_name = {column.name: column for column in data.columns}
    further = [by_name[also.findings.data.response.name] for also in analysis.also[:2]]
    responses = [
        data.response,
        *(column for column in further if column.name != data.response.name),
    ]
    gains = {found.column.name: found.gain for found in findings.improvements}
    own = [predictor.name for predictor in data.predictors]
    taken = {name for response in responses for name in response.inputs} - set(own)
    taken |= _unit_codes(data)
    if len(responses) == 1:
        taken.add(data.focus.name)  # page one or the joint plot has that pair
    others = [
        column
        for column in data.columns
        if column.name not in taken
        and not column.doubt
        and len(column.levels) <= 12
        and roles.varies(column)
        and (column.name in own or column.kind != "number" or roles.is_measurement(column))
    ]
    others.sort(
        key=lambda c: (own.index(c.name) if c.name in own else len(own), -gains.get(c.name, -1))
    )
    shown = others[:_MOST_PAIRED]
    if not shown:
        return
    best = next((found.column for found in findings.improvements if found.matters), None)
    if best is not None and best.name in {column.name for column in shown}:
        title = f"Outside the model, the best guide to {data.response.label} is {best.label}"
    elif findings.improvements and best is None:
        title = "Simply adding one more of these columns would not clearly improve the model"
    else:
        title = f"The other columns against {data.response.label}"
    caption = "Columns with few values are spread sideways. " * any(
        discrete_values(c) is not None for c in shown
    )
    caption += shown_of(len(shown), len(others), "columns") + marks.Sample(data.n).note
    yield Figure("pairs", title, caption.strip(), charts.pair_plot(responses, shown))
