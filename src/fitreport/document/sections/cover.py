"""Page one, sized so that it always fits on one page."""

import math
import unicodedata
from dataclasses import replace

from fitreport.document.blocks import CardRow, Cover
from fitreport.document.charts import theme
from fitreport.document.sections.answer_figure import answer_figure
from fitreport.document.sections.checks import VERDICTS, evidence_anchor, method_anchor
from fitreport.document.sections.tables import table
from fitreport.results import Analysis
from fitreport.text import names, phrases

_PAGE_HEIGHTS = {"a4": 728, "letter": 678}  # points inside the margins that print.css sets
_FIGURE_HEIGHTS = (135, 300)
_LONG_HEADLINE = 100
_CHARACTER = 0.45  # a generous average width, in ems


def cover(analysis: Analysis, title: str) -> Cover:
    summary = analysis.summary
    card = _card(analysis)
    tables = tuple(
        table("", one.header, one.rows, one.words, one.note, align=False) for one in summary.tables
    )
    answer, notes = " ".join(summary.answer), " ".join(summary.notes)
    changes = " ".join(analysis.changes.notes) if analysis.changes else ""
    long_headline = len(summary.headline) > _LONG_HEADLINE
    own_notes = ["Author’s note. " * (not at) + text for at, text in enumerate(analysis.spec.note)]
    # Each piece of text: its size, its width, and the space around it, as report.css sets them.
    pieces = [
        (title, 11.0, theme.WIDTH - 130, 38 + 14 * bool(analysis.spec.logo)),
        (summary.headline, 15.5 if long_headline else 20.0, theme.WIDTH, 12),
        (answer, 11.0, theme.WIDTH, 7),
        *((caution, 10.0, theme.WIDTH - 20, 13) for caution in summary.cautions),
        *((text, 9.0, theme.WIDTH - 20, 13) for text in (notes, changes) if text),
        *((text, 10.0, theme.WIDTH - 20, 13) for text in own_notes[:1]),
        *((text, 10.0, theme.WIDTH - 20, 7) for text in own_notes[1:]),
        *((f"{row.finding} {row.action}", 9.0, 325, 5.5) for row in card),
        *(
            (row[0].text, 9.0, theme.WIDTH, 3.5)
            for one in tables
            for row in (one.header, *one.rows)
        ),
        *((one.note, 8.5, theme.WIDTH, 10) for one in tables),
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
    figure = replace(figure, title=names.capital(analysis.findings.data, figure.title))
    return Cover(
        summary.headline,
        answer,
        tables,
        summary.cautions,
        notes,
        changes,
        figure,
        card,
        long_headline,
        round(10 * scale, 1),
        author_notes=analysis.spec.note,
    )


def _card(analysis: Analysis) -> tuple[CardRow, ...]:
    """The checks that were made, and then one line for all those that were not."""
    rows = [
        CardRow(
            r.check.title,
            r.standing,
            VERDICTS[r.standing],
            r.shown.finding,
            r.shown.action,
            evidence_anchor(r.check),
            method_anchor(r.check),
        )
        for r in analysis.card
    ]
    made = [row for row in rows if row.status != "skipped"]
    skipped = [row for row in rows if row.status == "skipped"]
    if len(skipped) > 1:
        titles = phrases.listed([row.title.lower() for row in skipped], len(rows))
        finding = f"{phrases.sentence(titles)} cannot be checked here."
        skipped = [replace(skipped[0], title="Other checks", finding=finding, action="")]
    return (*made, *skipped)


def _height(text: str, size: float, width: float) -> float:
    ems = sum(
        1.05
        if unicodedata.east_asian_width(c) in "WF"
        else _CHARACTER * (1.3 if c.isupper() or not c.isascii() else 1)
        for c in text
    )
    longest = max(map(len, text.split()), default=0) * _CHARACTER * size
    return math.ceil(ems * size / max(width - longest / 2, width / 2)) * size * 1.36
