"""How often new rows are called a loss of accuracy: python benchmarks/nights.py [TABLES [SEED]].

An answer from 300 rows is tested on nights of several sizes. Where the rows have changed, the
response has moved by one and a half times its scatter, or the effect has reversed.
"""

import sys

import numpy as np
import pandas as pd

import fitreport
from fitreport.build.comparing.accuracy import kept_answer, tested

BEFORE, NIGHTS = 300, (1, 5, 30, 300)
SHIFT = 1.5


def _series(random, n):
    values = random.normal(size=n)
    for place in range(1, n):
        values[place] += 0.7 * values[place - 1]
    return 0.7 * values


def _in_tens(random, n):
    return 0.7 * (random.normal(size=n) + random.normal(size=n)[np.arange(n) // 10])


def _days(n, rows_each=1):
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(n) // rows_each, "D")


def draw(kind, random, n, changed):
    x, row = random.uniform(1, 5, n), np.arange(n)
    moved = changed * (row >= BEFORE)
    line, noise = x + SHIFT * moved, random.normal(size=n)

    def outcomes(log_odds):
        return random.random(n) < 1 / (1 + np.exp(-log_odds))

    slope = (x - 3) * (1 - 2 * moved)
    columns = {
        "Normal": lambda: {"y": line + noise},
        "Heavy tails": lambda: {"y": line + random.standard_t(3, n) / 3**0.5},
        "Skewed": lambda: {"y": x * np.exp(0.6 * (SHIFT * moved + noise))},
        "Counts": lambda: {"y": random.poisson(x + SHIFT * moved * x**0.5)},
        "Sparse counts": lambda: {"y": random.negative_binomial(1, 5 / (5 + x + 6 * moved))},
        "Two outcomes": lambda: {"y": outcomes(slope)},
        "A rare outcome": lambda: {"y": outcomes(slope / 2 - 3 + 2.5 * moved)},
        "Series": lambda: {"y": line + _series(random, n), "day": _days(n)},
        "Series that drifts": lambda: {"y": line + noise + row / 100, "day": _days(n)},
        "Clusters of ten": lambda: {"y": line + _in_tens(random, n), "shop": row // 10 * 7 + 100},
        "Ten alike rows a day": lambda: {"y": line + _in_tens(random, n), "day": _days(n, 10)},
        "Thirty alike rows a day": lambda: {
            "y": line + 0.85 * noise + 0.5 * random.normal(size=n)[row // 30],
            "day": _days(n, 30),
        },
        "Rolling window": lambda: {"y": line + noise},
        "Rolling window, equal rows": lambda: {"y": outcomes(slope), "x": x.round()},
        "Rolling window, equal rows with `--id`": lambda: {
            "y": outcomes(slope),
            "x": x.round(),
            "order": random.permutation(n) + 10_000,
        },
    }[kind]()
    return pd.DataFrame({"x": x} | columns)


KINDS = (
    *("Normal", "Heavy tails", "Skewed", "Counts", "Sparse counts", "Two outcomes"),
    *("A rare outcome", "Series", "Series that drifts", "Clusters of ten", "Ten alike rows a day"),
    "Thirty alike rows a day",
    *("Rolling window", "Rolling window, equal rows", "Rolling window, equal rows with `--id`"),
)


def alarms(kind, random, changed, nights):
    """For each size of night, whether it was called a loss."""
    table = draw(kind, random, BEFORE + max(nights), changed)
    options = {"y": "y", "x": "x", "id": "order" if "order" in table else None}
    kept = kept_answer(fitreport.analyze(table[:BEFORE], **options))
    for rows in nights:
        later = table[rows * kind.startswith("Rolling") : BEFORE + rows]
        found = tested(kept, fitreport.analyze(later, **options, as_typed=True))
        yield found is not None and found.worse


def main(tables=200, seed=0):
    print("| Rows |", " | ".join(f"{rows} new" for rows in NIGHTS), "| 30 changed | 300 changed |")
    for kind in KINDS:
        random = np.random.default_rng(seed)
        false = [list(alarms(kind, random, False, NIGHTS)) for _ in range(tables)]
        found = [list(alarms(kind, random, True, NIGHTS[2:])) for _ in range(tables // 4)]
        shares = [
            *(f"{share:.1%}" for share in np.mean(false, axis=0)),
            *(f"{share:.0%}" for share in np.mean(found, axis=0)),
        ]
        print(f"| {kind} |", " | ".join(shares), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
