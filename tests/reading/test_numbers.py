"""Numbers as people write them."""

import pytest

from fitreport.columns.codes import suspect_code
from fitreport.errors import InputError
from fitreport.read.names import find_column
from reading.tables import text, values


def one_column(cells, delimiter=","):
    return text([["id", "v"], *[[f"r{at}", cell] for at, cell in enumerate(cells)]], delimiter)


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["1.5", "-.17", "+3", "4.", "1e3", "2.5E-2"], [1.5, -0.17, 3, 4, 1000, 0.025], ""),
        (["1,5", "-2,25", "1,5E+03", "1.234,5"], [1.5, -2.25, 1500, 1234.5], ""),
        (["1,234,567", "1,234", "12"], [1234567, 1234, 12], ""),
        (["1.234.567", "1.234", "12"], [1234567, 1234, 12], ""),
        (["1 234,5", "1\u202f234", "12\u00a0345 "], [1234.5, 1234, 12345], ""),
        (["1'234.50", "1’000", "12.-"], [1234.5, 1000, 12], ""),
        (["12,34,567.5", "1,00,000"], [1234567.5, 100000], ""),
        (["0,123", "1,234"], [0.123, 1.234], ""),
        (
            ["$1.5", "-$2", "$-3", "($4)", "$(5.5)", " $-  ", "6"],
            [1.5, -2, -3, -4, -5.5, 0, 6],
            "$",
        ),
        (["1,5 €", "-2 €", "(3 €)", "- €", "4,- €"], [1.5, -2, -3, 0, 4], "€"),
        (["EUR 1.5", "EUR -2"], [1.5, -2], "EUR"),
        (["Rs.5", "Rs. 6.5"], [5, 6.5], "Rs."),
        (["12.5%", "-3 %", "(4%)"], [12.5, -3, -4], "%"),
        (["−1.5", "2.5-", "– 3"], [-1.5, -2.5, -3], ""),
        (["1.5*", "2 p", "3 (e)", "4[1]", "5†", "6", "7e"], [1.5, 2, 3, 4, 5, 6, 7], ""),
        (["1.5 kg", "2kg", "3"], [1.5, 2, 3], "kg"),
        (["50 m2", "60 m2"], [50, 60], "m2"),
        (["50 m²", "60 m²"], [50, 60], "m²"),
        (["12 s", "13 s"], [12, 13], "s"),
        (["20 °C", "-3 °C"], [20, -3], "°C"),
        (['="007"', "'8"], [7, 8], ""),
        (["５０.７", "1"], [50.7, 1], ""),
        (["0,1234567890123456789", "1,5"], [0.1234567890123456789, 1.5], ""),
    ],
)
def test_spellings(read, cells, expected, unit):
    table = read(one_column(cells, ";"))
    assert values(table, "v") == expected
    assert find_column(table, "v").unit == unit


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "NA",
        "n/a",
        "N.A.",
        "NaN",
        "null",
        "None",
        "-",
        "--",
        "?",
        ".",
        "..",
        "***",
        ":",
        "#N/A",
        "#DIV/0!",
        "#WERT!",
        "inf",
        "-Inf",
        "1e999",
        "\\N",
    ],
)
def test_missing_is_not_stray(read, cell):
    table = read(one_column(["1.5", cell, "3"]))
    assert values(table, "v") == [1.5, None, 3]
    assert not find_column(table, "v").stray


@pytest.mark.parametrize(
    "cell", ["pending", "about 5", "<5", "5-6", "1.2k", "3 kg", "1,2,3", "(5", "12 (3.4)", "0x1F"]
)
def test_stray_text_is_named_by_line(read, cell):
    table = read(one_column(["1.5", "2", cell, "4"]))
    assert values(table, "v") == [1.5, 2, None, 4]
    assert find_column(table, "v").stray == {4: cell}


def test_a_stray_beyond_the_sample_is_found(read):
    cells = ["1.5"] * 5000
    cells[2501] = "pending"
    assert find_column(read(one_column(cells)), "v").stray == {2503: "pending"}


