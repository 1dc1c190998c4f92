"""The same jobs on a real Dask cluster on this machine."""

import contextlib
import os
from functools import partial

import pytest
from mail.server import free_port

from fitreport.build.making.cluster import ClusterRunner
from fitreport.cli import main
from fitreport.clock import report_time

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    quiet = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options, **quiet) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_gives_the_same_files(project, address, monkeypatch, capsys):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    project.configure({}, {"data": "none.csv"})
    project.build()
    local = (project.out / "d.json").read_bytes()
    project.state.unlink()
    assert main(["build", str(project.toml), "--scheduler", address]) == 2
    assert "1 built, 0 unchanged, 1 failed" in capsys.readouterr().out
    assert (project.out / "d.json").read_bytes() == local


def test_a_cluster_takes_the_date_from_the_build(address, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    with contextlib.closing(ClusterRunner(address)) as runner:
        assert dict(runner.run([report_time]))[0].timestamp() == 1_700_000_000


def test_a_crash_on_the_cluster_costs_only_its_own_job(address):
    with contextlib.closing(ClusterRunner(address)) as runner:
        results = dict(runner.run([partial(os._exit, 9), *[partial(abs, -1)] * 3]))
    assert "died" in results.pop(0).message
    assert results == {1: 1, 2: 1, 3: 1}


@pytest.mark.parametrize("template", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}"])
def test_a_scheduler_that_is_not_there_fails_the_reports_plainly(project, template):
    with contextlib.closing(ClusterRunner(template.format(free_port()), 0.2)) as runner:
        assert project.build(runner=runner) == []
    assert "Check --scheduler" in project.failures["d"]
