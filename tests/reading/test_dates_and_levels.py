"""Dates and categories as people write them."""

import numpy as np
import pandas as pd
import pytest
from support import results, slope

from fitreport.errors import InputError
from fitreport.read.names import find_column
from reading.tables import one_column, text, values


def column(cells, name="when"):
    return text([[name, "v"], *[[cell, at] for at, cell in enumerate(cells)]])


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[
            (cell, "2024-01-31")
            for cell in [
                "2024-01-31",
                "2024/1/31",
                "2024.01.31",
                "31/01/2024",
                "1/31/2024",
                "31.1.2024",
                "31-01-2024",
                "1/31/24",
                "31 Jan 2024",
                "31-JAN-24",
                "31JAN2024",
                "January 31, 2024",
                "Jan. 31st 2024",
                "31. Januar 2024",
                "Wednesday, January 31, 2024",
                "31 de enero de 2024",
                "2024年1月31日",
                "2024-01-31 00:00:00",
            ]
        ],
        *[
            (cell, "2024-04-01")
            for cell in [
                "2024-04",
                "04/2024",
                "Apr 2024",
                "Apr-24",
                "2024M04",
                "2024 Q2",
                "Q2 2024",
                "2024-W14",
            ]
        ],
        ("2024-01-31T13:45:10Z", "2024-01-31 13:45:10"),
        ("2024-01-31T00:30:00+02:00", "2024-01-31 00:30"),
        ("1/31/2024 1:45 PM", "2024-01-31 13:45"),
        ("1/31/2024 12:05:00 am", "2024-01-31 00:05"),
        ("2024-01-31 13:45:10.25", "2024-01-31 13:45:10.250"),
        ("7/31/67", "1967-07-31"),
    ],
)
def test_spellings(read, cell, expected):
    table = read(column([cell, "n/a", cell]))
    assert find_column(table, "when").kind == "date"
    assert values(table, "when") == [expected, None, expected]


def test_times_keep_their_order_when_the_clocks_go_back(read):
    table = read(column(["2024-10-27T02:45+02:00", "2024-10-27T02:15+01:00"]))
    assert values(table, "when") == ["2024-10-27 02:45", "2024-10-27 02:15"]
    assert np.diff(find_column(table, "when").values) * 24 * 60 == pytest.approx([30])


@pytest.mark.parametrize(
    "cells",
    [
        ["01/02/2024", "03/04/2024"],
        ["13/02/2024", "02/13/2024"],
        [f"01/{day:02}/2024" for day in range(1, 13)],
        [f"24-01-{day:02}" for day in range(1, 29)],
    ],
)
def test_day_and_month_are_never_guessed(read, cells):
    table = read(column(cells))
    assert values(table, "v")[0] == 0
    with pytest.raises(InputError, match="--date-order"):
        find_column(table, "when")


@pytest.mark.parametrize(("order", "expected"), [("dmy", "2024-02-01"), ("mdy", "2024-01-02")])
def test_date_order_option(read, order, expected):
    assert values(read(column(["01/02/2024"] * 2), date_order=order), "when")[0] == expected


def test_an_order_that_the_dates_contradict_is_refused(read):
    table = read(column(["13/02/2024", "14/02/2024", "01/03/2024"]), date_order="mdy")
    with pytest.raises(InputError, match="do not exist"):
        find_column(table, "when")


def test_another_column_settles_the_order(read):
    table = read("start,end\n01/02/2024,01/20/2024\n03/04/2024,03/25/2024\n")
    assert values(table, "start") == ["2024-01-02", "2024-03-04"]
    assert any("month, day, year" in note for note in table.notes)


@pytest.mark.parametrize("pattern", ["01/{month}/{year}", "{month}/01/{year}"])
def test_a_monthly_series_settles_the_order(read, pattern):
    cells = [pattern.format(month=m, year=y) for y in (2022, 2023) for m in range(1, 13)]
    assert values(read(column(cells)), "when")[:2] == ["2022-01-01", "2022-02-01"]


