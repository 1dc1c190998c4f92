"""Reports without -x."""

import json

import numpy as np
import pandas as pd
import planted
import pytest
from support import TIPS, textbook

import fitreport


def houses(n=600, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "area": random.uniform(50, 250, n).round(),
            "age": random.uniform(0, 80, n).round(1),
            "district": random.choice(["north", "south", "east", "west"], n),
            **{f"idle{i}": random.normal(size=n).round(3) for i in range(6)},
            "colour": random.choice(["red", "white", "blue"], n),
        }
    )
    price = 100 + 2 * table["area"] + 0.06 * (table["age"] - 40) ** 2
    price += 100 * (table["district"] == "west") + random.normal(0, 25, n)
    return table.assign(price=price.round()), random


def answer_of(table, y="price", **options):
    found = fitreport.analyze(table, y=y, **options).to_dict()
    return found["answer"], " ".join(found["summary"]), found


def clear(answer):
    return [effect["column"] for effect in answer["effects"] if effect["clear"]]


def size_of(answer, column):
    return next(one for one in answer["drivers"]["sizes"] if one["column"] == column)


def aside(answer):
    return {one["column"]: one["reason"] for one in answer["set_aside"]}


def test_lines_curves_and_categories_are_ranked_by_column():
    answer, said, found = answer_of(houses()[0])
    assert clear(answer) == ["area", "district", "age"]
    assert sum(effect["importance"] for effect in answer["effects"]) == pytest.approx(1)
    assert found["model"]["coefficients"][1]["term"] == "area"
    area = size_of(answer, "area")
    assert area["ci"][0] < 2 * (float(area["level"]) - float(area["against"])) < area["ci"][1]
    assert size_of(answer, "district")["level"] == "west"
    assert set(answer["drivers"]["idle"]) >= {"idle1", "colour"}
    assert answer["drivers"]["accuracy"]["error"] == pytest.approx(25, rel=0.1)
    assert "From low to high area" in said
    assert "age is a curve that turns" in said
    assert "guessing the average" in said


def test_order_of_rows_and_columns_changes_nothing():
    table, random = houses()
    table = table.sort_values("price")
    shuffled = table.iloc[random.permutation(len(table)), random.permutation(table.shape[1])]
    first, second = (fitreport.analyze(one, y="price").effects() for one in (table, shuffled))
    pd.testing.assert_frame_equal(first, second, rtol=1e-6)


def test_a_large_table_is_sampled_whatever_its_order():
    table, random = houses(60_000)
    table = table[["area", "district", "idle0", "price"]]
    first, second = (
        answer_of(one) for one in (table, table.iloc[random.permutation(len(table)), ::-1])
    )
    assert first[2]["model"]["n"] == 60_000
    assert "a random 40,000 of the 60,000 rows" in first[1]
    ours, theirs = (size_of(one[0], "area")["difference"] for one in (first, second))
    assert ours == pytest.approx(theirs, rel=1e-6)


def test_stand_ins_are_ranked_together():
    table, random = houses()
    true_area = table.pop("area")
    table["plan"], table["survey"] = (true_area + random.normal(0, 8, len(table)) for _ in "ab")
    table["price"] += 130 * (table["district"] == "west")
    answer, said, _ = answer_of(table)
    lead, other = clear(answer)[0], {"plan": "survey", "survey": "plan"}[clear(answer)[0]]
    assert answer["drivers"]["stand_ins"] == {lead: [other]}
    assert answer["effects"][0]["comparisons"][0]["difference"] == pytest.approx(2, rel=0.05)
    assert "stand in for one another" in said


