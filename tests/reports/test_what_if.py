"""The what-if panel, in a real browser, against `predict`."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conclusions.test_drivers import houses
from support import TIPS, line_table

import fitreport
from fitreport.document.what_if import what_if_panel
from fitreport.output.html import render_html
from fitreport.summary.prediction_words import PredictionWords
from reports.hard_tables import HOSTILE, PHONE

_SET = """rows => rows.map(row => {
    const panel = document.querySelector(".what-if");
    for (const box of panel.querySelectorAll("[data-column]")) box.value = row[box.dataset.column];
    panel.dispatchEvent(new Event("input"));
    const cells = [...panel.querySelectorAll("[data-shows]")];
    const texts = cells.map(cell => [cell.dataset.shows, cell.textContent]);
    const remark = panel.querySelector(".callout").textContent;
    return {values: panel.dataset.values, remark, ...Object.fromEntries(texts)};
})"""


def shops(n=240):
    random = np.random.default_rng(0)
    x, z, kind = random.uniform(1, 9, n), random.normal(5, 1, n), random.choice(list("abc"), n)
    noise, hours, b = random.normal(size=n), random.integers(5, 60, n), kind == "b"
    month = np.arange(n) // 2
    wave = 5 * np.sin(month * np.pi / 6)
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "kind": kind,
            "hours": hours,
            "date": pd.date_range("2010-01-01", periods=n // 2, freq="MS")[month],
            "year": 2010 + month // 12,
            "month": month % 12 + 1,
            "shop": random.choice([f"s{code}" for code in range(12)], n),
            "plain": 3 + 2 * x + z + b * x + noise,
            "funnel": 40 + 2 * x + noise * x,
            "curve": 20 + 6 * np.sin(x) + noise / 2,
            "amount": np.exp(0.5 * x + b + noise / 3),
            "share": 1 / (1 + np.exp(3 - 0.7 * x + noise / 2)),
            "count": random.poisson(hours * np.exp(0.2 * x + noise / 3 - 2)),
            "won": random.binomial(hours, x / 9.2),
            "yes": np.where(random.random(n) < x / 10, "yes", "no"),
            "capped": np.minimum(random.poisson(np.exp(0.25 * x)), 9),
            "sales": 50 + month / 3 + wave + x + noise,
        }
    )


def with_stand_ins():
    table, random = houses()
    table["survey"] = table["area"] + random.normal(0, 10, len(table))
    table["price"] += table["survey"] + (table["area"] - 150) * (table["colour"] == "red")
    return table.assign(age=table["age"].mask(random.random(len(table)) < 0.1))


def page_of(analysis, document):
    """The panel in another report's page, which spares drawing any figures."""
    document = replace(document, sections=(), what_if=what_if_panel(analysis.findings))
    return render_html(document, analysis.spec, {"main": "data:,"}, for_pdf=False)


def trial_rows(table, boxes, count=12):
    """Some of the table's rows, and the same pushed past the data."""
    rows = table.sample(count, random_state=0, replace=True, ignore_index=True)
    for box in boxes:
        values, far = rows[box.column], rows.index >= count // 2
        if box.kind == "select":
            rows[box.column] = values.where(values.astype(str).isin(box.levels), box.levels[0])
        elif box.kind != "number":
            rows[box.column] = values + pd.to_timedelta(far * rows.index**2 * 53, "D")
        elif box.column != "month":
            reach = np.ceil((box.span[1] - box.span[0]) / 16)
            rows[box.column] = values + far * rows.index * reach * (rows.index % 3 > 0)
    return rows


def typed(rows, boxes):
    def text(box, value):
        if pd.isna(value):
            return ""
        if box.kind in ("select", "number"):
            return str(value if box.kind == "select" else value * box.factor)
        return value.isoformat()[: 10 if box.kind == "date" else 16]

    return [{box.column: text(box, rows[box.column][i]) for box in boxes} for i in rows.index]


def assert_equals_predict(page, analysis, table):
    panel = what_if_panel(analysis.findings)
    rows = trial_rows(table, panel.boxes)
    for one in analysis.findings.what_if.held:
        rows[one.column.name] = one.levels[int(one.start)] if one.levels else one.start
    expected, found = analysis.predict(rows), page.evaluate(_SET, typed(rows, panel.boxes))
    values = np.array([one["values"].split(",") for one in found], float)
    ends = np.where(np.isnan(values[:, 3:]), values[:, 1:3], values[:, 3:])
    ours = analysis.findings.answer.data.response.plain(np.column_stack([values[:, 0], ends]))
    theirs = expected[["predicted", "low", "high"]].to_numpy()
    assert ours == pytest.approx(theirs, rel=1e-5, nan_ok=True)
    for one, note in zip(found, expected["note"], strict=True):
        assert "Outside" in one["remark"] or "is outside" not in note
        assert (
            note or "Outside" not in one["remark"] or len(analysis.scorer.fields) > len(panel.boxes)
        )
        assert ("forecast" in one["remark"]) == ("forecast" in note)
    # The digits are those that the report itself would print.
    first = replace(analysis.findings.predictions[0], sized=bool(panel.rate))
    words = PredictionWords.of(analysis.findings.answer, [first])
    for one, (mean, *ends) in zip(found, values.tolist(), strict=True):
        at = replace(first, estimate=mean, ci=tuple(ends[:2]), interval=tuple(ends[2:]))
        if not words.outcome.unit or words.outcome.is_share:
            assert one["estimate"] == words.value(at, mean)
            assert "interval" not in one or one["interval"] == words.span(at, at.ci)
            assert "single" not in one or one["single"] == words.span(at, at.interval, True)


