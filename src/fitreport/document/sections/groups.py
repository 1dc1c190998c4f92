"""The fit within groups: those asked for, or those that a scan turned up."""

import math
from collections.abc import Iterator

from fitreport.analysis.drawn.plotted import Plotted
from fitreport.analysis.groups.grouping import Grouping
from fitreport.analysis.groups.lines import FEWEST_ROWS, FEWEST_ROWS_IN_SCAN
from fitreport.analysis.regression import Regression
from fitreport.analysis.skipped import Skipped
from fitreport.document.blocks import Block, Callout, Figure, TableBlock, Text
from fitreport.document.charts import groups as charts
from fitreport.document.charts import marks
from fitreport.document.sections.tables import shown_of, table
from fitreport.numerics.inference import verdict_level
from fitreport.results import Analysis
from fitreport.summary.support import grouped_by
from fitreport.text import numbers, phrases
from fitreport.text.families import family_words

_MOST_FOUND = 2
_MOST_TRIED = 12
_MOST_LEVELS = 24


def groups(analysis: Analysis) -> Iterator[Block]:
    main, found = analysis.findings.base, analysis.findings.groupings
    if isinstance(found, Skipped):
        yield Text(found.reason)
        return
    if not found:
        drawn = main.data.sampling
        units = phrases.listed(list({c.label: 0 for c in (drawn.cluster, *drawn.within) if c}))
        yield Text(
            f"The answer already allows for {units}. No other column " * bool(units)
            + "No column " * (not units)
            + f"splits the rows into groups of {FEWEST_ROWS_IN_SCAN} or more whose slopes can be "
            "compared. Name one with --by to see its lines anyway."
        )
        return
    shown = list(found)
    if not found[0].asked:
        ranked = sorted(found, key=lambda g: (not g.reversal, not g.notable, g.p_alone))
        shown = [grouping for grouping in ranked if grouping.notable][:_MOST_FOUND]
        yield Text(_scan_result(main, ranked), "lead")
        yield _scan_table(ranked)
    if not shown:
        return
    seen, focus = Plotted.at_typical_values(main.diagnosis), main.data.focus.name
    if focus in main.diagnosis.curved or analysis.findings.answer.is_curved(focus):
        yield Callout(
            "The relationship is curved, so groups can differ in slope just by lying on "
            "different parts of the curve."
        )
    for number, grouping in enumerate(shown, 1):
        yield _figure(main, seen, grouping, number)
        if len(main.data.focus.levels) <= 2 and grouping.fitted:
            yield _slopes(main, grouping)


def _scan_result(main: Regression, ranked: list[Grouping]) -> str:
    notable = [grouped_by(grouping) for grouping in ranked if grouping.notable]
    columns = grouped_by(ranked[0]) if len(ranked) == 1 else f"each of {len(ranked):,} columns"
    tried = f"The rows were split by {columns}"
    if not notable:
        return (
            f"{tried}; the slope on {main.data.focus.label} does not clearly differ or reverse in "
            f"{'those groups' if len(ranked) == 1 else 'any'}."
        )
    stand = "stands" if len(notable) == 1 else "stand"
    return (
        f"{tried}. For the slope on {main.data.focus.label}, {phrases.listed(notable)} {stand} out."
    )


def _verdict(grouping: Grouping) -> str:
    if grouping.reversal:
        return "the slope reverses within groups"
    if grouping.slopes_differ:
        return "the slopes differ"
    if grouping.vanishes:
        return "the slope fades within groups"
    if math.isnan(grouping.p):
        return "too few groups have a slope to compare them"
    if grouping.p < 0.001 and not grouping.sizeable:
        return "the slopes differ too little to matter"
    return "the slopes do not clearly differ"


def _scan_table(ranked: list[Grouping]) -> TableBlock:
    rows = [
        (
            phrases.shorten(grouped_by(g), 64),
            f"{len(g.fitted):,}",
            numbers.p_value(g.p_alone),
            numbers.p_value(g.p),
            phrases.sentence(_verdict(g)),
        )
        for g in ranked[:_MOST_TRIED]
    ]
    note = "The adjusted p allows for the number of columns tried (Holm). "
    note += shown_of(len(rows), len(ranked), "columns", "; the JSON file has them all")
    return table(
        "Columns tried",
        ("Column", "Groups", "p", "Adjusted p", "Result"),
        rows,
        (0, 4),
        note.strip(),
    )


