"""Finding the table among titles, notes, totals and broken lines."""

import pytest

from fitreport.errors import InputError
from fitreport.read.names import find_column
from reading.tables import content, left_out, text, values

HEAD = ["store", "region", "ads", "profit"]
ROWS = [
    [f"S{at}", ("North", "South")[at // 4], ads, profit]
    for at, (ads, profit) in enumerate(
        [(1.5, 12), (7, 31), (3.25, 19), (9, 44), (2, 17), (8.5, 52), (4, 23), (6, 38)]
    )
]
CLEAN = {name: [row[at] for row in ROWS] for at, name in enumerate(HEAD)}
NAMES, TOP, BOTTOM = text([HEAD]), text(ROWS[:4]), text(ROWS[4:])
TABLE = NAMES + TOP + BOTTOM


@pytest.mark.parametrize(
    "above",
    [
        "Store results\n\n",
        "Results, by store, 2024\n",
        "Results,,,\n,,,\n",
        "Year,2024\nCurrency,EUR\nRows,8\n\n",
        "Exported,2024-01-31,,\nBy,Ann,,\n",
        "From,to,2023,2024\n\n",
        "# a, b, c, d\n# e\n",
        "A long preamble\n" * 600,
        "```csv\n",
        ",,Money,\n",
        "Place,,Money,\n",
    ],
    ids=lambda above: above[:20],
)
def test_what_is_above_the_header(read, above):
    table = read(above + TABLE)
    assert content(table) == CLEAN
    assert table.lines[0] == above.count("\n") + 2


@pytest.mark.parametrize(
    "below",
    [
        "\nSource: accounts, 2024\n",
        "Figures are before tax, and may change\n",
        "* provisional,,,\n",
        "\nregion,stores\nNorth,4\nSouth,4\n",
        "\nLast year,,,\nshop,area,spend,gain\nA,East,1,2\nB,East,3,4\n",
        "\nstore,region,2023,2024\nS1,North,5,6\n",
        "store,manager,staff,age\nS1,Ann,5,46\n",
        "\nRows,8,,\nExported,2024-01-31,,\n",
        ",,,\n,,,\n",
    ],
)
def test_what_is_below_the_table(read, below):
    table = read(TABLE + below)
    assert (content(table), left_out(table)) == (CLEAN, [])


@pytest.mark.parametrize(
    "between",
    [
        "\n",
        "  \n",
        "# later\n",
        "South\n",
        "\nSouth,,,\n",
        NAMES,
        "\nPage 2\n" + NAMES.upper(),
    ],
)
def test_what_is_between_the_rows(read, between):
    table = read(NAMES + TOP + between + BOTTOM)
    assert (content(table), left_out(table)) == (CLEAN, [])
    assert table.lines[4] == 6 + between.count("\n")


@pytest.mark.parametrize("at", [0, 1, 4, 7])
@pytest.mark.parametrize(
    "cells", [("pending", "pending"), ("closed", "tbd"), ("", ""), ("NA", "-")]
)
@pytest.mark.parametrize("end", ["\n", "\n\n"])
def test_a_row_without_values_is_still_a_row(read, at, cells, end):
    rows = [[*row[:2], *cells] if row is ROWS[at] else row for row in ROWS]
    table = read(text([HEAD, *rows], end=end))
    assert values(table, "store") == CLEAN["store"]
    assert values(table, "ads")[at] is None


@pytest.mark.parametrize(
    ("row", "unit"),
    [
        (",,kEUR,EUR", "kEUR"),
        (",,(spots),[pts]", "spots"),
        ("-,-,1000 t,%", "1000 t"),
        (",,-,-", ""),
    ],
)
def test_units_row(read, row, unit):
    table = read(NAMES + row + "\n" + TOP + BOTTOM)
    assert (content(table), find_column(table, "ads").unit) == (CLEAN, unit)


def test_unknown_words_under_a_full_header_leave_both_names_usable(read):
    table = read(NAMES + ",,spots,widgets\n" + TOP + BOTTOM)
    assert values(table, "ads") == values(table, "spots") == CLEAN["ads"]


def test_twins_take_the_label_above_them(read):
    table = read(",2023,,2024,\nstore,ads,profit,ads,profit\nA,1,2,3,4\nB,5,6,7,8\n")
    assert values(table, "2024 ads") == [3, 7]
    with pytest.raises(InputError, match=r"same name.*'2023 ads' or '2024 ads'"):
        find_column(table, "ads")


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("country,2019,2020\nA,1,2\nB,3,5\n", ["country", "2019", "2020"]),
        ("Output\n\n,2019,2020\nA,1,2\nB,3,5\n", ["column_1", "2019", "2020"]),
        (",Year,\nland,2019,2020\nA,1,2\nB,3,5\n", ["land", "2019", "2020"]),
        ("id,all,2019,2020\nA,3,1,2\nB,8,3,5\n", ["id", "all", "2019", "2020"]),
        ("0,1,2\n1.5,2,7\n3,1,2\n", ["0", "1", "2"]),
        ("id,400,410,420\nA,1,7,2\nB,3,5,1\n", ["id", "400", "410", "420"]),
        ("A,1,7\nB,3,5\nC,2,2\n", ["column_1", "column_2", "column_3"]),
        ("2019,7\n2020,5\n2021,2\n", ["column_1", "column_2"]),
        ("a,b\n1999,2001\n3,5\n4,6\n", ["a", "b"]),
        ("# made today\n# x,y\n1,2\n3,5\n", ["x", "y"]),
        ("#,name,hp\n1,A,45\n2,B,60\n", ["#", "name", "hp"]),
        (",y\n0,5\n1,7\n", ["column_1", "y"]),
        ("a,a,,b\n1,2,3,4\n5,6,7,9\n", ["a_1", "a_2", "column_3", "b"]),
        ('"x" "y"\n"1" 5 7\n"2" 6 9\n', ["column_1", "x", "y"]),
        ("2019 sales,2020 sales\n1,2\n3,5\n", ["2019 sales", "2020 sales"]),
        ("Survey\nsex,answer\nm,yes\nf,no\n", ["sex", "answer"]),
        ("Title,Foo\nYear,2020\nx,y\n1,2\n3,5\n4,7\n", ["x", "y"]),
        ("1,N/A\n2,3\n4,5\n", ["column_1", "column_2"]),
        ("Station,12\nHeight,300\n\nname,value\na,2\nb,5\nc,6\n", ["name", "value"]),
        ("| x | y |\n|---|--:|\n| 1 | 2 |\n| 3 | 5 |\n", ["x", "y"]),
        ("m,s\n1,2\n3,5\n", ["m", "s"]),
        ("y\n1\n2\n", ["y"]),
    ],
)
def test_names(read, content, names):
    table = read(content)
    assert [column.name for column in table.columns] == names
    assert table.lines[-1] == content.count("\n")


