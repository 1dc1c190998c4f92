"""Several files as one table."""

import hashlib
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from reading.tables import content, values
from support import line_table, results, said, slope

import fitreport
from fitreport.cli import main
from fitreport.errors import InputError
from sources.pages import text_of


def places(table, lines):
    return list(zip(table.places.files_of(lines), table.places.own_lines(lines), strict=True))


def test_files_are_stacked_by_name_whatever_their_dialect(folder, read):
    german = "South;1.234;01.02.2024\nSouth;2,5;13.02.2024\n"
    days = ["01-31", "02-01", "02-01", "02-13", "03-01", "03-01", "05-01"]
    root = folder(
        {
            "d/a.csv": "day,Unit Price,shop\n01/31/2024,1.234,North\n02/01/2024,2.125,south\n",
            "d/b.csv": f"Umsätze\n\nshop;unit_price;day\n{german}".encode("cp1252"),
            "d/e.jsonl": '{"shop": "North", "day": "2024-05-01", "Unit Price": 7}\n',
        }
    )
    later = pd.DataFrame(
        {"shop": ["North"], "Unit Price": [3.125], "day": [pd.Timestamp("2024-03")]}
    )
    later.to_parquet(root / "d/c.parquet")
    later.to_excel(root / "d/d.xlsx", index=False)
    table = read("d")
    assert content(table) == {
        "day": [f"2024-{day}" for day in days],
        "Unit Price": [1.234, 2.125, 1234, 2.5, 3.125, 3.125, 7],
        "shop": ["North", "South", "South", "South", "North", "North", "North"],
        "file": ["a.csv", "a.csv", "b.csv", "b.csv", "c.parquet", "d.xlsx", "e.jsonl"],
    }
    assert [line for _, line in places(table, table.lines)] == [2, 3, 4, 5, 2, 2, 1]


def test_files_of_one_kind_settle_each_other_and_others_do_not(folder, read):
    doubtful = "day,n\n01/02/2024,1\n03/02/2024,2\n"
    folder({"a.csv": doubtful, "b.csv": "day,n\n13/03/2024,3\n", "c.csv": "day;n\n13/03/2024;3\n"})
    assert values(read(["a.csv", "b.csv"]), "day") == ["2024-02-01", "2024-02-03", "2024-03-13"]
    with pytest.raises(InputError, match=r"'a\.csv'.*--date-order"):
        values(read(["a.csv", "c.csv"]), "day")
    folder({"us.csv": "day,n\n03/14/2024,3\n03/04/2024,4\n"})
    assert values(read(["b.csv", "us.csv"]), "day") == ["2024-03-13", "2024-03-14", "2024-03-04"]
    with pytest.raises(InputError, match=r"'a\.csv'.*--date-order"):
        values(read(["a.csv", "b.csv", "us.csv"]), "day")


def test_a_proven_decimal_mark_outranks_the_usual_one(folder, read):
    folder({"a.csv": 'g,n\na,"1.234,5"\nb,"2,5"\n', "b.csv": "g,n\na,1.234\nb,2.345\n"})
    assert values(read("."), "n") == [1234.5, 2.5, 1234, 2345]
    folder({"a.csv": 'g,n\na,"1,234.5"\nb,2.5\n'})
    assert values(read("."), "n") == [1234.5, 2.5, 1.234, 2.345]


def test_a_column_is_typed_over_all_files(folder, read):
    folder(
        {
            "a.csv": "code,n\n1,1\n2,\n",
            "b.csv": "code,n\nAx,\nB,\nC,\nB,\n",
            "c.csv": "code,n\n1,3\n",
        }
    )
    table = read("*.csv")
    assert values(table, "code") == ["1", "2", "Ax", "B", "C", "B", "1"]
    assert values(table, "n") == [1, None, None, None, None, None, 3]


def test_stored_zones_and_durations_stack_with_written_ones(folder, read):
    root = folder({"a.csv": "at,duration\n2024-01-30T23:30:00-08:00,0:45:00\n"})
    at = pd.to_datetime(["2024-01-31 00:30", "2024-07-01 08:00"]).tz_localize("Europe/Berlin")
    pd.DataFrame({"at": at, "duration": pd.to_timedelta(["-36h", None])}).to_parquet(root / "b.pq")
    table = read(".")
    assert values(table, "at") == ["2024-01-30 23:30", "2024-01-31 00:30", "2024-07-01 08:00"]
    assert np.diff(table.columns[0].values)[0] == pytest.approx(-8 / 24)
    assert values(table, "duration") == [45 / 1440, -1.5, None]


def test_currencies_that_differ_by_file_are_not_added_up(folder, read):
    rows = "n,price\n" + "".join(f"{n},{{0}}{n * n}\n" for n in range(20))
    folder({"a.csv": rows.format("$"), "b.csv": rows.format("€").replace(",", ";")})
    with pytest.raises(InputError, match="mixes units"):
        values(read("."), "price")


