"""A label is its text, however much it looks like a number or like another label."""

import numpy as np
import pandas as pd
import pytest
from support import line_table, results, said

from fitreport.errors import InputError
from fitreport.read.categories import as_category
from fitreport.read.load import load
from fitreport.read.names import find_column
from fitreport.spec import Spec
from reading.tables import one_column, shown, values, where, workbook

LONG = ["1234567890123456781", "1234567890123456782"]
PAIRS = [LONG, ["007", "7"], ["01234", "99999"], ["3.1", "3.10"], ["3.9", "3.10"], ["1E2", "100"]]


@pytest.mark.parametrize("labels", [*PAIRS, ["12E345", "12E346"], ["136", "136A"]])
@pytest.mark.parametrize("option", ["by", "cluster", "within", "categorical"])
def test_groups_keep_their_text(read, labels, option):
    column = find_column(read(one_column(labels * 3), **{option: "v"}), "v")
    assert shown(as_category(column)) == labels * 3
    assert len(set(column.values)) == 2


def test_a_total_row_makes_no_labels_of_years(read):
    table = read("year,y\n2020,1\n2021,2\n2022,4\nTotal,7\n", by="year")
    assert values(table, "year") == [2020, 2021, 2022]


@pytest.mark.parametrize("labels", PAIRS)
@pytest.mark.parametrize("form", ["v == '{}'", "'{}' == v", "v in ('{}',)", "not v != '{}'"])
def test_a_filter_goes_by_the_text(read, labels, form):
    for at, label in enumerate(labels):
        condition = form.format(label)
        assert where(read(one_column(labels * 2), where=condition), condition) == [at + 2, at + 4]


def test_a_filtered_column_is_still_a_number(read):
    table = read(one_column(["1.50", "2.25", "soon", "NA", "3.00"]), where="v != 'soon'")
    assert values(table, "v") == [1.5, 2.25, None, None, 3]
    assert (where(table, "v != 'soon'"), where(table, "v == 1.5")) == ([2, 3, 6], [2])


def test_long_digits_need_no_quotes(read):
    condition = f"v == {LONG[1]}"
    assert where(read(one_column(LONG * 2), where=condition), condition) == [3, 5]


@pytest.mark.parametrize(
    ("cells", "condition", "message"),
    [
        (["3.1", "3.10"], "v == 3.10", "'3.1' and '3.10', which are equal as numbers"),
        (["3.9", "3.10"], "v == '3.1'", "no value '3.1'. It has '3.10'"),
        ([LONG[0], "5"], f"v == {LONG[1]}", "no value"),
        (["AA", "Aa", "aa"], "v == 'aA'", "no value"),
    ],
)
def test_a_filter_that_could_mean_another_label_is_refused(read, cells, condition, message):
    with pytest.raises(InputError, match=message):
        where(read(one_column(cells * 2), where=condition), condition)


def test_codes_keep_their_text_unasked(read):
    assert as_category(read(one_column(["02", "10", "01"])).columns[0]).levels == ("01", "02", "10")
    assert values(read(one_column(LONG)), "v") == LONG
    assert values(load(pd.DataFrame({"v": list(map(int, LONG))}), Spec()), "v") == LONG


@pytest.mark.parametrize("name", ["000123", "1234567", "123456789012345678", "136A"])
def test_a_row_is_named_as_written(tmp_path, name):
    table, _ = line_table(40)
    table["key"], table.loc[7, "y"] = [name if at == 7 else str(at) for at in range(40)], 900
    table.to_csv(tmp_path / "t.csv", index=False)
    assert f"9 ({name})" in results(tmp_path / "t.csv", id="key")["checks"]["outliers"]["message"]


@pytest.mark.parametrize(
    "data",
    [one_column(["1.23457E+18", "1.23458E+18"]), workbook([["v"], [1.23456789012345e18]])],
    ids=["csv", "xlsx"],
)
def test_identifiers_that_a_spreadsheet_rounded_are_refused_as_groups(read, data):
    with pytest.raises(InputError, match="last digits"):
        find_column(read(data, cluster="v"), "v")


