"""A report for each file of a glob, and for each level of a column."""

import html
import re
import shlex
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from fitreport.cli import main

AWKWARD = ["O'Hare", 'The "Bay"', "../up", "a/b", "a:b", "x' or x > '0", "<i>'\"</i>", "50% #1"]


def test_a_glob_gives_a_report_for_each_table(project):
    for name in ("in/a.csv", "in/2024/a.csv", "in/~$a.csv", "in/.hidden.csv", "in/notes.pdf"):
        project.write_data(name)
    project.configure({"data": "in/**/*"}, {"data": "in/a*.csv", "name": "shop"})
    assert project.build() == ["2024-a", "a", "shop-a"]
    assert project.status == 0


def test_a_file_with_brackets_in_its_name_is_no_glob(project):
    project.write_data("d[1].csv")
    project.configure({"data": "d[1].csv"})
    assert project.build() == ["d[1]"]


def test_an_empty_glob_or_a_clash_of_found_names_stops_nothing_else(project):
    project.write_data("in/d.csv", rows=30)
    project.configure({"data": "in/*.csv"}, {"data": "none/*.xlsx"}, {})
    assert project.build() == ["d"]
    assert project.results()["model"]["n"] == 60
    assert "No file matches" in project.failures["*.xlsx"]
    assert "Two reports" in project.failures["d"]
    assert project.status == 2


def test_any_level_stays_text(project):
    project.write_data(rows=160, region=AWKWARD)
    project.configure({"each": "region"})
    names = project.build()
    assert [project.results(name)["model"]["n"] for name in names] == [20] * len(AWKWARD)
    links = {project.out / unquote(link) for link in re.findall('href="(.*?)"', project.index)}
    assert links == set(project.folder.rglob("*.json")) - {project.state}
    assert {link.parent for link in links} == {project.out}
    assert "<i>" not in project.index
    assert project.build() == []


def test_levels_are_those_that_where_leaves_and_may_be_numbers(project):
    project.write_data(**{"store no": [1, 2.5, 3]})
    project.configure({"each": "store no", "where": "`store no` != 3"})
    assert project.build() == ["d-1", "d-2.5"]


def test_a_level_that_goes_is_shown_until_its_files_are_deleted(project):
    project.write_data(region=["N", "S"])
    project.configure({"each": "region"})
    project.build()
    project.write_data(region=["N", "W"])
    assert project.build() == ["d-N", "d-W"]
    assert "Not built" in project.index
    (project.out / "d-S.json").unlink()
    project.build()
    assert "d-S" not in project.index


def test_a_lost_column_fails_the_family_and_keeps_its_reports_listed(project):
    project.write_data(region=["N", "S"])
    project.configure({"each": "region"})
    project.build()
    project.write_data(regio=["N", "S"])
    assert project.build() == []
    assert "Did you mean 'regio'" in project.failures["d-{region}"]
    assert 'href="d-N.json"' in project.index


@pytest.mark.parametrize(
    "values",
    [
        ["007", "7"],
        ["1.10", "1.1"],
        ["1E3", "1000", "12E345"],
        ["1234567890123456789", "1234567890123456788"],
        ["1", "2", "3", "4", "X"],
    ],
)
def test_values_are_split_as_they_are_written(project, values):
    project.write_data(client=values)
    project.configure({"each": "client"})
    assert project.build() == sorted(f"d-{value}" for value in values)
    assert {project.results(f"d-{v}")["model"]["n"] for v in values} == {60 // len(values)}


@pytest.mark.parametrize("kind", [pa.int64(), pa.decimal128(19, 0), pa.float64()], ids=str)
def test_long_identifiers_in_parquet(project, kind):
    first = 1234567890123456789
    clients = pa.array([first, first + 1, None] * 20).cast(kind, safe=False)
    table = pyarrow.csv.read_csv(project.folder / "d.csv").append_column("client", clients)
    pyarrow.parquet.write_table(table, project.folder / "d.parquet")
    project.configure({"data": "d.parquet", "each": "client"})
    assert project.build() == ([] if kind == pa.float64() else [f"d-{first}", f"d-{first + 1}"])
    assert ("last digits" in str(project.failures)) == (kind == pa.float64())


@pytest.mark.parametrize(
    "values", [["aB3x", "Ab3X"], ["New York", "New  York"], ["Acme Ltd", "Acme Ltd."]]
)
def test_values_that_may_be_one_stop_the_split_and_are_named(project, values):
    project.write_data(client=[*values, "other"])
    project.configure({"each": "client"})
    assert (project.build(), project.status) == ([], 2)
    assert all(repr(value) in project.failures["d-{client}"] for value in values)
    assert not any(value in project.index for value in values)


def test_a_report_knows_only_its_own_rows(project):
    project.write_data(client=["A", "B"], state=["open", "open", "open", "void"])
    with (project.folder / "d.csv").open("a") as file:
        file.write("SECRET,1,B,open\n0.5,,A,open\n")
    project.configure({"each": "client", "where": "state != 'void'", "format": "html,json"})
    project.build()
    a, b = (project.results(name)["data"] for name in ("d-A", "d-B"))
    assert (a["rows_read"], [part["rows"] for part in a["left_out"]]) == (31, [[63]])
    assert (b["rows_read"], [part["count"] for part in b["left_out"]]) == (31, [15, 1])
    page = html.unescape((project.out / "d-A.html").read_text(encoding="utf-8"))
    assert "SECRET" not in page
    assert "client == 'A'" in page


@pytest.mark.parametrize("values", [["007", "7"], ["$5", "$6.50"], ["31/01/2025", "01/02/2025"]])
def test_a_levels_command_repeats_its_report(project, values, monkeypatch):
    project.write_data(client=values)
    (project.folder / project.short_layout() / "report.html").write_text(
        "{% for s in report.sections %}{% for b in s.blocks if b.kind == 'text' %}"
        "{{ b.text }}\n{% endfor %}{% endfor %}"
    )
    project.configure(
        {"each": "client", "format": "html,json"}, templates="looks", sections="review"
    )
    name = project.build()[0]
    page = html.unescape((project.out / f"{name}.html").read_text(encoding="utf-8"))
    monkeypatch.chdir(project.folder)
    arguments = shlex.split(re.search("(?m)^fitreport (d.csv .*)", page)[1])
    assert main([*arguments, "--format", "json", "-o", "out", "--name", "again"]) == 0
    assert project.results("again")["model"] == project.results(name)["model"]


def test_a_column_that_an_expression_defines_can_split(project):
    project.write_data(code=[1, 2, 3])
    project.configure({"each": "odd", "also": ["odd = code % 2"]})
    project.build()
    assert set(project.failures) == {"d-0", "d-1"}  # split, though then it has nothing to fit
