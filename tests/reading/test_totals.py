"""Totals that only their numbers give away, and rows that only look like them."""

import itertools

import numpy as np
import pytest

from reading.tables import left_out, text, values

RANDOM = np.random.default_rng(1)
X, Y = RANDOM.integers(10, 99, 12), RANDOM.uniform(100, 900, 12).round(2)
ROWS = [[f"Shop {at}", x, y] for at, (x, y) in enumerate(zip(X, Y, strict=True))]
HEADER = ["name", "x", "y"]


def summary(label, statistic, rows=slice(None)):
    return [label, round(statistic(X[rows]), 2), round(statistic(Y[rows]), 2)]


def grouped(start, end, cuts, below):
    """A pivot table's rows, whose subtotals have only their group's name."""
    if not cuts:
        return ROWS[start:end]
    rows = []
    for first, last in itertools.pairwise([start, *(c for c in cuts[0] if start < c < end), end]):
        subtotal = [summary(f"Group {first}-{last}", np.sum, slice(first, last))]
        inner = grouped(first, last, cuts[1:], below)
        rows += inner + subtotal if below else subtotal + inner
    return rows


@pytest.mark.parametrize("label", ["Grand Total", "Kaikki"])
@pytest.mark.parametrize("below", [False, True])
@pytest.mark.parametrize("cuts", [[(4, 5)], [(6,), (2, 9)]])
def test_the_subtotals_of_a_pivot_table(read, cuts, below, label):
    table = read(text([HEADER, *grouped(0, 12, cuts, below), summary(label, np.sum)]))
    assert values(table, "y") == Y.tolist()


@pytest.mark.parametrize(
    "footer",
    [
        [summary("", np.sum), summary("", np.mean)],
        [summary("Snitt", np.mean)],
        [summary("Som", np.sum), summary("Gem.", np.mean)],
        [summary("Mean", np.mean), summary("SD", np.std), ["SEM", 7.1, 60.2], ["N", 12, 12]],
        [summary("Min", np.min), summary("Max", np.max), summary("Mean", np.mean)],
    ],
)
def test_a_footer_of_statistics(read, footer):
    assert values(read(text([HEADER, *ROWS, *footer])), "y") == Y.tolist()


def test_a_footer_under_numbers_alone(read):
    rows = [HEADER, *ROWS, [], summary("", np.mean), summary("", lambda v: v.std(ddof=1))]
    assert values(read(text(row[1:] for row in rows)), "y") == Y.tolist()


def test_a_rounded_total_in_its_place_in_the_alphabet(read):
    nation = ["Nation", X.sum(), round(Y.sum()) + 1]
    assert left_out(read(text([HEADER, *ROWS[:5], nation, *ROWS[5:]]))) == [7]


def test_a_total_among_columns_of_rates(read):
    rows = [[*row, 0.1 * at, 5 - at, at % 3] for at, row in enumerate([summary("US", sum), *ROWS])]
    assert left_out(read(text([[*HEADER, "a", "b", "c"], *rows]))) == [2]


def test_a_closing_balance(read):
    rows = "".join(f"{day}.01.2024;{day},50\n" for day in range(10, 20))
    assert left_out(read(f"Tag;Betrag\n{rows}Kontostand;9.234,56\n")) == [12]


@pytest.mark.parametrize("name", ["Max", "SD"])
def test_a_name_above_the_total_stays(read, name):
    rows = [HEADER, *ROWS[:-1], [name, *ROWS[-1][1:]], summary("Total", np.sum)]
    assert left_out(read(text(rows))) == [14]


def test_the_centre_of_a_design_and_rows_after_a_total_stay(read):
    corners = [[a, b, a + b] for a in (100, 200) for b in (10, 30)] * 2
    assert left_out(read(text([["a", "b", "y"], *corners, [150, 20, 170]]))) == []
    rows = [HEADER, *ROWS, summary("Total", np.sum), summary("Average", np.mean), ["New", 7, 99]]
    assert values(read(text(rows)), "name")[-1] == "New"


def test_a_lone_indicator_adds_up_to_no_total(read):
    assert left_out(read("n,a,b\n" + "3,0,1\n5,1,0\n4,0,0\n,1,1\n" * 3)) == []


def test_the_total_of_a_side_table_takes_no_row_with_it(read):
    side = [["A", 5], ["B", 7], ["Grand Total", 12], *[["", ""]] * 9]
    rows = [[*row, "", *beside] for row, beside in zip(ROWS, side, strict=True)]
    assert left_out(read(text([[*HEADER, "", "Row Labels", "Sum"], *rows]))) == []
