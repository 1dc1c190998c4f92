"""The author's own words, and their choice of sections."""

import io

import pypdf
import pytest
from support import TIPS

import fitreport
from fitreport import spec
from fitreport.document.sections import SECTIONS


def tips(**options):
    return fitreport.report(TIPS, y="tip", x="total_bill", format="json", **options)


def test_the_summary_alone_is_one_page_even_with_the_longest_notes(pango):
    notes = [f"Note {n}: <b>prices</b> rose." + " And so did the tips." * 8 for n in range(10)]
    report = tips(sections="summary", note=notes, paper="letter")
    (page,) = pypdf.PdfReader(io.BytesIO(report.pdf)).pages
    assert "Note 9: <b>prices</b> rose." in page.extract_text()
    assert list(report.figures) == ["main"]
    assert "<nav" not in report.html
    for kind, words in ("plain", "<b>prices</b>"), ("html", "&lt;b&gt;prices"):
        assert f"Note 9: {words}" in report.message().get_body(kind).get_content()


def test_sections_keep_the_reports_order_and_leave_the_json_whole():
    report = tips(sections=["Review, The model", "data"])
    assert [one.title for one in report.document.sections] == ["Data", "The model", "Review"]
    assert report.to_dict() == tips().to_dict()


def test_every_section_can_be_asked_for():
    assert {"summary", *(spec.list_word(row[0]) for row in SECTIONS)} == set(spec.SECTIONS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sections": "summary,modle"}, "--sections takes 'summary' or .*, not 'modle'"),
        ({"note": "x" * 2_001}, "room for 10 notes of 2,000 characters"),
    ],
)
def test_what_cannot_be_shown_is_refused(options, message):
    with pytest.raises(fitreport.InputError, match=message):
        tips(**options)
