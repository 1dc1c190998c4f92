"""Structure that everyday tables have, and that a plain slope gets wrong."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from support import line_table, results, said, slope, warned

import fitreport


@pytest.mark.parametrize(("years", "growth"), [(12, 1.4), (14, 1.25), (20, 1.4)])
def test_steady_growth_is_a_curve_and_not_serial_correlation(years, growth):
    for seed in range(10):
        noise = np.random.default_rng(seed).lognormal(0, 0.04, years)
        table = pd.DataFrame(
            {"year": 2000 + np.arange(years), "y": growth ** np.arange(years) * noise}
        )
        assert results(table, x="year")["summary"][0].startswith("y rises over time, along a curve")


def shops(seed):
    """Twenty shops of thirty rows, whose size has nothing to do with their sales."""
    random, shop = np.random.default_rng(seed), np.arange(600) // 30
    size, own = random.uniform(50, 200, 20), random.normal(0, 100, 20)
    y = 500 + own[shop] + random.normal(0, 25, 600)
    return pd.DataFrame({"shop": [f"S{code}" for code in shop], "x": size[shop], "y": y})


def test_rows_of_one_shop_count_as_one():
    found = [results(shops(seed)) for seed in range(20)]
    assert all("independence" in warned(one) for one in found)
    assert sum(one["summary"][0].startswith("No clear") for one in found) >= 17


def test_a_predictor_that_the_groups_determine_gets_no_slope():
    found = results(shops(0), x=["x", "shop"])
    assert found["summary"][0] == "The link with x cannot be told apart from that with shop."
    assert "for each extra" not in said(found)


def test_repeated_rows_add_no_certainty():
    table, _ = line_table(25)
    found = results(pd.concat([table] * 8, ignore_index=True))
    assert "175 of the 200 rows are exact copies" in said(found)
    assert slope(found)["se"] == approx(slope(results(table))["se"], rel=0.03)


def test_equal_rows_of_coarse_values_are_not_copies():
    assert "copies" not in said(results((line_table(3_000)[0] / 4).round()))


def test_a_trend_hidden_by_the_seasons():
    months = np.arange(48)
    y = (
        1_000
        + 5 * months
        + 400 * np.cos(months * np.pi / 6)
        + np.random.default_rng(0).normal(0, 20, 48)
    )
    table = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=48, freq="MS"), "y": y})
    found = results(table, x="date")
    assert found["summary"][0] == "y rises over time, once month is allowed for."
    yearly = 365.25 * found["answer"]["effects"][0]["comparisons"][0]["difference"]
    assert yearly == approx(365.25 * slope(results(table, x=["date", "month(date)"]))["estimate"])
    assert yearly == approx(60, abs=6)
    assert f"y is {yearly:.1f} higher for each later year" in said(found)


def test_weekday_names_the_right_day():
    table = pd.DataFrame({"date": pd.date_range("1969-12-01", periods=70), "x": np.arange(70) % 5})
    table["y"] = np.arange(70) % 3 * 1.5
    found = results(table, where="weekday(date) == 'Sat'")
    kept = set(range(2, 72)) - set(found["data"]["left_out"][0]["rows"])
    assert {table["date"][line - 2].day_name() for line in kept} == {"Saturday"}


def test_a_step_is_one_finding_whose_advice_works():
    dates = pd.date_range("2023-01-01", periods=200)
    y = 100 + 40 * (dates >= "2023-05-01") + np.random.default_rng(0).normal(0, 5, 200)
    table = pd.DataFrame({"date": dates, "y": y})
    found = results(table, x="date")
    assert found["summary"][0] == "y steps up around 2023-05-01."
    assert warned(found) == {"linearity"}
    condition = found["checks"]["linearity"]["message"].split("'")[1]
    assert slope(results(table, x=condition))["estimate"] == approx(40, abs=2)


def test_the_ends_of_a_power_law_are_not_outliers():
    flagged = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        x = random.uniform(1, 50, 120)
        found = results(
            pd.DataFrame({"x": x, "y": 5_000 * x**-1.2 * random.lognormal(0, 0.2, 120)})
        )
        flagged += bool(warned(found) & {"outliers", "influence"})
    assert flagged <= 2


def test_a_slope_that_fades_within_the_series_of_a_panel():
    random, state = np.random.default_rng(0), np.arange(336) // 7
    level = random.normal(size=48)[state]
    table = pd.DataFrame(
        {"state": [f"s{code}" for code in state], "year": 1982 + np.arange(336) % 7}
    )
    table["x"], table["y"] = level + random.normal(0, 0.1, 336), level + random.normal(0, 0.2, 336)
    table["y"] += random.normal(size=48)[state] - (table["x"] - level)
    found = results(table)
    assert found["answer"]["within"][0] == "state"
    assert "goes with lower y" in found["summary"][0]
    assert "With all rows pooled" in said(found)


def test_narrow_intervals_do_not_loosen_the_verdict():
    table, random = line_table()
    found = results(table.assign(y=random.normal(size=200) + table["x"] / 200), confidence=0.5)
    assert 0.05 < slope(found)["p"] < 0.5
    assert found["summary"][0].startswith("No clear")


def test_opposite_slopes_take_the_headline():
    table, random = line_table()
    table["g"] = ["a", "b"] * 100
    table["y"] = (table["x"] - 30) * np.where(table["g"] == "a", 3, -3) + random.normal(0, 8, 200)
    assert results(table)["summary"][0] == "The relationship between y and x depends on g."


def test_a_predictor_beside_its_square_is_a_polynomial():
    table, _ = line_table()
    table["y"] -= table["x"] ** 2 / 20
    typed, asked = results(table, x=["x", "x**2"]), results(table, degree=2)
    assert typed["summary"] == asked["summary"]
    assert [c["term"] for c in typed["model"]["coefficients"]] == ["Intercept", "x", "x**2"]


def test_the_log_of_the_response_is_not_offered_as_a_predictor():
    table, _ = line_table()
    table["logged"] = np.log(table["y"])
    assert results(table)["omitted"] == []
    chosen = results(table, y=None, x=None)
    assert {chosen["model"]["response"], slope(chosen)["term"]} == {"x", "y"}


def test_two_rates_get_their_difference():
    table = pd.DataFrame({"x": ["a"] * 1_000 + ["b"] * 1_000, "y": 0})
    table.loc[[*range(50), *range(1_000, 1_080)], "y"] = 1
    margin = 196 * np.sqrt((0.05 * 0.95 + 0.08 * 0.92) / 1_000)
    expected = (
        f"a difference of 3.0 percentage points (95% interval {3 - margin:.1f} to {3 + margin:.1f})"
    )
    assert expected in said(results(table))


def test_a_level_without_events_is_given_as_observed():
    table = pd.DataFrame({"x": list("abc") * 100, "y": [0, 0, 1, 0, 1, 1, 0, 0, 0, 0, 0, 1] * 25})
    assert "lowest for a (0%)" in said(results(table))


def test_groups_when_the_predictor_has_several_levels():
    table, random = line_table(180)
    table["x"], table["g"] = list("abc") * 60, random.choice(["p", "q"], 180)
    table["y"] += 40 * ((table["x"] == "a") & (table["g"] == "p"))
    report = fitreport.report(table, y="y", x="x", by="g", format="html")
    (grouping,) = report.to_dict()["groups"]
    theirs = sm.stats.anova_lm(smf.ols("y ~ x * g", table).fit()).loc["x:g", "PR(>F)"]
    assert grouping["p_classical"] == approx(theirs)
    assert "The pattern across x differs by g" in report.html


def test_ranges_stop_at_a_floor_of_zeros():
    table, random = line_table(400)
    found = results(table.assign(y=random.poisson(table["x"] / 60)))
    assert min(prediction["interval"][0] for prediction in found["predictions"]) == 0
    assert "of the rows y is zero" in said(found)


def test_years_with_decimals_order_the_rows():
    table, _ = line_table(96)
    found = results(table.assign(time=1990 + np.arange(96) / 12))
    assert found["checks"]["independence"]["status"] == "pass"
