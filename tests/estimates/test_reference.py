"""Answers from outside: published figures, R's results and NIST's certified values."""

import pytest
from pytest import approx
from support import SHARED, shared_cases

import fitreport
from fitreport.analysis.explore import NumericSummary
from fitreport.model.errors import Independent

REFERENCE = SHARED / "reference"


def close_to(value):
    return None if value is None else approx(value, rel=1e-6)


def published_values(analysis):
    """Our value for every figure, under the name that the published list gives it."""
    found, main = analysis.to_dict(), analysis.findings.typed
    values = found["model"] | {"sse": found["model"]["ss_residual"]}
    for kind, matrix in found["explore"].items():
        values |= {f"{kind}({a},{b})": v for a, row in matrix.items() for b, v in row.items()}
    for column in (main.data.response, main.data.focus):
        values[f"mean({column.name})"] = NumericSummary.of(column).mean
    for coefficient in main.coefficients:
        usual = coefficient.classical
        figures = {
            "estimate": usual.value,
            "se_classical": usual.se,
            "t": usual.value / usual.se,
            "p": usual.p,
            "ci95_low": usual.low,
            "ci95_high": usual.high,
        }
        values |= {f"{name}({coefficient.term})": value for name, value in figures.items()}
    x, y = main.data.focus.name, main.data.response.name
    values |= {f"prediction({p['at'][x]:g})": p["estimate"] for p in found["predictions"]}
    values["sse(slope=0.15,intercept=1.1)"] = found["lines"][0]["ss_residual"]
    values["intercept"], values["slope"] = values["estimate(Intercept)"], values[f"estimate({x})"]
    return values | {"r": values[f"correlation({x},{y})"]}


@pytest.mark.parametrize("case", shared_cases("reference/published_figures.json", "name"))
def test_published_figures(case):
    predict = {case["x"][0]: [30, 33, 36, 39]}
    options = {"y": case["y"], "x": case["x"], "line": (0.15, 1.1), "predict": predict}
    ours = published_values(fitreport.analyze(REFERENCE / case["file"], **options))
    for name, figure in case["figures"].items():
        assert ours[name] == approx(float(figure["printed"]), abs=figure["tolerance"], rel=0), name
        assert ours[name] == approx(figure["recomputed"], rel=1e-9, abs=0), name


@pytest.mark.parametrize("case", shared_cases("reference/open/expected.json", "id"))
def test_answers_from_r(case):
    analysis = fitreport.analyze(
        REFERENCE / "open" / case["file"], y=case["y"], x=case["x"], by=case["by"]
    )
    found, main = analysis.to_dict(), analysis.findings.typed
    model = found["model"]
    assert (model["family"], model["n"]) == (case["family"], case["n"])
    for key in ("r2", "adj_r2", "f", "sigma", "log_likelihood", "durbin_watson", "jarque_bera"):
        assert model[key] == close_to(case[key]), key

    hc3 = main.fitted.with_errors(Independent()).coefficients(0.95).se
    for ours, theirs, se in zip(model["coefficients"], case["coefficients"], hc3, strict=True):
        assert ours["term"] == theirs["term"]
        assert ours["estimate"] == approx(theirs["estimate"], rel=1e-6)
        assert ours["se_classical"] == approx(theirs["se_classical"], rel=1e-6)
        if theirs["se_hc3"] is not None:
            assert se == approx(theirs["se_hc3"], rel=1e-6)
        if case["family"] == "gaussian" and model["standard_errors"] == "HC3":
            assert ours["se"] == close_to(theirs["se_hc3"])
    if case["max_cooks_row"]:
        assert main.data.lines[main.fitted.fit.cooks_distance.argmax()] == case["max_cooks_row"]
    if case["vif"]:
        vifs = {c["term"]: c["vif"] for c in model["coefficients"][1:]}
        assert vifs == approx(case["vif"], rel=1e-6)
    if case["huber"]:
        assert found["alternatives"]["huber"] == approx(case["huber"], rel=1e-3)
    if case["groups"]:
        (grouping,) = found["groups"]
        assert grouping["p"] == approx(case["interaction_p_hc3"], rel=1e-6)
        assert grouping["p_classical"] == approx(case["interaction_p"], rel=1e-6)
        assert len(grouping["levels"]) == len(case["groups"])
        for level in grouping["levels"]:
            ours = {key: level[key] for key in ("n", "intercept", "slope")}
            assert ours == approx(case["groups"][level["level"][0]], rel=1e-6)


@pytest.mark.parametrize("case", shared_cases("reference/nist/certified.json", "name"))
def test_seven_digits_on_nist(case):
    model = fitreport.analyze(
        REFERENCE / "nist" / case["file"],
        y=case["y"],
        x=case["x"],
        degree=case["degree"],
        no_intercept=not case["intercept"],
    ).to_dict()["model"]
    for ours, certified in zip(model["coefficients"], case["coefficients"], strict=True):
        assert ours["term"] == certified["term"]
        assert ours["estimate"] == approx(certified["estimate"], rel=1e-7, abs=0)
        assert ours["se_classical"] == approx(certified["se"], rel=1e-7, abs=0)
    assert model["sigma"] == approx(case["residual_sd"], rel=1e-7, abs=0)
    assert model["r2"] == approx(case["r2"], rel=1e-7)
