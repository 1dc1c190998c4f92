"""Page one, the predictions and the JSON all come from one model."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import PENGUINS, TIPS, line_table, results, said, slope, textbook

import fitreport


def test_wages_are_predicted_from_the_curve_that_page_one_describes():
    wages = textbook("ISLR", "Wage")
    asked = {"y": "wage", "x": ["age", "education"], "predict": "age=22,40,66"}
    found, typed = results(wages, **asked), results(wages, **asked, as_typed=True)
    young, middle, old = (row["estimate"] for row in found["predictions"])
    assert young < old < middle
    assert "along a curve" in found["summary"][0]
    assert found["checks"]["linearity"]["status"] == "warn"
    assert found["checks"]["linearity"]["handled"]
    assert not typed["checks"]["linearity"]["handled"]
    assert typed["model"] == found["model"]
    line = [row["estimate"] for row in typed["predictions"]]
    assert line[2] - line[1] == approx(26 * slope(typed)["estimate"])


def test_penguins_are_predicted_within_species():
    found = results(PENGUINS, y="bill_depth_mm", x="bill_length_mm")
    rows = [row for row in found["predictions"] if row["at"]["species"] == "Adelie"]
    assert slope(found)["estimate"] < 0 < rows[-1]["estimate"] - rows[0]["estimate"]
    assert found["answer"]["terms"] == ["bill_length_mm", "species"]


def test_an_interaction_is_told_at_values_that_occur():
    students = textbook("wooldridge", "attend")
    analysis = fitreport.analyze(students, y="stndfnl", x=["atndrte", "priGPA", "priGPA*atndrte"])
    found = analysis.to_dict()
    _, own, _, product = (row["estimate"] for row in found["model"]["coefficients"])
    average = found["answer"]["effects"][0]["comparisons"][0]["difference"]
    assert own < 0 < average == approx(own + product * students["priGPA"].mean())
    assert "depends on priGPA" in found["summary"][0]
    assert analysis.summary.tables[0].rows[0][-1] == "Depends on priGPA"
    for one in found["answer"]["interactions"][0]["effects"]:
        assert 1.5 < one["at"]["priGPA"] < 3.9
        assert one["comparisons"][0]["difference"] == approx(own + product * one["at"]["priGPA"])


def test_no_number_of_claims_is_negative():
    found = results(textbook("MASS", "Insurance"), y="Claims", x="Holders", predict="Holders=3,50")
    assert found["answer"]["family"] == "poisson"
    assert min(row["interval"][0] for row in found["predictions"]) >= 0
    assert not re.search("[−-]\\d", said(found))


def test_no_curve_swings_where_there_are_no_rows():
    towns = textbook("MASS", "Boston")
    found = results(towns, y="tax", x="rad", predict={"rad": list(range(8, 25))})
    heights = [row["estimate"] for row in found["predictions"]]
    assert heights == sorted(heights)
    assert 250 < heights[0] < heights[-1] < 700


def test_a_level_that_two_predictors_share_leaves_a_third_its_slope():
    customers = textbook("modeldata", "wa_churn")
    found = results(customers, y="churn", x=["tenure", "internet_service", "tech_support"])
    assert found["summary"][0].startswith("Higher tenure goes with a lower chance")
    assert all(effect["clear"] for effect in found["answer"]["effects"])


def test_the_headline_names_the_predictor_that_matters():
    table, random = line_table()
    analysis = fitreport.analyze(table.assign(idle=random.normal(size=200)), y="y", x=["idle", "x"])
    assert analysis.summary.headline.startswith("y goes with x")
    assert [(row[0], row[-1]) for row in analysis.summary.tables[0].rows] == [
        ("idle", "Not clear"),
        ("x", "Clear"),
    ]


@pytest.mark.parametrize("form", ["rows", "trials", "count"])
def test_none_of_100_against_7_of_100_is_clear(form):
    counted = pd.DataFrame({"x": list("abb"), "y": [0, 0, 1], "n": [100, 93, 7]})
    table, options = {
        "rows": (counted.loc[counted.index.repeat(counted["n"]), ["x", "y"]], {}),
        "trials": (pd.DataFrame({"x": list("ab"), "y": [0, 7], "n": 100}), {"trials": "n"}),
        "count": (counted, {"count": "n"}),
    }[form]
    found = results(table, **options)
    assert found["answer"]["effects"][0]["clear"]
    assert "is higher where x is b" in found["summary"][0]


def test_two_groups_get_their_lift():
    table = pd.DataFrame({"x": ["old", "new"], "y": [120, 180], "n": 1000})
    assert "50% higher" in said(results(table, trials="n", reference="x=old"))


def test_logs_are_turned_back_and_keep_their_labels():
    found = results(
        TIPS, y="log(tip)", x="log(total_bill)", label=["tip=Tip ($)", "total_bill=Bill ($)"]
    )
    assert found["summary"][0].startswith("Higher Bill goes with higher Tip")
    assert "log(" not in said(found)
    for row in found["predictions"]:
        assert row["natural"]["interval"] == approx(np.exp(row["interval"]))


def test_results_can_be_pickled(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")  # or the two are stamped a second apart
    report = fitreport.report(TIPS, y="tip", x=["total_bill", "day"], format="html")
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.html, copy.to_dict()) == (report.html, report.to_dict())
    assert pickle.loads(pickle.dumps(report.analysis)).to_dict() == report.to_dict()
