"""A stored letter and a comparison belong to the source and the selection that made them."""

import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from fitreport import __version__
from fitreport.build.stored.state import read_state

A, B = "a@example.com", "b@example.com"


@pytest.mark.parametrize(
    "other", [{"data": "b.csv"}, {"data": "b/d.csv"}, {"where": "client == 'B'"}], ids=str
)
def test_a_name_that_passes_to_another_client_takes_nothing_along(project, serve, other):
    inbox = serve()
    project.write_data(client=["A"])
    keys = {"name": "r", "templates": project.short_layout()}
    project.configure({"email": A, **keys})
    project.build()
    project.configure({"email": [A, B], **keys, **other})
    assert (project.build(), project.status, inbox.recipients) == ([], 2, [[A]])
    assert "Higher x" not in project.index
    assert "r.json" not in project.index
    project.write_data(other.get("data", "d.csv"), slope=-7, client=["B"])
    assert project.build() == ["r"]
    assert project.results("r")["changes"] is None
    assert inbox.recipients == [[A], [A, B]]
    assert "Since" not in inbox.last_text


def test_a_letter_made_under_other_options_is_not_sent(project, serve):
    inbox = serve()
    project.configure({"email": A}, templates=project.short_layout())
    project.build()
    project.configure({"email": [A, B], "y": "not there yet"}, templates=project.short_layout())
    project.build()
    assert inbox.recipients == [[A]]


def test_two_files_cannot_share_a_name_in_one_folder(project, serve):
    inbox = serve()
    project.write_data("b.csv", slope=-7)
    project.configure({"name": "r", "email": A}, templates=project.short_layout())
    project.build()
    first, results = project.toml, project.results("r")
    project.toml = first.with_name("b.toml")
    project.configure({"name": "r", "data": "b.csv", "email": B}, templates="looks")
    assert project.build() == []
    assert "is taken by" in project.failures["r"]
    assert (project.results("r"), inbox.recipients) == (results, [[A]])
    first.unlink()
    assert project.build() == ["r"]
    assert project.results("r")["changes"] is None


def test_a_renamed_file_keeps_its_reports(project):
    project.build()
    project.toml = project.toml.rename(project.toml.with_name("new.toml"))
    assert (project.build(), project.status) == ([], 0)


@pytest.fixture
def upgraded(project, serve):
    """The archive is a build by release 0.1.0, mailed to A, and is never regenerated."""
    with zipfile.ZipFile(Path(__file__).with_name("built-by-0.1.0.zip")) as archive:
        archive.extractall(project.folder)
    return serve()


def test_an_upgrade_mails_nothing_again_and_keeps_its_comparisons(project, upgraded):
    assert (project.build(), project.status) == (["d", "d-007", "d-8"], 0)
    for name in ("d", "d-007", "d-8"):
        assert "have not changed" in project.results(name)["changes"]["notes"][0]
    assert upgraded.received == []


@pytest.mark.parametrize(("release", "mails"), [("an earlier one", 1), (__version__, 2)])
def test_other_digits_from_another_release_are_not_mailed(project, serve, release, mails):
    inbox = serve()
    project.configure({"email": A}, templates=project.short_layout())
    project.build()
    state = read_state(project.out)
    record = state.reports["d"]
    earlier = replace(record.snapshot, digest="of other numbers")
    state.reports["d"] = replace(record, snapshot=earlier, release=release)
    project.state.write_bytes(state.to_bytes())
    project.build(force=True)
    assert len(inbox.received) == mails


@pytest.mark.parametrize("keys", [{"email": B}, {"email": [A, B], "data": "b.csv"}], ids=str)
def test_an_upgrade_gives_no_record_to_another_client(project, upgraded, keys):
    project.write_data(keys.get("data", "d.csv"), slope=-7)
    project.configure({"name": "d", "format": "html,json", **keys}, templates="looks")
    assert project.build() == ["d"]
    assert project.results()["changes"] is None


def test_an_upgrade_does_not_compare_a_value_with_a_merged_report(project, upgraded):
    project.write_data(client=["007", "7"])
    project.build()
    assert [project.results(name)["changes"] for name in ("d-007", "d-7")] == [None, None]
