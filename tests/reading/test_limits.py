"""Files past the limits are refused with a message, in a process with little memory and time."""

import gzip
import subprocess
import sys

import openpyxl
import pytest

from fitreport.errors import InputError
from fitreport.limits import MAX_BYTES, MAX_CELL_BYTES, MAX_COLUMNS
from fitreport.read import sizes
from fitreport.read.formats import readers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are set as on Linux")

CAPPED_LOAD = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (1_800_000_000,) * 2)
from fitreport.read.load import load
from fitreport.errors import InputError
from fitreport.spec import Spec
for path in sys.argv[1:]:
    try:
        load(path, Spec())
    except InputError as error:
        print(error)
"""


def test_oversized_files_are_refused_under_a_cap(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    member = gzip.compress(b"1,2\n" * 5_000_000)
    (tmp_path / "packed.gz").write_bytes(member * (MAX_BYTES // 20_000_000 + 1))
    (tmp_path / "wide.csv").write_text(("1," * MAX_COLUMNS + "1\n") * 3)
    (tmp_path / "blank.csv").write_text("a," * 9_999 + "a\n" + "\n" * 1_000_000)
    (tmp_path / "cell.csv").write_text(f"a,b\n1,2\n3,{'x' * (MAX_CELL_BYTES + 1)}\n")
    (tmp_path / "line.csv").write_text(f"a,b\n1,2\n3,{'x' * (20 * MAX_CELL_BYTES)}\n")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD9000"] = 1
    book.save(tmp_path / "far.xlsx")
    causes = {
        "huge.csv": "bytes",
        "packed.gz": "unpacked",
        "wide.csv": "columns",
        "blank.csv": "cells",
        "cell.csv": "on line 3",
        "line.csv": "cell longer",
        "far.xlsx": "outside the table",
    }
    command = [sys.executable, "-c", CAPPED_LOAD, *causes]
    messages = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    for message, cause in zip(messages, causes.values(), strict=True):
        assert "limit" in message and cause in message


def test_a_cell_at_the_limit_is_read(read):
    table = read(f"a,b\n1,y\n3,{'x' * MAX_CELL_BYTES}\n")
    assert len(table.columns[1].levels[0]) == MAX_CELL_BYTES


def test_archives_within_archives_are_refused(read):
    data = b"a,b\n1,2\n"
    for _ in range(4):
        data = gzip.compress(data)
    with pytest.raises(InputError, match="archives"):
        read(data)


def test_rows_and_json_have_limits_of_their_own(read, monkeypatch):
    monkeypatch.setattr(sizes, "MAX_ROWS", 3)
    monkeypatch.setattr(readers, "MAX_JSON_BYTES", 10)
    assert len(read("a\n1\n2\n").lines) == 2
    with pytest.raises(InputError, match="4 rows, more than the limit of 3"):
        read("a\n1\n2\n3\n")
    with pytest.raises(InputError, match="limit of 10 bytes"):
        read('[{"a": 1}, {"a": 2}]')
