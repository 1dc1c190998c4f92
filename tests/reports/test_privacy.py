"""Marked values are planted in columns that nobody asked about, and every output is searched."""

import email
import email.policy
import io
import json
import re

import numpy as np
import pandas as pd
import pypdf
import pytest
from support import line_table, results, said

import fitreport
from fitreport.document.charts.chart import Line, Note

N = 150


def staff():
    """The table, and what must not get out. The row on line 9 is an outlier."""
    table, random = line_table(N)
    table.loc[7, "y"] *= 10
    every, team = np.arange(N), np.arange(N) % 6
    table = table.assign(
        person=[f"Zq{row} Smith" for row in every],
        reach=[f"zq{row}@example.com" for row in every],
        boss=[f"zqboss{code}@example.com" for code in team],
        manager=[f"Zq{'abcdef'[code]} Jones" for code in team],
        password=[f"zqsecret{code}" for code in team % 2],
        remark=np.where(every % 15 == 0, "zq diabetic", ""),
        said=[f"zq thinks that the job number {code} is dull" for code in team],
        dial=[f"+44 7700 90012{code}" for code in team],
        unit_id=[f"ZQ-{code}" for code in team],
        national=random.integers(410_000_000, 990_000_000, N),
        site=np.where(every < 3, "Zqville", np.where(every % 2, "North", "South")),
        grade=np.where(every == 40, 7_717, every % 3),
        salary=random.integers(41_000, 90_000, N) + 0.37,
        bonus=np.where(every == 11, 5_153.0, np.nan),
        born=pd.Timestamp("1960-01-17") + pd.to_timedelta(random.permutation(N) * 91, "D"),
        hired=pd.Timestamp("2001-03-19") + pd.to_timedelta(random.permutation(N) * 31, "D"),
    )
    table["y"] += 30 * (table["site"] == "North") + 2 * table["x"] * (team == 0)
    numbers = [*table["national"], 7_717, 5_153, *table["salary"].agg(["min", "max"]).astype(int)]
    marks = ["zq", "7700 9", *map(str, numbers), *(f"{number:,}" for number in numbers)]
    return table, [*marks, *table["born"].astype(str), *table["hired"].astype(str)]


def words_in_figures(report):
    for figure in report.document.figures:
        yield from (key.text for key in figure.chart.legend)
        for panel in filter(None, figure.chart.panels):
            yield from (label for axis in (panel.x, panel.y) for _, label in axis.ticks)
            yield from (layer.text for layer in panel.layers if isinstance(layer, Note))
            yield from (layer.label for layer in panel.layers if isinstance(layer, Line))
            yield panel.title


def everything(report):
    letter = email.message_from_bytes(
        report.message("a@b.org").as_bytes(), policy=email.policy.SMTP
    )
    texts = [
        # Figures at full precision hold any short run of digits.
        re.sub(r'base64,[\w+/=]+|"roots":.*?"pinned"|\d*\.\d{6,}', "", report.html),
        re.sub(r"\d*\.\d{6,}|[0-9a-f]{64}", "", json.dumps(report.to_dict())),
        *(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(report.pdf)).pages),
        letter["Subject"],
        *(letter.get_body(kind).get_content() for kind in ("plain", "html")),
        *words_in_figures(report),
    ]
    return re.sub(r"[0-9a-f]{24,}", "", " ".join(texts).lower())


@pytest.mark.parametrize(
    "options", [{"y": "y", "x": "x", "where": "national > 0"}, {}], ids=["named", "chosen"]
)
def test_nothing_planted_gets_out(options, tmp_path, pango):
    table, marks = staff()
    table.to_csv(tmp_path / "staff.csv", index=False)
    text = everything(fitreport.report(tmp_path / "staff.csv", format="html", **options))
    assert [mark for mark in marks if mark in text] == []
    assert "password" in text and "north" in text


def test_a_row_has_only_its_line_unless_id_names_it():
    table, _ = staff()
    assert "line 9," in said(results(table))
    report = fitreport.report(table, y="y", x="x", id="person", format="html")
    assert "line 9 (Zq7 Smith)" in said(report.to_dict())
    assert set(re.findall(r"Zq\d+ Smith", report.html)) >= {"Zq7 Smith"}
    assert len(set(re.findall(r"Zq\d+ Smith", report.html))) == 10  # the furthest, either way


def test_a_chosen_column_does_not_give_away_its_odd_value():
    table, _ = line_table()
    table.loc[7, "y"] = 987.5
    assert "987.5" in results(table)["checks"]["outliers"]["message"]
    chosen = fitreport.report(table, format="html")
    assert chosen.to_dict()["checks"]["outliers"]["rows"] == [9]
    assert "987.5" not in chosen.html


def test_named_columns_keep_their_rare_levels():
    (grouping,) = results(staff()[0], by="site")["groups"]
    assert [group["level"] for group in grouping["levels"]] == [["North"], ["South"], ["Zqville"]]


def test_ordinary_columns_are_not_taken_for_private_ones():
    table, random = line_table()
    table = table.assign(
        email=random.choice(["yes", "no"], 200),
        store_name=random.choice(["High Street", "Old Town"], 200),
        band=random.choice(["10000-20000", "20000-40000"], 200),
        comments=random.poisson(30, 200),
        revenue=random.lognormal(19, 1, 200).round(),
    )
    assert {one["column"] for one in results(table)["omitted"]} == set(table) - {"x", "y"}


@pytest.mark.parametrize("value", [1.79e308, -1.79e308, 1e-320])
@pytest.mark.parametrize("rows", [1, 100, 200])
def test_extreme_numbers_in_an_unused_column(value, rows):
    table, random = line_table()
    table["z"] = np.where(np.arange(200) < rows, value * random.uniform(-1, 1, 200), 0)
    table.loc[0, "z"] = value
    assert "Higher x goes with higher y" in fitreport.report(table, y="y", format="html").html


def test_powers_that_no_number_can_hold_are_refused():
    table, _ = line_table()
    with pytest.raises(fitreport.InputError, match="to raise to the power 12"):
        results(table.assign(x=table["x"] * 1e26), degree=12)