def test_header_row_option(read):
    table = read("a,b\n1,2\n10,30\n5,6\n7,9\n", header_row=3)
    assert content(table) == {"10": [5, 7], "30": [6, 9]}
    with pytest.raises(InputError, match="nothing on line 9"):
        read("a,b\n1,2\n", header_row=9)


def test_names_match_without_case_or_spacing_unless_that_is_ambiguous(read):
    table = read('"Total\nBill",x,X,a b,A B\n1,2,3,4,5\n')
    assert values(table, "total bill") == values(table, "total_bill") == [1]
    assert values(table, "X") == [3]
    with pytest.raises(InputError, match="same name"):
        find_column(table, "ab")
    with pytest.raises(InputError, match="Did you mean 'Total"):
        find_column(table, "totl bill")


def test_rows_may_start_with_a_hash(read):
    assert values(read("order,x,y\n#101,1,2\n#102,3,5\n"), "y") == [2, 5]
    assert values(read("x,y\n1,2\n#N/A,3\n4,5\n"), "y") == [2, 3, 5]


@pytest.mark.parametrize(
    "line", ["S9, annex,North,1,2\n", "S9,North,1,5,2\n", "S9,North 1,2\n", "S9,North,1\n"]
)
def test_a_shifted_row_is_left_out(read, line):
    table = read(NAMES + TOP + line + BOTTOM)
    assert (content(table), left_out(table)) == (CLEAN, [6])