def _name(grouping: Grouping) -> str:
    return " within ".join(column.label for column in grouping.by)


def _figure(main: Regression, seen: Plotted, grouping: Grouping, number: int) -> Figure:
    level, drawn = numbers.level(main.confidence), len(charts.drawn_groups(grouping))
    lined = bool(grouping.fitted) and not main.data.focus.categorical
    caption = [f"Each group's line with its {level} interval." * lined]
    if seen.discrete is not None:
        caption.append("Large markers are means, with their intervals.")
    if (
        len(grouping.by) == 1
        and drawn <= charts.MOST_OVERLAID
        and grouping.fitted
        and main.fitted.design.has_one_slope(main.data.focus.name)
    ):
        caption.append("The dashed line is the slope of all rows together.")
    caption.append(shown_of(drawn, len(grouping.groups), "groups", ", the largest"))
    text = " ".join(filter(None, caption)) + marks.Sample(main.data.n).note
    title = f"By {_name(grouping)}, {_verdict(grouping)}"
    if not grouping.fitted:
        title = (
            f"No {_name(grouping)} group has enough rows, at different values of "
            f"{main.data.focus.label}, for a slope of its own"
        )
    if len(main.data.focus.levels) > 2:
        differs = "differs" if grouping.slopes_differ else "does not clearly differ"
        title = (
            f"The pattern across {main.data.focus.label} {differs} by {_name(grouping)} "
            f"({numbers.p_is(grouping.p)})"
        )
        if math.isnan(grouping.p):
            title = f"The pattern across {main.data.focus.label}, by {_name(grouping)}"
    return Figure(f"groups_{number}", title, text, charts.group_chart(main, seen, grouping))


def _slopes(main: Regression, grouping: Grouping) -> TableBlock:
    shown = charts.largest(grouping.groups, _MOST_LEVELS)
    rows = []
    for group in shown:
        cells = [numbers.UNDEFINED] * 3
        if (line := group.line) is not None:
            slope = line.slope
            cells = [
                numbers.supported(line.intercept, line.intercept_se),
                numbers.supported(slope.value, slope.se),
                numbers.span(slope.low, slope.high, slope.se),
            ]
        rows.append(
            (*(phrases.shorten(level) for level in group.level[::-1]), f"{group.n:,}", *cells)
        )
    notes = []
    if not math.isnan(grouping.p):
        adjusted = "" if grouping.asked else ", adjusted for the scan"
        notes.append(
            f"Robust test that all these slopes are equal: {numbers.p_is(grouping.p)}{adjusted}."
        )
        if (
            grouping.p < verdict_level(main.confidence)
            and not grouping.slopes_differ
            and grouping.sizeable
        ):
            notes.append(
                f"The classical test disagrees ({numbers.p_is(grouping.p_classical)}), so this is "
                "not taken as clear."
            )
    if (common := grouping.common) is not None and (grouping.reversal or grouping.vanishes):
        notes.append(
            f"One slope within all groups is {numbers.supported(common.value, common.se)} "
            f"({phrases.interval(common, main.confidence)})."
        )
    if len(grouping.fitted) < len(grouping.groups):
        fewest = FEWEST_ROWS if grouping.asked else FEWEST_ROWS_IN_SCAN
        notes.append(f"A group with under {fewest} rows, or too little variation, gets no slope.")
    notes.append(
        shown_of(len(shown), len(grouping.groups), "groups", "; the JSON file has them all")
    )
    names = [phrases.shorten(column.label, 30) for column in grouping.by[::-1]]
    header = (*names, "Rows", "Intercept", "Slope", f"{numbers.level(main.confidence)} interval")
    scale = family_words(main.fitted.family).scale
    title = f"Slopes{f' on the {scale} scale' * bool(scale)} by {_name(grouping)}"
    return table(title, header, rows, range(len(names)), " ".join(notes).strip())
