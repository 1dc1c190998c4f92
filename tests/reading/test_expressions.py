"""Expressions compute what they say, keep missing values missing, and run no code."""

import pytest

from fitreport.columns.expressions import evaluate
from fitreport.errors import InputError
from fitreport.spec import Spec
from reading.tables import shown

T, F = "True", "False"


@pytest.fixture
def table(read):
    return read(
        "a,b,day,ok,when,Sales (EUR),class,Sepal.Length,a-b\n"
        "1,0,Sun,true,2024-01-01,10,1,5,7\n"
        "4,2,Fri,false,2024-02-01,20,2,6,8\n"
        "tbd,3,,,,30,3,7,9\n"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sales (EUR)", [10, 20, 30]),
        ("a-b", [7, 8, 9]),
        ("`a` - b", [1, 2, None]),
        ("`sales (eur)` / 10 + class * Sepal.Length", [6, 14, 24]),
        ("-a^2 + 2**b", [0, -12, None]),
        ("a ** 0", [1, 1, None]),
        ("a / b", [None, 2, None]),
        ("log10(b * 50) + sqrt(abs(-a))", [None, 4, None]),
        ("9 ** 9 ** 9 ** b", [387420489, None, None]),
        ("a > 2", [F, T, None]),
        ("1 < b <= 2", [F, T, F]),
        ("not a > 2", [T, F, None]),
        ("a > 2 or b == 3", [F, T, T]),
        ("a > 2 AND b < 3", [F, T, F]),
        ("a > 2 and b == 3", [F, F, None]),
        ("day == 'sun'", [T, F, None]),
        ("day != “Sun”", [F, T, None]),
        ("day > 'Fri'", [T, F, None]),
        ("day not in ('Sun',)", [F, T, None]),
        ("b in [0, 3]", [T, F, T]),
        ("ok * 5 + (a > 2)", [5, 1, None]),
        ("ok == True", [T, F, None]),
        ("when >= '2024-01-15'", [F, T, None]),
        ("when - '2024-01-01'", [0, 31, None]),
        ("when + 1", ["2024-01-02", "2024-02-02", None]),
    ],
)
def test_values(table, text, expected):
    assert shown(evaluate(table, text, Spec())) == expected


def test_names_sources_and_strays(table):
    rate = evaluate(table, "my rate = A / b", Spec())
    assert (rate.name, rate.formula, rate.sources) == ("my rate", "A / b", {"a", "b"})
    assert rate.stray == {4: "tbd"}
    assert evaluate(table, "log(b)", Spec()).name == "log(b)"
    assert evaluate(table, "s = Sales (EUR)", Spec()).unit == "EUR"
    assert evaluate(table, "b > 9", Spec()).levels == (F, T)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log(clas)", "Did you mean 'class'"),
        ("Sale (EUR)", r"Did you mean 'Sales \(EUR\)'"),
        ("sepal len", "Did you mean 'Sepal.Length'"),
        ("day == 'Sunn'", "Did you mean 'Sun'"),
        ("day == Sun", "in quotes"),
        ("day = 'Sun'", "write =="),
        ("a > 1 & b > 1", "not allowed"),
        ("day + 1", "holds text"),
        ("when > 2024", "date in quotes"),
        ("when > 'May'", "2024-01-31"),
        ("a and b", "comparisons"),
        ("1 + 1", "no column"),
        ("b # + a", "not allowed"),
        ("print(a)", "not allowed"),
        ("(a).real", "not allowed"),
        ("a[0]", "not allowed"),
        ("[a for a in b]", "not allowed"),
        ("lambda: a", "not allowed"),
        ("", "not allowed"),
        pytest.param("a+" * 200 + "a", "nests", id="deep"),
        pytest.param("-" * 9_000 + "a", "nests", id="deeper than Python's parser"),
        pytest.param("a+" * 9_000 + "a", "limit", id="long"),
    ],
)
def test_refusals(table, text, message):
    with pytest.raises(InputError, match=message):
        evaluate(table, text, Spec())