def test_a_shifted_row_in_a_padded_file_is_left_out_but_a_side_note_is_not(read):
    rows = [[*row, "check" if row is ROWS[2] else ""] for row in [HEAD, *ROWS]]
    table = read(text([*rows, ["S9", "annex", "North", 1, 2]]))
    assert (content(table), left_out(table)) == (CLEAN, [10])


def test_lines_that_stop_at_their_last_value_are_whole(read):
    table = read("x,y,note\n1,2\n3,4,late\n5,7\n")
    assert content(table) == {"x": [1, 3, 5], "y": [2, 4, 7], "note": [None, "late", None]}


@pytest.mark.parametrize("plain_rows", [0, 10])
def test_unquoted_thousands_are_refused(read, plain_rows):
    with pytest.raises(InputError, match=r"more cells.*quotes"):
        read(
            "shop,x,y\n" + "".join(f"S{n},{n},1,234.5\n" for n in range(6)) + "B,2,3\n" * plain_rows
        )


@pytest.mark.parametrize(
    "row",
    [
        "Total,,41.25,236",
        "GRAND TOTAL:,,,236",
        "Total,All,99,999",
        ",Sum,41.25,236",
        ",,Total,236",
        "Gesamt,,41.25,236",
        "Average,,5.16,29.5",
        "Total (8 stores),,41.25,236",
        "All stores,,41.25,236",
        ",,41.25,236",
        ",,,236",
        ",,5.16,29.5",
        "World,Everywhere,41.25,236",
        "Total,,41.25,236\nMean,,5.2,29.5\nMedian,,5,27\nMin,,1.5,12\nMax,,9,52",
    ],
)
def test_total_rows_are_left_out(read, row):
    table = read(TABLE + row + "\n")
    assert content(table) == CLEAN
    assert left_out(table) == list(range(10, 11 + row.count("\n")))
    assert not any(column.stray for column in table.columns)


@pytest.mark.parametrize("label", ["Total,", "{} subtotal,", "Total {},", "Total,{}", ",", ",{}"])
def test_subtotals_are_left_out(read, label):
    north, south = f"{label.format('North')},20.75,106\n", f"{label.format('South')},20.5,130\n"
    table = read(NAMES + TOP + north + BOTTOM + south + "Total,,41.25,236\n")
    assert (content(table), left_out(table)) == (CLEAN, [6, 11, 12])


@pytest.mark.parametrize("label", ["Total", "World", "Points Possible"])
def test_a_total_on_top_is_left_out(read, label):
    table = read(NAMES + f"{label},,41.25,236\n" + TOP + BOTTOM)
    assert (content(table), left_out(table)) == (CLEAN, [2])


def test_totals_among_the_levels_of_a_long_table_are_left_out(read):
    rows = [
        [sex, year, n * year] for sex, n in (("F", 1), ("Total", 3), ("M", 2)) for year in (1, 5)
    ]
    assert values(read(text([["sex", "year", "n"], *rows])), "sex") == ["F", "F", "M", "M"]


@pytest.mark.parametrize(
    "labels",
    [
        ["Shell", "Total", "Esso", "Total", "Shell", "Esso", "Esso", "Total"],
        ["Good", "Average", "Poor", "Good", "Average", "Good", "Poor", "Average"],
        ["Good", "Good", "Poor", "Good", "Poor", "Good", "Poor", "Average"],
        ["Ann", "Min", "Bo", "Cy", "Di", "Ed", "Flo", "Max"],
        ["A", "B", "All Saints", "C", "D", "Mean Girls", "E", "Total Recall"],
    ],
)
def test_labels_that_only_sound_like_totals_stay(read, labels):
    rows = [[label, *row[2:]] for label, row in zip(labels, ROWS, strict=True)]
    assert values(read(text([["name", "x", "y"], *rows])), "name") == labels


