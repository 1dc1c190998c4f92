"""How often new rows are called a loss of accuracy: python benchmarks/nights.py [TABLES]."""

import sys

import numpy as np
import pandas as pd

import fitreport
from fitreport.build.testing import kept_answer, tested

BEFORE, NIGHTS = 300, (1, 5, 30, 300)


def _series(random, n):
    values = random.normal(size=n)
    for place in range(1, n):
        values[place] += 0.7 * values[place - 1]
    return values


def draw(kind, random, n, change):
    x = random.uniform(1, 5, n)
    moved = change * (np.arange(n) >= BEFORE)
    table = pd.DataFrame({"x": x})
    if kind == "series":
        table["day"] = pd.date_range("2020-01-01", periods=n)
    if kind == "clusters":
        table["shop"] = [f"shop {row // 10}" for row in range(n)]
    y = {
        "normal": lambda: x + moved + random.normal(size=n),
        "heavy tails": lambda: x + moved + random.standard_t(3, n) / 3**0.5,
        "skewed": lambda: x * np.exp(moved / 2 + random.normal(0, 0.6, n)),
        "counts": lambda: random.poisson(x + 2 * moved),
        "two outcomes": lambda: random.random(n) < 1 / (1 + np.exp((3 - x) * (1 - moved))),
        "series": lambda: x + moved + 0.7 * _series(random, n),
        "clusters": lambda: (
            x + moved + 0.7 * (random.normal(size=n) + random.normal(size=n)[np.arange(n) // 10])
        ),
    }[kind]()
    return table.assign(y=y)


def alarms(kind, random, change):
    """For each size of night, whether it was called a loss."""
    table = draw(kind, random, BEFORE + max(NIGHTS), change)
    kept = kept_answer(fitreport.analyze(table[:BEFORE], y="y", x="x"))
    later = (
        fitreport.analyze(table[: BEFORE + rows], y="y", x="x", as_typed=True) for rows in NIGHTS
    )
    return [tested(kept, analysis).worse for analysis in later]


def main(tables=200):
    print("| Rows |", " | ".join(f"{rows} new" for rows in NIGHTS), "| 30 new, changed |")
    for kind in ("normal", "heavy tails", "skewed", "counts", "two outcomes", "series", "clusters"):
        random = np.random.default_rng(0)
        false = np.mean([alarms(kind, random, 0.0) for _ in range(tables)], axis=0)
        found = np.mean([alarms(kind, random, 1.5)[2] for _ in range(tables // 4)])
        print(
            f"| {kind} |", " | ".join(f"{share:.1%}" for share in (*false, found)), "|", flush=True
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
