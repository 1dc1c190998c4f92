"""What the index shows, and what neither it nor a notice gives away."""

import html

import numpy as np
import pytest

from fitreport import InputError
from fitreport.build.fate import Failure
from fitreport.build.telling.disclosure import told

SECRETS = ["SECRET one", "SECRET two", "SECRET three"]


def test_failures_are_told_by_their_kind_and_not_in_their_own_words(
    project, serve, tmp_path_factory
):
    inbox = serve()
    elsewhere = tmp_path_factory.mktemp("SECRET")
    project.write_data(who=SECRETS, flat=[1])
    project.write_data("SECRET folder/a.csv")
    cases = [
        ({"y": "who"}, "holds text where numbers are needed: 'who'"),
        ({"x": "log(who)"}, "holds text where numbers are needed: 'who'"),
        ({"x": "flat"}, "same value in every row: 'flat'"),
        ({"x": "whom"}, "has no column 'whom'"),
        ({"where": "who == 'SECRET four'"}, "matches no row: 'who'"),
        ({"x": "who", "predict": "who=SECRET four"}, "cannot be used: 'who'"),
        ({"data": str(elsewhere / "none.csv")}, "'none.csv' is not there"),
        ({"data": "SECRET folder/b.csv"}, "'b.csv' is not there"),
        ({"data": str(elsewhere / "*.csv")}, "No data file matches"),
        ({"logo": str(elsewhere / "a.png"), "format": "html"}, "the logo cannot be used"),
        ({"output": "d.csv/SECRET"}, "Cannot write"),
    ]
    reports = [{"name": f"r{number}", **keys} for number, (keys, _) in enumerate(cases)]
    project.configure(*reports, notify="ops@example.com")
    assert project.build() == []
    ((_, notice),) = inbox.received
    for text in (html.unescape(project.index), f"{notice['Subject']} {inbox.last_text}"):
        assert [said for _, said in cases if said not in text] == []
        assert "SECRET" not in text
        assert str(project.folder.parent) not in text
    assert b"SECRET" not in project.state.read_bytes()
    assert "SECRET one" in project.failures["r0"]


@pytest.mark.parametrize("error", [InputError, KeyError])
def test_a_message_that_nobody_foresaw_gives_nothing_away(error):
    assert "SECRET" not in told(Failure.of(error("'SECRET' in /home/SECRET is {odd}.")))


def test_a_notice_about_the_whole_build_names_no_folder(project, serve):
    inbox = serve()
    project.configure({}, templates=project.short_layout(), notify="ops@example.com")
    (project.folder / "looks" / "index.html").write_text("{{ nonsense }}")
    project.build()
    assert "template" in inbox.last_text
    assert str(project.folder) not in inbox.last_text


def test_changes_name_no_level(project):
    project.configure({"x": ["x", "who"]})
    for values in (SECRETS[:2], SECRETS):
        project.write_data(who=values)
        project.build()
    assert "gained the term who[SECRET three]" in project.results()["changes"]["notes"][0]
    assert "gained the term who[…]" in project.index
    assert "SECRET" not in project.index


def test_a_report_that_changed_still_counts_as_warning(project):
    project.write_data("e.csv", curve=2)
    project.configure({}, {"data": "e.csv"}, as_typed=True)
    project.build()
    project.write_data(curve=2)
    project.build()
    assert "Warning: 2 · Changed: 1" in project.index


def test_a_flaw_that_the_answer_allows_for_is_no_warning(project):
    project.write_data(curve=2)
    project.build()
    assert project.results()["checks"]["linearity"]["handled"]
    assert "OK: 1" in project.index


def test_a_flaw_that_only_the_answer_has_is_a_warning(project):
    x = np.arange(12.0) * 5 % 12
    y = 20 + 9 * np.sin(x / 12 * 6.3) + 0.3 * np.cos(x * x)
    project.write_data(rows=12, x=list(x), y=list(y), w=[1, 0, 0, 1, 1])
    project.configure({"name": "d", "data": "d.csv", "y": "y", "x": ["x", "w"]})
    project.build()
    assert project.results()["checks"]["sample_size"]["status"] == "pass"
    assert "Checks that warn: Amount of data" in project.index


def test_a_reversal_is_not_ok(project):
    from_groups = [(g, i % 7 - 3, (i * 5) % 11 / 5) for g in range(6) for i in range(30)]
    rows = [f"{3 * g + dx},{6 * g - dx + noise},g{g}\n" for g, dx, noise in from_groups]
    (project.folder / "d.csv").write_text("".join(["x,y,group\n", *rows]))
    project.build()
    assert project.results()["groups"][0]["reversal"]
    assert "Warning: 1" in project.index
    assert "reverses within groups" in project.index
    assert "status-pass" not in project.index


def test_a_built_report_links_back_to_the_index(project):
    project.configure({"name": "a", "format": "html", "output": "out/north east"})
    project.build()
    assert '<a href="../index.html" rel="index">' in (project.out / "north east/a.html").read_text()