def test_mostly_text_with_many_numbers_is_still_numeric(read):
    column = find_column(read(one_column([*range(20), *["not measured"] * 30])), "v")
    assert (column.kind, len(column.stray)) == ("number", 30)


def test_counts_with_an_open_top_are_levels(read):
    table = read(one_column(["2", "10+", "1", "3"] * 3))
    assert find_column(table, "v").levels == ("1", "2", "3", "10+")


def test_a_fraction_is_not_mixed_with_percentages(read):
    assert values(read(one_column(["12%", "15%", "0.13", "9%"])), "v") == [12, 15, None, 9]


def test_mixed_currencies_are_refused(read):
    table = read(one_column([f"{'$€'[at % 2]}{at}" for at in range(30)]))
    with pytest.raises(InputError, match="mixes units"):
        find_column(table, "v")


def test_the_decimal_mark_is_decided_per_column(read):
    table = read("a;b\n1,5;2.5\n1,234;1.234\n")
    assert (values(table, "a"), values(table, "b")) == ([1.5, 1.234], [2.5, 1.234])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,v\nx,1.234\ny,2.345\n", [1.234, 2.345]),
        ('a,v\nx,"1,234"\ny,"2,345"\n', [1234, 2345]),
        ("a;v\n1,5;1.234\n2,5;2.345\n", [1234, 2345]),
        ("a;v\n1,5;1,234\n2,5;2,345\n", [1.234, 2.345]),
        ("a;v\n1.5;1,234\n2.5;2,345\n", [1234, 2345]),
        ("a\tv\nx\t0.100\ny\t9.500\n", [0.1, 9.5]),
        ('a,v\n"1,2",1.234\nnone of them,2.345\n', [1.234, 2.345]),
        ("a;v\nx;950\ny;1.250\n", [950, 1250]),
        ("a\tv\nx\t$1,234\ny\t$2,345\n", [1234, 2345]),
    ],
)
def test_three_digits_after_a_mark_are_settled_by_evidence(read, content, expected):
    assert values(read(content), "v") == expected


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("between", ";\t| ")
def test_without_evidence_only_that_column_is_refused(read, mark, between):
    content = f"a;v\n1;1{mark}234\n2;2{mark}345\n".replace(";", between)
    table = read(content)
    assert values(table, "a") == [1, 2]
    with pytest.raises(InputError, match="--decimal"):
        find_column(table, "v")
    assert values(read(content, decimal=mark), "v") == [1.234, 2.345]
    assert values(read(content, decimal=".,".replace(mark, "")), "v") == [1234, 2345]


def test_missing_option_covers_text_and_every_spelling_of_a_number(read):
    table = read("a;v\nx;-200\nNA;-200,0\ny;3\nx;tbd\n", missing=["-200", "NA", "tbd"])
    assert (values(table, "a"), values(table, "v")) == (
        ["x", None, "y", "x"],
        [None, None, 3, None],
    )
    assert not find_column(table, "v").stray


def test_categorical_option_keeps_identifiers_as_written(read):
    table = read("zip,size\n01234,10\n99999,2.0\nNA,2\n", categorical=["ZIP", "size"])
    assert values(table, "zip") == ["01234", "99999", None]
    assert find_column(table, "size").levels == ("2", "10")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([*range(20), -999, -999], (-999, 2)),
        ([*range(20), 9999, 9999, 9999], (9999, 3)),
        ([*range(0, 2000, 100), -200, -200], (-200, 2)),
        ([1, 2, 3, 4, 5] * 4 + [99, 99], (99, 2)),
        ([*range(20), -999], None),
        ([*range(90), 99, 99], None),
        ([*range(20), 500, 500], None),
        ([*range(100, 120), 0, 0], None),
        ([*range(-900, 900, 50), -999, -999], None),
    ],
)
def test_suspect_codes(read, cells, expected):
    assert suspect_code(find_column(read(one_column(cells)), "v")) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["1st", "2nd", "3rd", "3rd"],
        ["1Story"] * 30 + ["2Story", "Split", "Loft"],
        ["1A", "1B", "2A"],
    ],
)
def test_labels_that_start_with_a_digit_are_levels(read, cells):
    assert values(read(one_column(cells)), "v") == cells


