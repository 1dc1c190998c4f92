import pytest

from fitreport.read.load import load
from fitreport.spec import Spec


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes files, given as name: text or bytes, into the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path

    return write


@pytest.fixture
def read():
    return lambda data, **options: load(data, Spec.of(options))
