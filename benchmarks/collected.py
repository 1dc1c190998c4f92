"""Trials for accuracy.py in which only -y and -x are given, and the table has a design to be seen.

Sizes, names, codings and the order of the rows vary.
"""

import numpy as np
import pandas as pd

import fitreport
from fitreport.analysis.collection.reading import Hint


def _answer(table, random, **options):
    table = table.sample(frac=1, random_state=random) if random.random() < 0.5 else table
    return fitreport.analyze(table, **{"y": "y", "x": "x"} | options).to_dict()["answer"]


def _claims(table, random, **options):
    return _answer(table, random, **options)["effects"][0]["clear"]


def _coded(groups, random):
    """A name and values for a column of groups."""
    name = random.choice(["shop", "shop_id", "site", "class", "unit", "k", "herd"])
    numbers = random.permutation(groups.max() + 1) if random.random() < 0.5 else np.unique(groups)
    codings = (
        numbers + 1,
        numbers + 101,
        numbers * 37 + 1_200,
        np.char.add("S", numbers.astype(str)),
    )
    return {str(name): codings[random.integers(4)][groups]}


def _two_levels(flags, random):
    low, high = ((0, 1), (1, 2), ("a", "b"), ("no", "yes"))[random.integers(4)]
    return np.where(flags, high, low)


def _clustered(case, count, effect=0.0):
    random, icc = case.random, case.random.uniform(0.05, 0.5)
    sizes = np.maximum(random.poisson(case.n / count * random.uniform(0.5, 1.5, count)), 2)
    groups = np.repeat(np.arange(count), sizes)
    x = (
        (np.arange(count) % 2)[groups],
        (np.arange(count) < count / 2)[groups] * 1,
        random.normal(size=count)[groups].round(2),
        (random.normal(size=count)[groups] + random.normal(size=len(groups))).round(2),
    )[random.integers(4)]
    y = np.sqrt(icc) * random.normal(size=count)[groups]
    y += np.sqrt(1 - icc) * random.normal(size=len(groups)) + effect * x / x.std()
    column = _coded(groups, random)
    age = random.integers(20, 60, len(groups))
    return pd.DataFrame({"x": x, "y": 50 + 5 * y, "age": age, **column}), next(iter(column))


def clusters(case, fewest, most):
    return _claims(_clustered(case, case.random.integers(fewest, most + 1))[0], case.random)


def cluster_effect_kept(case):
    table, name = _clustered(case, case.random.integers(10, 60), 0.3)
    return _claims(table, case.random) if _claims(table, case.random, cluster=name) else np.nan


def pairs_found(case):
    """The effect is one standard deviation of the differences, and the people differ far more."""
    random, count = case.random, case.n // 2
    person, after = np.tile(np.arange(count), 2), np.repeat([0, 1], count)
    y = 60 + random.normal(0, random.uniform(2, 6), count)[person] + 2**0.5 * after + case.normal()
    table = pd.DataFrame({"x": _two_levels(after, random), "y": y, **_coded(person, random)})
    return _claims(table, random)


def panel(case):
    random = case.random
    count = random.integers(8, 40)
    periods = max(case.n // count, 4)
    series, period = np.repeat(np.arange(count), periods), np.tile(np.arange(periods), count)
    level, swing = random.normal(size=count)[series], random.normal(0, 0.5, periods)[period]
    x, y = (level + swing + random.normal(0, 0.7, len(series)) for _ in range(2))
    clock = {"year": 2000 + period} if random.random() < 0.5 else {"wave": 1 + period}
    return _claims(pd.DataFrame({"x": x, "y": 20 + y, **clock, **_coded(series, random)}), random)


def exposure(case):
    random = case.random
    larger = random.random(case.n) < 0.5 if random.random() < 0.5 else case.z.clip(-2, 2) / 2
    size = random.choice([20, 500, 20_000]) * np.exp(
        random.uniform(0.7, 1.5) * larger + random.uniform(0.2, 0.7) * case.normal()
    )
    size = size.round(random.choice([0, 1]))
    mean = size / size.mean() * random.choice([5, 20, 100])
    y = random.poisson(mean * (random.gamma(30, 1 / 30, case.n) if random.random() < 0.5 else 1))
    name = str(random.choice(["hours", "exposure", "members", "km", "m"]))
    return _claims(pd.DataFrame({"x": 1.0 * larger, "y": y, name: size}), random)


def durations(case):
    """The newer group has been watched for less long."""
    random = case.random
    newer = random.random(case.n) < 0.5
    watched = np.where(newer, 100, 400) * (random.uniform(0.3, 1, case.n) ** random.integers(2))
    true = random.exponential(200, case.n)
    name, (running, ended) = (
        ("event", (0, 1)),
        ("status", (1, 2)),
        ("status", (1, 0)),
        ("churned", ("no", "yes")),
        ("censored", (True, False)),
        ("state", ("active", "cancelled")),
    )[random.integers(6)]
    y = str(random.choice(["time", "days", "tenure", "y"]))
    table = pd.DataFrame(
        {
            "x": _two_levels(newer, random),
            y: np.ceil(np.minimum(true, watched)),
            name: np.where(true < watched, ended, running),
        }
    )
    return _claims(table, random, y=y)


def codes_covered(case):
    random, count = case.random, case.random.integers(10, 40)
    store = random.integers(0, count, case.n)
    level = random.normal(size=count)[store]
    x = level + 0.5 * case.normal()
    table = pd.DataFrame({"x": x, "y": 30 + 3 * level - x + case.normal(), "store": 101 + store})
    low, high = _answer(table, random, x=["x", "store"])["effects"][0]["comparisons"][0]["ci"]
    return low <= -1 <= high


def crossover(case, real):
    random = case.random
    group = random.random(case.n) < 0.5
    z = case.z if random.random() < 0.5 else random.choice([-1.0, 1.0], case.n)
    mean = 0.6 * z * np.where(group, 1, -1) if real else random.choice([0, 0.5], 2) @ [z, group]
    table = pd.DataFrame({"x": z, "g": _two_levels(group, random), "y": 20 + mean + case.normal()})
    return bool(_answer(table, random, x=["x", "g"])["interactions"])


def noise(case):
    table = pd.DataFrame(case.random.normal(size=(case.n, case.random.integers(3, 16))))
    return _claims(table.add_prefix("v"), case.random, y=None, x=None)


def ordinary(case):
    """Independent rows, with whole numbers and categories that matter and a file that is sorted."""
    random, n = case.random, case.n
    others = {
        "bedrooms": np.clip(np.round(3.5 + case.z + case.normal()), 1, 8),
        "age": random.integers(18, 70, n),
        "region": random.choice(list("ABCDEFGHIJKL")[: random.integers(4, 13)], n),
        "member": random.integers(0, 2, n),
        "weight": random.normal(75, 12, n).round(),
        "row": np.arange(1, n + 1),
    }
    pull = 0.3 * others["bedrooms"] + 0.02 * others["age"] + 0.5 * (others["region"] == "A")
    table = case.table(random.choice([case.normal, case.skewed, case.funnel])() + pull, **others)
    if random.random() < 0.3:
        table["y"] = (table["y"] * random.choice([2, 10, 100]) / case.sigma).round()
    by = str(random.choice(["row", "x", "y", "region"]))
    table = table.sort_values(by).assign(row=others["row"])
    x = ["x", "age", "member", "bedrooms"][: random.integers(1, 5)]
    return not all(
        isinstance(one, Hint) for one in fitreport.analyze(table, y="y", x=x).findings.seen
    )
