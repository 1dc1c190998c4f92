"""Seeded: random tables in random dialects read back, and random input never crashes."""

import datetime
import os
import random

import numpy as np
import pytest

from fitreport.columns.expressions import evaluate
from fitreport.errors import InputError
from fitreport.spec import Spec
from reading.tables import content, left_out, text

# FITREPORT_TEST_SEEDS=200 makes a longer search.
SEEDS = range(int(os.environ.get("FITREPORT_TEST_SEEDS", "6")))
NAMES = [
    "price",
    "Größe",
    "net sales",
    "a/b",
    "x1",
    "Weight, kg",
    "<b>",
    'say "hi"',
    "Q1",
    "n",
    "y",
]
LEVELS = ["North", "New York", "a, b", "c; d", 'the "x"', "NA", "None", "é", "two\nlines", "O'Neil"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]


def number_column(rng, count, decimal):
    scale = rng.choice([10, 1000, 10**7])
    numbers = [round(rng.uniform(-scale / 3, scale), 2) for _ in range(count)]
    group = rng.choice(["", "", " ", "'", "," if decimal == "." else "."])
    around = rng.choice(["{}", "{}", "${}", "{} €", "{}%", " {} "])
    negative = rng.choice(["-{}", "−{}", "({})"])
    cells = []
    for number in numbers:
        digits = f"{abs(number):,.2f}".translate({ord(","): group, ord("."): decimal})
        cells.append(around.format(negative.format(digits) if number < 0 else digits))
    for at in rng.sample(range(count), rng.choice([0, 0, 1, count // 4])):
        numbers[at], cells[at] = None, rng.choice(["", "NA", "-", "#N/A", "pending"])
    return numbers, cells


def level_column(rng, count, _):
    levels = rng.choices(rng.sample(LEVELS, 3), k=count - 1)
    levels.insert(rng.randrange(count), "West")
    return levels, levels


def date_column(rng, count, _):
    start, pattern = datetime.date(rng.randint(1960, 2030), 1, 20), rng.choice(DATES)
    days = [start + datetime.timedelta(9 * at) for at in range(count)]
    return [day.isoformat() for day in days], [day.strftime(pattern) for day in days]


def random_file(rng):
    """The bytes, the content that they hold, and how many of their rows are totals."""
    count, decimal = rng.choice([6, 12, 40]), rng.choice(".,")
    makers = [number_column] * 2
    makers += rng.choices([number_column, level_column, date_column], k=rng.randint(0, 4))
    rng.shuffle(makers)
    names = rng.sample(NAMES, len(makers))
    expected, cells = zip(*(make(rng, count, decimal) for make in makers), strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    for row in rows:
        if not any(cell[-1:].isdigit() or cell[1:2].isdigit() for cell in row):
            return random_file(rng)  # a row without any value may rightly be taken for a note
    pad = [""] * (len(names) - 1) * rng.randint(0, 1)
    for extra in ([], names):
        if rng.random() < 0.2:
            rows.insert(rng.randrange(2, count), extra)
    totals = int(rng.random() < 0.3)
    rows += [["Total", *["12" if make is number_column else "" for make in makers[1:]]]] * totals
    above = rng.choice([[], [], [["Report 2024", *pad], []], [["# note"]], [["Sales", *pad]]])
    below = rng.choice([[], [], [[], ["Source: us", *pad]], [["* estimate", *pad]], [[], []]])
    written = text(
        [*above, names, *rows, *below],
        rng.choice(",;\t|"),
        rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([0, 0, 1]),
    )
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-8" if "−" in written else "cp1252"])
    return written.encode(encoding), dict(zip(names, expected, strict=True)), totals


@pytest.mark.parametrize("seed", SEEDS)
def test_random_tables_read_back(read, seed):
    rng = random.Random(seed)
    for _ in range(40):
        data, expected, totals = random_file(rng)
        table = read(data)
        assert (content(table), len(left_out(table))) == (expected, totals), data


PIECES = [
    *[
        "0",
        "1",
        "12",
        "999",
        "2024",
        "1.5",
        "1,5",
        "1.234",
        "1e5",
        "e",
        "-",
        "−",
        "+",
        ".",
        ",",
        ";",
        "|",
        "(",
        ")",
        "$",
        "€",
        "%",
        "*",
        "#",
        "'",
        '"',
        "/",
        ":",
        "T",
        "Z",
        "Q",
        "W",
        "é",
        "５",
        "\\",
    ],
    *["\t", " ", "  ", "\n", "\r", "\0", "NA", "Total", "Mean", "Jan", "kg", "01/02/2024", "sep="],
    *["2024-01-31", "13:45", "pm", "", "", "x", "y"],
]


def noise(rng, pieces, most):
    return "".join(rng.choices(pieces, k=rng.randint(0, most)))


@pytest.mark.parametrize("seed", SEEDS)
def test_noise_gives_a_consistent_table_or_a_message(read, seed):
    rng = random.Random(seed)
    tables = 0
    for _ in range(80):
        width, most = rng.randint(1, 4), rng.choice([1, 1, 2, 5])
        rows = [[noise(rng, PIECES, most) for _ in range(width)] for _ in range(rng.randint(1, 9))]
        written = rng.choice(
            [text(rows), text(rows, " "), noise(rng, PIECES + ["\n", ","] * 9, 60)]
        )
        options = rng.choice(
            [{}, {}, {"header_row": rng.randint(1, 4)}, {"decimal": ","}, {"missing": "1"}]
        )
        try:
            table = read(written, **options)
        except InputError:
            continue
        tables += 1
        lines = [*table.lines.tolist(), *left_out(table)]
        assert len(set(lines)) == len(lines) and (np.diff(table.lines) > 0).all(), written
        assert len(content(table)) == len(table.columns) > 0, written
        for column in table.columns:
            assert len(column.values) == len(table.lines), written
            assert not np.isinf(column.values).any() and set(column.stray) <= set(lines), written
    assert tables > 20


WORDS = [
    *[
        "a",
        "g",
        "d",
        "t",
        "`",
        "`a`",
        "(",
        ")",
        "(",
        ")",
        "[",
        "]",
        ",",
        "+",
        "-",
        "*",
        "/",
        "^",
        "**",
        "%",
        "<",
        ">",
        "==",
        "!=",
        "=",
        "0",
        "1",
        "2.5",
        "1e999",
        "'x'",
        "'2024-01-01'",
        "''",
        "'",
        ".",
    ],
    *[
        " and ",
        " or ",
        " not ",
        " in ",
        " is ",
        "log(",
        "exp(",
        "True",
        "None",
        "\n",
        "\0",
        "é",
        "{",
    ],
]


@pytest.mark.parametrize("seed", SEEDS)
def test_noise_gives_a_column_or_a_message(read, seed):
    table = read("a,g,d,t\n1,x,2024-01-01,true\n0,y,,false\n,,2024-03-01,\n")
    rng = random.Random(seed)
    computed = 0
    for _ in range(1500):
        operands = rng.choices(["a", "g", "d", "t", "1", "'x'", noise(rng, WORDS, 3)], k=2)
        typed = noise(rng, WORDS, rng.choice([1, 1, 5])).join(operands)
        try:
            column = evaluate(table, typed, Spec())
        except InputError:
            continue
        computed += 1
        assert len(column.values) == 3 and not np.isinf(column.values).any(), typed
    assert computed > 20
