"""DataFrames of every usual dtype."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fitreport.errors import InputError
from fitreport.read.categories import as_category
from fitreport.read.load import load
from fitreport.read.table import Column
from fitreport.spec import Spec
from reading.tables import content, left_out, values

DAYS = ["2024-01-31", None, "2024-07-01"]


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (pd.Series([1.5, np.inf, np.nan]), [1.5, None, None]),
        *[(pd.Series([1, None, 3], dtype=d), [1, None, 3]) for d in ("Int8", "int64[pyarrow]")],
        (pd.Series([1, None, 3], dtype="Sparse[float]"), [1, None, 3]),
        (pd.Series([True, False, True]), ["True", "False", "True"]),
        *[(pd.Series([True, None], dtype=d), ["True", None]) for d in ("boolean", object)],
        *[(pd.Series(["b ", None], dtype=d), ["b", None]) for d in ("str", "category", object)],
        (pd.Series(["$1,200.5", "-", "3"]), [1200.5, None, 3]),
        (
            pd.Series([1.234, "2,5", None, Decimal("3.125"), np.int8(4)]),
            [1.234, 2.5, None, 3.125, 4],
        ),
        (pd.Series([2, 10, 2], dtype="category"), ["2", "10", "2"]),
        (pd.Series([[1], {"a": 1}, b"x"]), ["[1]", "{'a': 1}", "x"]),
        (pd.Series(DAYS), DAYS),
        (pd.Series(DAYS, dtype="datetime64[ns]"), DAYS),
        (pd.Series(DAYS, dtype="datetime64[s]").dt.tz_localize("Europe/Berlin"), DAYS),
        (pd.Series(DAYS, dtype="datetime64[s]").astype("date32[pyarrow]"), DAYS),
        (pd.Series(DAYS, dtype="period[D]"), DAYS),
        (pd.Series([datetime.date(2024, 1, 31), None, pd.Timestamp("2024-07-01")]), DAYS),
        (pd.Series(pd.to_timedelta(["36h", None])), [1.5, None]),
        (pd.Series([None, None]), [None, None]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_dtypes(series, expected):
    frame = series.to_frame("v")
    before = frame.copy()
    table = load(frame, Spec())
    assert values(table, "v") == expected
    assert table.lines.tolist() == list(range(2, len(frame) + 2))
    pd.testing.assert_frame_equal(frame, before)


def test_an_ordered_categorical_keeps_its_order_and_only_its_used_levels():
    sizes = pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True)
    assert load(pd.DataFrame({"size": sizes}), Spec()).columns[0].levels == ("S", "L")


@pytest.mark.parametrize(
    ("frame", "names"),
    [
        (pd.DataFrame([[1, 2]]), ["0", "1"]),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), ["a_1", "a_2"]),
        (pd.DataFrame({("x", "sum"): [1], ("y", "sum"): [2]}), ["x sum", "y sum"]),
        (pd.DataFrame({"a": [1], "b": [2], "c": [3]}).set_index(["a", "b"]), ["a", "b", "c"]),
        (pd.DataFrame({"a": [1]}).set_index("a", drop=False), ["a"]),
        (pd.DataFrame({"a": [1]}, pd.date_range("2024", periods=1)), ["date", "a"]),
    ],
)
def test_names(frame, names):
    assert list(content(load(frame, Spec()))) == names


def test_options_and_totals_apply_without_touching_the_frame():
    frame = pd.DataFrame({"g": ["a", "b", "Total"], "x": [-9.0, 2, 3], "k": [1, 2, 3]})
    table = load(frame, Spec.of({"missing": -9, "categorical": "k"}))
    assert content(table) == {"g": ["a", "b"], "x": [None, 2], "k": ["1", "2"]}
    assert (left_out(table), frame["x"][0]) == ([4], -9)


def test_the_hash_follows_the_content():
    frame = pd.DataFrame({"g": ["a", "b"], "x": [1, 2]})
    frames = (frame, frame.copy(), frame.assign(g=["a", "c"]), frame.assign(x=[1, 3]))
    first, same, *others = (load(each, Spec()).sha256 for each in frames)
    assert first == same and first not in others


@pytest.mark.parametrize("source", [pd.DataFrame(), pd.DataFrame({"a": []}), [1, 2], None])
def test_unusable_sources(source):
    with pytest.raises(InputError, match="DataFrame"):
        load(source, Spec())


@pytest.mark.parametrize(
    ("numbers", "levels"),
    [
        ([10, 2, np.nan, -0.0], ("0", "2", "10")),
        ([2.5, 1e9, np.nan, 1], ("1", "2.5", "1000000000")),
        ([0.3, 0.1 + 0.2, np.nan, 0], ("0", "0.3", "0.30000000000000004")),
    ],
)
def test_numbers_as_levels(numbers, levels):
    column = as_category(Column("v", "number", np.array(numbers)))
    assert column.levels == levels
    assert column.values[2:].tolist() == [-1, 0]


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]", "float64"])
def test_single_precision_gives_the_decimals_that_were_meant(dtype):
    meant = [0.3, -1234.567, 1e-7, 16.99, 0, None, 2**30]
    frame = pd.DataFrame({"v": pd.Series(meant, dtype="float32").astype(dtype)})
    assert values(load(frame, Spec()), "v") == meant


def test_exact_fractions_are_not_taken_for_single_precision():
    exact = [at / 1024 for at in range(1, 1024)]
    assert values(load(pd.DataFrame({"v": exact}), Spec()), "v") == exact
