"""Any table as CSV, a workbook or Parquet."""

import csv
import datetime as dt
import io
import subprocess
import sys
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.escape import unescape

from fitreport.errors import InputError
from fitreport.output.provenance import is_ours
from fitreport.output.tabular import table_bytes

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", " =1", "＝1", "-cmd|' /C calc'!A0"]
HARMLESS = ["-5", "+1.5", "-1,5", "-2e-3", "-3%", "-", "a=b", "a; -b", "Zoë 東京", 'a,"b"\n- c']
NOON = dt.datetime(2024, 2, 29, 12, 30)
# A column, and its first cell in a CSV and in a workbook. The second cell is empty.
KINDS = [
    (pa.array([0.1 + 0.2, np.nan]), "0.30000000000000004", 0.1 + 0.2),
    (pa.array([1e-300, None]), "1e-300", 1e-300),
    (pa.array([0.1, None], pa.float32()), "0.1", 0.1),
    (pa.array([np.inf, None]), "inf", "inf"),
    (pa.array([-7, None]), "-7", -7),
    (pa.array([2**63 - 1, None]), str(2**63 - 1), str(2**63 - 1)),
    (pa.array([Decimal("1.10"), None]), "1.10", 1.1),
    (pa.array([True, None]), "true", True),
    (pa.array(["007", None]), "007", "007"),
    (pa.array(["=a", None]).dictionary_encode(), "'=a", "=a"),
    (pa.array(["=a", None], pa.string_view()), "'=a", "=a"),
    (pa.array([NOON.date(), None]), "2024-02-29", dt.datetime(2024, 2, 29)),
    (pa.array([dt.date(1871, 1, 1), None]), "1871-01-01", "1871-01-01"),
    (pa.array([dt.datetime(2024, 1, 2), None]), "2024-01-02", dt.datetime(2024, 1, 2)),
    (pa.array([NOON, None], pa.timestamp("ns")), "2024-02-29 12:30:00", NOON),
    (
        pa.array([NOON, None], pa.timestamp("us", "+01:00")),
        "2024-02-29 13:30:00+0100",
        NOON.replace(hour=13),
    ),
    (pa.array([dt.timedelta(hours=36), None]), "1.5", 1.5),
    (pa.array([[1, 2], None]), "[1, 2]", "[1, 2]"),
]


def csv_rows(table):
    content = table_bytes(table, "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheet(table):
    return openpyxl.load_workbook(io.BytesIO(table_bytes(table, "xlsx")))["Rows"]


def test_every_kind_of_column_keeps_its_values():
    columns, in_csv, in_sheet = zip(*KINDS, strict=True)
    table = pa.Table.from_arrays(list(columns), ["same"] * len(KINDS))
    assert csv_rows(table) == [table.column_names, list(in_csv), [""] * len(KINDS)]
    assert list(sheet(table).values) == [tuple(table.column_names), in_sheet]
    assert csv_rows(table.slice(0, 0)) == [table.column_names]
    assert sheet(table.slice(0, 0)).max_row == 1
    stored = pq.read_table(io.BytesIO(table_bytes(table, "parquet")))
    assert stored.column_names[:3] == ["same", "same (2)", "same (3)"]
    assert stored["same"].to_pylist() == [0.1 + 0.2, None]


def test_text_never_becomes_a_formula():
    table = pa.table({"=name": [*FORMULAS, *HARMLESS, "a;=1+1;"]})
    guarded = ["'=name", *(f"'{text}" for text in FORMULAS), *HARMLESS, "a;'=1+1;"]
    assert [row[0] for row in csv_rows(table)] == guarded
    cells = sheet(table)["A"]
    assert [cell.value for cell in cells] == ["=name", *table[0].to_pylist()]
    assert {cell.data_type for cell in cells} == {"s"}


def test_a_workbook_takes_any_text():
    texts = ["a\x00b\x1bc", "<r><t>markup</t></r>", "<r>&</r>", "_x0041_", "https://example.com"]
    cells = sheet(pa.table({"text": [*texts, "😀" * 20_000]}))["A"][1:]
    assert [unescape(cell.value) for cell in cells] == [*texts, "😀" * 16_383 + "…"]


def test_more_rows_than_a_sheet_holds_are_refused():
    with pytest.raises(InputError, match=r"holds 1,048,575 rows, and this table has 1,048,576"):
        table_bytes(pa.table({"a": pa.nulls(2**20)}), "xlsx")


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_file_is_ours_until_another_program_saves_it(kind, tmp_path):
    path = tmp_path / f"scored.{kind}"
    names = ['a "b"\nc', "predicted", "low", "high", "note"]
    path.write_bytes(table_bytes(pa.table({name: [1.5] for name in names}), kind))
    assert is_ours(path)
    if kind == "xlsx":
        openpyxl.load_workbook(path).save(path)
    elif kind == "parquet":
        pq.write_table(pq.read_table(path), path)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([names, [1.5] * 5])
    assert not is_ours(path)


def test_writing_loads_no_pandas():
    script = """
import sys, pyarrow, pyarrow.csv
from fitreport.output.tabular import table_bytes
table = pyarrow.csv.read_csv(pyarrow.BufferReader(b"a,b,c\\n=1,1.5,2024-01-01 10:00:00.5\\n"))
for kind in "csv", "xlsx", "parquet":
    table_bytes(table, kind)
sys.exit("pandas" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
