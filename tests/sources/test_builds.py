"""Every kind of source in a nightly build."""

import contextlib
import sqlite3

import pandas as pd
import pytest
from building.conftest import project, runner  # noqa: F401
from building.project import HOUR

from sources.servers import postgres, postgres_url, web  # noqa: F401


def test_a_glob_is_one_report_when_stacked(project):
    project.write_data("in/a.csv")
    project.write_data("in/b.csv", rows=30, slope=2.1)
    project.configure(
        {"data": "in/*.csv"},
        {"data": "in/*.csv", "stack": True},
        {"data": "in", "name": "folder"},
        {"data": ["in/b.csv", "d.csv"], "name": "list"},
    )
    assert project.build() == ["a", "b", "in", "folder", "list"]
    assert [project.results(name)["model"]["n"] for name in ("a", "in", "list")] == [60, 90, 90]
    assert project.build() == []
    project.write_data("in/c.csv", rows=20, slope=2.2)
    assert project.build() == ["c", "in", "folder"]
    assert project.results("in")["changes"]["material"]
    before = project.results("in")
    (project.folder / "in/d.csv").write_text("p,q\n1,2\n")
    project.build()
    assert "'d.csv' does not fit" in project.failures["in"] and "does not fit" in project.index
    assert project.results("in") == before


def test_a_stack_waits_for_files_that_are_still_arriving(project):
    def arriving():
        project.write_data("in/b.csv", rows=30, slope=2.1)
        project.date("in/b.csv", 0)
        yield

    project.write_data("in/a.csv")
    project.date("in/a.csv", 0)
    project.clock.meanwhile = arriving()
    project.configure({"data": "in"})
    assert (project.build(), project.results("in")["model"]["n"]) == (["in"], 90)


def test_a_glob_of_json_passes_over_the_reports(project):
    pd.read_csv(project.folder / "d.csv").to_json(project.folder / "e.json", orient="records")
    project.date("e.json", HOUR)
    project.configure({"data": "**/*.json", "name": "r"})
    assert (project.build(), project.build(), project.failures) == (["r-e"], [], {})


def test_a_report_of_each_names_no_other_s_file(project):
    for client in ("acme", "zenith"):
        project.write_data(f"{client}.csv", client=[client])
    path = project.folder / "zenith.csv"
    path.write_text(f"Title\n\n{path.read_text()}1,2,3,4\n")
    project.configure({"data": ["acme.csv", "zenith.csv"], "each": "client", "format": "html,json"})
    assert project.build() == ["stacked-acme", "stacked-zenith"]
    assert not any(b"zenith" in path.read_bytes() for path in project.out.glob("stacked-acme.*"))
    assert project.results("stacked-zenith")["data"]["left_out"][0]["rows"] == [64]


def test_a_download_is_fetched_once_and_skipped_by_its_content(project, web):
    project.write_data(g=["a", "b"])
    server = web({"/d.csv": (project.folder / "d.csv").read_bytes()})
    url = f"{server.url.replace('//', '//me:hunter2@')}/d.csv?token=hunter2"
    project.configure({}, {"each": "g", "name": "by"}, data=url)
    assert (project.build(), len(server.requests)) == (["d", "by-a", "by-b"], 1)
    project.configure({}, data=url.replace("hunter2", "hunter3"))
    assert project.build() == []
    project.write_data(rows=90, g=["a", "b"])
    server.pages["/d.csv"] = (project.folder / "d.csv").read_bytes()
    assert project.build() == ["d"] and project.results()["changes"]["material"]
    assert not any(b"hunter" in data for data in project.files().values())


def test_a_cluster_s_workers_are_handed_what_was_fetched(project, web, monkeypatch):
    server = web({"/d.csv": (project.folder / "d.csv").read_bytes()})
    monkeypatch.setattr(project.runner, "is_local", False)
    project.configure({"data": f"{server.url}/d.csv"})
    assert (project.build(), len(server.requests)) == (["d"], 1)


def test_another_query_string_is_another_source(project, web):
    server = web({})
    for client, rows in (("a", 60), ("b", 90)):
        project.write_data(rows=rows)
        server.pages["/d.csv"] = (project.folder / "d.csv").read_bytes()
        project.configure({"data": f"{server.url}/d.csv?client={client}"})
        assert project.build() == ["d"] and project.results()["changes"] is None


@pytest.mark.parametrize(
    ("page", "told"),
    [
        (lambda h: h.answer(status=503), "download of &#39;FEED&#39; failed"),
        (lambda h: h.server.ended.wait(), "time limit"),
        (lambda h: h.answer(b"x,y\n1,2\n2,3\n3,5\n4,4\n", Content_Length=999), "cut off"),
        (b"x,y\n", "is empty"),
        (None, "is not set"),
    ],
)
def test_a_failing_source_keeps_the_last_good_files(project, web, monkeypatch, page, told):
    server = web({"/d": (project.folder / "d.csv").read_bytes()})
    monkeypatch.setenv("FEED", f"{server.url}/d?token=hunter2")
    project.configure({"data": "env:FEED"})
    assert project.build() == ["FEED"]
    before, server.pages["/d"] = project.results("FEED"), page
    if page is None:
        monkeypatch.delenv("FEED")
    project.configure({"data": "env:FEED", "timeout": 0.2 if told == "time limit" else 60}, {})
    assert (project.build(), project.status, list(project.failures)) == (["d"], 2, ["FEED"])
    assert project.results("FEED") == before
    assert told in project.index and "FEED.json" in project.index
    assert "hunter2" not in project.index + project.log + project.failures["FEED"]


def test_sqlite_is_judged_by_the_rows_that_are_asked_for(project):
    with contextlib.closing(sqlite3.connect(project.folder / "d.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")  # so that changes do not reach the file itself
        pd.read_csv(project.folder / "d.csv").to_sql("sales", db, index=False)
        project.configure(
            {"table": "sales"}, {"query": "SELECT * FROM sales", "name": "q"}, data="d.db"
        )
        assert project.build() == ["d", "q"]
        db.execute("CREATE TABLE other (n)")
        assert project.build() == []
        db.execute("DELETE FROM sales WHERE rowid > 30")
        assert (project.build(), project.results()["model"]["n"]) == (["d", "q"], 30)


def test_postgres_is_skipped_by_content_and_shows_no_password(project, postgres):
    project.configure({"data": postgres.url, "table": "sales", "format": "html,json"})
    assert project.build() == ["sales"]
    postgres.run("UPDATE sales SET y = y WHERE id < 9")
    assert project.build() == []
    postgres.run("DELETE FROM sales WHERE id > 30")
    assert project.build() == ["sales"] and project.results("sales")["changes"]["material"]
    wrong = postgres.url.replace("only-for-tests", "only-for-tests-2")
    project.configure({"data": wrong, "table": "sales", "format": "html,json"})
    assert project.build() == [] and "cannot be reached" in project.index
    assert "authentication failed" in project.failures["sales"] and "sales.html" in project.index
    everything = b"".join([*project.files().values(), project.failures["sales"].encode()])
    assert b"only-for-tests" not in everything and b"search_path" not in everything