def test_an_impossible_date_is_stray(read):
    table = read(column(["2023-02-27", "2023-02-28", "2023-02-29", "2023-03-01", "soon"]))
    assert find_column(table, "when").stray == {4: "2023-02-29", 6: "soon"}


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("order date", ["45292", "45293"], "date"),
        ("income", ["45292", "45293"], "number"),
        ("date", ["20240101", "20240102"], "date"),
        ("id", ["20240101", "20240199"], "number"),
        ("season", ["2008-09", "2009-10", "2010-11"], "category"),
        ("clock", ["18.00.00", "19.00.00", "10.05.00"], "category"),
    ],
)
def test_what_only_may_be_a_date(read, name, cells, kind):
    table = read(column(cells, name))
    assert find_column(table, name).kind == kind
    assert kind != "date" or values(table, name) == ["2024-01-01", "2024-01-02"]


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["b", "B ", " b", "a", "Z"], ("Z", "a", "b")),
        (["New York", "new  york", "New York", "NEW YORK."], ("New York",)),
        (["Café", "Cafe\u0301", "Café"], ("Café",)),
        (["NA", "None", "Pave", "", "#N/A", "-"], ("NA", "None", "Pave")),
        (["Cafe\u0301"], ("Café",)),
        (["+", "-"], ("+", "-")),
        (["Sun", "Sat", "Thur", "Fri"], ("Thur", "Fri", "Sat", "Sun")),
        (["March", "January", "May", "NA"], ("January", "March", "May", "NA")),
        (["Dez", "Mär", "Okt"], ("Mär", "Okt", "Dez")),
        (["10-19", "5-9", "<5", "20+"], ("<5", "5-9", "10-19", "20+")),
        (["TRUE", "false", "True", "NA"], ("False", "True")),
        (["<script>", "{{ x }}", "$a$"], ("$a$", "<script>", "{{ x }}")),
    ],
)
def test_levels(read, cells, levels):
    assert find_column(read(column(cells, "g")), "g").levels == levels


def test_merged_levels_are_mentioned(read):
    table = read(column(["Male", "male", "Male", "Female"], "sex"))
    assert values(table, "sex") == ["Male", "Male", "Male", "Female"]
    assert any("merged in 'sex'" in note for note in table.notes)


def test_one_label_that_starts_with_a_digit_makes_no_numbers():
    table = pd.DataFrame({"x": ["6-MP", "control"] * 10, "y": range(20)})
    assert slope(results(table))["term"] == "x[control]"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["09.2023", "10.2023"]),
        ("Monat", ["9.2023", "10.2023"]),
        ("Date", ["2023.09", "2023.1"]),
        ("v", ["1 setiembre 2023", "Sun Oct 01 2023 00:00:00 GMT+0200 (Central European Time)"]),
        ("v", ["2023/09/01 12:00 a. m.", "2023/10/01 12:00 a. m."]),
    ],
)
def test_more_ways_to_write_september_and_october(read, name, cells):
    assert values(read(one_column(cells, name)), name) == ["2023-09-01", "2023-10-01"]


def test_a_month_and_day_is_not_a_month_and_year(read):
    days = [f"{month}-{day:02}" for month in ("Jan", "Feb") for day in range(1, 29)]
    assert values(read(one_column(days)), "v") == days
    months = [f"{month}-{year:02}" for year in range(1, 29) for month in ("Jan", "Jul")]
    assert values(read(one_column(months)), "v")[-1] == "2028-07-01"


def test_dates_that_are_in_order_only_with_the_year_first_are_refused(read):
    cells = [f"{year:02}/03/{year * 11 % 28 + 1:02}" for year in range(1, 25)]
    with pytest.raises(InputError, match="start with the year"):
        values(read(one_column(cells)), "v")