def test_two_whose_difference_counts_are_both_drivers():
    table, random = houses()
    table["bid"] = 10 * table["idle0"] + random.normal(size=len(table))
    table["ask"] = 10 * table["idle0"] + random.normal(size=len(table))
    table["price"] += 60 * (table["ask"] - table["bid"])
    assert {"ask", "bid"} <= set(clear(answer_of(table.drop(columns="idle0"))[0]))


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("ref", lambda t: [f"H{row}" for row in t.index], "names rows"),
        ("serial", lambda t: t.index.to_numpy()[::-1] + 1, "names rows"),
        ("blurb", lambda t: [f"a very fine house number {r} indeed" for r in t.index], "free text"),
        ("in_euros", lambda t: (t["price"] * 0.9137).round(1), "restates price"),
        ("size", lambda t: np.log(t["price"]).round(3), "restates price"),
        ("band", lambda t: pd.qcut(t["price"], 4, labels=list("wxyz")), "restates price"),
        ("per_metre", lambda t: (t["price"] / t["area"]).round(2), "With area"),
        ("v7", lambda t: (t["price"] / t["area"]).round(3), "With area"),
        ("v8", lambda t: t["price"] + t["age"], "With age"),
        ("valued", lambda t: t["price"] + 9 * t["idle5"].to_numpy()[::-1], "an outcome"),
    ],
)
def test_what_is_set_aside(name, make, reason):
    table = houses()[0]
    answer = answer_of(table.assign(**{name: make(table)}))[0]
    assert list(aside(answer)) == [name]
    assert reason in aside(answer)[name]
    assert clear(answer) == ["area", "district", "age"]


def test_a_column_that_exists_for_one_outcome_only_is_set_aside():
    table = houses()[0]
    sold = table.pop("price") > 500
    table = table.assign(sold=sold, days_listed=table["idle0"].where(sold))
    answer = answer_of(table, "sold")[0]
    assert list(aside(answer)) == ["days_listed"]
    assert clear(answer)[0] == "area"


def test_a_column_that_predicts_too_well_is_pointed_out():
    table, random = houses()
    table["fee"] = 0.02 * table["price"] + random.normal(0, 0.3, len(table))
    answer, said, _ = answer_of(table)
    assert answer["drivers"]["suspect"] == "fee"
    assert "may be an outcome" in said


def test_gaps_cost_no_row_and_are_told_when_they_predict():
    table, random = houses()
    unknown = random.random(len(table)) < 0.2
    table = table.assign(age=table["age"].mask(unknown), price=table["price"] - 80 * unknown)
    table["district"] = table["district"].mask(random.random(len(table)) < 0.1)
    answer, said, found = answer_of(table)
    assert found["data"]["rows_used"] == found["model"]["n"] == len(table)
    assert set(clear(answer)) == {"area", "district", "age"}
    assert "Where age is missing, price is about" in said


def test_typed_predictors_that_cost_most_rows_are_named():
    table = houses()[0]
    table["pool"] = table["idle0"].where(table["district"] == "west")
    with pytest.raises(fitreport.InputError, match=r"gaps in pool \(4\d\d missing\).*constant"):
        answer_of(table, x=["area", "district", "pool"])
    assert "mostly because of gaps in pool" in answer_of(table, x=["area", "pool"])[1]


def test_a_rare_level_is_named_nowhere():
    table = houses()[0]
    table.loc[:2, "district"], table.loc[:2, "price"] = "Zanzibar", 700
    report = fitreport.report(table, y="price", format="html")
    assert "Zanzibar" not in report.html + json.dumps(report.to_dict())


def test_one_useful_column_reads_as_with_x():
    table, random = houses(200)
    table["price"] = 2 * table["area"] + random.normal(0, 80, len(table))
    found, typed = (answer_of(table, **options)[2] for options in ({}, {"x": "area"}))
    assert found["answer"]["terms"] == ["area"]
    assert found["summary"][:3] == typed["summary"][:3]
    assert len(found["answer"]["drivers"]["idle"]) == 9


def test_no_useful_column_is_said_so():
    table, random = houses(200)
    answer, said, _ = answer_of(table.assign(price=random.normal(size=len(table))))
    assert clear(answer) == []
    assert said.startswith("No clear")


