"""Counts, weights, clusters, pairs, interactions and durations, against R's answers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import special, stats
from support import line_table, results, said, shared_cases, slope, textbook

import fitreport


@pytest.mark.parametrize("case", shared_cases("reference/designs/cases.json", "id"))
def test_designs_against_r(case):
    table = textbook(case["package"], case["item"])
    found, expected = (
        fitreport.analyze(table, as_typed=True, **case["options"]).to_dict(),
        case["expected"],
    )
    effects = {effect["column"]: effect["comparisons"] for effect in found["answer"]["effects"]}
    assert found["answer"]["reasons"] == []
    for term, ratio in expected.get("cox_ratio", {}).items():
        assert effects[term.partition("[")[0]][-1]["ratio"] == approx(ratio, rel=1e-6)
    if "coefficients" not in expected:
        return
    for ours, theirs in zip(found["model"]["coefficients"], expected["coefficients"], strict=True):
        assert ours["term"] == theirs["term"].replace("I(priGPA * atndrte)", "priGPA*atndrte")
        assert ours["estimate"] == approx(theirs["estimate"], rel=1e-6)
        assert ours["se_classical"] == approx(theirs["se_classical"], rel=1e-6)
        assert ours["se"] == approx(theirs.get("se_cr2") or theirs["se_hc3"], rel=1e-6)
        if "df" in theirs:
            margin = stats.t.ppf(0.975, theirs["df"]) * theirs["se_cr2"]
            assert ours["ci"][1] - ours["estimate"] == approx(margin, rel=1e-6)
    theirs = dict(expected["effect"])
    ours = effects[theirs.pop("column")][-1]
    for key, value in theirs.items():
        assert ours[key] == (value if isinstance(value, str) else approx(value, rel=1e-6)), key


def coefficients(found, *keys):
    return np.array([[row[key] for key in keys] for row in found["model"]["coefficients"]])


def comparisons(found, place=0):
    return found["answer"]["effects"][place]["comparisons"]


@pytest.mark.parametrize("y", ["y", "y > 80", "y // 30"])
def test_counted_rows_equal_the_expanded_table(y):
    table, random = line_table(40)
    table["n"] = random.integers(0, 6, 40)
    expanded = table.loc[table.index.repeat(table["n"])].drop(columns="n")
    ours, theirs = results(table, y=y, count="n"), results(expanded, y=y)
    keys = ("estimate", "se_classical")
    assert coefficients(ours, *keys) == approx(coefficients(theirs, *keys))
    robust = sm.OLS(expanded["y"], sm.add_constant(expanded["x"])).fit(cov_type="HC3")
    assert slope(results(table, count="n"))["se"] == approx(robust.bse["x"])


def test_counts_too_large_to_expand():
    table = pd.DataFrame({"x": list("aabb"), "y": [0, 1] * 2, "n": [9e9, 1e9, 8e9, 2e9]})
    found = slope(results(table, count="n"))
    assert found["estimate"] == approx(np.log((2 / 8) / (1 / 9)))
    assert found["se"] == approx(np.sqrt((1 / table["n"]).sum()), rel=1e-4)


def test_the_scale_of_weights_changes_nothing():
    table, random = line_table()
    table["w"] = random.lognormal(0, 0.5, 200)
    small, large = (results(table.assign(w=table["w"] * k), weight="w") for k in (1, 1e6))
    theirs = smf.wls("y ~ x", table, weights=table["w"]).fit(cov_type="HC3")
    assert coefficients(small, "estimate", "se") == approx(np.c_[theirs.params, theirs.bse])
    assert coefficients(large, "estimate", "se") == approx(np.c_[theirs.params, theirs.bse])
    assert small["summary"] == large["summary"]
    assert small["predictions"][0]["interval"] == approx(large["predictions"][0]["interval"])


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_within_equals_a_column_for_each_group(family):
    random = np.random.default_rng(1)
    store, week = random.integers(0, 30, 500), random.integers(0, 8, 500)
    x = random.normal(size=500) + store / 10
    y = random.poisson(np.exp(1 + 0.3 * x - store / 20 + week / 10))
    table = pd.DataFrame({"x": x, "y": y, "store": store, "week": week})
    found = results(table, within=["store", "week"], family=family, as_typed=True)
    kind = sm.families.Poisson() if family == "poisson" else sm.families.Gaussian()
    theirs = smf.glm("y ~ x + C(store) + C(week)", table, family=kind).fit()
    (ours,) = (row for row in found["model"]["coefficients"] if row["term"] != "Intercept")
    assert (ours["estimate"], ours["se_classical"]) == approx(
        (theirs.params["x"], theirs.bse["x"]), rel=1e-6
    )


def test_within_pairs_is_the_paired_t_test():
    sleep = textbook("datasets", "sleep")
    found = results(sleep, y="extra", x="group", within="ID")
    theirs = stats.ttest_rel(*(sleep["extra"][sleep["group"] == g].to_numpy() for g in (2, 1)))
    assert comparisons(found)[0]["ci"] == approx(list(theirs.confidence_interval()))


def test_shares_get_a_logit_link():
    table, random = line_table()
    table["y"] = random.beta(8 * (mean := special.expit((table["x"] - 30) / 5)), 8 * (1 - mean))
    found = results(table)
    theirs = smf.glm("y ~ x", table, family=sm.families.Binomial()).fit()
    assert found["answer"]["link"] == "logit"
    for row in found["predictions"]:
        assert row["estimate"] == approx(theirs.predict(pd.DataFrame([row["at"]]))[0])
        assert 0 <= row["interval"][0] < row["interval"][1] <= 1


def test_lag_keeps_to_its_series_and_skips_gaps():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"shop": np.repeat(list("abc"), 20), "year": [*range(2000, 2020)] * 3})
    table["x"] = random.normal(size=60)
    table["y"] = 2 * table.groupby("shop")["x"].shift(2).fillna(0) + random.normal(size=60)
    table["earlier"] = table.groupby("shop")["x"].shift(2).drop(index=9)
    table = table.drop(index=7).sample(frac=1, random_state=0)
    found = results(table.drop(columns="earlier"), x="lag(x, 2)")
    theirs = smf.ols("y ~ earlier", table).fit()
    assert found["model"]["n"] == theirs.nobs == 52
    assert slope(found)["estimate"] == approx(theirs.params["earlier"])


def test_a_difference_in_differences_is_stated_as_one():
    houses = textbook("wooldridge", "kielmc")
    found = results(houses, y="rprice", x=["nearinc", "y81", "nearinc*y81"])
    double = found["answer"]["interactions"][0]["difference_in_differences"]
    assert double["estimate"] == approx(-11_863.9, abs=0.1)  # Wooldridge, example 13.3
    assert "The difference in differences is −11,900" in said(found)


def test_the_reference_changes_the_comparisons_and_not_the_typed_model():
    plants = textbook("datasets", "PlantGrowth")
    usual = results(plants, y="weight", x="group")
    found = results(plants, y="weight", x="group", reference="group=trt1")
    means = plants.groupby("group")["weight"].mean()
    assert found["model"] == usual["model"]
    assert {(c["level"], c["against"]): c["difference"] for c in comparisons(found)} == approx(
        {(level, "trt1"): means[level] - means["trt1"] for level in ("ctrl", "trt2")}
    )


CONTRADICTED = pd.DataFrame(
    {
        "y": [3, 1, 4, 1, 5, 9, 2, 6],
        "x": [2, 7, 1, 8, 2, 8, 1, 8],
        "minus": [1, 2, -3, 4, 5, 6, 7, 8],
        "few": [4] * 8,
        "pair": list("aabbccdd"),
        "size": [1, 1, 2, 2, 3, 3, 5, 5],
    }
)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y": "minus", "family": "poisson"}, r"cannot be negative.*'minus'.*line 4"),
        ({"count": "minus"}, r"--count cannot be negative.*line 4"),
        ({"weight": "minus"}, "--weight cannot be negative"),
        ({"count": "x / 3"}, "whole numbers"),
        ({"trials": "few"}, "more successes than 'few' has trials"),
        ({"x": "size", "within": "pair"}, "'size' never varies within the groups of 'pair'"),
        ({"cluster": "few"}, "'few' has only one value"),
        ({"exposure": "size", "trials": "few"}, "--exposure and --trials"),
        ({"exposure": "size", "family": "gaussian"}, "needs the poisson family"),
        ({"family": "binomial"}, "--trials"),
        ({"event": "size"}, "--event takes a condition"),
        ({"event": "size > 9"}, "true in no row"),
        ({"x": "pair", "reference": "pair=z"}, "'z'"),
        ({"x": "lag(x, 1)"}, "--time"),
    ],
)
def test_contradictions_name_their_cause(options, cause):
    with pytest.raises(fitreport.InputError, match=cause):
        results(CONTRADICTED, **options)


def workers_and_firms(workers, years):
    """Firms are linked only in a long chain, by the few workers who move to the next one."""
    random = np.random.default_rng(3)
    worker = np.arange(workers * years) // years
    firm = (worker + (random.random(len(worker)) < 0.3)) // 2
    x = random.normal(size=len(worker)) + 0.05 * firm
    y = x + 0.3 * firm + random.normal(size=workers)[worker] + random.normal(size=len(worker))
    return pd.DataFrame({"worker": worker, "firm": firm, "x": x, "y": y})


@pytest.mark.parametrize("years", [2, 6])
def test_groups_that_few_rows_link_are_swept_out_exactly(years):
    table = workers_and_firms(500, years)
    found = fitreport.analyze(table, y="y", x="x", within=["worker", "firm"])
    dummies = pd.get_dummies(
        table[["x", "worker", "firm"]], columns=["worker", "firm"], dtype=float
    )
    slope = np.linalg.lstsq(dummies, table["y"], rcond=1e-10)[0][0]
    assert found.effects()["difference"][0] == pytest.approx(slope, rel=1e-8)
    assert found.summary.headline == "Higher x goes with higher y"


def test_three_sets_of_groups_equal_their_dummies():
    random = np.random.default_rng(4)
    table = pd.DataFrame(random.integers(12, size=(400, 3)), columns=["a", "b", "c"])
    table["x"] = random.normal(size=400) + table["a"] - table["c"]
    table["y"] = table["x"] + table["b"] * 0.5 + table["c"] + random.normal(size=400)
    found = fitreport.analyze(table, y="y", x="x", within=["a", "b", "c"], as_typed=True)
    expected = smf.ols("y ~ x + C(a) + C(b) + C(c)", table).fit().params["x"]
    assert found.effects()["difference"][0] == pytest.approx(expected, rel=1e-9)
