"""JSON, web pages, SPSS, Stata, SAS and Arrow."""

import datetime
import gzip
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from reading.tables import content, values
from support import line_table, results, said

from fitreport.errors import InputError
from fitreport.read.formats import json_records

FRAME = pd.DataFrame({"x": [1.5, 2.0, None], "g": ["é", "b", "b"]})
CONTENT = {"x": [1.5, 2, None], "g": ["é", "b", "b"]}
RECORDS = FRAME.to_json(orient="records", force_ascii=False)


@pytest.fixture
def read_bytes(folder, read):
    return lambda data, **options: read(folder({"data.xls": data}) / "data.xls", **options)


@pytest.mark.parametrize(
    "data",
    [
        *(FRAME.to_json(orient=shape) for shape in ("records", "columns", "split")),
        FRAME.to_json(orient="table", index=False),
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_json(orient="records", indent=2).encode("utf-16"),
        RECORDS.encode("utf-8-sig"),
        gzip.compress(RECORDS.encode()),
        json.dumps(CONTENT),
        f'{{"errors": [], "next": null, "result": {{"rows": {RECORDS}}}}}',
        FRAME.to_html(index=False),
        ("<meta charset=windows-1252>" + FRAME.to_html(index=False)).encode("cp1252"),
        "<meta charset=iso-8859-1>" + FRAME.to_html(index=False).replace("</table>", "</body>"),
    ],
    ids=range(13),
)
def test_one_table_in_many_shapes(read_bytes, data):
    assert content(read_bytes(data)) == CONTENT


def test_json_lines_keep_their_lines_and_every_kind_of_value(read_bytes, monkeypatch):
    monkeypatch.setattr(json_records, "BATCH_ROWS", 2)
    table = read_bytes(
        '{"n": 1, "v": 1.234, "at": {"city": "A\u2028a"}, "t": "2024-01-31T23:30:00-08:00"}\r\n\r\n'
        '{"n": 2, "v": 2, "at": null}\n'
        '{"n": 2.5, "v": "pending", "ok": true}\n'
        '{"v": "2,5", "ok": false, "tags": ["a"]}\n'
    )
    assert content(table) == {
        "n": [1, 2, 2.5, None],
        "v": [1.234, 2, None, 2.5],
        "at.city": ["A\u2028a", None, None, None],
        "t": ["2024-01-31 23:30", None, None, None],
        "ok": [None, None, "True", "False"],
        "tags": [None, None, None, '["a"]'],
    }
    assert (table.lines.tolist(), table.columns[1].stray) == ([1, 3, 4, 5], {4: "pending"})


def test_dates_that_json_holds_as_numbers(folder, read):
    record = {"date": 20240131, "created_at": 1706745600000, "bytes": 1706745600000, "tags": []}
    table = read(folder({"a.jsonl": json.dumps(record)}) / "a.jsonl")
    assert [*content(table).values()][:3] == [["2024-01-31"], ["2024-02-01"], [1706745600000]]


def test_long_integers_in_json_stay_apart(read_bytes):
    ids = [2**63 + 1, 2**63 + 2, 7]
    table = read_bytes(json.dumps([{"id": one} for one in ids]), categorical="id")
    assert values(table, "id") == list(map(str, ids))


def test_a_web_page_as_a_spreadsheet_shows_it(read_bytes):
    page = """<html><style>td {}</style><body><table><tr><td>Menu<td><table border=1>
      <tr><td colspan=3>Sales &amp; costs</td></tr>
      <tr><th>shop<th>net<br>sales<th>cost
      <tr><td rowspan=2>A&nbsp;1<td x:num="1234.56">1,235<td>1<span style="display:none">99</span>
      <tr><td><b>2</b>.5<td>2<script>3</script>
      <tr><td>B<td>4<sup>[1]</sup><td>3<sup>1</sup>
      <tr><td>C<td>5<td>4
    </table></table>"""
    table = read_bytes(page)
    assert values(table, "net sales") == [1234.56, 2.5, 4, 5]
    assert [shop[0] for shop in values(table, "shop")] == list("AABC")
    assert values(table, "cost")[:2] == [1, 2] and 31 not in values(table, "cost")
    assert table.lines.tolist() == [3, 4, 5, 6]


