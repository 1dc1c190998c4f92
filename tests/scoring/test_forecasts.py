"""Predictions for dates after a series ends."""

import numpy as np
import pandas as pd
import pytest
from support import textbook

import fitreport


def passengers():
    table = textbook("datasets", "AirPassengers")
    return pd.DataFrame(
        {"month": pd.date_range("1949-01", periods=144, freq="MS"), "n": table["value"].to_numpy()}
    )


@pytest.mark.parametrize("written", ["first days", "last days", "decimals", "two columns", "logs"])
def test_air_passengers_a_year_ahead(tmp_path, written):
    table, options = passengers(), {"y": "log(n)" if written == "logs" else "n", "x": "month"}
    dates = table["month"]
    if written == "last days":
        table["month"] += pd.offsets.MonthEnd()
    elif written == "decimals":
        table["month"] = (dates.dt.year + (dates.dt.month - 1) / 12).round(3)
        table, options["x"] = table.rename(columns={"month": "year"}), "year"
    elif written == "two columns":
        table = table.assign(year=dates.dt.year, month=dates.dt.strftime("%b"))
        options["x"] = ["year", "month"]
    report = fitreport.report(table[:132], format="json", **options)
    found, actual = fitreport.load(report.save(tmp_path)[0]).predict(table[132:]), table["n"][132:]
    naive = np.abs(actual.to_numpy() - table["n"][120:132].to_numpy()).mean()
    assert found["residual"].abs().mean() < 0.5 * naive
    assert actual.between(found["low"], found["high"]).mean() > 0.9
    assert (((found["high"] - found["low"]) / found["predicted"]).diff()[1:] > 0).all()


def test_the_report_draws_it_and_says_how_it_did():
    report = fitreport.report(
        passengers()[:132], y="n", x="month", predict="month=1960-07-01", format="html"
    )
    found = report.to_dict()
    (july,) = found["predictions"]
    assert july["forecast"]
    assert july["interval"][0] < 622 < july["interval"][1] < 1.4 * july["interval"][0]
    assert found["back_test"]["error"] < found["back_test"]["naive_error"]
    assert "for repeating last year" in " ".join(found["summary"])
    assert "a forecast of the next 12 months" in report.document.cover.figure.title


def test_days_keep_their_weekdays_and_other_predictors_their_effects():
    random = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=240)
    table = pd.DataFrame({"day": days, "offer": random.integers(0, 2, 240)})
    level = 100 + 40 * np.minimum(np.arange(240) / 120, 1) + 30 * (days.day_of_week == 5)
    table["sales"] = level + 20 * table["offer"] + random.normal(0, 3, 240)
    analysis = fitreport.analyze(
        table[:212].drop(index=[50, 51, 200]), y="sales", x=["day", "offer"]
    )
    found = analysis.predict(table[212:])
    assert found["residual"].abs().mean() < 4.5
    assert table["sales"][212:].between(found["low"], found["high"]).mean() > 0.85


def test_several_rows_a_period_keep_their_scatter():
    random = np.random.default_rng(1)
    months = np.repeat(pd.date_range("2018-01", periods=60, freq="MS"), 30)
    table = pd.DataFrame(
        {"month": months, "spend": 50 + np.arange(1800) / 100 + random.normal(0, 10, 1800)}
    )
    found = fitreport.analyze(table[:1440], y="spend", x="month").predict(table[1440:])
    assert table["spend"][1440:].between(found["low"], found["high"]).mean() == pytest.approx(
        0.95, abs=0.03
    )


def test_the_far_future_is_wider_still_and_as_typed_keeps_its_line():
    table, far = passengers(), pd.DataFrame({"month": ["1961-07-01", "1990-07-01"]})
    found = fitreport.analyze(table, y="n", x="month").predict(far)
    assert (found["high"] - found["low"]).diff()[1] > 1_000
    line = np.polyfit(table["month"].dt.to_period("D").astype(int), table["n"], 1)
    typed = fitreport.analyze(table, y="n", x="month", as_typed=True).predict(far)
    assert typed["predicted"][0] == pytest.approx(np.polyval(line, -3106))
