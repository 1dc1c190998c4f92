"""An analysis as a document. A new section is one file here and one line in SECTIONS.

spec/values.py lists the names by which --sections chooses among them.
"""

from fitreport.clock import report_time
from fitreport.document.blocks import Document, Section
from fitreport.document.sections.alternatives import alternatives
from fitreport.document.sections.answer import answer
from fitreport.document.sections.cover import cover
from fitreport.document.sections.data import data
from fitreport.document.sections.diagnostics import diagnostics
from fitreport.document.sections.drivers import drivers
from fitreport.document.sections.forecast import forecast
from fitreport.document.sections.further import further
from fitreport.document.sections.groups import groups
from fitreport.document.sections.history import history
from fitreport.document.sections.model import model
from fitreport.document.sections.predictions import predictions
from fitreport.document.sections.relationships import relationships
from fitreport.document.sections.review import review
from fitreport.document.sections.standouts import standouts
from fitreport.document.what_if import what_if_panel
from fitreport.results import Analysis
from fitreport.spec import list_word
from fitreport.text import phrases

SECTIONS = (
    ("Drivers", drivers),
    ("Data", data),
    ("Relationships", relationships),
    ("The answer", answer),
    ("The model", model),
    ("Predictions", predictions),
    ("Forecast", forecast),
    ("Rows", standouts),
    ("Past builds", history),
    ("Diagnostics", diagnostics),
    ("Groups", groups),
    ("Alternatives", alternatives),
    ("Further responses", further),
    ("Review", review),
)


def compose(analysis: Analysis) -> Document:
    spec, dataset, moment = analysis.spec, analysis.findings.typed.data, report_time()
    names = phrases.listed([predictor.label for predictor in dataset.predictors], 3)
    title = f"Regression of {dataset.response.label} on {names}"
    title = f"What drives {dataset.response.label}?" if analysis.findings.ranks_drivers else title
    title = " ".join((spec.title or title).split())
    sections = (
        Section(heading.lower().replace(" ", "-"), heading, tuple(write(analysis)))
        for heading, write in SECTIONS
        if not spec.sections or list_word(heading) in spec.sections
    )
    predicts = not spec.sections or "predictions" in spec.sections
    return Document(
        title=title,
        author=spec.author or "",
        date=f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year}",
        created=moment.isoformat(timespec="seconds"),
        source=f"{phrases.shorten(dataset.table.name, 60)}, "
        f"{phrases.count(analysis.findings.data.rows_used, 'row')}",
        paper=spec.paper,
        cover=cover(analysis, title),
        sections=tuple(section for section in sections if section.blocks),
        what_if=what_if_panel(analysis.findings) if predicts else None,
    )


# Spelt out, since strftime follows the locale and the report is in English.
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
