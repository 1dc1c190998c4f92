"""Predicting for new tables, from an analysis and from its JSON alone."""

import datetime
import json
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import statsmodels.formula.api as smf
from conclusions.test_drivers import houses
from support import PENGUINS, ROOT, TIPS

import fitreport
from fitreport.cli import main
from fitreport.scoring.saved_answer import SavedAnswer
from fitreport.scoring.saving import opened

tips = pd.read_csv(TIPS)
HERE = Path(__file__).parent


def saved(folder, table, **options):
    report = fitreport.report(table, format="json", name="model", **options)
    return report.analysis, report.save(folder)[0]


@pytest.mark.parametrize(
    "options",
    [
        {"x": "total_bill"},
        {"x": ["total_bill", "day", "total_bill*day"]},
        {"x": ["log(total_bill)", "smoker == 'Yes'"], "y": "log(tip)"},
        {"x": "total_bill", "degree": 2, "cluster": "day"},
        {"x": ["total_bill", "sex"], "y": "tip > 3"},
        {"x": "total_bill", "y": "size", "family": "poisson", "within": "day"},
        {"x": ["total_bill", "size"], "categorical": "size"},
    ],
)
def test_the_json_alone_agrees_with_the_report_to_the_last_digit(tmp_path, options):
    options = {"y": "tip", **options, "predict": "total_bill=12,31"}
    analysis, path = saved(tmp_path, tips, **options)
    loaded = fitreport.load(path)
    pd.testing.assert_frame_equal(loaded.predict(tips), analysis.predict(tips), check_exact=True)
    pd.testing.assert_series_equal(loaded.predict(tips)["low"], analysis.rows()["low"])
    for one in analysis.to_dict()["predictions"]:
        at = {"smoker": "No"} | {k: v for k, v in one["at"].items() if k in tips}
        found, one = loaded.predict(pd.DataFrame([at])).iloc[0], one.get("natural", one)
        ends = one["estimate"], *(one["interval"] or one["ci"])
        assert tuple(found[["predicted", "low", "high"]]) == pytest.approx(ends, rel=1e-13)


def test_predictions_are_those_of_statsmodels():
    analysis = fitreport.analyze(tips, y="tip", x=["total_bill", "day"], as_typed=True)
    new = tips.sample(20, random_state=0)
    found = analysis.predict(new)
    expected = smf.ols("tip ~ total_bill + day", tips).fit().predict(new)
    assert list(found) == ["predicted", "low", "high", "residual", "note"]
    pd.testing.assert_series_equal(found["predicted"], expected, check_names=False)
    pd.testing.assert_series_equal(found["residual"], new["tip"] - expected, check_names=False)


def test_drivers_are_saved_with_their_gaps_stand_ins_and_pairs(tmp_path):
    table, random = houses()
    table["survey"] = table["area"] + random.normal(0, 10, len(table))
    table["price"] += table["survey"] + (table["area"] - 150) * (table["colour"] == "red")
    table["age"] = table["age"].mask(random.random(len(table)) < 0.1)
    analysis, path = saved(tmp_path, table, y="price")
    found = fitreport.load(path).predict(table)
    assert any(term.startswith("beyond") for term in analysis.to_dict()["answer"]["terms"])
    assert found["predicted"].to_numpy() == pytest.approx(analysis.findings.answer.fitted.mean)
    assert set(found["note"][table["age"].isna()]) == {"age is missing"}
    assert 0.92 < table["price"].between(found["low"], found["high"]).mean() < 0.99


def test_rows_that_cannot_be_trusted_get_a_note():
    analysis = fitreport.analyze(tips, y="tip", x=["total_bill", "day"])
    days = ["Sun", " sun", "Mon", "Sun", "Sun", "Sun", None]
    new = pd.DataFrame({"Total Bill": [20, 20, 20, 500, None, "soon", 20], "day": days})
    found = analysis.predict(new)
    assert list(found["note"]) == [
        "",
        "",
        "day has an unseen level",
        "total_bill is outside the range of the data",
        *["total_bill is missing"] * 2,
        "day is missing",
    ]
    assert list(found["predicted"].isna()) == [False] * 4 + [True] * 3
    each = analysis.predict(tips.assign(total_bill=20))["predicted"]
    assert found["predicted"][2] == pytest.approx(each.mean())
    with pytest.raises(fitreport.InputError, match="needs 'day'"):
        analysis.predict(new[["Total Bill"]])


def test_a_level_with_one_row_costs_only_its_own_range():
    table = tips.assign(day=tips["day"].mask(tips.index == 0, "Mon"))
    found = fitreport.analyze(table, y="tip", x=["total_bill", "day"]).predict(table)
    assert list(found.index[found["low"].isna()]) == [0]