def test_notes_stay_few_for_a_wide_table(read):
    rows = [
        [f"c{at}" for at in range(2000)],
        *[[f"{n},5", "NA" if n else "a"] * 1000 for n in range(3)],
    ]
    table = read(text(rows, ";"))
    assert values(table, "c1998") == [0.5, 1.5, 2.5]
    assert len(table.notes) <= 3 and max(map(len, table.notes)) < 150


@pytest.mark.parametrize("first", ["(58.5),-", "1000,1000", "$1000,5%", "1,N/A", "N/A,N/A"])
def test_a_first_row_of_data_is_not_taken_for_units(read, first):
    assert read(f"a,b\n{first}\n3,4\n5,7\n6,9\n").lines.tolist() == [2, 3, 4, 5]


def test_a_small_summary_below_does_not_displace_the_table(read):
    rows = [["x", "y"], *[[n, n * n] for n in range(20)], [], ["of", "min", "max", "mean", "sd"]]
    assert (
        values(read(text([*rows, ["x", 0, 19, 9.5, 5.9], ["y", 0, 361, 123, 116]])), "x")[-1] == 19
    )


def test_a_header_whose_only_column_of_numbers_is_unnamed(read):
    assert values(read(",a,b\n1,TRUE,u\n2,FALSE,v\n3,TRUE,u\n"), "b") == ["u", "v", "u"]


def test_the_three_header_rows_of_pandas(read):
    table = read("Price,Close,High\nTicker,AB,AB\nDate,,\n2024-01-02,1,2\n2024-01-03,3,5\n")
    assert (values(table, "Date")[0], values(table, "Close")) == ("2024-01-02", [1, 3])


def test_a_remark_beside_a_row_does_not_make_it_a_total(read):
    table = read("x,y,note\n1,2,Total\n2,4,\n3,5,\n4,9,\n5,7,average\n")
    assert values(table, "x") == [1, 2, 3, 4, 5]


def test_short_lines_that_are_the_rule_are_kept(read):
    table = read("x,y,a,b\n1,2,,\n" + "3,4,\n" * 10 + "5,6,7,8\n")
    assert (len(table.lines), left_out(table)) == (12, [])


@pytest.mark.parametrize("row", ["1,tbd,tbd", "tbd,tbd,tbd", "1,late,"])
@pytest.mark.parametrize("form", ["a,b,c\n{0}\n{1}", "a,b,c\n{1}\n{0}\n"])
def test_strays_in_the_first_or_last_row_make_no_header(read, row, form):
    table = read(form.format(row, "3,4,1\n5,7,2\n6,9,8\n"))
    assert (list(content(table)), len(table.lines)) == (["a", "b", "c"], 4)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Shops\n", "Kiosks\n"),
        ("Sales 2023,,,\n", "\nSales 2024,,,\n"),
        ("", "\nKiosks\n\n"),
        ("# run 1\n", "# run 2\n"),
        ("Acme\nShops\n", "Source: us\n\nAcme\nKiosks\n"),
        ("Shops\nin EUR\n", "\nKiosks\nin EUR\n"),
        ("Region,North\n", "Region,South\n"),
    ],
)
def test_separately_titled_tables_are_not_pooled(read, first, second):
    written = first + NAMES + TOP + second + NAMES + BOTTOM
    table = read(written)
    assert (values(table, "store"), left_out(table)) == (CLEAN["store"][:4], [])
    assert "--header-row" in table.cautions[0]
    assert values(read(written, header_row=written.count("\n") - 4), "store") == CLEAN["store"][4:]


@pytest.mark.parametrize(
    "second", ["Sales\n", "Sales (continued)\n", "Source: us\n\nSales\nPage 2\n"]
)
def test_the_pages_of_one_table_are_pooled(read, second):
    table = read("Sales\n" + NAMES + TOP + second + NAMES + BOTTOM)
    assert (content(table), table.cautions) == (CLEAN, ())


