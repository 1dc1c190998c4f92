"""--last."""

import pandas as pd
import pytest
from support import line_table, results, said

from fitreport.errors import InputError


def dated(end="2024-06-30", every="D"):
    table = line_table(400)[0].assign(day=pd.date_range(end=end, periods=400, freq=every))
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("last", "table", "rows"),
    [
        ("90d", dated(), 90),
        ("2 weeks", dated(), 14),
        ("3mo", dated(), 91),
        ("1mo", dated("2024-03-30"), 30),
        ("1y", dated("2024-06-01", "MS"), 12),
        ("36h", dated("2024-06-30 07:00", "h"), 36),
        ("90min", dated("2024-06-30 07:10", "10min"), 9),
        ("9y", dated(), 400),
        ("5y", line_table(40)[0].assign(year=range(1985, 2025)), 5),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_span_ends_at_the_latest_date(last, table, rows):
    assert results(table, last=last, as_typed=True)["model"]["n"] == rows


def test_it_follows_where_and_page_one_says_so():
    table = dated()
    table.loc[0, "day"] = None
    found = results(table, last="30d", where="x > 0 or day < '2024-01-01'")
    assert "day is in the last 30d, up to 2024-06-30" in said(found)
    assert [part["count"] for part in found["data"]["left_out"]] == [369, 1]
    assert "up to 2023-12-31" in said(results(table, last="30d", where="day < '2024-01-01'"))


def test_time_chooses_among_dates():
    table = dated().assign(born=pd.date_range("1950", periods=400, freq="MS"))
    with pytest.raises(InputError, match=r"'day' or 'born'. Name .* --time"):
        results(table, last="1y")
    assert results(table, last="1y", time="born")["model"]["n"] == 12


@pytest.mark.parametrize(
    ("last", "message"),
    [("90d", "needs a column of dates"), ("6m", "6mo"), ("0d", "90d"), (9, "90d")],
)
def test_refusals(last, message):
    with pytest.raises(InputError, match=message):
        results(line_table(20)[0], last=last)