def test_counts_are_for_each_rows_own_exposure():
    analysis = fitreport.analyze(tips, y="size", x="sex", exposure="total_bill")
    found = analysis.predict(pd.DataFrame({"sex": "Male", "total_bill": [10, 30, 0]}))
    assert found["predicted"][1] == pytest.approx(3 * found["predicted"][0])
    assert "not above zero" in found["note"][2]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_the_command_keeps_every_row_and_column(tmp_path, kind):
    path = saved(tmp_path, tips, y="tip", x=["total_bill", "day"])[1]
    new, out = tmp_path / "new.csv", tmp_path / f"scored.{kind}"
    lines = [
        "Next week",
        "code;note;day;total_bill",
        "007;=1+1;Sun;20,5",
        "010;;Fri;",
        "011;ok;Sat;9,25",
    ]
    new.write_bytes("\r\n".join(lines).encode("utf-16"))
    assert main(["score", str(path), str(new), "-o", str(out)]) == 0
    read = {"csv": pd.read_csv, "xlsx": partial(pd.read_excel, engine="openpyxl")}.get(kind)
    found = read(out, dtype={"code": str}) if read else pd.read_parquet(out)
    assert list(found)[:5] == ["code", "note_original", "day", "total_bill", "predicted"]
    assert list(found["code"]) == ["007", "010", "011"]
    assert found["note_original"][0] == ("'=1+1" if kind == "csv" else "=1+1")
    expected = fitreport.load(path).predict(pd.DataFrame({"day": ["Sun"], "total_bill": [20.5]}))
    assert found["predicted"][0] == pytest.approx(expected["predicted"][0], rel=1e-14)
    assert found["note"][1] == "total_bill is missing"


def scored_file(folder, name):
    path, out = saved(folder, tips, y="tip", x="total_bill")[1], folder / "scored.parquet"
    assert main(["score", str(path), str(folder / name), "-o", str(out)]) == 0
    return pq.read_table(out).drop_columns(["predicted", "low", "high", "note"])


def test_typed_columns_come_back_as_they_were(tmp_path):
    moment = datetime.datetime(2024, 1, 2, 3, 4, 5, 678_901)
    table = pa.table(
        {
            "total_bill": pa.array([10.1, None], pa.float32()),
            "key": [2**62 + 1, None],
            "paid": [True, False],
            "at": pa.array([moment, None], pa.timestamp("us", "Europe/Paris")),
        }
    )
    pq.write_table(table, tmp_path / "new.parquet")
    assert scored_file(tmp_path, "new.parquet").equals(table)


def test_text_becomes_a_number_only_where_it_is_no_more_than_that(tmp_path):
    (tmp_path / "new.csv").write_text(
        'total_bill,n,share,fee,phone\n"1,200.5",7,5%,$12,+4477009001\n20,NA,6%,$3,+4477009002\n'
    )
    first = scored_file(tmp_path, "new.csv").to_pylist()[0]
    assert str(list(first.values())) == "[1200.5, 7, '5%', '$12', '+4477009001']"


def test_the_command_refuses_what_it_cannot_use(tmp_path, capsys):
    path = saved(tmp_path, tips, y="tip", x="total_bill")[1]
    with zipfile.ZipFile(ROOT / "tests" / "building" / "built-by-0.1.0.zip") as archive:
        name = next(n for n in archive.namelist() if n.endswith(".json") and "state" not in n)
        old = archive.extract(name, tmp_path / "old")
    for arguments, said in (
        ([old, TIPS], "Make the report again"),
        ([TIPS, TIPS], "is not the JSON file of a report"),
        ([path, PENGUINS], "needs 'total_bill'"),
        ([path, TIPS, "-o", TIPS], "would overwrite the data"),
        ([path, TIPS, "-o", "scored.txt"], "ends in .csv"),
    ):
        assert main(["score", *map(str, arguments)]) == 2
        assert said in " ".join(capsys.readouterr().err.split())


def test_the_saved_model_does_not_grow_with_the_rows():
    sizes = [
        len(json.dumps(fitreport.analyze(houses(n)[0], y="price", x="area").to_dict()["scoring"]))
        for n in (500, 20_000)
    ]
    assert sizes[1] < 1.5 * sizes[0]


def test_stored_answers_still_open():
    """The fixture has every kind of saved value, and is never written again."""
    for stored in json.loads((HERE / "answers-1.json").read_bytes()):
        answer = SavedAnswer(opened(stored["scoring"]))
        found = answer.predict(pd.DataFrame(stored["rows"]))[["predicted", "low", "high"]]
        assert found.to_numpy() == pytest.approx(np.array(stored["expected"]))


def test_rows_say_who_does_worse_than_expected():
    table = houses()[0].assign(store=lambda t: [f"S{row % 60}" for row in t.index])
    table.loc[table["store"] == "S7", "price"] -= 150
    table.loc[3, "area"] = None
    report = fitreport.report(table, y="price", x=["area", "district"], id="store", format="html")
    rows = report.analysis.rows()
    assert list(rows)[:5] == ["line", "store", "price", "area", "district"]
    assert rows.groupby("store")["residual"].mean().idxmin() == "S7"
    assert (rows["line"][3], rows["note"][3]) == (5, "area is missing")
    section = next(one for one in report.document.sections if one.title == "Rows")
    first = [cell.text for cell in section.blocks[1].rows[0]]
    assert (first[0], first[-1]) == ("S7", "Far below")


def test_results_as_frames():
    analysis = fitreport.analyze(tips, y="tip", x=["total_bill", "day"])
    found = analysis.to_dict()
    assert list(analysis.coefficients()["low"]) == [
        c["ci"][0] for c in found["model"]["coefficients"]
    ]
    assert list(analysis.effects()["column"]) == ["total_bill", "day", "day", "day"]


def test_predictions_that_were_asked_for_are_on_page_one():
    one, many = (
        fitreport.analyze(tips, y="tip", x="total_bill", predict=f"total_bill={values}").summary
        for values in ("30", "10,20,90")
    )
    assert "Where total bill is 30, the model puts tip at 4.07" in " ".join(one.answer)
    assert [row[0] for row in many.tables[-1].rows] == ["10", "20", "90 *"]
