"""Random tables of awkward columns: a report or a clear refusal, never a crash or a "nan"."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import fitreport

COLUMNS = (
    lambda r, n: r.normal(size=n),
    lambda r, n: r.lognormal(0, 2, n),
    lambda r, n: r.integers(0, 2, n),
    lambda r, n: r.integers(1, 5, n),
    lambda r, n: r.choice(list("abc"), n),
    lambda r, n: r.choice(["yes", "no"], n, p=[0.9, 0.1]),
    lambda r, n: np.arange(n) + r.choice([0, 1990]),
    lambda r, n: pd.date_range("2020-01-01", periods=n, freq=r.choice(["D", "h", "s"])),
    lambda r, n: pd.Timestamp("2020-01-01") + pd.to_timedelta(r.integers(0, 30, n), "D"),
    lambda r, n: r.normal(size=n) * 1e-9,
    lambda r, n: r.normal(size=n) + r.choice([1e9, 1e14]),
    lambda r, n: r.standard_cauchy(n) * 1e12,
    lambda r, n: r.normal(size=n).cumsum(),
    lambda r, n: np.where(r.random(n) < 0.9, 0, r.exponential(5, n)),
    lambda r, n: np.where(r.random(n) < 0.3, np.nan, r.normal(size=n)),
    lambda r, n: [f"L{code}" for code in r.integers(0, min(n // 4 + 2, 40), n)],
    lambda r, n: np.r_[np.zeros(n - 1), 7],
)


def strange_request(seed):
    random = np.random.default_rng(seed)
    n = random.choice([3, 4, 5, 7, 9, 12, 20, 40, 100, 300, 2_500])
    table = pd.DataFrame({name: random.choice(COLUMNS)(random, n) for name in "abcdy"})
    if table["a"].dtype.kind in "fi" and table["a"].std() > 0:
        z = (table["a"] - table["a"].mean()) / table["a"].std()
        shape = (z, z * z, np.exp(z.clip(-5, 5)), np.sign(z))[random.integers(4)]
        table["y"] = 3 * shape + random.choice([0, 0.01, 1, 5]) * random.normal(size=n)
        if random.random() < 0.2:
            table["y"] = table["y"] > table["y"].median()
        elif random.random() < 0.2:
            table.loc[random.integers(n), "y"] *= 50
    chances = {
        "y": (0.9, "y"),
        "x": (0.85, list("abc")[: random.choice([1, 1, 1, 2, 3])]),
        "by": (0.25, random.choice(["d", "d,c", "a"])),
        "degree": (0.12, random.integers(2, 5)),
        "no_intercept": (0.1, True),
        "time": (0.1, "d"),
        "also": (0.1, "d"),
        "line": (0.1, "1,2"),
        "confidence": (0.1, random.choice([0.5, 0.8, 0.999])),
    }
    return table, {key: value for key, (p, value) in chances.items() if random.random() < p}


def strange_design(seed):
    """The same tables, with the options that say how their rows came about."""
    (table, options), random = strange_request(seed), np.random.default_rng([seed, 1])
    n, x = len(table), options.get("x", [])
    size = random.integers(random.integers(2), random.choice([3, 40, 10**6]), n)
    table = table.assign(size=size, g=np.arange(n) // random.choice([2, 5, 30]), h=np.arange(n) % 3)
    effect = np.exp(random.normal(0, 0.5, n) + (np.argsort(np.argsort(table["a"])) / n) * 2 - 3)
    kinds = (
        ({}, table["y"]),
        ({}, random.poisson(effect * random.choice([1, 30]))),
        ({}, effect * random.choice([1, 1e4]) * (random.random(n) < random.choice([0.6, 1]))),
        ({"family": "binomial"}, effect / (1 + effect)),
        ({"exposure": "size"}, random.poisson(effect * size)),
        ({"trials": "size"}, random.binomial(size, effect / (1 + effect))),
        ({"event": "h > 0"}, np.round(random.exponential(1 / effect))),
        ({"count": "size" if size.max() < 50 or seed % 8 == 0 else "h"}, table["y"]),
        ({"weight": "size"}, table["y"]),
        ({"y": "log(y)"}, effect),
    )
    more, y = kinds[random.integers(len(kinds))]
    chances = {
        "cluster": (0.2, random.choice(["g", "d"])),
        "within": (0.2, ["g", "h"][: random.integers(1, 3)]),
        "as_typed": (0.1, True),
        "x": (0.4 * (len(x) > 1), [*x, "a*b"]),
        "by": (0.1, "h"),
    }
    options = {k: v for k, v in options.items() if k not in ("line", "no_intercept")} | {"y": "y"}
    options |= more | {key: value for key, (p, value) in chances.items() if random.random() < p}
    return table.assign(y=y), options


def assert_sound(table, options, drawn):
    """Whether it was reported on at all."""
    try:
        report = fitreport.report(table, format="html", **options)
    except fitreport.InputError:
        return False
    text = json.dumps(report.to_dict(), allow_nan=False)
    text += " ".join(figure.title + figure.caption for figure in report.document.figures)
    if drawn:
        text += re.sub(r"<style>.*</style>|<[^>]*>", " ", report.html, flags=re.DOTALL)
    assert not re.search(r"\b(nan|inf|None(?! of ))\b", text), options
    return True


@pytest.mark.parametrize("request_of", [strange_request, strange_design])
@pytest.mark.parametrize("first", (0, 100))
def test_strange_tables(request_of, first):
    seeds = range(first, first + 100)
    assert sum(assert_sound(*request_of(seed), seed % 20 == 0) for seed in seeds) > 50
