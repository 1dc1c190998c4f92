"""Tables whose right reading is well known."""

import pytest
from pytest import approx
from support import ANSCOMBE, IRIS, PENGUINS, SHARED, TIPS, results, said, slope, warned


@pytest.mark.parametrize(
    ("number", "headline", "warning", "rows"),
    [
        (1, "Higher x1 goes with higher y1.", None, []),
        (2, "As x2 increases, y2 follows a curve that rises, then falls.", "linearity", []),
        (3, "Higher x3 goes with higher y3, with one outlier set aside.", "outliers", [4]),
        (4, "One row decides everything about y4 and x4.", "influence", [9]),
    ],
)
def test_anscombe_gets_four_different_page_ones(number, headline, warning, rows):
    found = results(ANSCOMBE, y=f"y{number}", x=f"x{number}")
    assert found["summary"][0] == headline
    assert warned(found) == {warning} - {None}
    assert [row for check in found["checks"].values() for row in check["rows"]] == rows


def test_anscombe_2_describes_the_curve_and_quotes_no_slope():
    found = results(ANSCOMBE, y="y2", x="x2")
    assert found["alternatives"]["recommended"] == "poly2"
    assert "9.3 (at 11)" in said(found)
    assert "for each extra" not in said(found)


def test_anscombe_3_gives_the_slope_with_and_without_the_outlier():
    found = results(ANSCOMBE, y="y3", x="x3")
    assert "0.345" in said(found) and "0.50" in said(found)


def test_anscombe_4_gets_no_interval():
    coefficient = slope(results(ANSCOMBE, y="y4", x="x4"))
    assert coefficient["estimate"] == approx(0.4999, abs=1e-4)
    assert (coefficient["se"], coefficient["ci"], coefficient["p"]) == (None, None, None)


def test_penguins_reverse_within_species_and_that_is_the_only_story():
    found = results(PENGUINS, y="bill_depth_mm", x="bill_length_mm")
    assert found["summary"][0].startswith(
        "Within species groups, higher bill length mm goes with higher"
    )
    assert "Simpson's paradox" in said(found)
    assert next(g for g in found["groups"] if g["by"] == ["species"])["reversal"]
    assert warned(found) == set()
    assert found["alternatives"]["recommended"] == "linear"
    assert found["data"]["left_out"] == [
        {"reason": "bill_depth_mm is missing", "count": 2, "rows": [5, 273]}
    ]


def test_tips():
    found = results(TIPS, y="tip", x="total_bill")
    assert warned(found) == {"equal_variance"}
    assert found["alternatives"]["recommended"] == "linear"
    differ = {group["by"][0]: group["slopes_differ"] for group in found["groups"]}
    assert differ == {"smoker": True, "sex": False, "day": False, "time": False}
    assert "0.137 where smoker is No, but 0.070 where it is Yes" in said(found)


def test_tiny_groups_get_no_slope():
    (grouping,) = results(TIPS, y="tip", x="total_bill", by="size")["groups"]
    assert [g["level"] for g in grouping["levels"] if g["slope"] is None] == [["1"], ["5"], ["6"]]


def test_a_sorted_table_is_not_a_time_series():
    found = results(IRIS, y="sepal_width", x="sepal_length")
    assert found["model"]["durbin_watson"] < 1.3
    assert found["checks"]["independence"]["status"] == "skipped"
    assert found["model"]["standard_errors"] == "HC3"


def test_setosa_is_separated_by_petal_length():
    found = results(IRIS, y="species == 'setosa'", x="petal_length")
    assert "petal length is 1.9 or less; in every other row it is 3 or more" in said(found)
    assert warned(found) == {"sample_size"}


@pytest.mark.skipif(not SHARED.exists(), reason="../shared is absent")
@pytest.mark.parametrize(
    ("file", "y", "x", "phrase"),
    [
        ("gapminder_2007", "lifeExp", "gdpPercap", "4.99 higher for each doubling of gdpPercap"),
        (
            "gapminder_2007",
            "lifeExp",
            "log(gdpPercap)",
            "4.99 higher for each doubling of gdpPercap",
        ),
        ("auto", "mpg", "horsepower", "lower mpg, along a curve that flattens"),
        ("economics", "uempmed", "unemploy", "go together too"),
        ("duncan", "prestige", ["income", "education"], "Line 7 (minister) weighs most"),
        ("mtcars", "mpg", ["cyl", "disp", "hp", "wt"], "the others largely repeat disp"),
    ],
)
def test_other_classics(file, y, x, phrase):
    found = results(
        SHARED / "reference" / "open" / f"{file}.csv",
        y=y,
        x=x,
        id="occupation" if file == "duncan" else None,
    )
    assert phrase in " ".join([said(found), *(c["message"] for c in found["checks"].values())])
