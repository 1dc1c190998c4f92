"""Wide tables with planted drivers, and what a report without -x makes of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

import fitreport

_LEVELS = np.array(list("abcdef"))
_LEVEL_EFFECTS = np.array([0.0, 1.5, -1.2, 0.6, -0.9, 1.4])
_SHAPES = {
    "line": lambda x: x,
    "bowl": lambda x: (x * x - 1) / 2**0.5,
    "bend": lambda x: 1.2 * np.tanh(2 * x),
    "kind": lambda x: _LEVEL_EFFECTS[np.searchsorted(_LEVELS, x)],
}
DRIVERS = set(_SHAPES)
_CLEAR = 7.0  # each driver's size in standard errors, were it known to be one


@dataclass
class Planted:
    """Four drivers among idle numbers, some skewed or correlated with them, and idle groups."""

    random: np.random.Generator
    n: int
    noise: str = "normal"
    idle: int = 26
    size: float | None = None

    def __post_init__(self):
        if self.size is None:
            self.size = _CLEAR / self.n**0.5 * (3 if self.noise == "outcomes" else 1)

    def linear(self, table):
        return self.size * sum(shape(table[name].to_numpy()) for name, shape in _SHAPES.items())

    def mean(self, table):
        linear = self.linear(table)
        if self.noise == "outcomes":
            return 1 / (1 + np.exp(0.5 - linear))
        return {"counts": 3 * np.exp(linear / 1.7), "amounts": 50 * np.exp(linear / 2)}.get(
            self.noise, 10 + linear
        )

    def draw(self, n):
        random, shared = self.random, self.random.normal(size=n)

        def number():
            return 0.6 * shared + 0.8 * random.normal(size=n)

        columns = {name: number() for name in ("line", "bowl", "bend")}
        columns["kind"] = random.choice(_LEVELS, n)
        makers = (
            number,
            lambda: np.exp(number()),
            lambda: random.choice(list("pqrstuvw"), n, p=np.arange(1, 9) / 36),
            lambda: random.integers(0, 2, n),
            lambda: random.poisson(3, n),
        )
        columns |= {f"idle{i}": makers[i % 5]() for i in range(self.idle)}
        table = pd.DataFrame(columns)
        return table.assign(y=self._around(self.mean(table), table))

    def _around(self, mean, table):
        random, n = self.random, len(mean)
        return {
            "normal": lambda: mean + random.normal(size=n),
            "uneven": lambda: mean + random.normal(size=n) * np.exp(0.4 * table["idle0"] - 0.16),
            "heavy": lambda: mean + random.standard_t(3, n) / 3**0.5,
            "outcomes": lambda: (random.random(n) < mean) * 1,
            "counts": lambda: random.poisson(mean),
            "amounts": lambda: mean * random.gamma(4, 1 / 4, n),
        }[self.noise]()


def called(answer):
    return {effect["column"] for effect in answer["effects"] if effect["clear"]}


def _covered(planted, table, size):
    """Against the truth, averaged over the same rows."""
    kind = str if size["column"] == "kind" else float
    at, base = (
        planted.mean(table.assign(**{size["column"]: kind(size[key])})).mean()
        for key in ("level", "against")
    )
    return size["ci"][0] <= at - base <= size["ci"][1]


def trial(random, n, noise="normal", idle=26):
    """Whether an idle column is called a driver; the shares found, and covered."""
    planted = Planted(random, n, noise, idle)
    table = planted.draw(n)
    analysis = fitreport.analyze(table, y="y")
    answer = analysis.to_dict()["answer"]
    sizes = [size for size in answer["drivers"]["sizes"] if size["column"] in DRIVERS]
    found = {
        "false": bool(called(answer) - DRIVERS),
        "found": len(called(answer) & DRIVERS) / len(DRIVERS),
        "covered": np.mean([_covered(planted, table, one) for one in sizes]) if sizes else np.nan,
    }
    if stated := answer["drivers"]["accuracy"]:
        fresh = planted.draw(2_000)
        misses = analysis.predict(fresh)["predicted"] - fresh["y"]
        found["stated"] = stated["error"] / np.sqrt(np.mean(misses**2))
    return found


def nothing(random, n, noise="normal", idle=26):
    table = Planted(random, n, noise, idle, 0.0).draw(n)
    return {"false": bool(called(fitreport.analyze(table, y="y").to_dict()["answer"]))}


def one_driver(random, n):
    table = Planted(random, n, size=0.0).draw(n)
    answer = fitreport.analyze(table.assign(y=table["y"] + table["line"]), y="y").to_dict()[
        "answer"
    ]
    return {"false": bool(called(answer) - {"line"}), "alone": answer["terms"] == ["line"]}


def with_gaps(random, n):
    """A strong driver lacks a third of its values, which idle columns would help to guess."""
    table = Planted(random, n, idle=10).draw(n)
    table["y"] += table["line"]
    table["line"] = table["line"].where(random.random(n) > 1 / 3)
    names = called(fitreport.analyze(table, y="y").to_dict()["answer"])
    return {"false": bool(names - DRIVERS), "found": len(names & DRIVERS) / 4}


def in_groups(random, n, groups, as_text):
    """Idle columns describe the groups, and the groups differ for reasons of their own."""
    table = Planted(random, n, idle=6).draw(n)
    group = random.integers(0, groups, n)
    table = table.assign(
        y=table["y"] + 0.6 * random.normal(size=groups)[group],
        store=[f"S{code}" for code in group] if as_text else group + 101,
        **{f"trait{i}": random.normal(size=groups)[group] for i in range(5)},
    )
    names = called(fitreport.analyze(table, y="y").to_dict()["answer"])
    return {"false": bool(names - DRIVERS - {"store"}), "found": len(names & DRIVERS) / 4}


def in_time(random, n, persistence):
    def series():
        values = random.normal(size=n + 50)
        for place in range(1, len(values)):
            values[place] += persistence * values[place - 1]
        return values[50:]

    table = pd.DataFrame(
        {name: series() for name in ("y", "line", *(f"idle{i}" for i in range(8)))}
    )
    table = table.assign(y=table["y"] + table["line"], date=pd.date_range("2020-01-01", periods=n))
    names = called(fitreport.analyze(table, y="y").to_dict()["answer"])
    return {"false": bool(names - {"line", "date"}), "found": "line" in names}


CASES = {
    **{f"Normal noise, {n:,} rows": partial(trial, n=n) for n in (100, 300, 3_000)},
    "200 columns, 150 rows": partial(trial, n=150, idle=196),
    **{
        f"{name}, 500 rows": partial(trial, n=500, noise=noise)
        for name, noise in (
            ("Uneven noise", "uneven"),
            ("Heavy tails", "heavy"),
            ("Two outcomes", "outcomes"),
            ("Counts", "counts"),
            ("Skewed amounts", "amounts"),
        )
    },
    **{f"No driver, {n} rows": partial(nothing, n=n) for n in (30, 300)},
    "No driver, two outcomes": partial(nothing, n=300, noise="outcomes"),
    "No driver, skewed amounts": partial(nothing, n=300, noise="amounts"),
    "One driver, 200 rows": partial(one_driver, n=200),
    **{f"A driver with gaps, {n:,} rows": partial(with_gaps, n=n) for n in (500, 5_000)},
    "15 named stores with traits": partial(in_groups, n=600, groups=15, as_text=True),
    "40 numbered stores with traits": partial(in_groups, n=600, groups=40, as_text=False),
    "Series, persistence 0.8": partial(in_time, n=200, persistence=0.8),
    "Random walks": partial(in_time, n=200, persistence=1.0),
}
