"""Odd rows that lie together and hide one another."""

import numpy as np
import pytest
from pytest import approx
from support import line_table, results, textbook


def named(found):
    return {*found["checks"]["outliers"]["rows"], *found["checks"]["influence"]["rows"]}


def slope(found):
    return found["answer"]["effects"][0]["comparisons"][0]["difference"]


def test_the_four_giants():
    found = results(textbook("robustbase", "starsCYG"), y="log.light", x="log.Te")
    assert named(found) == {12, 21, 31, 35}
    assert slope(found) == approx(2.05, abs=0.01)


@pytest.mark.parametrize(
    ("item", "y", "x", "rows"),
    [
        ("hbk", "Y", ["X1", "X2", "X3"], range(1, 11)),
        ("wood", "y", ["x1", "x2", "x3", "x4", "x5"], (4, 6, 8, 19)),
        ("telef", "Calls", "Year", range(15, 21)),
    ],
)
def test_the_rows_that_the_books_name(item, y, x, rows):
    found = results(textbook("robustbase", item), y=y, x=x)
    assert named(found) == {row + 1 for row in rows}
    assert "checking" in found["summary"][0] or "set aside" in found["summary"][0]


@pytest.mark.parametrize("n", [50, 300, 20_000])
@pytest.mark.parametrize("at", [30, 65])
def test_a_tenth_of_the_rows(n, at):
    table, random = line_table(n)
    odd = np.arange(n // 10)
    table.loc[odd, "x"] = random.normal(at, 2, len(odd))
    table.loc[odd, "y"] = random.normal(20 + 2 * at - 70, 4, len(odd))
    assert len(named(results(table)) ^ set(odd + 2)) <= n // 300


def test_a_group_that_a_column_names_is_not_odd():
    table, random = line_table(200)
    table["kind"] = np.where(np.arange(200) < 28, "trade", "retail")
    table.loc[:27, "x"] = random.normal(55, 3, 28)
    table.loc[:27, "y"] = 2 * table["x"][:28] - 40 + random.normal(0, 8, 28)
    assert len(named(results(table))) <= 1


def test_the_end_of_a_curve_is_not_odd():
    table, random = line_table(100)
    table.loc[:9, "x"] = random.normal(70, 2, 10)
    table["y"] = 0.06 * table["x"] ** 2 + random.normal(0, 5, 100)
    assert not named(results(table))
