import contextlib

import pytest
from mail.server import configure, serve  # noqa: F401

from building.project import Clock, Project
from fitreport.build.gathering import settling
from fitreport.build.making.workers import LocalRunner
from fitreport.build.stored import freshness


@pytest.fixture(scope="session")
def runner():
    """One warm worker for most tests, since starting it takes longer than they do."""
    with contextlib.closing(LocalRunner(1)) as runner:
        yield runner


@pytest.fixture
def project(tmp_path, runner, monkeypatch):
    clock = Clock()
    for module in (freshness, settling):
        monkeypatch.setattr(module, "time", clock)
    return Project(tmp_path, runner, clock)