def test_each_file_has_its_own_total(folder, read):
    rows = "shop,n,m\nA,1,{0}\nB,2,5\nC,4,7\nTotal,7,{1}\n"
    folder(
        {"a.csv": rows.format(1, 13), "b.csv": rows.format(2, 14), "total.csv": "shop,n,m\nD,1,1\n"}
    )
    table = read(".")
    assert values(table, "shop") == list("ABCABCD")
    assert places(table, table.left_out[0].lines) == [("a.csv", 5), ("b.csv", 5)]


@pytest.fixture
def months(folder):
    """Three files, with an odd row on line 12 of the second and a gap on line 4 of the third."""
    table, _ = line_table(90)
    table.loc[40, "y"], table.loc[62, "x"] = 900, np.nan
    parts = {f"in/sales_{n}.csv": table[at : at + 30] for n, at in ((1, 0), (2, 30), (10, 60))}
    folder({name: part.to_csv(index=False) for name, part in parts.items()})
    return table


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("in", "in"),
        ("in/sales_*.csv", "sales"),
        ([f"in/sales_{n}.csv" for n in (1, 2, 10)], "sales"),
    ],
)
def test_a_row_is_known_by_its_file_and_line(months, data, name):
    found, whole = results(data), results(months)
    assert slope(found) == slope(whole)
    assert found["data"]["name"] == name
    gap = {"reason": "x is missing", "count": 1, "rows": [4], "files": ["sales_10.csv"]}
    assert found["data"]["left_out"] == [gap]
    for part in (found["checks"]["outliers"], found["model"]["without_rows"]):
        assert (part["rows"], part["files"]) == ([12], ["sales_2.csv"])
    assert "ine 12 of sales_2.csv" in found["checks"]["outliers"]["message"]
    assert "files" not in whole["checks"]["outliers"]


def test_the_report_names_files_and_its_command_repeats_it(months, tmp_path, monkeypatch):
    assert main(["in/sales_*.csv", "-y", "y", "-x", "x", "--format", "html,json"]) == 0
    page = text_of((tmp_path / "reports/sales.html").read_text(encoding="utf-8"))
    assert "4 of sales_10.csv" in page and str(tmp_path) not in page
    command = shlex.split(re.search(r"fitreport 'sales.*", page)[0])
    monkeypatch.chdir("in")
    assert main([*command[1:], "--format", "json"]) == 0
    first, again = (json.loads(p.read_bytes()) for p in tmp_path.glob("**/reports/sales.json"))
    assert first == again
    hashes = (
        f"{hashlib.sha256((tmp_path / 'in' / name).read_bytes()).hexdigest()}  {name}\n"
        for name in ("sales_1.csv", "sales_2.csv", "sales_10.csv")
    )
    assert first["data"]["sha256"] == hashlib.sha256("".join(hashes).encode()).hexdigest()


def test_a_refusal_names_the_file_and_line(folder):
    folder({"a.csv": "x,y,w\n1,2,1\n2,3,1\n", "b.csv": "x,y,w\n3,5,1\n4,4,-1\n"})
    with pytest.raises(InputError, match=r"negative.*\(line 3 of b\.csv\)"):
        results(".", weight="w")