def test_table_chooses_among_several(read_bytes):
    assert content(read_bytes(f'{{"a": [{{"z": 1}}], "b": {RECORDS}}}', table="b")) == CONTENT
    page = FRAME.to_html(index=False) + pd.DataFrame({"z": range(20)}).to_html(index=False)
    assert list(content(largest := read_bytes(page))) == ["z"]
    assert "table 2 of 2" in largest.cautions[0]
    assert content(read_bytes(page, table=1)) == CONTENT


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (RECORDS[:-9], {}, "cut off"),
        ('{"a": 1}\n{"a": 2}\n{"a', {}, "cut off on line 3"),
        ('{"a": 1}\n[2]\n', {}, "line 2"),
        ("[]", {}, "empty"),
        ('{"rows": []}', {}, "empty"),
        ('{\n"error": "denied"\n}', {}, "not a table"),
        ('[{"a":' * 100_000, {}, "too deep"),
        (f'{{"a": {RECORDS}, "b": {RECORDS}}}', {}, "--table takes 'a' or 'b'"),
        (f'{{"data": {RECORDS}, "links": {{"next": "/2"}}}}', {}, "one page of several"),
        (FRAME.to_html()[:-40], {}, "cut short"),
        ("<!doctype html><p>Please log in", {}, "login"),
        (FRAME.to_html(), {"table": "2"}, "from 1 to 1"),
        ("a,b\n1,2\n", {"query": "SELECT a FROM t"}, "needs a database"),
        ("a,b\n1,2\n", {"table": "t"}, "needs a database"),
        (b"ARROW1\0\0 cut", {}, "damaged"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals(read_bytes, data, options, message):
    with pytest.raises(InputError, match=message):
        read_bytes(data, **options)


@pytest.mark.parametrize("header", ["[Date],n", "{a},n", "<5,n", "<b>,n"])
def test_a_header_that_only_starts_like_json_or_html(read_bytes, header):
    assert values(read_bytes(f"{header}\n1,2\n3,4\n"), "n") == [2, 4]


SURVEY = pd.DataFrame({"edu": [3, 1, 2, 9], "mood": [1, 2, 4, 5], "pay": [10.5, -9, 12, 13]})
LABELS = {"edu": {1: "Some", 2: "More", 3: "Degree", 9: "Refused"}, "mood": {1: "Low", 5: "High"}}


def test_spss_labels_and_missing_codes(tmp_path, read):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(
        SURVEY.assign(took=[90_000, 60, 0, None], day=[datetime.date(2024, 1, 31)] * 4),
        path,
        column_labels={"pay": "Hourly pay"},
        variable_value_labels=LABELS,
        missing_ranges={"edu": [9], "pay": [{"lo": -9, "hi": -1}]},
        variable_format={"took": "TIME8"},
    )
    table = read(path)
    assert values(table, "edu") == ["Degree", "Some", "More", None]
    assert table.columns[0].levels == ("Some", "More", "Degree")
    assert values(table, "mood") == [1, 2, 4, 5]
    assert values(table, "Hourly pay") == [10.5, None, 12, 13]
    assert values(table, "took") == [25 / 24, 1 / 1440, 0, None]
    assert values(table, "day") == ["2024-01-31"] * 4
    assert values(read(path, codes="edu"), "edu") == [3, 1, 2, None]
    assert values(read(path, missing=3), "edu") == [None, "Some", "More", None]


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels_and_dates(tmp_path, read, version):
    days = pd.to_datetime(["2024-04-01", "1959-10-01", None, "2024-01-01"])
    frame = SURVEY.assign(**dict.fromkeys(("td", "tm", "tq", "tc"), days))
    frame.to_stata(
        tmp_path / "a.dta",
        write_index=False,
        version=version,
        value_labels=LABELS,
        convert_dates={name: name for name in ("td", "tm", "tq", "tc")},
    )
    table = read(tmp_path / "a.dta")
    assert values(table, "edu") == ["Degree", "Some", "More", "Refused"]
    for name in ("td", "tm", "tq", "tc"):
        assert values(table, name) == ["2024-04-01", "1959-10-01", None, "2024-01-01"]


def test_stata_missing_codes_and_variable_labels_reach_the_report(tmp_path):
    table = line_table(40)[0].astype({"y": object})
    table.loc[3, "y"] = "a"
    pyreadstat.write_dta(
        table,
        tmp_path / "a.dta",
        column_labels=["Hours of training", "Test score"],
        missing_user_values={"y": ["a"]},
        variable_value_labels={"y": {"a": "Absent"}},
    )
    found = results(tmp_path / "a.dta")
    assert (found["model"]["n"], found["model"]["response"]) == (39, "y")
    assert "Hours of training" in said(found) and "Test score" in said(found)


@pytest.mark.parametrize("kind", ["xport", "sas7bdat"])
def test_sas(tmp_path, read, kind):
    frame = FRAME.assign(g=["a", "b", "b"], day=[23_406, 0, None])
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "a", variable_format={"day": "MONYY7."})
    assert content(read(tmp_path / "a")) == {
        "x": [1.5, 2, None],
        "g": ["a", "b", "b"],
        "day": ["2024-01-31", "1960-01-01", None],
    }


