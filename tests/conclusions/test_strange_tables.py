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


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_strange_tables(first):
    reported = 0
    for seed in range(first, first + 100):
        table, options = strange_request(seed)
        try:
            report = fitreport.report(table, format="html", **options)
        except fitreport.InputError:
            continue
        reported += 1
        text = json.dumps(report.to_dict(), allow_nan=False)
        text += " ".join(figure.title + figure.caption for figure in report.document.figures)
        if seed % 20 == 0:
            text += re.sub(r"<style>.*</style>|<[^>]*>", " ", report.html, flags=re.DOTALL)
        assert not re.search(r"\b(nan|inf|None)\b", text), seed
    assert reported > 50
