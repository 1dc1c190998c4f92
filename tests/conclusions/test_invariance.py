"""Row order, units and shifts change no conclusion."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from support import line_table, results, slope

FLAWS = ("none", "curve", "funnel", "skew", "typo in y", "typo in x", "groups", "serial")
tables = st.tuples(st.sampled_from(FLAWS), st.sampled_from([25, 200]), st.integers(0, 1_000))
powers = st.integers(-9, 12)
seeded = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def flawed(flaw, n, seed):
    table, random = line_table(n, seed)
    table["g"] = random.choice(["a", "b"], n)
    x, noise = table["x"], random.normal(size=n)
    table["y"] += {
        "curve": (x - 30) ** 2 / 12,
        "funnel": x * noise,
        "skew": random.exponential(20, n),
        "groups": x * (table["g"] == "a"),
        "serial": 4 * noise.cumsum(),
    }.get(flaw, 0)
    if flaw.startswith("typo"):
        table.loc[3, flaw[-1]] *= 10
    if flaw == "serial":
        table["date"] = pd.date_range("2020-01-01", periods=n)
    return table


def conclusions(table):
    found = results(table)
    names = table.index.to_numpy()
    checks = {
        name: (check["status"], sorted(names[np.array(check["rows"], dtype=int) - 2]))
        for name, check in found["checks"].items()
    }
    groups = [(group["slopes_differ"], group["reversal"]) for group in found["groups"]]
    curved = found["alternatives"]["recommended"] not in ("linear", "huber")
    return (checks, groups, curved, found["model"]["standard_errors"]), found


@seeded
@given(tables)
def test_row_order(drawn):
    table = flawed(*drawn)
    (before, one), (after, other) = map(conclusions, (table, table.sample(frac=1, random_state=1)))
    assert after == before
    assert other["summary"][0] == one["summary"][0]
    assert slope(other)["ci"] == approx(slope(one)["ci"])


@seeded
@given(tables, powers, powers)
def test_units(drawn, x_power, y_power):
    table = flawed(*drawn)
    scaled = table.assign(x=table["x"] * 10.0**x_power, y=table["y"] * 10.0**y_power)
    (before, one), (after, other) = conclusions(table), conclusions(scaled)
    assert after == before
    assert other["alternatives"]["recommended"] == one["alternatives"]["recommended"]
    factor = 10.0 ** (y_power - x_power)
    assert slope(other)["se"] == approx(slope(one)["se"] * factor, rel=1e-8, abs=0)


@seeded
@given(tables, st.sampled_from([-1e3, 1e6, 1e11]), st.sampled_from([-1e3, 1e9]))
def test_shifts(drawn, x_shift, y_shift):
    table = flawed(*drawn)
    shifted = table.assign(x=table["x"] + x_shift, y=table["y"] + y_shift)
    (before, one), (after, other) = conclusions(table), conclusions(shifted)
    assert after == before
    assert slope(other)["ci"] == approx(slope(one)["ci"], rel=1e-4)


def test_a_predictor_near_1e14():
    table, _ = line_table()
    table["x"] = table["x"].round()
    assert slope(results(table.assign(x=table["x"] + 1e14)))["ci"] == approx(
        slope(results(table))["ci"]
    )
