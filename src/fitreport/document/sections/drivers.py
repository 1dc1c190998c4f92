"""What drives the response: the ranking in full, the shapes, and what became of each column."""

from collections.abc import Iterator

from fitreport.analysis.answer import Answer
from fitreport.analysis.drivers.ranking import Driver, Drivers, Shape
from fitreport.document.blocks import Block, Figure, Heading, TableBlock, Text
from fitreport.document.charts import drivers as charts
from fitreport.document.sections.tables import shown_of, table
from fitreport.numerics.inference import Estimate
from fitreport.results import Analysis
from fitreport.summary import drivers as told
from fitreport.summary import support
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome
from fitreport.text.slopes import SlopeWords

_MOST_RANKED = 8
_POINTS_A_ROW = 15
_MOST_ROWS = 40
_MOST_SHAPES = 6
_PAIRS_A_FIGURE = 6
_MOST_LISTED = 100


def _sized(answer: Answer, shape: Shape) -> tuple[SlopeWords, Estimate]:
    step = told.step_along(shape, shape.size)
    return support.in_own_units(answer.data, answer.confidence, step, shape.size)


def _name(driver: Driver, shape: Shape) -> str:
    own = shape.column if shape.column.formula else driver.column
    return phrases.shorten(own.label, 32)


def ranking_figure(answer: Answer, drivers: Drivers, name: str, height: float) -> Figure:
    clear = [one for one in drivers.ranked if one.clear] or list(drivers.ranked)
    shown = clear[: min(_MOST_RANKED, int(height - 35) // _POINTS_A_ROW)]
    sized = [_sized(answer, one.leading) for one in shown]
    outcome, words = Outcome.of(answer.data), sized[0][0]
    unit = (
        "%" if words.is_relative else "points" if outcome.is_share else outcome.unit or outcome.per
    )
    what = outcome.noun if outcome.is_amount else f"the {outcome.kind}"
    chart = charts.ranking_chart(
        [
            _name(one, one.leading) + f" (+{len(one.stand_ins)})" * bool(one.stand_ins)
            for one in shown
        ],
        [one.importance for one in shown],
        [own.step.brief for own, _ in sized],
        [own.per_step(size) for own, size in sized],
        f"difference in {phrases.shorten(what, 30)}" + f" ({unit})" * bool(unit),
        min(height, 40 + 26 * len(shown)),
    )
    caption = [
        f"Lines are {numbers.level(answer.confidence)} intervals.",
        "A plus counts the columns that stand in for it." * any(one.stand_ins for one in shown),
        shown_of(len(shown), len(clear), "drivers"),
    ]
    title = "No column stands out"
    title = f"The strongest link is with {shown[0].column.label}" if shown[0].clear else title
    return Figure(name, title, " ".join(filter(None, caption)), chart)


def drivers(analysis: Analysis) -> Iterator[Block]:
    answer, found = analysis.findings.answer, analysis.findings.drivers
    if found is None or (len(found.tried) == 1 and not found.set_aside):
        return
    if found.ranked:
        yield Text(" ".join(analysis.summary.reasons) or "The drivers enter as straight lines.")
        yield _ranking(answer, found)
        yield _shapes(answer, found)
        yield from _pairs(answer, found)
        yield Heading("The other columns")
    yield from _others(answer, found)


def _ranking(answer: Answer, found: Drivers) -> TableBlock:
    rows = []
    for one in found.ranked[:_MOST_ROWS]:
        for shape in one.shapes:
            words, size = _sized(answer, shape)
            remarks = [
                "Not clear" * (not one.clear),
                "Turns" * shape.turns,
                "Has stand-ins" * bool(one.stand_ins),
                "In a pair" * bool(one.partners),
            ]
            first = shape is one.leading
            rows.append(
                (
                    _name(one, shape),
                    numbers.percent(one.importance) if first else "",
                    words.step.brief,
                    *words.cells(size),
                    ", ".join(filter(None, remarks)).capitalize() * first,
                )
            )
    level = numbers.level(answer.confidence)
    note = (
        "Importance is how widely a column moves the prediction over all the rows, as a share of "
        "that for all these. A number goes from a low to a high value or, if its curve turns, "
        "between the curve's extremes. Groups are "
        "the two common ones that differ most. "
    ) + shown_of(min(len(found.ranked), _MOST_ROWS), len(found.ranked), "drivers")
    header = "Column", "Importance", "Compared", "Difference", f"{level} interval", "Remarks"
    width = len(header) - (not any(row[-1] for row in rows))
    return table(
        f"What goes with {Outcome.of(answer.data).subject}",
        header[:width],
        [row[:width] for row in rows],
        (0, 2, 5),
        note.strip(),
    )


def _shapes(answer: Answer, found: Drivers) -> Figure:
    shapes = [shape for one in found.ranked for shape in one.shapes][:_MOST_SHAPES]
    outcome = Outcome.of(answer.data)
    dots = "rows" if shapes[0].has_dots else "the observed rates in bins of rows"
    caption = (
        f"Average predictions with {numbers.level(answer.confidence)} intervals. Grey dots are "
        f"{dots}, adjusted for the other columns; a few far ones may lie outside the panels."
    )
    caption += " Only the commonest groups are drawn." * any(
        len(shape.whole.x) < len(shape.column.levels) for shape in shapes
    )
    title = f"The shape of each leading link with {outcome.subject}"
    return Figure("drivers", title, caption, charts.shapes_chart(outcome, shapes))


def _pairs(answer: Answer, found: Drivers) -> Iterator[Block]:
    if not (pairs := found.pairs):
        return
    yield Heading("Columns that act together")
    clear = [told.depends(answer, pair) for pair in pairs[:_PAIRS_A_FIGURE] if pair.clear]
    faint = sum(not pair.clear for pair in pairs)
    more = (
        f"The model also keeps {phrases.count(faint, 'pair')} that "
        f"{'helps' if faint == 1 else 'help'} it predict, but could be chance."
    )
    yield from (Text(text) for text in (*clear, *[more] * bool(faint)))
    for start in range(0, len(pairs), _PAIRS_A_FIGURE):
        yield Figure(
            f"pairs_{start // _PAIRS_A_FIGURE + 1}",
            "One column's shape at several values of another",
            f"With {numbers.level(answer.confidence)} intervals. Each line runs as far as the rows "
            "near its value do.",
            charts.pairs_chart(Outcome.of(answer.data), pairs[start : start + _PAIRS_A_FIGURE]),
        )


def _others(answer: Answer, found: Drivers) -> Iterator[Block]:
    labels = {column.name: column.label for column in found.tried}
    for name, group in found.stand_ins.items():
        if group:
            yield Text(
                f"Ranked with {labels[name]}, since they say much the same: "
                f"{told.labels(group, _MOST_LISTED)}. The size given for "
                f"{labels[name]} is that of all moving together."
            )
    if found.minor:
        yield Text(
            "Not clear one by one, but kept in the model since together they help it predict: "
            f"{told.labels(found.minor, _MOST_LISTED)}."
        )
    if found.idle:
        yield Text(
            "Tried, with no clear link once the rest is allowed for: "
            f"{told.labels(found.idle, _MOST_LISTED)}."
        )
    if aside := found.set_aside:
        rows = [
            (phrases.shorten(one.column.label, 48), told.why_aside(one, answer.data.response))
            for one in aside[:_MOST_ROWS]
        ]
        note = shown_of(len(rows), len(aside), "columns", "; the JSON file has them all")
        yield table("Columns that were set aside", ("Column", "Reason"), rows, (0, 1), note)
