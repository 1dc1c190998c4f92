"""Zones, centuries, half-converted dates, compact timestamps and elapsed times."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import results, said, slope

from fitreport.columns.expressions import evaluate
from fitreport.errors import InputError
from fitreport.read.load import load
from fitreport.read.names import find_column
from fitreport.spec import Spec
from reading.tables import one_column, shown, text, values, where, workbook

EVENINGS = pd.date_range("2024-01-29 23:30", periods=90, tz="America/New_York")


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%d %H:%M %Z", None])
def test_daylight_saving_moves_no_row_to_another_day(read, form):
    frame = pd.DataFrame({"v": EVENINGS})
    table = read(one_column(EVENINGS.strftime(form))) if form else load(frame, Spec())
    assert where(table, "v < '2024-02-01'") == [2, 3, 4]
    assert shown(evaluate(table, "weekday(v)", Spec())) == list(EVENINGS.strftime("%a"))
    assert shown(evaluate(table, "month(v)", Spec())) == list(EVENINGS.strftime("%b"))
    assert values(table, "v") == list(EVENINGS.strftime("%Y-%m-%d %H:%M"))


def test_days_go_by_each_clock_and_distances_by_one(read):
    table = read(
        "left,landed\n2024-01-05T22:00-08:00,2024-01-06T16:00Z\n"
        "2024-01-05T09:00+09:00,2024-01-05T13:00+01:00\n"
    )
    assert where(table, "weekday(left) == 'Fri'") == [2, 3]
    assert evaluate(table, "landed - left", Spec()).values * 24 == pytest.approx([10, 12])
    assert np.diff(find_column(table, "left").values) * 24 == pytest.approx([-30])


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("v", range(1935, 1990, 3)),
        ("v", range(1935, 2021, 2)),
        ("v", range(1990, 2061, 5)),
        ("v", range(1939, 1946)),
        ("v", [1967, 2024]),
        ("v", [2019, 2024]),
        ("born", [1928, 1944, 1931]),
        ("born", [2015, 1934, 1999, 1961, 1975, 1947]),
        ("maturity", range(2030, 2060, 4)),
        ("v", range(1905, 2025)),
    ],
)
def test_two_digit_years_stay_together(read, name, years):
    table = read(one_column([f"25/03/{year % 100:02}" for year in years], name), date_order="dmy")
    assert values(table, name) == [f"{year}-03-25" for year in years]


def test_two_digit_years_follow_those_with_four(read):
    assert values(read(one_column(["25/03/1915", "25/03/18"])), "v")[1] == "1918-03-25"


def test_two_digit_years_without_a_gap_are_refused(read):
    table = read(one_column([f"25/03/{at * 37 % 100:02}" for at in range(100)]))
    with pytest.raises(InputError, match="four digits"):
        find_column(table, "v")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
@pytest.mark.parametrize("saved", ["workbook", "iso", "serial"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_half_converted_dates_are_put_right(read, form, saved, shuffled):
    days = list(pd.date_range("2023-01-02", periods=60, freq="5D"))
    days = [days[at * 7 % 60] for at in range(60)] if shuffled else days

    def cell(day):
        if day.day > 12:
            return day.strftime(form)
        wrong = dt.date(day.year, day.day, day.month)
        return (wrong - dt.date(1899, 12, 30)).days if saved == "serial" else wrong

    rows = [["v", "n"], *[[cell(day), at] for at, day in enumerate(days)]]
    table = read(workbook(rows) if saved == "workbook" else text(rows))
    assert values(table, "v") == [f"{day:%Y-%m-%d}" for day in days]


def test_a_change_of_form_on_the_thirteenth_is_no_swap(read):
    cells = [f"2024-03-{day:02}" if day < 13 else f"{day}/03/2024" for day in range(1, 29)]
    assert values(read(one_column(cells)), "v") == [f"2024-03-{day:02}" for day in range(1, 29)]


def test_a_few_mixed_dates_that_could_be_swapped_are_refused(read):
    table = read(one_column(["2024-03-04", "25/09/2024", "2024-06-05", "13/01/2024"]))
    with pytest.raises(InputError, match="swapped"):
        find_column(table, "v")


@pytest.mark.parametrize(
    "form",
    [
        *["%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ", "%Y%m%dT%H%M", "%Y%m%d:%H%M"],
        *["%Y%m%d %H%M%S", "%Y%m%d_%H%M%S", "%Y%m%d-%H%M%S", "%Y%m%d %H:%M", "%Y-%m-%d %H"],
        *["%Y-%m-%d_%H-%M-%S", "%Y:%m:%d %H:%M:%S", "%Y-%m-%d-%H.%M.%S.%f", "%d%b%Y:%H:%M:%S"],
        *["%d/%b/%Y:%H:%M:%S +0100", "%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S +0000 %Y"],
        *["%m/%d/%Y %I %p", "%Y%m%d%H%M%S000"],
    ],
)
def test_compact_timestamps(read, form):
    times = pd.date_range("2024-01-30 05:00", periods=12, freq="7h")
    assert values(read(one_column(times.strftime(form))), "v") == list(times.strftime("%F %H:%M"))


def test_months_run_together(read):
    assert values(read(one_column([202312, 202401], "month")), "month") == [
        "2023-12-01",
        "2024-01-01",
    ]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("order_no", [f"202401{day:02}0001" for day in range(1, 20)]),
        ("price", [200001 + 100 * at for at in range(20)]),
        ("v", [f"2024-01-31-{at:03}" for at in range(20)]),
    ],
)
def test_serial_numbers_are_no_timestamps(read, name, cells):
    assert find_column(read(one_column(cells, name)), name).kind != "date"


@pytest.mark.parametrize("saved", ["int96", "parquet", "text", "digits", "workbook"])
def test_the_last_day_of_9999(read, saved):
    days, out = [dt.datetime(2024, 1, 31), dt.datetime(9999, 12, 31)], io.BytesIO()
    pq.write_table(
        pa.table({"date": days}),
        out,
        use_deprecated_int96_timestamps=saved == "int96",
        store_schema=False,
    )
    data = {
        "text": one_column(days, "date"),
        "digits": one_column([20240131, 99991231], "date"),
        "workbook": workbook([["date"], *zip(days)]),
    }.get(saved, out.getvalue())
    assert values(read(data), "date") == ["2024-01-31", "9999-12-31"]


@pytest.mark.parametrize(
    ("name", "cells", "seconds"),
    [
        ("v", ["01:02:03", "0:00:07.5", "125:00:00", "-0:01:00"], [3723, 7.5, 450_000, -60]),
        ("v", ["59:30", "1:02:10"], [3570, 3730]),
        ("v", ["1:23.45", "2:01.10"], [83.45, 121.1]),
        ("v", ["0 days 01:00:01", "2 days 00:00:00", "-1 days +23:00:00"], [3601, 172_800, -3600]),
        ("v", ["1-02:00:01", "1.02:00:00", "02:00:00"], [93_601, 93_600, 7200]),
        ("v", ["1h 30m", "45m", "2 hours 5 min", "3m 20s", "0"], [5400, 2700, 7500, 200, 0]),
        ("v", ["PT1H2M3S", "PT45M"], [3723, 2700]),
        ("lap", ["1:30", "12:05"], [90, 725]),
        ("hours worked", ["7:30", "37:15"], [27_000, 134_100]),
    ],
)
def test_elapsed_times_are_days(read, name, cells, seconds):
    column = find_column(read(one_column([*cells, "n/a"], name)), name)
    assert column.values[:-1] * 86_400 == pytest.approx(seconds)
    assert column.elapsed and not column.stray


def test_elapsed_times_in_a_workbook(read):
    rows = [["v"], [dt.timedelta(hours=30)], [dt.time(0, 36)], [dt.timedelta(seconds=864)]]
    assert values(read(workbook(rows)), "v") == pytest.approx([1.25, 0.025, 0.01])


def test_two_parts_are_never_guessed(read):
    data = one_column(["12:30", "18:45", "21:10"])
    with pytest.raises(InputError, match="--elapsed"):
        find_column(read(data, y="v"), "v")
    assert values(read(data, y="v", elapsed="m:ss"), "v")[0] * 86_400 == pytest.approx(750)
    assert values(read(data, y="v", elapsed="h:mm"), "v")[0] * 24 == pytest.approx(12.5)


@pytest.mark.parametrize(
    "cells", [["08:00", "12:30"], ["08:00:00", "12:30:00"], ["30:70", "50:50"]]
)
def test_slots_of_the_day_and_ratios_are_labels(read, cells):
    assert values(read(one_column(cells * 3), x="v"), "v") == cells * 3


@pytest.mark.parametrize(("seconds", "unit"), [(3, "seconds"), (330, "minutes"), (7200, "hours")])
def test_elapsed_times_are_told_in_a_unit_that_suits(tmp_path, seconds, unit):
    random = np.random.default_rng(0)
    x = random.uniform(5, 15, 60)
    taken = np.round(seconds * (x + random.normal(0, 0.5, 60)), 3)
    table = pd.DataFrame({"x": x, "y": pd.to_timedelta(taken, "s")})
    table.to_csv(tmp_path / "t.csv", index=False)
    found, expected = results(tmp_path / "t.csv"), np.polyfit(x, taken, 1)[0]
    assert slope(found)["estimate"] == pytest.approx(expected / 86_400)
    told = float(said(found).partition(f" {unit} higher")[0].split()[-1])
    assert told == pytest.approx(
        expected / {"seconds": 1, "minutes": 60, "hours": 3600}[unit], 0.01
    )
    assert f"for each extra {unit[:-1]} of y" in said(results(table, y="x", x="y"))


def test_an_elapsed_time_is_typed_as_it_is_written(read):
    assert where(read(one_column(["0:29:59", "0:30:00", "1:00:01"])), "v <= '0:30:00'") == [2, 3]


def test_page_one_points_out_an_open_end(tmp_path):
    days = [*pd.date_range("2024", periods=30).strftime("%F"), *["9999-12-31"] * 10]
    pd.DataFrame({"x": days, "y": np.arange(40) % 7}).to_csv(tmp_path / "t.csv", index=False)
    assert "in 9999" in said(results(tmp_path / "t.csv"))
    assert "in 9999" not in said(results(tmp_path / "t.csv", where="x < '9999-01-01'"))


@pytest.mark.parametrize("option", ["time", "by"])
def test_times_that_only_order_or_group_the_rows_keep_their_text(read, option):
    cells = ["23:58:10", "23:59:40", "00:01:15"]
    assert values(read(one_column(cells), **{option: "v"}), "v") == cells


@pytest.mark.parametrize("under_a_minute", [1, 30])
def test_race_times_under_a_minute_are_seconds(read, under_a_minute):
    table = read(one_column(["1:02.25", "1:00.5", *["59.75"] * under_a_minute, "DNF"]))
    seconds = find_column(table, "v").values * 86_400
    np.testing.assert_allclose(seconds, [62.25, 60.5, *[59.75] * under_a_minute, np.nan])


def test_a_few_lengths_in_words_are_no_times_of_day(read):
    assert values(read(one_column(["1h 30m", "PT45M"] * 5)), "v") == [1.5 / 24, 0.75 / 24] * 5


def test_a_column_called_day_may_hold_a_spreadsheets_dates(read):
    assert values(read(one_column([45292, 45293], "day")), "day") == ["2024-01-01", "2024-01-02"]
    assert values(read(one_column([1, 2], "day")), "day") == [1, 2]