def test_a_pair_that_matters_is_kept_and_drawn():
    table = houses()[0]
    table["price"] += 1.5 * (table["area"] - 150) * (table["colour"] == "red")
    report = fitreport.report(table, y="price", format="html")
    found = report.to_dict()
    assert [pair["columns"] for pair in found["answer"]["interactions"]] == [["area", "colour"]]
    assert "area depends on colour" in " ".join(found["summary"])
    assert {"main", "drivers", "pairs_1"} <= set(report.figures)


def test_a_date_brings_its_seasons():
    table, random = houses(900)
    table["sold_on"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        random.integers(0, 1100, 900), "D"
    )
    table["price"] += 60 * table["sold_on"].dt.month.isin([6, 7, 8])
    answer = answer_of(table)[0]
    assert "sold_on" in clear(answer)
    assert size_of(answer, "month(sold_on)")["level"] in ("Jun", "Jul", "Aug")


def test_one_wild_value_hides_no_driver():
    table = houses()[0]
    table.loc[7, "price"] *= 1_000
    answer = answer_of(table)[0]
    assert clear(answer) == ["area", "district", "age"]
    assert answer["without_rows"] == [9]


def test_counts_get_their_exposure_and_pupils_their_schools():
    table, random = houses(800)
    table = table.drop(columns="price").assign(exposure=np.exp(random.normal(2, 0.8, 800)))
    claims = random.poisson(
        table["exposure"] * np.exp(table["area"] / 200 - table["age"] / 100 - 1)
    )
    answer = answer_of(table.assign(claims=claims), "claims")[0]
    assert (answer["exposure"], set(clear(answer))) == ("exposure", {"area", "age"})

    table, random = houses(800)
    school = np.repeat(np.arange(40), 20)
    table = table.assign(school_id=school, budget=random.normal(size=40)[school])
    table["price"] += 50 * random.normal(size=40)[school]
    answer = answer_of(table)[0]
    assert (answer["cluster"], set(clear(answer))) == ("school_id", {"area", "age", "district"})


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"as_typed": True}, "area"),
        ({"within": "district"}, "area"),
        ({"event": "idle0 > -1"}, "area"),
        ({"predict": "idle0=0,1", "reference": "district=west"}, "area"),
    ],
)
def test_options_go_with_a_search(options, first):
    answer, _, found = answer_of(houses()[0], **options)
    assert clear(answer)[0] == first
    if "predict" in options:
        assert [one["at"]["idle0"] for one in found["predictions"]] == [0, 1]
        assert answer["effects"][1]["comparisons"][0]["against"] == "west"


def test_textbook_tables():
    assert clear(answer_of(TIPS, "tip")[0]) == ["total_bill"]
    answer, said, _ = answer_of(textbook("modeldata", "attrition"), "Attrition")
    assert clear(answer)[0] == "OverTime"
    assert {"JobSatisfaction", "BusinessTravel"} <= set(clear(answer))
    assert "Where OverTime is Yes rather than No" in said


@pytest.mark.parametrize("noise", ["normal", "counts", "outcomes"])
def test_planted_drivers_are_found_and_idle_columns_are_not(noise):
    random = np.random.default_rng(7)
    found = pd.DataFrame(planted.trial(random, 400, noise, idle=10) for _ in range(10)).mean()
    assert found["false"] <= 0.1
    assert found["found"] >= 0.85
    assert found["covered"] >= 0.85


def test_a_sum_of_several_columns_is_told_as_arithmetic():
    table, _ = houses()
    total = table["area"] + table["age"] + 10 * table["idle0"]
    _, said, _ = answer_of(table.assign(price=total))
    assert said.startswith("Price follows almost exactly from area, age and idle0.")
    assert "interval" not in said