ANSWERS = {
    "pair": {"y": "plain", "x": ["x", "z", "kind", "x*kind"], "cluster": "shop"},
    "funnel": {"y": "funnel", "x": "x"},
    "curve": {"y": "curve", "x": "x"},
    "log link": {"y": "amount", "x": ["x", "kind"]},
    "typed log": {"y": "log10(amount)", "x": ["log(x)", "shop"], "as_typed": True},
    "shares": {"y": "share", "x": "x", "family": "binomial", "degree": 2},
    "exposure": {"y": "count", "x": ["x", "kind"], "exposure": "hours"},
    "counts with a limit": {"y": "capped", "x": "x", "family": "poisson"},
    "trials": {"y": "won", "x": "x", "trials": "hours"},
    "two outcomes": {"y": "yes", "x": ["x", "kind"]},
    "durations": {"y": "amount", "x": "x", "event": "yes == 'yes'"},
    "series": {"y": "sales", "x": ["date", "x"]},
    "years and months": {"y": "sales", "x": ["year", "month"]},
    "expressions": {
        "y": "plain",
        "x": [
            "sqrt(x) / -z",
            "kind in ('a', 'b') and not 2 < x <= 5",
            "date >= '2015-01-01' or hours in (7, 8)",
            "quarter(date)",
            "weekday(date)",
            "hours // 7 % 3",
        ],
        "as_typed": True,
    },
}


@pytest.mark.parametrize("kind", [*ANSWERS, "drivers"])
def test_it_equals_predict(show, tips_report, kind):
    table = shops() if kind in ANSWERS else with_stand_ins()
    analysis = fitreport.analyze(table, **ANSWERS.get(kind, {"y": "price"}))
    assert_equals_predict(show(page_of(analysis, tips_report.document)), analysis, table)


def test_hundreds_of_terms_stay_small(show, tips_report):
    table, random = line_table(1_200)
    table["store"] = [f"s{code}" for code in np.r_[999, np.arange(1_199) % 200]]
    table["item"] = [f"i{code}" for code in random.integers(100, size=1_200)]
    analysis = fitreport.analyze(table, y="y", x=["x", "store", "item"], as_typed=True)
    panel = what_if_panel(analysis.findings)
    assert [box.column for box in panel.boxes] == ["x", "store"] and len(panel.held) == 1
    assert len(json.dumps(panel.model)) < 60_000
    assert_equals_predict(show(page_of(analysis, tips_report.document)), analysis, table[:30])


def test_by_keyboard_on_a_phone(show, tips_report):
    page = show(tips_report.html, PHONE)
    page.get_by_role("link", name="What if").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("30")
    result = page.get_by_role("status")
    assert "4.07" in result.inner_text() and "Outside" not in result.inner_text()
    page.keyboard.type("0")
    assert "Outside the range of the data: total bill" in result.inner_text()
    page.get_by_label("total bill", exact=True).fill("")
    assert "Give a value for total bill." in result.inner_text()


def test_only_a_browser_with_scripts_shows_it(browser, tips_report):
    page = browser.new_page(java_script_enabled=False)
    page.set_content(tips_report.html)
    assert "What if" not in page.locator("body").inner_text()
    page.close()
    document, spec = tips_report.document, tips_report.analysis.spec
    images = dict.fromkeys(tips_report.figures, "")
    assert "data-model" not in render_html(document, spec, images, for_pdf=True)
    short = fitreport.report(TIPS, y="tip", x="size", sections="summary", format="json")
    assert short.document.what_if is None


def test_levels_stay_text_and_lags_get_a_box(show, tips_report):
    table = shops().rename(columns={"kind": "__proto__"}).replace({"a": HOSTILE, "b": "'</script>"})
    analysis = fitreport.analyze(table[::2], y="plain", x=["__proto__", "lag(x, 1)"], as_typed=True)
    page = show(page_of(analysis, tips_report.document))
    assert set(page.locator("option").all_text_contents()) == {HOSTILE, "'</script>", "c"}
    assert page.locator(".box label").all_text_contents()[1] == "lag(x, 1)"
    assert float(page.locator(".estimate dd").inner_text()) > 0
