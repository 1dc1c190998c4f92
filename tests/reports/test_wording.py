"""Numbers and lists as readers see them, and the parts that the full report must have."""

import math
import re
import shlex

import numpy as np
import pytest
from support import IRIS, line_table

import fitreport
from fitreport.document.charts import axes
from fitreport.document.sections.tables import table
from fitreport.spec import Spec
from fitreport.spec.repeating import as_command
from fitreport.text import numbers, phrases


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (numbers.supported(0.10502, 0.0121), "0.105"),
        (numbers.supported(-3251.228, 410), "−3,250"),
        (numbers.supported(-0.0001, 0.3), "0.00"),
        (numbers.supported(1e9 + 0.254, 0.11), "1,000,000,000.25"),
        (numbers.supported(1.234e-9, 2e-10), "1.23×10⁻⁹"),
        (numbers.number(1.234e12), "1.23×10¹²"),
        (numbers.number(0.9996), "1.00"),
        (numbers.number(math.nan), "–"),
        (numbers.rough(48_058), "48,000"),
        (numbers.exact(0.1 + 0.2), "0.3"),
        (numbers.span(0.0004, 2.5, 0.6), "0.0004 to 2.50"),
        (numbers.percent(0.99996), "over 99.9%"),
        (numbers.percent(0.00001), "under 0.1%"),
        (numbers.p_is(0.0004), "p < 0.001"),
        (numbers.date(19_723.5), "2024-01-01 12:00"),
        (phrases.with_unit("−3", "$"), "−$3"),
        (phrases.with_unit("2.5", "%", difference=True), "2.5 percentage points"),
        (phrases.listed(list("abcdefg"), 3), "a, b and 5 more"),
    ],
)
def test_wording(text, expected):
    assert text == expected


@pytest.mark.parametrize("where", ["a == 'b c'", "`a $b` == 'c'", 'a == "it\'s"'])
def test_the_printed_command_can_be_pasted(where):
    command = as_command(Spec.of({"where": where, "no_intercept": True}), ("my data.csv",), ())
    assert shlex.split(command) == ["fitreport", "my data.csv", "--where", where, "--no-intercept"]


def test_table_numbers_line_up_on_the_point():
    rows = table("", ("", ""), [("a", "1,200"), ("b", "0.25"), ("c", "−3.5")]).rows
    assert [row[1].text for row in rows] == ["1,200", "0.25", "−3.5"]
    assert [row[1].padding for row in rows] == [1.25, 0, 0.5]


@pytest.mark.parametrize("ends", [(0, 1), (-3e12, 8e12), (1e-9, 4e-9), (1e9, 1e9 + 5), (7, 7)])
def test_axis_labels_differ_and_lie_on_the_axis(ends):
    axis = axes.numeric("", np.array(ends, dtype=float))
    places, labels = zip(*axis.ticks, strict=True)
    assert len(set(labels)) == len(labels) >= 2
    assert axis.low <= min(places) and max(places) <= axis.high


def test_the_full_tips_report_has_every_part(tips_report):
    names = (
        "main correlation joint pairs fit resampling diagnostics "
        "diagnostics_rows groups_1 groups_2 groups_3 groups_4 alternatives also_1 "
        "also_1_diagnostics also_2 also_2_diagnostics"
    )
    assert list(tips_report.figures) == names.split()
    for text in ("tip = 0.92 + 0.1050 × total_bill", "570.90", "252.79", "37.750", "Odds ratio"):
        assert text in tips_report.html


def test_page_ones_figure_is_not_drawn_again():
    figures = fitreport.report(IRIS, y="sepal_width", x="species", format="html").figures
    assert not {"fit", "joint"} & set(figures)
    assert "fit" not in fitreport.report(line_table()[0], y="y", x="x", format="html").figures


def test_an_odd_row_is_given_with_the_values_of_named_columns_alone():
    data, _ = line_table()
    data.loc[7, ["x", "y"]] = 31.4159, 987.5
    report = fitreport.report(data, y="y", x="x", format="html")
    assert "Line 9, where x is 31.4159, is an outlier" in report.html
    assert re.search(
        r"stands apart</caption>.*>9</td>.*>31.4159</td>.*>987.5</td>", report.html, re.S
    )
    assert "31.4159" not in fitreport.report(data, y="y", format="html").html


def test_few_rows_get_residual_segments_and_a_warning_outside_the_range():
    options = {"y": "sepal_width", "x": "sepal_length", "where": "species == 'setosa'"}
    html = fitreport.report(IRIS, format="html", predict="sepal_length=9", **options).html
    assert "Grey segments are the residuals" in html
    assert "Outside the observed range: sepal length runs only from 4.3 to 5.8" in html


def test_captions_own_up_to_bins_and_samples():
    data, random = line_table(5_000)
    data["g"], data["z"] = random.choice(["a", "b"], 5_000), random.normal(size=5_000)
    report = fitreport.report(data, y="y", x=["x", "z"], by="g", format="html")
    captions = {figure.name: figure.caption for figure in report.document.figures}
    assert {"coefficients", "added_variables"} < set(captions)
    for name in set(captions) - {"correlation", "coefficients"}:
        assert "5,000 rows" in captions[name], name
