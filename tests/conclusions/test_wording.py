"""Page one as a manager reads it: one test for each kind of bad sentence."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import TIPS, line_table, results, said, textbook

import fitreport
from fitreport.text import numbers


def page_one(table, **options):
    analysis = fitreport.analyze(table, **{"y": "y", "x": "x"} | options)
    return " ".join([*analysis.summary.sentences, *(row.message for row in analysis.card)])


def test_names_read_as_words_but_are_typed_as_they_are():
    report = fitreport.report(TIPS, y="tip", x="total_bill", format="html")
    found = report.to_dict()
    assert "total bill" in said(found) and "total_bill" not in said(found)
    assert found["answer"]["terms"] == ["total_bill"] and "× total_bill" in report.html


def test_a_label_is_kept_as_typed():
    data, random = line_table()
    data["x"] = random.choice(["a", "b"], 200)
    data["y"] += 30 * (data.x == "b")
    assert page_one(data).startswith("y is higher")
    assert page_one(data.rename(columns={"y": "rent"}), y="rent").startswith("Rent is higher")
    assert page_one(data, label="y=net_rent due").startswith("net_rent due is higher")
    assert page_one(data, label="y=rent").startswith("rent is higher")


@pytest.mark.parametrize("pair", [("a_b", "a b"), ("net_pay", "net.pay"), ("p (EUR)", "p (USD)")])
def test_two_columns_never_read_alike(pair):
    data, random = line_table()
    data[pair[0]], data[pair[1]] = data.pop("x"), random.normal(size=200)
    (sizes,) = fitreport.analyze(data, y="y", x=list(pair)).summary.tables
    assert len({row[0] for row in sizes.rows}) == 2


@pytest.mark.parametrize("x", ["visits", "regions", "offers", "year", "noises", "hours"])
def test_no_verb_has_to_agree_with_a_plural(x):
    data, random = line_table()
    data = data.rename(columns={"x": "visits", "y": "sales"}).assign(
        regions=random.choice(list("abc"), 200),
        offers=random.choice([0, 1], 200),
        year=np.arange(1800, 2000),
        noises=random.normal(size=200),
        hours=random.uniform(-3, 3, 200),
    )
    data["sales"] += 40 * (data.regions == "b") + 30 * data.offers + data.year / 2
    data["sales"] -= 15 * data.hours**2
    text = page_one(data, y="sales", x=list(dict.fromkeys([x, "visits", "offers"])))
    verbs = "is|goes|rises|falls|differs|follows|changes|increases|moves"
    assert not re.search(
        rf"(?i)(?<!\bin )(?<!\bof )(?<!\bwith )\b(sales|visits|regions|offers|hours) ({verbs})\b",
        text,
    )


@pytest.mark.parametrize(
    ("name", "levels", "words"),
    [
        ("churn", ("No", "Yes"), "chance of churn"),
        ("churn", (0, 1), "chance of churn"),
        ("dead", ("alive", "dead"), "chance of “dead”"),
        ("status", ("early", "late"), "chance of status being late"),
    ],
)
def test_an_outcome_is_named_without_an_equation(name, levels, words):
    data, random = line_table()
    data[name] = np.take(levels, 1 * (data.pop("y") + random.normal(0, 20, 200) > 80))
    assert page_one(data, y=name).startswith(f"Higher x goes with a higher {words}. ")


def test_a_chance_comes_last_in_a_pair():
    text = page_one(textbook("MASS", "birthwt"), y="low", x="age")
    assert text.startswith("No clear relationship between age and the chance of low. ")


def test_time_does_not_fall_over_time():
    data, _ = line_table(60)
    data = pd.DataFrame({"year": np.arange(1950, 2010), "time": 300 - data.y.sort_values().values})
    assert "time over time" not in re.sub(r" (falls|rises)", "", page_one(data, y="time", x="year"))
    assert "over the years" in page_one(data, y="time", x="year").lower()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (3.5599999, "3.56"),
        (float(np.float32(0.1)), "0.1"),
        (float(np.float32(1234.56)), "1,234.56"),
        (1_000_000.01, "1,000,000.01"),
        (3.14159265, "3.14159265"),
    ],
)
def test_single_precision_noise_is_not_printed(value, text):
    assert numbers.exact(value) == text


def test_steps_and_rates_are_in_plain_units():
    data, random = line_table()
    assert "for each extra day of wait" in page_one(data, label="x=wait (days)")
    data["orders"] = random.integers(2_000, 9_000, 200)
    data["y"] = random.poisson(data.orders * data.x / 5_000)
    data["x"] = np.where(data.x > 30, "late", "early")
    assert results(data, exposure="orders")["summary"][1].startswith(
        "The rate of y per 1,000 orders"
    )


def test_a_steep_chance_leads_with_its_two_ends():
    found = results(textbook("ISLR", "Default"), y="default", x="balance")
    assert found["summary"][1].startswith("The chance of default is under 0.1% where balance")
    assert "percentage points" not in said(found)


def test_no_clear_relationship_says_what_is_still_possible():
    data, random = line_table()
    data["y"] = random.normal(50, 8, 200)
    found = results(data)
    assert found["summary"][0].startswith("No clear relationship")
    pattern = r"as much as (\S+) lower or (\S+) higher where x is (\d+) than where it is (\d+)"
    lower, higher, end, start = map(float, re.search(pattern, said(found)).groups())
    low, high = found["answer"]["effects"][0]["comparisons"][0]["ci"]
    assert end - start > 30
    assert (-lower, higher) == approx((low * (end - start), high * (end - start)), rel=0.05)


@pytest.mark.parametrize("groups", ["ab", "abcd"])
def test_no_clear_difference_says_what_is_still_possible(groups):
    random = np.random.default_rng(3)
    data = pd.DataFrame({"x": random.choice(list(groups), 120), "y": random.normal(50, 8, 120)})
    text = page_one(data)
    assert text.startswith("No clear difference") and "y could be as much as" in text


def test_a_flaw_that_the_answer_has_shed_reads_as_dealt_with():
    analysis = fitreport.analyze(textbook("wooldridge", "wage1"), y="wage", x=["educ", "female"])
    row = next(row for row in analysis.card if row.check.name == "normality")
    assert row.message.startswith("In a plain fit") and row.message.endswith("allows for that.")
    assert not re.search("gamma|log link|Poisson|east squares", said(analysis.to_dict()))


def test_skipped_checks_share_one_line():
    report = fitreport.report(textbook("MASS", "birthwt"), y="low", x="lwt", format="html")
    skipped = [row.check.title for row in report.analysis.card if row.standing == "skipped"]
    *made, last = report.document.cover.card
    assert len(skipped) > 2 and len(made) == 8 - len(skipped)
    assert all(title.lower() in last.finding.lower() for title in skipped)


def test_extra_scatter_in_counts_is_not_called_chance():
    data, random = line_table(2_000)
    data["y"] = random.negative_binomial(15, 15 / (15 + data.x / 6))
    assert "more than chance alone" in page_one(data, family="poisson")


def test_a_coefficient_is_named_in_words():
    table = textbook("openintro", "mariokart")
    assert "[" not in page_one(table, y="total_pr", x=["cond", "duration", "wheels"])
    table["again"] = table.cond
    assert "again being used" in page_one(table, y="total_pr", x=["wheels", "cond", "again"])


def test_no_advice_drops_the_most_informative_row():
    data, random = line_table(40)
    data["size"] = np.r_[50_000, random.integers(500, 2_000, 39)]
    data["y"] = random.poisson(data["size"] * np.r_[0.05, np.full(39, 0.02)])
    ships = page_one(
        textbook("MASS", "ships"), y="incidents", x=["year", "type"], exposure="service"
    )
    assert "--where" not in page_one(data, exposure="size") + ships
    data, _ = line_table()
    data.loc[5, "x"] = 3_000  # a slip in one cell
    assert "--where" in page_one(data)


@pytest.mark.parametrize("kind", ["parts", "product", "deflated", "lag", "real"])
def test_no_advice_adds_the_response_in_disguise(kind):
    data, random = line_table()
    a, b = random.uniform(20, 120, 200), random.uniform(20, 60, 200)
    walk = data.x + np.cumsum(random.normal(0, 8, 200))
    data = data.assign(
        **{
            "parts": {"y": (data.x + a + b).round(2), "a": a.round(2), "b": b.round(2)},
            "product": {"y": data.x * a * b, "a": a, "b": b},
            "deflated": {"y": data.x + a, "a": np.log((data.x + a) * data.x)},
            "lag": {"y": walk, "a": walk.shift()},
            "real": {"y": data.y + a, "a": a, "b": b},
        }[kind]
    )
    assert ("Adding a " in page_one(data)) == (kind == "real")


@pytest.mark.parametrize(
    ("source", "y", "x", "disguised"),
    [
        (("wooldridge", "kielmc"), "rprice", ["nearinc", "y81"], "l?r?price"),
        (("wooldridge", "crime1"), "narr86", "avgsen", "nfarr86"),
        (("carData", "Davis"), "weight", "height", "repwt"),
    ],
)
def test_textbook_disguises_are_not_offered(source, y, x, disguised):
    assert not re.search(f"Adding {disguised}", page_one(textbook(*source), y=y, x=x))


def test_a_name_brings_no_second_full_stop():
    table = textbook("datasets", "stackloss")
    assert ".." not in page_one(table, y="stack.loss", x=["Air.Flow", "Acid.Conc."])
