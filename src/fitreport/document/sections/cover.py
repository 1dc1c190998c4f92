"""Page one, sized so that it always fits on one page."""

import math
import unicodedata

from fitreport.analysis import Analysis
from fitreport.document.blocks import CardRow, Cover, Figure
from fitreport.document.charts import fit, groups, marks, theme
from fitreport.study.findings import Findings
from fitreport.summary import support
from fitreport.text import curves, numbers, phrases

VERDICTS = {"pass": "OK", "warn": "Warning", "skipped": "Skipped"}

_PAGE_HEIGHTS = {"a4": 728, "letter": 678}  # points inside the margins that print.css sets
_FIGURE_HEIGHTS = (135, 300)
_LONG_HEADLINE = 100
_CHARACTER = 0.45  # a generous average width, in ems


def cover(analysis: Analysis, title: str) -> Cover:
    summary = analysis.summary
    card = tuple(
        CardRow(check.title, v.status, VERDICTS[v.status], v.finding, v.action)
        for check, v in analysis.card
    )
    answer, notes = " ".join(summary.answer), " ".join(summary.notes)
    changes = " ".join(analysis.changes.notes) if analysis.changes else ""
    long_headline = len(summary.headline) > _LONG_HEADLINE
    # Each piece of text: its size, its width, and the space around it, as report.css sets them.
    pieces = [
        (title, 11.0, theme.WIDTH - 130, 38 + 14 * bool(analysis.spec.logo)),
        (summary.headline, 15.5 if long_headline else 20.0, theme.WIDTH, 12),
        (answer, 11.0, theme.WIDTH, 7),
        *((caution, 10.0, theme.WIDTH - 20, 13) for caution in summary.cautions),
        *((text, 9.0, theme.WIDTH - 20, 13) for text in (notes, changes) if text),
        *((f"{row.finding} {row.action}", 9.0, 335, 5.5) for row in card),
    ]
    room = _PAGE_HEIGHTS[analysis.spec.paper] - 72  # the figure's caption and the card's heading
    for scale in (1, 0.92, 0.84, 0.76, 0.68, 0.6):
        left = room - sum(
            _height(text, size * scale, width) + space * scale
            for text, size, width, space in pieces
        )
        if left >= _FIGURE_HEIGHTS[0]:
            break
    height = max(min(int(left), _FIGURE_HEIGHTS[1]), _FIGURE_HEIGHTS[0])
    figure = answer_figure(analysis.findings, "main", height)
    return Cover(
        summary.headline,
        answer,
        summary.cautions,
        notes,
        changes,
        figure,
        card,
        long_headline,
        round(10 * scale, 1),
    )


def _height(text: str, size: float, width: float) -> float:
    ems = sum(
        1.05
        if unicodedata.east_asian_width(c) in "WF"
        else _CHARACTER * (1.3 if c.isupper() or not c.isascii() else 1)
        for c in text
    )
    longest = max(map(len, text.split()), default=0) * _CHARACTER * size
    return math.ceil(ems * size / max(width - longest / 2, width / 2)) * size * 1.36


def answer_figure(findings: Findings, name: str, height: float) -> Figure:
    """The figure that goes with the summary's answer."""
    main = findings.main
    data, trend, sample = main.data, main.diagnosis.spurious_trend, marks.Sample(main.data.n)
    x, y = data.focus.label, data.response.label
    held = " Other predictors are held at typical values." * (len(data.predictors) > 1)
    if trend is not None:
        return Figure(
            name,
            "The values move together; their changes do not",
            "Each dot on the left is a row, and on the right a step in "
            f"time.{held}{sample.shading_note}",
            fit.trend_chart(main, trend, height),
        )
    if (grouping := findings.reversal) is not None:
        return Figure(
            name,
            f"The lines within {support.grouped_by(grouping)} groups slope against the pooled line",
            f"Bands are {numbers.level(main.confidence)} intervals for each group's "
            f"line.{held}{sample.note}",
            groups.reversal_chart(main, grouping, height),
        )
    each = "Each dot is a row." * sample.whole
    chart = fit.answer_chart(main, height)
    if main.logistic:
        strips = any(
            panel and panel.y.high > 1 and not panel.y.categorical for panel in chart.panels
        )
        how = f"Dots along the top and bottom are rows with and without the outcome.{sample.note}"
        how = f"{how * strips}{held}".strip()
    else:
        spread = " They are spread sideways to show them all." * (
            sample.whole and marks.discrete_values(data.focus) is not None
        )
        how = f"{each}{spread}{sample.shading_note}{held}".strip()
    if data.focus.categorical:
        title = (
            f"The {x} groups {'differ' if main.clear else 'do not clearly differ'} in "
            f"{phrases.outcome(data)}"
        )
        if len(data.focus.levels) > fit.MOST_LEVELS_ACROSS:
            some = len(data.focus.levels) > fit.levels_that_fit(height)
            how = f"Lines are {numbers.level(main.confidence)} intervals.{held}"
            how += (
                f" These are the highest and the lowest of {len(data.focus.levels):,} groups."
                * some
            )
    elif main.absorbed_by:
        title = "This line is only one of many that fit equally well"
    elif main.diagnosis.odd.decisive:
        title = "The line goes wherever the marked row is"
    elif (better := main.better) is not None:
        title = f"A {curves.model_name(better.recommended.name, data)} follows the data better"
    elif len(odd := main.diagnosis.odd.rows):
        title = f"The marked {'row stands' if len(odd) == 1 else 'rows stand'} apart from the rest"
    elif findings.adjusted is not None:
        title = f"All rows together, without allowing for {findings.adjusted.column.label}"
    elif not main.model.straight:
        title = f"The fitted curve of {y} against {x}"
    elif main.clear or main.model.fit.diverging is not None:
        way = "rises" if main.slope.value > 0 else "falls"
        title = f"The fitted {'chance' if main.logistic else y} {way} with {x}"
    else:
        title = f"No clear trend in {y} along {x}"
    return Figure(name, title, how, chart)
