"""Small built cases on either side of a rule that no simulated or real table pins."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from support import line_table, results, said

import fitreport
from fitreport.columns import clocks, seasons
from fitreport.columns.codes import suspect_code
from fitreport.read.table import Column


def numbers(name, values):
    return Column(name, "number", np.array(values, dtype=float))


@pytest.mark.parametrize(
    ("name", "values", "is_clock"),
    [
        ("month", np.repeat(np.arange(1, 13), 3), True),
        ("month", np.tile(np.arange(1, 13), 3), False),  # of three years
        ("week", np.tile(np.arange(1, 11), 3), True),  # of three series
        ("wave", np.repeat([1, 2, 3], 9), False),
        ("day", [1, 2, 4, 8, 16, 32, 64], False),
        ("day", np.repeat(np.arange(8), np.arange(1, 9)), False),
    ],
)
def test_periods_are_many_regular_and_evenly_filled(name, values, is_clock):
    assert clocks.counts_periods(numbers(name, values)) == is_clock


@pytest.mark.parametrize(
    ("name", "values", "counts"),
    [
        ("k", [*range(1, 15), *range(17, 30)], True),
        ("k", range(150, 180), False),
        ("day", range(150, 180), True),
        ("order_id", range(150, 180), True),
        ("k", range(0, 90, 3), False),
    ],
)
def test_a_row_counter_starts_at_one_or_is_named_as_one(name, values, counts):
    assert clocks.counts_rows(numbers(name, values)) == counts


@pytest.mark.parametrize(
    ("values", "is_year"),
    [
        (2001 + np.arange(12) / 4, True),
        (2001 + np.arange(4) / 4, False),
        (range(2190, 2220), False),
    ],
)
def test_unnamed_years(values, is_year):
    assert clocks.is_year(numbers("k", values)) == is_year


def test_years_that_fill_irregular_steps_evenly_describe_their_rows():
    year = numbers("built", np.repeat([1950, 1951, 1960, 1990, 1993], 4))
    assert clocks.is_trait(year, [year])


@pytest.mark.parametrize(
    ("name", "values", "found"),
    [("shop_id", [1, 2, 3, 4, 5, 6, 3, 4] * 2, True), ("k", [0.5, 1.5] * 8, False)],
)
def test_a_panel_is_named_by_codes(name, values, found):
    period = np.arange(16) // 2
    assert bool(clocks.series_column([numbers(name, values)], period, 8)) == found


@pytest.mark.parametrize(
    ("others", "extremes", "is_code"),
    [
        (range(40), [99, 99], True),
        (range(40), [99], False),
        (range(3), [99, 99], False),
        (range(90), [99, 99], False),
        (range(5), [77, 77], True),
        (range(0, 4000, 100), [-99, -99], True),
        ([*range(40), 350], [888, 888], True),
    ],
)
def test_a_code_for_missing_recurs_far_from_the_rest(others, extremes, is_code):
    assert bool(suspect_code(numbers("k", [*others, *extremes]))) == is_code


def test_many_large_groups_are_units():
    random, site = np.random.default_rng(0), np.repeat(np.arange(50), np.arange(520, 570))
    x = random.normal(size=50)[site] + 0.1 * random.normal(size=len(site))
    y = random.normal(size=50)[site] + random.normal(size=len(site))
    table = pd.DataFrame({"x": x, "y": y, "site": [f"S{code}" for code in site]})
    assert results(table)["answer"]["cluster"] == "site"


def test_a_ratio_is_of_trials_only_if_it_stays_below_one():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=80), "b": random.integers(20, 400, 80)})
    for rate, option in ((0.3, "trials"), (3, "exposure")):
        table["a"] = random.poisson(rate * table["b"])
        assert results(table, y="a / b")["answer"][option] == "b"


def test_a_group_with_two_events_gets_no_slope():
    table, random = line_table(120)
    table["y"], table["g"] = random.random(120) < 0.5, np.repeat(["a", "b", "c"], 40)
    table.loc[:39, "y"] = table["x"][:40].rank().isin([15, 25])
    (grouping,) = results(table, by="g")["groups"]
    assert [group["slope"] is None for group in grouping["levels"]] == [True, False, False]


@pytest.mark.parametrize(
    ("rows", "gap", "differ"), [(300, 2, True), (90, 0.8, False), (30_000, 0.15, False)]
)
def test_the_pattern_of_levels_differs_clearly_and_visibly(rows, gap, differ):
    random = np.random.default_rng(1)
    table = pd.DataFrame({"x": random.choice(list("abc"), rows), "g": np.arange(rows) % 2})
    table["y"] = random.normal(size=rows) + gap * table["g"] * (table["x"] == "a")
    assert results(table, by="g")["groups"][0]["slopes_differ"] == differ


def test_of_a_clear_factor_only_the_levels_that_differ_are_sure():
    table, random = line_table(300)
    table["x"] = random.choice(list("abc"), 300)
    table["y"] += 40 * (table["x"] == "c")
    assert fitreport.analyze(table, y="y", x="x").findings.answer.focus.sure == (False, True)


def test_beside_a_clear_first_predictor_the_others_share_the_usual_level():
    table, random = line_table(400)
    table["a"], table["b"] = random.normal(size=(2, 400))
    table["y"] += 1.09 * table["a"]
    _, second, _ = results(table, x=["x", "a", "b"])["answer"]["effects"]
    assert 0.0125 < second["p"] < 0.025 and second["clear"]


@pytest.mark.parametrize(
    ("values", "rivals"),
    [
        (2, {"linear", "huber"}),
        (4, {"linear", "huber", "poly2", "poly3", "log_x", "log_y", "log_log"}),
    ],
)
def test_no_rival_has_more_freedom_than_the_predictor_has_values(values, rivals):
    table, _ = line_table(80)
    table["x"] = 1 + np.arange(80) % values
    assert {one["name"] for one in results(table)["alternatives"]["models"]} == rivals


def test_ranges_follow_skewed_errors():
    table, random = line_table(100)
    table["y"] = 20 + 2 * table["x"] + random.exponential(8, 100)
    (found,) = results(table, predict="x=30")["predictions"]
    low, high = found["interval"]
    assert high - found["estimate"] > 2 * (found["estimate"] - low)


def test_predictions_stop_where_the_rows_pile_up():
    table, _ = line_table()
    table["y"] = table["y"].clip(upper=103.5)
    assert results(table, predict="x=50")["predictions"][0]["interval"][1] == 103.5


def test_the_range_of_successes_mirrors_that_of_failures():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": np.repeat([0, 1], 400), "n": 100})
    table["y"] = random.binomial(100, random.beta(1, 20, 800))
    few, many = (
        results(table.assign(y=y), trials="n", predict=["x=0", "n=100"])["predictions"][0]
        for y in (table["y"], 100 - table["y"])
    )
    assert few["interval"] == [100 - end for end in many["interval"][::-1]]
    assert few["interval"] == approx([0, table["y"].quantile(0.95)], abs=2)


def test_shares_may_be_typed_as_fractions_or_as_percentages():
    table, _ = line_table()
    whole = (table["y"] / 1.6).round()
    share, percent = (
        results(table.assign(y=y), family="binomial", predict="x=30")["predictions"][0]
        for y in (whole / 100, whole.astype(str) + "%")
    )
    assert percent["estimate"] == approx(100 * share["estimate"])
    assert percent["interval"] == approx([100 * end for end in share["interval"]])


def test_the_rows_near_a_prediction_are_counted_on_both_sides():
    table = line_table(101)[0].assign(x=np.linspace(0, 100, 101)[np.arange(101) * 37 % 101])
    analysis = fitreport.analyze(table, y="y", x="x", predict="x=50.5")
    assert analysis.findings.predictions[0].nearby_rows == 10


@pytest.mark.parametrize(("x", "outside"), [(-5, True), (20, False), (45, True)])
def test_a_value_that_its_level_never_comes_near_is_an_extrapolation(x, outside):
    table, _ = line_table()
    table["g"] = np.where(table["x"] < 30, "low", "high")
    (found,) = results(table, x=["x", "g"], predict=[f"x={x}", "g=low"])["predictions"]
    assert found["extrapolated"] == outside


@pytest.mark.parametrize(
    ("column", "times", "advice"),
    [("y", 10, "--where 'y < "), ("x", 10, "--where 'x < "), ("x", -10, "--where 'x > ")],
)
def test_advice_leaves_out_the_odd_row_alone(column, times, advice):
    table, _ = line_table(60)
    table.loc[7, column] *= times
    checks = results(table)["checks"]
    assert advice in checks["outliers" if column == "y" else "influence"]["message"]


@pytest.mark.parametrize("way", [1, -1])
def test_no_advice_drops_a_row_that_is_far_out_in_the_direction_of_the_rest(way):
    table, _ = line_table(60)
    table.loc[7] = 400 * way, 400 * way
    message = results(table)["checks"]["influence"]["message"]
    assert "Check it" in message and "--where" not in message


def test_the_knots_of_a_column_that_nobody_named_are_not_its_values():
    table, random = line_table(300)
    table["y"] = np.sin(table["x"] / 4) + 0.1 * random.normal(size=300)
    found = fitreport.analyze(table, y="y").to_dict()
    assert found["answer"]["terms"] == ["spline(x)"] and "curve" in said(found)
    assert not any(repr(value) in str(found["scoring"]) for value in table["x"].tolist())


def test_a_gap_is_filled_with_a_round_value_if_few_rows_have_the_median():
    table, random = line_table(301)
    table["w"] = random.normal(size=301)
    table["y"] += 10 * table["w"]
    table.loc[:9, "w"] = np.nan
    found = fitreport.analyze(table, y="y").to_dict()
    assert "w" in found["answer"]["terms"]
    assert repr(float(table["w"].median())) not in str(found["scoring"])


@pytest.mark.parametrize(("gaps", "marked"), [(2, False), (20, True)])
def test_gaps_get_a_term_of_their_own_from_five_rows(gaps, marked):
    table, random = line_table(300)
    table["w"] = np.where(np.arange(300) < gaps, np.nan, random.normal(size=300))
    table["y"] += table["w"].fillna(4) * 10
    terms = fitreport.analyze(table, y="y").to_dict()["answer"]["terms"]
    assert ("missing(w)" in terms) == marked


def test_a_column_that_is_only_there_or_not_is_still_tried():
    table, _ = line_table(200)
    table["coupon"] = np.where(np.arange(200) % 3, None, "used")
    table["y"] += 20 * table["coupon"].notna()
    assert "coupon" in fitreport.analyze(table, y="y").to_dict()["answer"]["terms"]


@pytest.mark.parametrize(("years", "cycles"), [(1.5, []), (3, ["quarter"])])
def test_seasons_must_come_round_nearly_twice(years, cycles):
    assert seasons.cycles(numbers("year", 2001 + np.arange(4 * years) / 4)) == cycles


@pytest.mark.parametrize(
    ("times", "unit"),
    [
        (pd.date_range("2020-01-01", periods=60, freq="D"), "day"),
        (pd.date_range("2020-01-01", periods=60, freq="7D"), "week"),
        (pd.date_range("2020-01-01", periods=60, freq="h"), "hour"),
        (pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(90) ** 2 % 997 / 30, "D"), "day"),
    ],
)
def test_a_series_goes_by_its_own_step(times, unit):
    table = line_table(len(times))[0].assign(x=times)
    assert fitreport.analyze(table, y="y", x="x").findings.series.cadence.unit == unit


def test_weekly_dates_keep_their_season_in_a_forecast():
    dates = pd.date_range("2020-01-01", periods=160, freq="7D")
    table = pd.DataFrame({"x": dates, "y": 50 + 20 * np.cos(dates.day_of_year / 58)})
    table["y"] += np.random.default_rng(0).normal(size=160)
    winter, summer = results(table, predict="x=2023-01-25,2023-07-05")["predictions"]
    assert winter["estimate"] - summer["estimate"] == approx(38, abs=6)


def test_below_the_lowest_value_is_an_extrapolation():
    assert results(line_table()[0], predict="x=5")["predictions"][0]["extrapolated"]


def test_a_percentage_may_pass_a_hundred():
    table, _ = line_table()
    table["y"] = table["y"].round().astype(str) + "%"
    assert results(table, predict="x=50")["predictions"][0]["estimate"] == approx(120, abs=3)


def test_in_large_cells_an_interaction_has_the_robust_p():
    table, random = line_table(600)
    table["g"] = random.choice(list("abc"), 600, p=[0.7, 0.15, 0.15])
    table["y"] += (table["g"] == "c") * (0.3 * table["x"] + random.normal(0, 20, 600))
    fit = smf.ols("y ~ x * g", table).fit(cov_type="HC3")
    (pair,) = results(table, x=["x", "g", "x*g"], as_typed=True)["answer"]["interactions"]
    assert pair["p"] == approx(fit.f_test(np.eye(6)[4:]).pvalue, rel=0.05)


def test_days_beside_a_flag_that_could_end_them_are_questioned():
    table, random = line_table(300)
    table = table.assign(y=np.ceil(random.exponential(30, 300)), done=np.arange(300) % 2)
    table.loc[table["y"].nsmallest(20).index, "done"] = 0
    assert "--event" in said(results(table.rename(columns={"y": "days"}), y="days"))


def test_a_flag_that_ignores_the_cut_off_does_not_mark_it():
    table, random = line_table(300)
    table = table.assign(
        time=np.ceil(random.exponential(90, 300)).clip(0, 90), k=np.arange(300) % 2
    )
    assert results(table.drop(columns="y"), y="time")["answer"]["event"] == "time < 90.0"


def test_drivers_of_a_count_get_an_exposure_that_no_name_gives_away():
    table, random = line_table(400)
    table = table.assign(w=random.normal(size=400), m=np.exp(random.normal(2, 0.8, 400)))
    table["y"] = random.poisson(table["m"] * np.exp(table["x"] / 40 + table["w"] / 4))
    answer = fitreport.analyze(table, y="y").to_dict()["answer"]
    assert (answer["exposure"], len(answer["effects"])) == ("m", 2)


@pytest.mark.parametrize(
    ("rows", "extra", "words"), [(12, 0.08, "No clear sign"), (2_000, 0.02, "somewhat more")]
)
def test_extra_scatter_in_counts_that_is_unclear_or_slight_is_no_flaw(rows, extra, words):
    table, random = line_table(rows, seed=3)
    table["y"] = random.poisson(10 * random.gamma(1 / extra, extra, rows))
    check = results(table, family="poisson")["checks"]["equal_variance"]
    assert check["status"] == "pass" and words in check["message"]


def test_scatter_that_is_narrowest_in_the_middle():
    table, random = line_table(800)
    table["y"] = 2 * table["x"] + random.normal(size=800) * np.interp(
        table["x"], [10, 35, 50], [9, 1, 5]
    )
    message = results(table)["checks"]["equal_variance"]["message"]
    assert "where x is low as where it is middling" in message


@pytest.mark.parametrize(("size", "droppable"), [(150, True), (300, False)])
def test_no_advice_drops_the_row_with_the_most_exposure(size, droppable):
    table, random = line_table(60)
    table["size"] = random.integers(50, 200, 60)
    table["y"] = random.poisson(table["size"] / 5)
    table.loc[7, ["x", "size", "y"]] = 30, size, 400
    message = results(table, exposure="size")["checks"]["outliers"]["message"]
    assert "Check it" in message and ("--where" in message) == droppable


def test_a_far_larger_count_is_a_size_though_the_rates_scatter():
    table, random = line_table(100)
    table["k"] = np.exp(random.normal(11, 0.8, 100)).round()
    table["y"] = random.poisson(table["k"] / 1_000 * random.gamma(25, 1 / 25, 100))
    assert results(table)["answer"]["exposure"] == "k"


def test_days_are_a_duration_if_the_unfinished_ones_are_longer():
    table, random = line_table(300)
    true, limit = random.exponential(30, 300), random.uniform(20, 90, 300)
    table = table[["x"]].assign(days=np.ceil(np.minimum(true, limit)), done=1 * (true < limit))
    assert results(table, y="days")["answer"]["event"] == "done == 1"


def test_many_series_are_not_said_to_trend_together():
    random, period = np.random.default_rng(0), np.tile(np.arange(15), 20)
    table = pd.DataFrame({"year": 2000 + period, "shop": [f"S{k // 15}" for k in range(300)]})
    table["x"] = period + random.normal(size=300)
    assert results(table.assign(y=table["x"] + random.normal(size=300)))["trend"] is None


def test_a_curve_that_surely_predicts_a_trifle_better_leaves_the_line():
    table, _ = line_table(10_000)
    table["y"] += 0.009 * (table["x"] - 30) ** 2
    assert results(table)["answer"]["terms"] == ["x"]


@pytest.mark.parametrize("treatments", ["ab", "abc"])
def test_a_few_blocks_that_hide_a_treatment_are_allowed_for(treatments):
    random, place = np.random.default_rng(0), np.arange(72)
    table = pd.DataFrame({"x": list(treatments) * (72 // len(treatments))})
    table["field"] = np.array(list("NESW"))[place // 18]
    table["y"] = 50 + 12 * (place // 18) + 2 * (table["x"] == "a") + random.normal(size=72)
    found = results(table.sample(frac=1, random_state=0))
    assert found["answer"]["terms"] == ["x", "field"] and found["answer"]["effects"][0]["clear"]
    assert "once field is allowed for" in found["summary"][0]
