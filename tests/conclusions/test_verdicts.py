"""Planted flaws and special cases, and what the report says of each."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import line_table, results, said, slope, warned


def dated(table):
    return table.assign(date=pd.date_range("2020-01-01", periods=len(table)))


@pytest.mark.parametrize(("column", "check"), [("y", "outliers"), ("x", "influence")])
def test_a_typo_is_one_warning_whose_advice_removes_it(column, check):
    table, _ = line_table()
    table["name"] = [f"shop {index}" for index in range(200)]
    table.loc[17, column] *= 10
    found = results(table, id="name")
    assert warned(found) == {check}
    assert found["checks"][check]["rows"] == [19]
    assert "line 19 (shop 17)" in said(found)
    without = slope(results(table.drop(index=17)))["estimate"]
    assert found["model"]["without_rows"]["estimate"] == approx(without)

    advice = found["checks"][check]["message"].split("--where ")[1].removesuffix(".")
    mended = results(table, where=shlex.split(advice))
    assert [part["rows"] for part in mended["data"]["left_out"]] == [[19]]
    assert warned(mended) == set()


def test_typos_cannot_hide_each_other():
    table, _ = line_table()
    table.loc[[3, 4, 5], "x"] = 400
    assert results(table)["checks"]["influence"]["rows"] == [5, 6, 7]


def test_a_far_row_on_the_line_is_no_flaw():
    table, _ = line_table()
    table.loc[0] = 110, 20 + 2 * 110
    assert warned(results(table)) == set()


def test_one_typo_in_a_large_table_is_harmless():
    table, _ = line_table(50_000)
    table.loc[9, "y"] += 150
    found = results(table)
    assert warned(found) == set()
    assert found["checks"]["outliers"]["message"].startswith("1 row is far from the fit")


def test_a_link_that_one_row_makes_is_not_announced():
    table, random = line_table(40)
    table["y"] = random.normal(size=40)
    table.loc[0] = 400, 30
    found = results(table)
    assert found["model"]["r2"] > 0.9
    assert found["summary"][0] == "No clear relationship between y and x; one row needs checking."


def test_a_code_for_missing_is_the_root_cause():
    table, _ = line_table()
    table.loc[::9, "y"] = -999
    found = results(table)
    assert "use --missing -999" in said(found)
    assert warned(found) == {"outliers"}
    assert results(table, missing="-999")["model"]["n"] == 177


def test_no_relationship_is_said_with_its_interval():
    table, random = line_table()
    found = results(table.assign(y=random.normal(size=200)))
    assert found["summary"][0] == "No clear relationship between y and x."
    assert "95% interval −" in found["summary"][1]


def test_a_u_shape_is_not_called_no_relationship():
    table, random = line_table()
    found = results(table.assign(y=(table["x"] - 30) ** 2 / 20 + random.normal(0, 3, 200)))
    assert found["summary"][0] == "As x increases, y follows a curve that falls, then rises."


def test_a_power_law_over_many_orders_of_magnitude_is_told_in_percent():
    random = np.random.default_rng(3)
    x = random.lognormal(0, 3, 70)
    found = results(pd.DataFrame({"x": x, "y": x**0.5 * random.lognormal(0, 0.1, 70)}))
    assert found["alternatives"]["recommended"] == "log_log"
    percent = re.search(r"y is ([\d.]+)% higher for each doubling of x", said(found))[1]
    assert float(percent) == approx(100 * (2**0.5 - 1), abs=1)


def test_the_search_for_a_predictor_is_paid_for():
    noise = pd.DataFrame(np.random.default_rng(2).normal(size=(100, 41))).add_prefix("v")
    searched = results(noise, y="v0", x=None)
    named = results(noise, y="v0", x=slope(searched)["term"])
    assert slope(named)["p"] < 0.05
    assert slope(searched)["p"] == approx(min(1, 40 * slope(named)["p"]))
    assert searched["summary"][0].startswith("No clear relationship")


def test_automatic_choices_skip_identifiers_and_are_announced():
    table, _ = line_table()
    table = table.sort_values("y").assign(row=range(1, 201), customer_id=range(5_000, 5_400, 2))
    found = results(table, y=None, x=None)
    assert (found["model"]["response"], slope(found)["term"]) == ("y", "x")
    assert "fitreport chose y as the response" in said(found)


def test_serial_correlation_widens_the_interval_in_any_row_order():
    table, random = line_table(3_000)
    smooth = np.convolve(random.normal(size=3_000), 0.8 ** np.arange(20), "same")
    table["x"] = np.convolve(random.normal(size=3_000), 0.8 ** np.arange(20), "same")
    table["y"] = table["x"] + smooth
    found = results(dated(table).sample(frac=1, random_state=0))
    assert warned(found) == {"independence"}
    assert found["model"]["standard_errors"] == "HAC"
    in_theory = np.sqrt((1 + 0.8**2) / (1 - 0.8**2))
    assert slope(found)["se"] / slope(results(table))["se"] == approx(in_theory, rel=0.2)


@pytest.mark.parametrize(("link", "verdict"), [(0, "spurious"), (1, "confirmed")])
def test_two_drifting_series(link, verdict):
    random = np.random.default_rng(2)
    x, own = (random.normal(0.4, 1, 200).cumsum() for _ in range(2))
    found = results(dated(pd.DataFrame({"x": x, "y": link * x + own})))
    assert found["trend"]["verdict"] == verdict
    assert found["trend"]["estimate"] == approx(
        np.polyfit(np.diff(x), np.diff(link * x + own), 1)[0]
    )
    assert ("merely trend together" in found["summary"][0]) == (verdict == "spurious")


def test_a_date_as_the_predictor():
    table = dated(line_table(1_500)[0])
    table["y"] = 0.01 * np.arange(1_500) + table["x"] / 100
    found = results(table, x="date", predict="date=2022-01-01,2030-01-01")
    assert "y is 3.6" in said(found) and "higher for each later year" in said(found)
    assert [(p["at"]["date"], p["extrapolated"]) for p in found["predictions"]] == [
        ("2022-01-01", False),
        ("2030-01-01", True),
    ]


def test_a_slope_that_is_only_a_difference_between_groups():
    table, random = line_table(400)
    table["g"] = random.choice(["a", "b"], 400)
    table["x"] += 40 * (table["g"] == "b")
    table["y"] = 10 * (table["g"] == "b") + random.normal(0, 3, 400)
    assert "Most of this comes from differences between g groups" in said(results(table))


def test_groups_cut_from_the_response_are_not_tried():
    table, _ = line_table()
    found = results(table.assign(grade=np.where(table["y"] > 80, "pass", "fail")))
    assert (found["groups"], found["omitted"]) == ([], [])


def test_what_else_matters():
    table, random = line_table()
    table["z"], table["idle"] = random.normal(size=(2, 200))
    table["y"] += 10 * table["z"]
    found = results(table)
    assert [(o["column"], o["matters"]) for o in found["omitted"]] == [("z", True), ("idle", False)]
    assert "Adding z to the model" in said(found)


def test_an_exact_fit_runs_no_test_on_rounding_noise():
    table, _ = line_table()
    found = results(table.assign(y=1.8 * table["x"] + 32))
    assert "y = 32 + 1.8 × x" in said(found)
    assert {name for name, c in found["checks"].items() if c["status"] != "skipped"} == {
        "sample_size"
    }


def test_an_aliased_predictor_keeps_its_row_without_an_estimate():
    table, _ = line_table()
    found = results(table.assign(twice=2 * table["x"] + 1), x=["x", "twice"])
    assert slope(found)["ci"] == approx(slope(results(table))["ci"])
    assert found["model"]["coefficients"][2]["estimate"] is None
    assert warned(found) == {"collinearity"}


def test_a_level_with_one_row_costs_only_its_own_interval():
    table, _ = line_table()
    found = results(table.assign(g=["a"] * 199 + ["b"]), x=["x", "g"])
    assert slope(found)["se"] == approx(slope(results(table[:199]))["se"])
    assert found["model"]["coefficients"][2]["se"] is None


def test_a_line_forced_through_the_origin_is_questioned():
    table, _ = line_table()
    found = results(table.assign(y=table["y"] + 50), no_intercept=True)
    assert "Drop --no-intercept" in found["checks"]["linearity"]["message"]


def test_rare_events():
    table, _ = line_table()
    found = results(table.assign(y=np.arange(200) % 40 == 0))
    assert warned(found) == {"sample_size"}
    assert "occurs 5 times" in found["checks"]["sample_size"]["message"]


def test_a_typo_that_flattens_a_logistic_curve():
    table, random = line_table(300)
    table["y"] = table["x"] + random.logistic(0, 4, 300) > 30
    table.loc[7] = 400, False
    assert results(table)["checks"]["influence"]["rows"] == [9]


def test_predictions_through_an_expression_and_over_levels():
    table, random = line_table()
    table["g"] = random.choice(["a", "b"], 200)
    found = results(table, x=["log(x)", "g"], predict=["x=20,40", "g=b"], as_typed=True)
    a, b, c = (coefficient["estimate"] for coefficient in found["model"]["coefficients"])
    assert [p["at"] for p in found["predictions"]] == [{"x": 20, "g": "b"}, {"x": 40, "g": "b"}]
    assert [p["estimate"] for p in found["predictions"]] == approx(a + b * np.log([20, 40]) + c)


def test_one_row_is_less_sure_than_the_mean_beside_a_heavy_row():
    x = np.array([1, 1.5, 2, 2.2, 2.6, 3.7, 5.6, 7.3, 9.6, 11.2, 17.1])
    y = x + np.array([0, 0.1, -0.2, 0.9, 0, 0.1, 0.3, 0.2, 0.8, 1.2, -0.7])
    (found,) = results(pd.DataFrame({"x": x, "y": y}), predict="x=15")["predictions"]
    assert np.ptp(found["interval"]) > 1.05 * np.ptp(found["ci"])


def test_a_combination_that_no_row_comes_near_is_an_extrapolation():
    table, random = line_table()
    table["z"] = table["x"] + random.normal(0, 2, 200)
    found = results(table, x=["x", "z"], predict={"x": [15], "z": [15, 45]})
    assert [p["extrapolated"] for p in found["predictions"]] == [False, True]


def test_units_and_labels_reach_the_sentences():
    table, _ = line_table()
    table.columns = ["Area (m²)", "price"]
    found = results(table, y="price", x="Area (m²)", label="price=Monthly rent (EUR)")
    assert found["summary"][0] == "Higher Area goes with higher Monthly rent."
    assert "EUR higher for each extra m² of Area" in said(found)
    assert found["model"]["response"] == "price"