def test_records_listed_by_site_are_pooled_and_page_one_says_so(read):
    part = "day,y\n" + "1,5\n2,7\n" * 3
    table = read(f"North site\n{part}\nSouth site\n{part}")
    assert len(table.lines) == 12 and "one table" in table.cautions[0]


@pytest.mark.parametrize(
    "header",
    [
        'ResponseId,Q1,Q2\nResponse ID,Hours,Score\n"{""ImportId"":""_recordId""}",'
        '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n',
        "Respondent ID,Hours,Score\n,Response,Open-Ended Response\n",
    ],
    ids=["Qualtrics", "SurveyMonkey"],
)
def test_a_survey_goes_by_its_questions(read, header):
    table = read(header + "R1,2,50\nR2,3,70\nR3,5,80\n")
    assert [column.name for column in table.columns[1:]] == ["Hours", "Score"]
    assert values(table, "Q1" if "Q1" in header else "Hours") == [2, 3, 5]


@pytest.mark.parametrize(
    ("words", "is_unit"),
    [
        *[(words, False) for words in ("Worldwide", "US", "GB", "NY/NJ", "Texas", "net", "2020")],
        *[(words, True) for words in ("kg", "kEUR", "$", "%", "km/h", "m²", "°C", "MWh", "visits")],
        *[(words, True) for words in ("mg/dL", "EUR m", "in 1000 t", "Years", "millions")],
    ],
)
def test_brackets_give_only_units(read, words, is_unit):
    assert read(f"v ({words}),x\n1,2\n3,5\n").columns[0].unit == words * is_unit


@pytest.mark.parametrize(
    "written",
    [
        '"x","y"\n"1",5,7\n"2",6,9\n',
        '"x"\t"y"\n"17"\t5\t7\n"4"\t6\t9\n',
        "x;y\n17;5;7\n4;6;9\n",
        "x,y\nAnn,5.0,7.0\nBo,6.0,9.0\n",
        "x,y\n1,5.0,7\n2,6.0,9\n",
        "x y\n2024-01-01 5 7\n2024-01-02 6 9\n",
    ],
)
def test_a_header_one_cell_short_means_row_names(read, written):
    table = read(written)
    assert (values(table, "x"), values(table, "y")) == ([5, 6], [7, 9])


@pytest.mark.parametrize("written", ["shop,x\nA,1,5\nB,2,25\n", "id;x\n1;5;7\n2;6;9\n"])
def test_a_cell_too_many_that_may_be_something_else_is_refused(read, written):
    with pytest.raises(InputError, match="more cells"):
        read(written)


@pytest.mark.parametrize("title", ["Station,{}", "Year,202{}", "202{}"])
def test_a_title_as_wide_as_its_table_still_separates(read, title):
    part = "x,y\n" + "".join(f"{n}.5,{n * n}\n" for n in range(9))
    assert len(read(f"{title.format(1)}\n{part}{title.format(2)}\n{part}").lines) == 9


@pytest.mark.parametrize(
    "written",
    [
        "g,x,y\n(1),(2),(3)\nAnn,5,7\nBo,6,9\n",
        "g,x,y\n1,2,3\nAnn,5,7\nBo,6,9\n",
        "g,x,y\n---,-,-\nAnn,5,7\nBo,6,9\n\n(2 rows affected)\n",
        "g\t\tx\ty\nAnn\t5\t7\nBo\t\t6\t9\n",
        "g,h,i\tx\ty\nAnn,a,b\t5\t7\nBo,a,c\t6\t9\n",
        '\ufeff"g","x","y"\nAnn,5,7\n\ufeff"g","x","y"\nBo,6,9\n',
    ],
    ids=["yearbook", "numbered", "sqlcmd", "typed tabs", "Eurostat", "joined"],
)
def test_two_rows_as_people_and_programs_lay_them_out(read, written):
    table = read(written)
    assert (values(table, "x"), values(table, "y")) == ([5, 6], [7, 9])


def test_a_first_row_that_happens_to_count_up_is_data(read):
    assert values(read("a,b,c\n1,2,3\n5,7,2\n"), "a") == [1, 5]
