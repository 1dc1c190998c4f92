"""Data that is still being written."""

import itertools
import sys

import pytest

from fitreport.build.gathering import settling
from fitreport.limits import MAX_SETTLING_SECONDS


@pytest.fixture
def export(project, monkeypatch):
    """Writes the table's first 100 rows, and gives a function that adds 100 more."""
    monkeypatch.setattr(settling, "MAX_SETTLING_SECONDS", 10)
    project.write_data(rows=500)
    path = project.folder / "d.csv"
    header, *rows = path.read_text().splitlines(keepends=True)
    chunks = itertools.cycle("".join(rows[at : at + 100]) for at in range(0, 500, 100))
    path.write_text(header)

    def more():
        with path.open("a") as file:
            file.write(next(chunks))
        project.date("d.csv", 0)

    more()
    return more


def test_a_build_waits_for_the_last_row(project, export):
    project.clock.meanwhile = (step % 5 == 4 and export() for step in range(20))
    assert project.build() == ["d"]
    assert project.results()["model"]["n"] == 500
    assert "Waiting" in project.log


@pytest.mark.parametrize("keys", [{}, {"each": "x"}], ids=str)
def test_a_file_that_never_settles_fails_and_is_told(project, export, serve, keys):
    inbox = serve()
    project.write_data("e.csv")
    project.configure({"email": "a@example.com", **keys}, {"data": "e.csv"}, notify="o@example.com")
    project.clock.meanwhile = (export() for _ in itertools.count())
    assert (project.build(), project.status) == (["e"], 2)
    assert inbox.recipients == [["o@example.com"]]
    assert "still being written" in inbox.last_text


def test_a_writer_that_resumes_during_the_work_is_noticed(project, export):
    class Interrupted:
        def run(self, jobs):
            for result in project.runner.run(jobs):
                export()
                yield result

    assert project.build(runner=Interrupted()) == []
    assert "still being written" in project.failures["d"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_stalled_writer_counts_until_its_file_has_long_been_still(project, export):
    with (project.folder / "d.csv").open("a"):
        assert project.build() == []
        project.clock.now += 10 * MAX_SETTLING_SECONDS
        assert project.build() == ["d"]


def test_data_that_was_built_before_is_not_waited_for(project):
    project.build()
    project.date("d.csv", 0)
    before = project.clock.now
    assert (project.build(), project.clock.now) == ([], before)
