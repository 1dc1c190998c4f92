"""Designs that the table shows, found from -y and -x alone."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import PENGUINS, TIPS, line_table, results, said, slope, textbook

import fitreport
from fitreport.analysis.collection.reading import Doubt


def first(found):
    return found["answer"]["effects"][0]["comparisons"][0]


def clear(found):
    return found["answer"]["effects"][0]["clear"]


def test_pupils_in_schools():
    pupils, asked = textbook("mlmRev", "Hsb82"), {"y": "mAch", "x": ["sector", "ses"]}
    found, typed = results(pupils, **asked), results(pupils, **asked, as_typed=True)
    assert first(found)["ci"] == approx([-2.56, -1.31], abs=0.01)
    assert found["answer"]["cluster"] == "school"
    assert "--as-typed" in said(found)
    assert first(typed)["ci"] == approx([-2.24, -1.63], abs=0.01)
    for one, handled in ((found, True), (typed, False)):
        check = one["checks"]["independence"]
        assert (check["status"], check["handled"]) == ("warn", handled)


@pytest.mark.parametrize("name", ["shop_id", "shop", "k"])
def test_a_cluster_is_found_whatever_its_name(name):
    random, shop = np.random.default_rng(0), np.arange(600) // 20
    table = pd.DataFrame({name: shop + 101, "x": random.normal(size=30)[shop]})
    table["y"] = random.normal(size=30)[shop] + random.normal(size=600)
    table["age"] = random.integers(20, 30, 30)[shop]
    found = results(table)
    assert found["answer"]["cluster"] == name
    assert first(found) == first(results(table, cluster=name))


def test_pairs():
    found = results(textbook("datasets", "sleep"), y="extra", x="group")
    assert [first(found)["difference"], *first(found)["ci"]] == approx([1.58, 0.70, 2.46], abs=0.01)


def test_a_panel_is_compared_within_states_and_years():
    found = results(textbook("AER", "Guns"), y="log(violent)", x="law")
    assert found["answer"]["within"] == ["state", "year"]
    assert abs(first(found)["difference"]) < 0.03
    assert slope(found)["estimate"] == approx(-0.443, abs=0.001)


def test_claims_are_taken_per_holder():
    found = results(textbook("MASS", "Insurance"), y="Claims", x="Age")
    rates = {row["at"]["Age"]: row["estimate"] for row in found["predictions"]}
    assert (found["answer"]["exposure"], max(rates, key=rates.get)) == ("Holders", "<25")
    assert found["model"]["family"] == "gaussian"


def test_the_report_keeps_the_typed_model_apart_from_an_assumed_one():
    report = fitreport.report(
        TIPS.with_name("depots.csv"), y="complaints", x="delivery_days", format="html"
    )
    sections = {section.title: section.blocks for section in report.document.sections}
    assert "Poisson regression on 150 rows" in str(sections["The answer"][1])
    assert "as it was typed" in str(sections["The model"][0])


def test_successes_beside_their_trials():
    found = results(textbook("MASS", "menarche"), y="Menarche", x="Age")
    assert found["answer"]["trials"] == "Total"


@pytest.mark.parametrize(
    ("table", "y", "x", "total"),
    [
        (("HSAUR", "womensrole"), "agree", "education", "agree + disagree"),
        (("datasets", "esoph"), "ncases", "alcgp", "ncases + ncontrols"),
    ],
)
def test_successes_beside_their_failures(table, y, x, total):
    assert results(textbook(*table), y=y, x=x)["answer"]["trials"] == total


@pytest.mark.parametrize("y", ["sales / visits", "rate", "100 * sales / visits"])
def test_a_ratio_weighs_rows_by_their_trials(y):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": ["a", "b"] * 20, "visits": [5, 5, 8_000, 8_000] * 10})
    table["sales"] = random.binomial(table["visits"], np.where(table["x"] == "a", 0.10, 0.11))
    table["rate"] = (table["sales"] / table["visits"]).round(4)
    found = results(table, y=y)
    assert clear(found)
    assert first(found)["difference"] == approx(0.01 * (100 if "100" in y else 1), rel=0.3)
    assert not clear(results(table, y=y, as_typed=True))


@pytest.mark.parametrize("name", ["Freq", "k"])
def test_counted_rows_fade_within_departments(name):
    applicants = textbook("datasets", "UCBAdmissions").rename(columns={"Freq": name})
    found = results(applicants, y="Admit", x="Gender")
    assert (found["answer"]["count"], clear(found)) == (name, False)
    assert "Dept" in found["answer"]["terms"]
    assert "fades" in found["summary"][0]
    assert "55.5% where Gender is Male and 69.6%" in said(found)  # rejected
    assert "where Dept is A" in said(found)  # the one department with a gap of its own


def test_a_crossover():
    found = results(textbook("carData", "Moore"), y="conformity", x=["fcategory", "partner.status"])
    (pair,) = found["answer"]["interactions"]
    assert pair["p"] < 0.05
    assert len(found["model"]["coefficients"]) == 4


def test_durations_beside_their_flag():
    found = results(textbook("survival", "cancer"), y="time", x=["sex", "age"])
    assert first(found)["ratio"] == approx(0.5986, abs=1e-3)


def test_durations_piled_at_their_maximum():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": [0, 1] * 300})
    table["weeks"] = np.minimum(random.exponential(40 * 2.0 ** table["x"]), 52)
    assert first(results(table, y="weeks"))["ratio"] == approx(0.5, abs=0.08)


def test_an_unclear_event_gets_no_claim():
    patients = textbook("survival", "cancer")[["time", "status", "sex"]]
    found = results(patients.replace({"status": {1: "b", 2: "a"}}), y="time", x="sex")
    assert not clear(found)
    assert "--event" in said(found)


def test_numbered_stores_are_groups():
    random, store = np.random.default_rng(0), np.arange(600) % 30
    level = random.normal(size=30)[store]
    table = pd.DataFrame({"store": 101 + store, "x": level + random.normal(0, 0.4, 600)})
    table["y"] = 3 * level - table["x"] + random.normal(0, 0.5, 600)
    found = results(table, x=["x", "store"])
    assert slope(found)["estimate"] > 0
    assert first(found)["difference"] == approx(-1, abs=0.15)


def test_survey_weights_that_change_the_answer_are_pointed_out():
    table, random = line_table(400)
    rare = random.random(400) < 0.5
    table["y"] = np.where(rare, 2, -0.5) * (table["x"] - 30) + random.normal(0, 8, 400)
    table["sampling_weight"] = np.where(rare, 1, 20) * random.uniform(0.9, 1.1, 400)
    found = results(table)
    assert "--weight sampling_weight" in said(found)
    assert found["answer"]["weight"] is None


def test_counters_and_near_copies_are_never_chosen():
    table, random = line_table()
    table = table.sort_values("y").assign(seq=np.arange(500, 700), idle=random.normal(size=200))
    table["again"] = table["y"] + random.normal(0, 1, 200)
    data = fitreport.analyze(table).findings.data
    assert {data.response.name, data.focus.name} in ({"x", "y"}, {"x", "again"})


@pytest.mark.parametrize(
    ("table", "y", "x"),
    [
        (TIPS, "tip", "total_bill"),
        (PENGUINS, "body_mass_g", "bill_length_mm"),
        (("modeldata", "ames"), "Sale_Price", "Gr_Liv_Area"),
        (("wooldridge", "wage1"), "wage", ["educ", "exper"]),
        (("wooldridge", "hprice1"), "price", "bdrms"),
        (("datasets", "mtcars"), "hp", "wt"),
    ],
)
def test_ordinary_tables_get_no_design(table, y, x):
    table = textbook(*table) if isinstance(table, tuple) else table
    findings = fitreport.analyze(table, y=y, x=x).findings
    assert findings.base is findings.typed
    assert not any(isinstance(seen, Doubt) for seen in findings.seen)


def test_no_row_is_lost_to_a_cluster_that_was_found():
    found = results(textbook("HistData", "GaltonFamilies"), y="childHeight", x="midparentHeight")
    assert (found["answer"]["cluster"], found["data"]["rows_used"]) == ("family", 934)


@pytest.mark.parametrize(
    ("item", "y", "x", "event"),
    [("retinopathy", "futime", "trt", "status == 1"), ("rotterdam", "dtime", "age", "death == 1")],
)
def test_a_duration_gets_its_own_flag(item, y, x, event):
    assert results(textbook("survival", item), y=y, x=x)["answer"]["event"] == event


def test_an_amount_that_overturns_the_finding_is_named():
    found = results(textbook("mosaicData", "Whickham"), y="outcome", x="smoker")
    assert "With age held fixed too" in said(found)


def test_a_curve_that_only_traces_a_wandering_series_is_not_claimed():
    found = results(textbook("wooldridge", "fertil3"), y="gfr", x="pe")
    assert (found["answer"]["terms"], clear(found)) == (["pe"], False)


def test_a_column_that_was_found_reveals_no_more_than_before():
    found = fitreport.analyze(textbook("MASS", "Insurance"), y="Claims", x="Age")
    assert not found.findings.data.sampling.exposure.named


def test_any_column_that_ticks_evenly_can_carry_the_trend():
    steps = np.arange(200)
    table = pd.DataFrame({"k": 5_000 + steps / 4, "x": np.where(steps < 100, "old", "new")})
    table["y"] = steps / 40 + np.random.default_rng(0).normal(size=200)
    found = results(table)
    assert (found["answer"]["terms"], clear(found)) == (["x", "k"], False)


def test_a_panel_of_few_series_counts_its_series():
    random, shop = np.random.default_rng(0), np.arange(160) // 20
    table = pd.DataFrame({"shop": [f"s{code}" for code in shop], "x": shop % 2})
    table["year"] = 2000 + np.arange(160) % 20
    table["y"] = random.normal(size=8)[shop] + random.normal(size=160)
    assert results(table)["answer"]["cluster"] == "shop"


def test_a_column_that_is_taken_up_keeps_its_name():
    table = textbook("MASS", "Insurance").rename(columns={"Holders": "policy holders"})
    found = results(table, y="Claims", x="Age")
    assert found["answer"]["exposure"] == "policy holders" and "`" not in said(found)