def test_a_size_that_no_two_rows_show_is_pointed_out():
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(400, 3)), columns=["gap", "noise", "idle"])
    before = random.normal(0, 8, 400)
    table = table.assign(
        before=before, after=before + table["gap"], y=table["gap"] + 0.4 * table["noise"]
    )
    _, said, _ = answer_of(table.drop(columns=["gap", "noise"]), y="y")
    assert "No two rows differ in y by as much as" in said
    assert "No two rows" not in answer_of(houses()[0])[1]


@pytest.mark.parametrize(
    ("package", "item", "y", "wanted", "unwanted"),
    [
        ("carData", "Ericksen", "conventional", "strongest links", "could be chance"),
        ("heplots", "WeightLoss", "se3", "differs by group", "left with group"),
        ("stevedata", "DST", "ddfat", "over time", "may be an outcome"),
        ("geepack", "spruce", "wave", "logsize", "number of cases"),
        ("Stat2Data", "InsuranceVote", "Dem", "−100.00 to", "−100.4"),
    ],
)
def test_page_one_does_not_contradict_itself(package, item, y, wanted, unwanted):
    _, said, _ = answer_of(textbook(package, item), y=y)
    assert wanted in said
    assert unwanted not in said


@pytest.mark.parametrize(
    ("package", "item", "columns", "most"),
    [
        ("stevedata", "PPGE", ["govtspendgdp", "country", "year", "tradegdp", "kaopen"], 5.5),
        ("openintro", "daycare_fines", ["week", "study_period_3", "study_period_4", "group"], 2),
    ],
)
def test_no_category_that_the_rows_need_is_left_out(package, item, columns, most):
    table = textbook(package, item)[columns].dropna()
    assert fitreport.analyze(table, y=columns[0]).rows()["residual"].std() < most


def test_a_panel_is_tested_at_other_times_and_its_numbered_series_are_groups():
    table = textbook("Ecdat", "Crime")[["wsta", "county", "year", "density", "taxpc"]]
    assert answer_of(table, y="wsta")[0]["cluster"] == "county"
    answer, said, _ = answer_of(table.assign(year=table["year"] + 1900), y="wsta")
    assert "Where county is" in said
    assert answer["drivers"]["accuracy"]["error"] < 0.7 * answer["drivers"]["accuracy"]["guessing"]


def test_a_prediction_that_stops_at_the_top_keeps_a_range():
    random = np.random.default_rng(2)
    table = pd.DataFrame(random.uniform(-2, 2, (600, 3)), columns=["a", "b", "c"])
    table["y"] = random.poisson(np.exp(2 + table.sum(axis=1)) * random.gamma(9, 1 / 9, 600))
    corner = pd.DataFrame({"a": [2.0], "b": 2.0, "c": 2.0})
    found = fitreport.analyze(table, y="y").predict(corner).iloc[0]
    assert found["predicted"] == pytest.approx(table["y"].max())
    assert found["low"] < 0.7 * found["predicted"]


def test_a_column_that_helps_to_guess_a_drivers_gaps_is_no_driver():
    table, random = houses(2_000)
    table["rooms"] = (table["area"] / 30 + random.normal(0, 1.5, 2_000)).round()
    table["area"] = table["area"].where(random.random(2_000) > 0.3)
    answer = answer_of(table)[0]
    assert set(clear(answer)) == {"area", "district", "age"}
    assert "rooms" in answer["drivers"]["minor"]


def test_drivers_that_also_help_to_guess_the_gaps_stay_drivers():
    table, random = houses(2_000)
    table["rooms"] = (table["area"] / 30 + random.normal(0, 1.5, 2_000)).round()
    table["price"] += 8 * table["rooms"]
    table["area"] = table["area"].where(random.random(2_000) > 0.3)
    assert "rooms" in clear(answer_of(table)[0])


def test_a_driver_that_few_complete_rows_cannot_confirm_stays_one():
    table, random = houses(1_500, seed=2)
    table["price"] += 20 * table["idle0"] + random.normal(0, 150, 1_500)
    table["area"] = table["area"].where(random.random(1_500) > 0.75)
    assert "idle0" in clear(answer_of(table)[0])