@pytest.mark.parametrize("kind", ["sav", "dta", "xport", "sas7bdat"])
def test_a_statistical_file_that_is_cut_short(tmp_path, read_bytes, kind):
    getattr(pyreadstat, f"write_{kind}")(line_table(200)[0], tmp_path / "whole")
    with pytest.raises(InputError, match="cut short"):
        read_bytes((tmp_path / "whole").read_bytes()[:-1_000])


def test_an_spss_file_that_would_crash_its_reader(tmp_path, read_bytes):
    pyreadstat.write_sav(SURVEY, tmp_path / "whole")
    data = bytearray((tmp_path / "whole").read_bytes())
    data[183] = 127  # the first variable's width
    with pytest.raises(InputError, match="damaged"):
        read_bytes(bytes(data))


def test_arrow_streams_and_files(tmp_path, read):
    table = pa.table(
        {
            "text": pa.array(["a", None], pa.string_view()),
            "price": pa.array([Decimal("0.30"), None], pa.decimal128(9, 2)),
            "at": [{"lat": 1.5}, None],
            "day": [datetime.date(9999, 12, 31), None],
            "took": [datetime.timedelta(hours=36), None],
        }
    )
    with pa.ipc.new_file(tmp_path / "a.arrow", table.schema) as file:
        file.write_table(table)
    for data in (table, table.to_reader(), tmp_path / "a.arrow"):
        assert content(read(data)) == {
            "text": ["a", None],
            "price": [0.3, None],
            "at.lat": [1.5, None],
            "day": ["9999-12-31", None],
            "took": [1.5, None],
        }
    with pytest.raises(InputError, match="Arrow table"):
        read(pa.chunked_array([np.arange(3)]))


def test_polars(read):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame(
        {
            "g": ["é", "b", None],
            "c": polars.Series(["b", "a", None], dtype=polars.Categorical),
            "size": polars.Series(["L", "S", "L"], dtype=polars.Enum(["S", "L"])),
            "tags": [["a"], [], None],
            "raw": [b"a", b"b", None],
            "ok": [True, None, False],
        }
    )
    table = read(frame)
    assert (values(table, "g"), values(table, "c")) == (["é", "b", None], ["b", "a", None])
    assert (table.columns[2].levels, values(table, "ok")) == (("S", "L"), ["True", None, "False"])
    with pytest.raises(InputError, match="collect"):
        read(frame.lazy())