@pytest.mark.parametrize(
    "labels",
    [
        ["AA", "Aa", "aa"],
        ["AA", "aa"],
        ["AA", "Aa", "aa", "control"],
        ["RrYy", "RRYY", "rryy"],
        ["A/A", "A/a", "a/a"],
        ["A", "a", "B", "b"],
        ["mW", "MW", "kW"],
        ["001A06Vm9r", "001A06Vm9R", "001A07kkQ2"],
    ],
)
def test_case_that_carries_meaning_is_kept(read, labels):
    assert values(read(one_column(labels * 4)), "v") == labels * 4


@pytest.mark.parametrize(
    "labels",
    [
        ["Male", "male", "Female"],
        ["M", "m", "F"],
        ["No", "NO", "Yes"],
        ["NY", "ny", "CA"],
        ["AA", "aa", "UA"],
        ["McDonald", "MCDONALD", "Smith"],
        ["iPhone 12", "IPHONE 12", "Pixel"],
    ],
)
def test_other_case_is_merged(read, labels):
    assert values(read(one_column([labels[0], *labels * 4])), "v")[1:4] == [labels[0], *labels[::2]]


@pytest.mark.parametrize(
    "labels",
    [
        ["6-MP", "control"],
        ["6-MP", "5-FU"],
        ["6-MP", "5-FU", "placebo"],
        ["5-year", "10-year"],
        ["K", *map(str, range(1, 13))],
        ["PK", "K", "1", "2", "3"],
        ["placebo", "10", "20", "40"],
        ["Studio", "1", "2", "3"],
        ["5K", "10K", "Half", "Marathon"],
    ],
)
def test_no_level_is_lost_as_not_a_number(read, labels):
    assert values(read(one_column(labels * 4), x="v"), "v") == labels * 4


@pytest.mark.parametrize(("word", "options"), [("refused", {}), ("DK", {}), ("K", {"y": "v"})])
def test_a_word_among_amounts_is_no_level(read, word, options):
    assert values(read(one_column(["1", "2", "3", word] * 4), **options), "v")[:4] == [
        1,
        2,
        3,
        None,
    ]


def test_a_grade_is_matched_with_or_without_quotes(read):
    table = read(one_column(["K", "1", "2"] * 3), where="v == 1")
    assert where(table, "v == 1 or v == 'K'") == [2, 3, 5, 6, 8, 9]


def test_versions_are_compared_through_the_report(tmp_path):
    y = np.random.default_rng(0).normal(0, 1, 60) + np.tile([0, 5], 30)
    pd.DataFrame({"x": ["3.1", "3.10"] * 30, "y": y}).to_csv(tmp_path / "t.csv", index=False)
    found = results(tmp_path / "t.csv", categorical="x")
    assert found["model"]["coefficients"][1]["estimate"] == pytest.approx(np.mean(y[1::2] - y[::2]))
    assert "3.10" in said(found)


def test_a_version_is_no_date(read):
    assert values(read(one_column(["1.2.10", "1.3.10"], "version")), "version")[0] == "1.2.10"


def test_a_code_among_the_predictors_is_told_as_written(tmp_path):
    y = np.random.default_rng(0).normal(0, 1, 60) + np.tile([0, 5], 30)
    pd.DataFrame({"x": ["00501", "02134"] * 30, "y": y}).to_csv(tmp_path / "t.csv", index=False)
    assert "x is 02134" in said(results(tmp_path / "t.csv"))


@pytest.mark.parametrize(
    ("name", "cells"),
    [("python version", ["3.9", "3.10", "3.11"]), ("Zip", ["01234", "1234", "90210"])],
)
def test_a_predictor_that_is_named_as_a_code_keeps_its_text(read, name, cells):
    assert values(read(one_column(cells * 3, name), x=name), name) == cells * 3
    assert values(read(one_column(cells * 3), x="v"), "v") == list(map(float, cells)) * 3


def test_numbered_levels_stay_in_order_beside_a_word(read):
    table = read(one_column(["K", "10", "2", "1"] * 5))
    assert find_column(table, "v").levels == ("1", "2", "10", "K")
