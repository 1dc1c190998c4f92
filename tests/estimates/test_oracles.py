"""Our shortcuts against statsmodels, and against doing the same thing the slow way."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from support import TIPS, line_table, results, slope

import fitreport
from fitreport.analysis.drawn.partial import added_variable
from fitreport.analysis.drawn.resampling import resample
from fitreport.numerics.lowess import lowess
from fitreport.numerics.moments import Moments


def mixed_table(n, seed=0):
    table, random = line_table(n, seed)
    table["z"] = random.normal(size=n) + table["x"] / 20
    table["g"] = random.choice(list("abc"), n)
    table["y"] += 3 * table["z"] + (table["g"] == "b") * table["x"] * random.normal(0.3, 0.2, n)
    table["event"] = (table["y"] + random.logistic(0, 15, n) > 90).astype(int)
    return table


@pytest.mark.parametrize("n", [60, 12_000])  # the second is tall enough for Cholesky QR
def test_least_squares_summary(n):
    table = mixed_table(n)
    model = results(table, x=["x", "z", "g"], confidence=0.9)["model"]
    usual = smf.ols("y ~ x + z + g", table).fit()
    robust = smf.ols("y ~ x + z + g", table).fit(cov_type="HC3", use_t=True)
    for ours in model["coefficients"]:
        term = ours["term"].replace("[", "[T.")
        assert ours["estimate"] == approx(usual.params[term], rel=1e-9)
        assert ours["ci"] == approx(list(robust.conf_int(0.1).loc[term]), rel=1e-8)
        assert ours["p"] == approx(robust.pvalues[term], rel=1e-6, abs=1e-300)
    theirs = {
        "aic": usual.aic,
        "bic": usual.bic,
        "ss_model": usual.ess,
        "ss_total": usual.centered_tss,
        "condition_number": usual.condition_number,
        "omnibus": stats.normaltest(usual.resid).statistic,
    }
    assert {key: model[key] for key in theirs} == approx(theirs, rel=1e-8)


@pytest.mark.parametrize("n", [25, 400])
def test_omnibus_on_flat_and_skewed_values(n):
    random = np.random.default_rng(n)
    for values in (random.uniform(size=n), random.exponential(size=n), random.integers(2, size=n)):
        assert Moments.of(values * 1.0).omnibus == approx(stats.normaltest(values).statistic)


def test_textbook_prediction_interval_on_clean_data():
    table, _ = line_table()
    (ours,) = results(table, predict={"x": 45})["predictions"]
    theirs = (
        smf.ols("y ~ x", table)
        .fit()
        .get_prediction(pd.DataFrame({"x": [45]}))
        .conf_int(obs=True)[0]
    )
    assert ours["interval"] == approx(list(theirs), rel=1e-9)


def test_logistic_fit():
    table = mixed_table(500)
    model = results(table, y="event", x=["x", "z"])["model"]
    theirs = smf.logit("event ~ x + z", table).fit(disp=False)
    assert [c["estimate"] for c in model["coefficients"]] == approx(list(theirs.params), rel=1e-7)
    assert [c["se_classical"] for c in model["coefficients"]] == approx(list(theirs.bse), rel=1e-6)
    assert (model["aic"], model["pseudo_r2"]) == approx((theirs.aic, theirs.prsquared))
    events, others = (theirs.fittedvalues[table["event"] == value] for value in (1, 0))
    pairs = len(events) * len(others)
    assert model["auc"] == approx(stats.mannwhitneyu(events, others).statistic / pairs)


def test_firth_on_a_separated_two_by_two_table_adds_a_half_to_each_cell():
    table = pd.DataFrame({"x": [0] * 12 + [1] * 8, "y": [0] * 7 + [1] * 5 + [1] * 8})
    found = results(table)
    assert found["model"]["separation"]
    assert slope(found)["estimate"] == approx(np.log((8.5 / 0.5) / (5.5 / 7.5)), rel=1e-4)


def test_group_slopes_share_the_other_predictors():
    table = mixed_table(150)
    (grouping,) = results(table, x=["x", "z"], by="g")["groups"]
    theirs = smf.ols("y ~ 0 + g + g:x + z", table).fit(cov_type="HC3", use_t=True)
    for level in grouping["levels"]:
        term = f"g[{level['level'][0]}]:x"
        margin = stats.t.ppf(0.975, level["n"] - 2) * theirs.bse[term]
        assert level["ci"] == approx([theirs.params[term] - margin, theirs.params[term] + margin])
    assert grouping["p"] == approx(theirs.f_test("g[a]:x = g[b]:x, g[a]:x = g[c]:x").pvalue)


def test_logistic_group_slopes():
    table = mixed_table(600)
    (grouping,) = results(table, y="event", x=["x", "z"], by="g")["groups"]
    theirs = smf.logit("event ~ 0 + g + g:x + z", table).fit(disp=False).params
    slopes = [theirs[f"g[{name}]:x"] for name in "abc"]
    assert [level["slope"] for level in grouping["levels"]] == approx(slopes, rel=1e-4)


@pytest.mark.parametrize("dated", [False, True])
def test_cross_validation_equals_refitting(dated):
    table, _ = line_table(60)
    folds = np.arange(60) // (6 if dated else 1)
    if dated:
        table["date"] = pd.date_range("2020-01-01", periods=60)
    ours = {m["name"]: m["cv_rmse"] for m in results(table)["alternatives"]["models"]}
    x, y = table["x"].to_numpy(), table["y"].to_numpy()
    for name, along, degree in (("linear", x, 1), ("poly3", x, 3), ("log_x", np.log(x), 1)):
        errors = np.empty(60)
        for fold in np.unique(folds):
            out = folds == fold
            errors[out] = y[out] - np.polyval(np.polyfit(along[~out], y[~out], degree), along[out])
        assert ours[name] == approx(np.sqrt(np.mean(errors**2)), rel=1e-7), name


@pytest.mark.parametrize("n", [100, 20_000])
def test_lowess(n):
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, n)
    y = np.sin(x) + random.normal(0, 0.3, n)
    grid = np.linspace(0.3, 5.7, 12)
    theirs = sm.nonparametric.lowess(y, x, frac=0.4, it=0, xvals=grid)
    assert lowess(x, y)[0].at(grid) == approx(theirs, abs=0.015)


def test_gain_from_another_column_with_gaps():
    table = mixed_table(300)
    table.loc[::7, "z"] = np.nan
    gains = {found["column"]: found["gain"] for found in results(table)["omitted"]}
    for name in ("z", "g"):
        rows = table.dropna(subset=name)
        before, after = (smf.ols(f"y ~ x{more}", rows).fit().scale for more in ("", f" + {name}"))
        assert gains[name] == approx(1 - np.sqrt(after / before))


def test_correlations_use_the_rows_that_each_pair_has():
    table = mixed_table(80).drop(columns="g")
    table.loc[::5, "z"] = np.nan
    table.loc[::3, "event"] = np.nan
    explore = results(table)["explore"]
    for ours, theirs in (
        (explore["covariance"], table.cov()),
        (explore["correlation"], table.corr()),
    ):
        assert pd.DataFrame(ours).loc[theirs.index, theirs.columns].to_numpy() == approx(
            theirs.to_numpy()
        )


def test_added_variable_plot_shows_what_the_other_columns_leave():
    table = mixed_table(50)
    added = added_variable(fitreport.analyze(table, y="y", x=["x", "z"]).findings.typed, 1)
    assert added.x == approx(smf.ols("x ~ z", table).fit().resid.to_numpy())
    assert added.y == approx(smf.ols("y ~ z", table).fit().resid.to_numpy())


def test_bootstrap_agrees_with_plain_resampling():
    table = pd.read_csv(TIPS)
    ours = resample(fitreport.analyze(table, y="tip", x="total_bill").findings.typed).shown[0]
    picks = np.random.default_rng(5).integers(244, size=(3_000, 244))
    x, y = table["total_bill"].to_numpy(), table["tip"].to_numpy()
    slopes = [np.polyfit(x[pick], y[pick], 1)[0] for pick in picks]
    assert ours.interval == approx(tuple(np.quantile(slopes, [0.025, 0.975])), abs=0.003)


def test_bootstrap_of_a_large_table_matches_its_robust_error():
    main = fitreport.analyze(line_table(30_000)[0], y="y", x="x").findings.typed
    assert resample(main).shown[0].values.std() == approx(main.slope.se, rel=0.1)


def test_panel_errors_are_clustered_by_series():
    table, random = line_table(600)
    shop = np.arange(600) // 15
    table["shop"], table["year"] = [f"s{code}" for code in shop], 2000 + np.arange(600) % 15
    table["x"] += random.normal(0, 10, 40)[shop]
    table["y"] = 2 * table["x"] + random.normal(0, 20, 40)[shop] + random.normal(0, 5, 600)
    found = results(table)
    theirs = smf.ols("y ~ x", table).fit(cov_type="cluster", cov_kwds={"groups": shop})
    assert found["model"]["standard_errors"] == "CR2"
    assert 1 < slope(found)["se"] / theirs.bse["x"] < 1.06  # CR2 also allows for leverage