def test_excluding_the_file_column_hides_the_names(months):
    assert "sales_" not in fitreport.report("in", y="y", x="x", exclude="file", format="html").html


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("name,city\nAl,Rome\nBo,Oslo\n", r"'c\.csv' does not fit.*'name' and 'city'"),
        ("x,profit\n1,2\n2,5\n", r"'y' is not in 'c\.csv'"),
        ("", r"'c\.csv' is empty"),
        ("x,y\ns,kg\n1,2\n2,5\n", r"'g' in 'b\.csv'.*'kg' in 'c\.csv'"),
        (b"PK\x03\x04 cut", r"'c\.csv' is damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_named(folder, other, message):
    folder({"a.csv": "x,y\n1,2\n2,3\n", "b.csv": "x,y\ns,g\n3,3\n4,6\n", "c.csv": other})
    with pytest.raises(InputError, match=message):
        results(".")


def test_page_one_tells_of_a_spare_column_a_file_without_rows_and_a_copy(folder):
    rows = "x,y\n1,2\n2,3\n3,5\n"
    folder({"a.csv": rows, "b.csv": "y,x,new\n5,4,1\n7,5,2\n", "c.csv": "x,y\n", "d.csv": rows})
    found = results([".", "a.csv"])
    assert found["model"]["n"] == 5
    for told in (
        "'new' is missing from 'a.csv' and 'd.csv'",
        "no rows in 'c.csv'",
        "'d.csv' repeats 3 rows of 'a.csv'",
    ):
        assert told in said(found)


def test_a_copy_is_read_once_whatever_its_title_or_format(folder, read):
    rows = "x,y\n1,2.5\n2,\n3,5\n"
    again = "Saved at 10:05\n\nx;y\n1;2,50\n2;\n3;5,00\n"
    folder({"jan.csv": rows, "jan (1).csv": rows, "jan again.txt": again, "feb.csv": "x,y\n4,7"})
    table = read(".")
    assert values(table, "file") == ["feb.csv"] + ["jan.csv"] * 3
    assert [(part.reason, len(part.lines)) for part in table.left_out] == [
        ("a repeat of another file's rows", 6)
    ]


@pytest.mark.parametrize(
    "spans",
    [
        [(0, 20), (12, 30)],
        [(12, 30), (0, 20)],
        [(0, 10), (0, 20), (0, 30)],
        [(0, 30), (0, 9), (9, 30)],
    ],
    ids=["overlap", "newest first", "year to date", "combined"],
)
def test_rows_that_several_exports_hold_count_once(folder, read, spans):
    for at, span in enumerate(spans):
        rows = "".join(f"{x},{x * x % 7}\n" for x in range(*span))
        folder({f"{at}.csv": f"x,y\n{rows}Total,99\n"})
    assert sorted(values(read("."), "x")) == list(range(30))


def test_files_that_are_equal_by_chance_are_no_copies(folder, read):
    folder({f"d/shop={shop}/0.csv": "x,y\n1,2\n3,5\n" for shop in "AB"})
    folder({f"e/{day}.csv": "x,y\n0,0\n" for day in (1, 2)})
    folder({f"f/{day}.csv": f"g,y\na,{day % 2}\nb,{day % 3}\n" for day in range(8)})
    assert [len(read(name).lines) for name in "def"] == [4, 2, 16]


def test_a_folder_gives_its_tables_and_counts_the_rest(folder, read):
    rows = "file,y\nq,{}\n"
    root = folder({"a.csv": rows.format(1), "b.TXT": rows.format(2), "old/c.csv": rows.format(3)})
    folder(dict.fromkeys(("README.txt", ".hidden.csv", "~$a.xlsx", "_SUCCESS", "plan.odt"), "?"))
    fitreport.report(line_table(20)[0], y="y", x="x", format="json").save(root)
    table = read(root)
    assert content(table) == {"file": ["q", "q"], "y": [1, 2], "source_file": ["a.csv", "b.TXT"]}
    assert "2 more in the folder (*.odt, subfolders)" in table.notes[-1]
    assert values(read("**/*.csv"), "source_file") == ["a.csv", "old/c.csv"]


def test_a_partitioned_parquet_folder(folder, read):
    frame = pd.DataFrame(
        {
            "at": pd.to_datetime(["2024-01-31 23:30", "2024-07-01 08:00", None]),
            "n": [1.5, 2, 3],
            "year": [2023, 2024, 2024],
            "city": ["São Paulo", "a/b", None],
        }
    )
    frame["at"] = frame["at"].dt.tz_localize("Europe/Berlin")
    root = folder({"d/_SUCCESS": "", "d/_temporary/0/part.parquet": "?"})
    frame.to_parquet(root / "d", partition_cols=["year", "city"])
    frame[:0][["at", "n"]].to_parquet(root / "d/year=2024/empty.parquet")
    found = content(read("d"))
    assert sorted(zip(*(found[name] for name in ("n", "at", "year", "city")), strict=True)) == [
        (1.5, "2024-01-31 23:30", 2023, "São Paulo"),
        (2, "2024-07-01 08:00", 2024, "a/b"),
        (3, None, 2024, None),
    ]
    assert read("d", exclude="city").places.files == ("file 1", "file 2", "file 3")
    folder({"d/_delta_log/0.json": "{}"})
    with pytest.raises(InputError, match="deleted"):
        read("d")


@pytest.mark.parametrize(("data", "message"), [("*.csv", "No file matches"), (".", "no table")])
def test_nothing_to_stack(folder, read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_the_file_is_no_driver_unless_it_is_asked_for(folder):
    table = line_table(60)[0]
    root = folder(
        {f"d/{n}.csv": table.assign(y=table.y + 9 * n).to_csv(index=False) for n in (1, 2)}
    )
    answer = fitreport.analyze(root / "d", y="y").to_dict()["answer"]
    assert [effect["column"] for effect in answer["effects"]] == ["x"]
    assert [aside["column"] for aside in answer["set_aside"]] == ["file"]
    (asked,) = fitreport.analyze(root / "d", y="y", x="file").to_dict()["answer"]["effects"]
    assert asked["comparisons"][0]["difference"] == pytest.approx(9)


def test_scores_never_overwrite_a_file_of_their_stack(folder, capsys):
    written = line_table(40)[0].to_csv(index=False)
    root = folder({"d/a.csv": written})
    (saved,) = fitreport.report(root / "d", y="y", x="x", format="json").save(root / "out")
    assert main(["score", str(saved), str(root / "d"), "-o", str(root / "d/a.csv")]) == 2
    assert "overwrite the data" in capsys.readouterr().err
    assert (root / "d/a.csv").read_text() == written
