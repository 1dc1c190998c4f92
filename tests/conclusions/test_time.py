"""Time that no date announces, steps on a trend, and years that are not time."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import results, said, textbook

import fitreport


def wandering(random, n, rho=0.8):
    values = random.normal(size=n)
    for index in range(1, n):
        values[index] += rho * values[index - 1]
    return values


def first(found):
    return found["answer"]["effects"][0]


def stepped(seed, step, n=100, rise=5.0):
    random, time = np.random.default_rng(seed), np.arange(n)
    after = time >= 0.6 * n
    y = 50 + rise * time / n + step * after + random.normal(size=n)
    return pd.DataFrame({"x": np.where(after, "after", "before"), "y": y})


CLOCKS = {
    "file": lambda n: {},
    "counter": lambda n: {"obs": np.arange(n) + 1},
    "week": lambda n: {"Week no": np.arange(n) + 14},
    "decimal": lambda n: {"when": np.round(2001 + np.arange(n) / 12, 2)},
    "date": lambda n: {"when": pd.date_range("2021-01-04", periods=n, freq="W")},
}


@pytest.mark.parametrize("clock", ["file", "counter", "week"])
def test_unrelated_series_are_seldom_called_related(clock):
    claims = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        table = pd.DataFrame({"x": wandering(random, 120), "y": wandering(random, 120)})
        claims += first(results(table.assign(**CLOCKS[clock](120))))["clear"]
    assert claims <= 4


def test_a_series_gets_the_interval_of_the_typed_option():
    random = np.random.default_rng(1)
    x = wandering(random, 150)
    table = pd.DataFrame({"week": np.arange(150), "x": x, "y": x + wandering(random, 150)})
    told = first(results(table, time="week"))["comparisons"][0]["ci"]
    for rows in (table, table.sample(frac=1, random_state=0), table[["x", "y"]]):
        found = results(rows)
        assert first(found)["clear"] and found["answer"]["reasons"]
        assert first(found)["comparisons"][0]["ci"] == approx(told)
    assert not results(table, as_typed=True)["answer"]["reasons"]


@pytest.mark.parametrize("keys", [["y"], ["x"], ["g"], ["z"], ["g", "y"], ["g", "x"]])
def test_a_sorted_file_is_no_series(keys):
    random = np.random.default_rng(2)
    g, z = random.integers(4, size=200), random.normal(size=200)
    x = g + z + random.normal(size=200)
    table = pd.DataFrame({"g": np.array(list("abcd"))[g], "z": z, "x": x})
    table["y"] = x + g + z + random.normal(size=200)
    ordered = table.sort_values(keys).assign(id=np.arange(200) + 1)
    assert first(results(ordered))["p"] == approx(first(results(table))["p"], rel=1e-3, abs=0)


@pytest.mark.parametrize("clock", CLOCKS)
def test_the_step_is_measured_beside_the_trend(clock):
    none, real = (results(stepped(3, step).assign(**CLOCKS[clock](100))) for step in (0, 3))
    assert not first(none)["clear"] and first(real)["clear"]
    assert first(real)["comparisons"][0]["difference"] == approx(3, abs=0.8)
    assert len(real["model"]["coefficients"]) == 2


def test_two_groups_one_after_the_other_are_no_before_and_after():
    found = results(stepped(4, 1, rise=0).replace({"before": "control", "after": "treated"}))
    assert first(found)["clear"] and not found["answer"]["reasons"]


def test_the_step_is_drawn_over_time():
    table = stepped(3, 3).assign(**CLOCKS["date"](100))
    assert "step at the change" in fitreport.report(table, y="y", x="x").html


def test_seatbelts():
    table = textbook("datasets", "Seatbelts")
    assert not first(results(table, y="DriversKilled", x=["law", "PetrolPrice", "kms"]))["clear"]


def test_quarters_of_a_decimal_year_are_seasons():
    found = results(textbook("fpp2", "ausbeer").query("time >= 1992"), y="value", x="time")
    assert "quarter(time)" in found["answer"]["terms"] and first(found)["clear"]
    assert first(found)["comparisons"][0]["difference"] == approx(-1.36, abs=0.01)


@pytest.mark.parametrize("name", ["Year_Built", "year"])
def test_the_year_of_a_house_is_not_time(name):
    table = textbook("modeldata", "ames")[["Sale_Price", "Year_Built"]]
    found = results(table.rename(columns={"Year_Built": name}), y="Sale_Price", x=name)
    assert found["model"]["standard_errors"] == "HC3"
    assert "over time" not in said(found).lower()


@pytest.mark.parametrize("parts", [range(1, 13), ["Q1", "Q2", "Q3", "Q4"]])
def test_a_year_and_its_parts_are_one_clock(parts):
    place = np.arange(100)
    calendar = {"year": 1995 + place // len(parts), "month": np.array(parts)[place % len(parts)]}
    found = results(stepped(3, 3).assign(**calendar).sample(frac=1, random_state=0))
    assert first(found)["comparisons"][0]["difference"] == approx(3, abs=0.8)


def test_two_faint_trends_are_not_a_link():
    random, time = np.random.default_rng(5), np.arange(200)
    table = pd.DataFrame({name: time / 70 + random.normal(size=200) for name in "xy"})
    assert "trend together" in said(results(table.assign(t=time)))
