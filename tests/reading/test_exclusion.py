"""--exclude, and notes that give no cell away."""

import html
import json
import re
import shlex

import pandas as pd
import pytest
from support import line_table

import fitreport
from fitreport import InputError
from fitreport.cli import main
from fitreport.read.spellings import load_with_spellings
from fitreport.spec import Spec
from reading.tables import content, left_out

STAFF = "Full Name,staff_id,paid,Pay (EUR),month,x,y\n" + "".join(
    f"N{'abcdefgh'[i]},{i},{i % 2},{i * i},{i % 3},{i + 1},{i * 7 % 5}\n" for i in range(8)
)
EVERY = STAFF.partition("\n")[0].split(",")


@pytest.mark.parametrize(
    ("patterns", "gone"),
    [
        (["full_name"], ["Full Name"]),
        (["fullname"], ["Full Name"]),
        (["*_ID"], ["staff_id"]),
        (["pa*", "paid"], ["paid", "Pay (EUR)"]),
        (["Pay (*)"], ["Pay (EUR)"]),
        (["#1-2", "#5"], ["Full Name", "staff_id", "month"]),
    ],
)
def test_patterns(read, patterns, gone):
    table = read(STAFF, exclude=patterns)
    assert list(content(table)) == [name for name in EVERY if name not in gone]
    assert content(read(STAFF, exclude=table.excluded)) == content(table)


def test_a_shared_name_takes_out_both_and_an_exact_one_only_itself(read):
    table = read("pay,pay,Age,age\n1,2,3,4\n5,7,6,9\n", exclude=["pay", "Age"])
    assert list(content(table)) == ["age"]
    assert "pay" not in " ".join(table.notes)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"exclude": ["full name", "pa?d"]}, r"'pa\?d' matches no column. Did you mean 'paid'"),
        ({"exclude": ["full name", ""]}, "matches no column"),
        ({"exclude": ["full name", "#8"]}, "matches no column"),
        ({"exclude": "*"}, "leaves no column"),
        ({"exclude": "f*", "y": "ful name"}, "no column 'ful name'"),
        ({"exclude": "f*", "categorical": "ful name"}, "no column 'ful name'"),
        ({"exclude": "pa*", "y": "Pay (EUR)"}, "-y names 'Pay .EUR.', which --exclude"),
        ({"exclude": "pa*", "y": "cost = Pay (EUR)"}, "-y names 'Pay .EUR.'"),
        ({"exclude": "pa*", "x": "log(`Pay (EUR)`)"}, "-x names 'Pay .EUR.'"),
        ({"exclude": "pa*", "where": "x > 1 and PAID == 1"}, "--where names 'PAID'"),
        ({"exclude": "pa*", "by": "month, paid"}, "--by names 'paid'"),
        ({"exclude": "pa*", "label": "paid=Settled"}, "--label names 'paid'"),
        ({"exclude": "pa*", "categorical": "paid"}, "--categorical names 'paid'"),
    ],
)
def test_mistakes_are_explained_without_listing_what_is_excluded(tmp_path, options, said):
    (tmp_path / "staff.csv").write_text(STAFF)
    with pytest.raises(InputError, match=said) as raised:
        fitreport.analyze(tmp_path / "staff.csv", **options)
    assert "Full Name" not in str(raised.value)


def test_a_build_cannot_split_by_an_excluded_column(tmp_path):
    (tmp_path / "staff.csv").write_text(STAFF)
    with pytest.raises(InputError, match="'each' names 'paid', which 'exclude'"):
        load_with_spellings(tmp_path / "staff.csv", Spec.of({"exclude": "pa*"}), "paid")


def test_a_function_or_a_text_is_not_the_column_of_that_name(read):
    options = {"x": "month(x)", "where": "y != 'month'", "label": "x=month"}
    assert "month" not in content(read(STAFF, exclude="month", **options))


def test_subtotals_stay_out_when_their_labels_are_excluded(read):
    rows = "Ann,1,2\nBob,3,5\nSubtotal,4,7\nCy,2,2\nDi,7,1\nSubtotal,9,3\nEd,5,5\nFay,1,8\n"
    assert left_out(read("name,x,y\n" + rows, exclude="name")) == [4, 7]


def awkward_table():
    """Each secret column gives the reader something to remark on."""
    table = line_table(40)[0].round(1)
    table["secret_driver"] = (table["y"] - 2 * table["x"]).round(1)
    table["secret_spelling"] = ["Zqone", "ZQONE", "Zqtwo", "NA"] * 10
    table["secret_total"] = ["Zqmen", "Zqwomen", "Total Zqall", "Total"] * 10
    table["secret_date"] = ["07/08/1931", "08/07/1931"] * 20
    table["secret_stray"] = [*(f"{7700 + i}*" for i in range(39)), "Zqpending"]
    table["secret_unit"] = [f"{'$$$€'[i % 4]}{i}" for i in range(40)]
    return table


def test_notes_on_reading_quote_no_cell(read):
    rows = awkward_table().to_csv(index=False)
    table = read(f"Zqtitle\n\n{rows}1,2,3,Zqa,Zqb,Zqc,Zqd,Zqe,Zqf\n\nZqfootnote\n")
    said = " ".join([*table.notes, *(part.reason for part in table.left_out)])
    assert set(re.findall(r"secret_(\w+)", said)) == {"spelling", "total", "date", "stray", "unit"}
    assert not re.search("zq|1931|77|€", said, re.IGNORECASE)


def printed_code(page):
    text = html.unescape(re.sub("<[^>]*>", "", page))
    return re.search(r"fitreport(\.report\(table| d\.csv).*", text)[0]


def test_the_column_appears_nowhere_and_the_printed_command_repeats_the_report(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    awkward_table().to_csv("d.csv", index=False)
    assert main(["d.csv", "-y", "y", "--exclude", "secret*", "--format", "html,json"]) == 0
    page, found = ((tmp_path / "reports" / f"d.{kind}").read_text() for kind in ("html", "json"))
    assert "secret" not in page + found + capsys.readouterr().out
    assert main([*shlex.split(printed_code(page))[1:], "--format", "json", "-o", "again"]) == 0
    again = json.loads((tmp_path / "again" / "d.json").read_text())
    for key in ("data", "model", "summary"):
        assert again[key] == json.loads(found)[key]


def test_the_printed_call_gives_places_too():
    table = pd.concat([awkward_table()["secret_driver"], line_table(40)[0]], axis=1)
    page = fitreport.report(table, exclude="secret_driver", format="html").html
    assert printed_code(page) == "fitreport.report(table, exclude=['#1'])"
