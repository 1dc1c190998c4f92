"""Failing reports, dying processes, full disks, rival builds and bare surroundings."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from functools import partial

import filelock
import pytest

from fitreport import InputError
from fitreport.build.fate import Failure
from fitreport.build.making.workers import LocalRunner, Workers

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits or terminals")

# Stops between putting a report in place and putting the state in place.
PAUSE_BEFORE_STATE = """
import pathlib, time
replace = pathlib.Path.replace
def pause(draft, path):
    if path.name == "state.json":
        print("paused", flush=True)
        time.sleep(100)
    return replace(draft, path)
pathlib.Path.replace = pause
"""


def test_a_failed_report_keeps_its_files_and_stops_no_other(project):
    project.write_data("e.csv")
    project.configure({}, {"data": "e.csv"})
    project.build()
    good = project.results()
    (project.folder / "d.csv").write_text("x,<b>z\n1,2\n3,4\n")
    project.write_data("e.csv", rows=70)
    assert (project.build(), project.status) == (["e"], 2)
    assert project.results() == good
    for shown in ("Failed", "no column &#39;y&#39;", good["summary"][0][:-1], 'href="d.json"'):
        assert shown in project.index
    assert "<b>" not in project.index


def test_the_exit_status_is_the_lowest_and_a_skipped_warning_still_counts(project):
    project.write_data(curve=2)
    project.configure({"fail_on_warning": True})
    assert (project.build(), project.status) == (["d"], 4)
    assert (project.build(), project.status) == ([], 4)
    project.configure({"fail_on_warning": True}, {"data": "none.csv"})
    assert (project.build(), project.status) == ([], 2)
    assert str(project.folder) not in project.index


def test_a_worker_that_dies_costs_only_its_own_job():
    jobs = [os.getpid, os.getpid, partial(os._exit, 9), partial(int, "x"), os.getpid]
    with contextlib.closing(LocalRunner(1)) as runner:
        results = dict(runner.run(jobs))
    assert results[0] == results[1] != results[4]
    assert isinstance(results[4], int)
    assert (results[2].status, results[3].status) == (1, 1)
    assert "status 9" in results[2].message
    assert "ValueError" in results[3].trace


def test_a_job_that_hangs_is_ended():
    with contextlib.closing(Workers({}, seconds=0.2)) as workers:
        assert isinstance(workers.attempt(partial(time.sleep, 100)), Failure)


def test_a_killed_build_leaves_whole_files_and_the_next_finishes_the_job(project):
    project.configure({"name": "a"}, {"name": "b"})
    project.build()
    project.write_data(slope=3, rows=70)
    victim = project.start("--jobs", "1", before=PAUSE_BEFORE_STATE)
    assert victim.stdout.readline() == "paused\n"
    victim.kill()
    # Its worker shares this pipe, so the end of the output means that it has gone too.
    assert victim.communicate(timeout=60)[0] == ""
    assert [project.results(name)["model"]["n"] for name in "ab"] == [70, 60]
    assert list(project.out.rglob("*-draft"))
    assert project.build() == ["a", "b"]
    assert project.results("a")["changes"]["material"] is True
    assert not list(project.out.rglob("*-draft"))


@posix_only
def test_a_full_disk_changes_nothing_and_is_reported(project, serve):
    inbox = serve()
    project.configure({}, notify="ops@example.com")
    project.build()
    before = project.files()
    project.write_data(rows=70)
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    assert project.run(before=no_room, PYTHONDONTWRITEBYTECODE="1") == 2
    assert "Traceback" not in project.log
    assert project.files() == before
    assert "Cannot write" in inbox.last_text
    assert project.build() == ["d"]


def test_two_builds_take_turns(project):
    project.state.parent.mkdir(parents=True)
    with filelock.FileLock(project.state.with_name("lock")):
        rivals = [project.start(), project.start()]
        assert all("Waiting" in rival.stdout.readline() for rival in rivals)
    endings = sorted(rival.communicate(timeout=60)[0].splitlines()[-1][:7] for rival in rivals)
    assert endings == ["0 built", "1 built"]
    assert [rival.returncode for rival in rivals] == [0, 0]


def test_it_needs_no_display_terminal_home_or_locale(project, monkeypatch):
    for name in ("DISPLAY", "TERM", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "LANG"):
        monkeypatch.delenv(name, raising=False)
    project.configure({"name": "café", "format": "pdf,json"}, templates=project.short_layout())
    unwritable = project.toml / "home"  # beneath a file, which stops even root
    (scratch := project.folder / "tmp").mkdir()
    assert project.run(HOME=str(unwritable), LC_ALL="C", TMPDIR=str(scratch)) == 0
    assert list(scratch.iterdir()) == []
    assert project.log.startswith("Built café: "), project.log
    assert "\x1b" not in project.log
    assert (project.out / "café.pdf").read_bytes().startswith(b"%PDF")


@posix_only
def test_it_works_with_its_standard_streams_closed(project):
    command = [sys.executable, "-m", "fitreport", "build", project.toml]
    assert subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *command]).returncode == 0
    assert project.results()["model"]["n"] == 60


@posix_only
def test_a_terminal_gets_a_progress_bar(project):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "fitreport", "build", str(project.toml)]
    environment, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reader:  # noqa: PTH123
            while chunk := reader.read(4_096):
                shown += chunk
    assert b"0/1" in shown
    assert b"Built d" in shown


def test_someone_elses_index_is_left_alone(project):
    project.out.mkdir()
    (project.out / "index.html").write_text("<body>My site")
    with pytest.raises(InputError, match="not written by fitreport"):
        project.build()
    assert project.index == "My site"


@pytest.mark.parametrize("name", ["d.json", "index.html"])
def test_a_users_page_is_left_alone_even_where_ours_was(project, name):
    project.configure({}, {"name": "other"})
    project.build()
    (project.out / name).write_text("Mine")
    project.write_data(rows=70)
    assert "other" in project.build()
    assert (project.status, (project.out / name).read_text()) == (2, "Mine")


def test_its_own_pages_are_known_without_the_state_or_the_generator_tag(project):
    project.configure({"format": "html,pdf,json"}, templates=project.short_layout())
    (project.folder / "looks" / "index.html").write_text("{{ rows | length }}")
    project.build()
    shutil.rmtree(project.state.parent)
    assert (project.build(), project.status) == (["d"], 0)
    assert "Replaced the earlier d.html, d.pdf, d.json" in project.log


def test_an_invalid_fixed_time_stops_the_build_and_is_told(project, serve, monkeypatch):
    inbox = serve()
    project.configure({}, notify="ops@example.com")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    with pytest.raises(InputError, match="SOURCE_DATE_EPOCH"):
        project.build()
    assert "SOURCE_DATE_EPOCH" in inbox.last_text


def test_a_broken_index_template_is_reported_and_the_index_still_written(project):
    project.configure({}, templates=project.short_layout())
    (project.folder / "looks" / "index.html").write_text("{{ nonsense }}")
    assert (project.build(), project.status) == (["d"], 2)
    assert "nonsense" in project.log
    assert 'href="d.json"' in project.index
