"""Ways to put a table in a file and load it."""

import pytest

from fitreport.read.load import load
from fitreport.spec import Spec


@pytest.fixture
def read(tmp_path):
    """Loads text or bytes from a file, with keywords as options."""

    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, Spec.of(options))

    return read
