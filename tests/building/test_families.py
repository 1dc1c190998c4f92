"""A report for each file of a glob, and for each level of a column."""

import re
from urllib.parse import unquote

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