def test_flags_on_every_value(read):
    assert values(read(one_column(["1.2 p", "3.2 ep", ": c", "2 e"])), "v") == [1.2, 3.2, None, 2]


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["950.5K", "1.1K", "1.25M", "3B"], [950_500, 1100, 1_250_000, 3e9], ""),
        (["900", "1.2k", "15k", "-2.5k"], [900, 1200, 15_000, -2500], ""),
        (["250.5K", "310K"], [250_500, 310_000], ""),
        (["500k", "1.2m", "2bn"], [5e5, 1.2e6, 2e9], ""),
        (["$1.2M", "$950K", "($3B)", "$12"], [1.2e6, 9.5e5, -3e9, 12], "$"),
        (["1,2 Mio. €", "40k€"], [1.2e6, 40_000], "€"),
        (["1.5 million", "2 billion"], [1.5e6, 2e9], ""),
        (["300.5 K", "310 K"], [300.5, 310], "K"),
        (["1.5m", "1.8m"], [1.5, 1.8], "m"),
        (["3M", "6M", "12M"], [3, 6, 12], "M"),
        (["12", "14", "12B", "16"], [12, 14, None, 16], ""),
        (["45", "50", "55k", "60"], [45, 50, None, 60], ""),
    ],
)
def test_letters_that_multiply(read, cells, expected, unit):
    table = read(one_column(cells, ";"))
    assert (values(table, "v"), find_column(table, "v").unit) == (expected, unit)


def test_metres_beside_kilometres_are_not_millions(read):
    races = ["100m", "400m", "5k", "10k"] * 4
    assert values(read(one_column(races)), "v") == races


def test_single_precision_that_was_widened_into_text_is_what_was_meant(read):
    widened = ["0.30000001192092896", "0.699999988079071"]
    assert values(read(one_column(widened)), "v") == [0.3, 0.7]
    assert values(read(one_column([*widened, "0.1"])), "v")[0] == float(widened[0])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["120.50+", "30.00-", "7.25+"], [120.5, -30, 7.25]),
        (["12 T€", "150 T€"], [12, 150]),
        (["1.2万", "3500", "9万"], [12_000, 3500, 90_000]),
        (["R2 086,49", "R15,00"], [2086.49, 15]),
        (["R1", "R2"], ["R1", "R2"]),
        (["1 day", "2 days", "5 Days"], [1, 2, 5]),
        (["1.200", "950", "12.345"], [1200, 950, 12_345]),
        (["€1.659", "€1.710", "€1.589"], [1.659, 1.71, 1.589]),
        (["9%", "18%", "27%", "36%", "0.12", "1.2"], [9, 18, 27, 36, None, None]),
        (["4.50", "8.00", "11.50 cr", "9.25"], [4.5, 8, None, 9.25]),
        (["0 - Not at all likely", "3", "8", "10 - Extremely likely"], [0, 3, 8, 10]),
        (["a", "#NOMBRE?", "#N/B", "#WAARDE!", "#1"], ["a", None, None, None, "#1"]),
    ],
)
def test_numbers_as_banks_and_surveys_write_them(read, cells, expected):
    assert values(read(one_column(cells)), "v") == expected


def test_a_labelled_code_is_no_step_of_a_scale(read):
    cells = ["1 - Poor", "2", "3", "4", "5 - Good", "7 - Refused"] * 3
    assert values(read(one_column(cells)), "v") == cells


def test_money_with_three_digits_after_a_point_is_not_taken_for_decimals(read):
    with pytest.raises(InputError, match="--decimal"):
        values(read(one_column(["Rp15.000", "Rp7.500"])), "v")
