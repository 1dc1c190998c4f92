"""What is made again, what is skipped, and what the state file may suffer."""

import json
import os
import shutil
from pathlib import Path

import pytest

from building.project import Project
from fitreport.build.stored import freshness

HEAVY = ("numpy", "pandas", "matplotlib", "weasyprint", "pyarrow", "jinja2", "distributed")


def test_a_build_with_nothing_to_do_writes_nothing_and_loads_nothing_heavy(project):
    project.write_data(region=["N", "S"])
    project.configure({}, {"each": "region"})
    project.build()
    published = [path for path in project.files() if path.name != "lock"]
    written = [path.stat().st_mtime_ns for path in published]
    os.utime(project.folder / "d.csv")
    forbid = f"import sys, subprocess; sys.modules |= dict.fromkeys({HEAVY}); del subprocess.Popen"
    assert project.run(before=forbid) == 0, project.log
    assert "0 built, 3 unchanged, 0 failed" in project.log
    assert [path.stat().st_mtime_ns for path in published] == written


def test_data_is_judged_by_content_and_not_by_size_or_date(project):
    data = project.folder / "d.csv"
    project.build()
    status = data.stat()
    data.write_bytes(data.read_bytes().replace(b"1", b"2", 1))
    os.utime(data, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert project.build() == ["d"]


def test_only_the_report_whose_options_changed_is_made(project):
    project.configure({"name": "a"}, {"name": "b"})
    project.build()
    project.configure({"name": "a", "notify": "a@example.com"}, {"name": "b", "confidence": 0.9})
    assert project.build() == ["b"]
    assert project.build(force=True) == ["a", "b"]


@pytest.mark.parametrize("changed", ["looks/parts/footer.html", "logo.svg"])
def test_templates_and_the_logo_count(project, changed):
    (project.folder / "looks" / "parts").mkdir(parents=True)
    project.configure({"templates": "looks", "logo": "logo.svg"})
    for content in ("<svg/>", "<svg></svg>"):
        (project.folder / changed).write_text(content)
        assert project.build() == ["d"]
        assert project.build() == []


def test_the_version_counts(project, monkeypatch):
    project.build()
    monkeypatch.setattr(freshness, "__version__", "99")
    assert project.build() == ["d"]


def test_files_that_were_lost_or_altered_are_made_again(project):
    project.build()
    (project.out / "d.json").write_bytes((project.out / "d.json").read_bytes()[:100])
    assert project.build() == ["d"]
    (project.out / "d.json").unlink()
    assert project.build() == ["d"]
    (project.out / "index.html").unlink()
    assert project.build() == []
    assert "d.json" in project.index


def test_moving_the_project_costs_nothing(project, tmp_path_factory):
    project.build()
    moved = shutil.copytree(project.folder, tmp_path_factory.mktemp("new") / "place")
    assert Project(moved, project.runner, project.clock).build() == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda good: b"",
        lambda good: good[:-30],
        lambda good: b"\xff\x00" * 9,
        lambda good: b"null",
        lambda good: b'{"format": 1, "reports": 3}',
        lambda good: good.replace(b'"rows_used": 60', b'"rows_used": "x"'),
        lambda good: good.replace(b'"format": 1', b'"format": 99'),
    ],
)
def test_a_damaged_state_costs_one_rebuild(project, damage):
    project.build()
    project.state.write_bytes(damage(project.state.read_bytes()))
    assert (project.build(), project.status) == (["d"], 0)
    assert project.build() == []
    assert json.loads(project.state.read_bytes())["format"] == 1


def test_a_state_of_format_1_still_opens(project, serve):
    """The fixture is never regenerated: it stands for the files that users have."""
    inbox = serve()
    project.state.parent.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("state-1.json"), project.state)
    project.write_data(rows=62)
    email = ["a@example.com", "new@example.com"]
    project.configure({"email": email, "email_when": "changed"}, templates=project.short_layout())
    project.build()
    assert "rose from 60 to 62" in project.results()["changes"]["notes"][0]
    assert inbox.recipients == [["new@example.com"]]
