"""Trials for accuracy.py on curves, counts, skewed amounts, durations, panels and idle predictors.

Each draws a table whose truth is known, and returns how far the answer held it.
"""

import numpy as np
import pandas as pd

import fitreport

CURVES = (
    np.log,
    np.sqrt,
    lambda u: (u - np.median(u)) ** 2,
    lambda u: np.maximum(u - np.median(u), 0),
    lambda u: np.exp(-3 * u / u.max()),
    lambda u: np.tanh((u - np.median(u)) / u.std() * 1.5),
    lambda u: np.sin((u - u.mean()) / u.std() * 1.5),
)


def _results(table, **options):
    return fitreport.analyze(table, **{"y": "y", "x": "x"} | options).to_dict()


def _held(found, key, values):
    """The share of the values, one column for each prediction, that lie inside its interval."""
    low, high = np.array([prediction[key] for prediction in found["predictions"]]).T
    return np.mean((low <= values) & (values <= high))


def _first(found):
    return found["answer"]["effects"][0]["comparisons"][0]


def _rows_across(case):
    """Rows at nine deciles of x."""
    return np.argsort(case.x)[np.arange(1, 10) * case.n // 10]


def curve_covered(case, first):
    """The curve lies half to one and a half noise sds from any line."""
    random, other = case.random, case.normal()
    shape = CURVES[random.integers(len(CURVES))](case.x)
    shape *= (
        random.uniform(0.5, 1.5) / (shape - np.polyval(np.polyfit(case.z, shape, 1), case.z)).std()
    )
    mean = shape - shape.min() + 20
    table = pd.DataFrame({"x": case.x, "w": other, "y": mean + other + case.normal()})
    rows = _rows_across(case)
    found = _results(
        table, x=["x", "w"] if first else ["w", "x"], predict={"x": case.x[rows], "w": 0}
    )
    return _held(found, "ci", mean[rows])


def _log_linear(case, lowest, highest):
    z = np.clip(case.z, -3, 3) if np.abs(case.z).max() < 3 else case.z / np.abs(case.z).max() * 3
    return np.exp(
        case.random.uniform(*np.log([lowest, highest])) + case.random.uniform(-0.8, 0.8) * z
    )


def counts(case):
    """Poisson or negative binomial, averaging from 0.5 to 50."""
    mean, shape = _log_linear(case, 0.5, 50), case.random.choice([1e9, 5, 1.5])

    def draw(means, *size):
        return case.random.poisson(means * case.random.gamma(shape, 1 / shape, (*size, len(means))))

    return mean, draw


def amounts(case):
    """Lognormal or gamma around their mean."""
    mean, sd, gamma = (
        _log_linear(case, 10, 1e5),
        case.random.uniform(0.3, 0.9),
        case.random.random() < 0.5,
    )

    def draw(means, *size):
        size = (*size, len(means))
        return means * (
            case.random.gamma(sd**-2, sd**2, size)
            if gamma
            else case.random.lognormal(-(sd**2) / 2, sd, size)
        )

    return mean, draw


def _predicted(case, kind, key):
    (mean, draw), rows = kind(case), _rows_across(case)
    found = _results(pd.DataFrame({"x": case.x, "y": draw(mean)}), predict={"x": case.x[rows]})
    return _held(found, key, mean[rows] if key == "ci" else draw(mean[rows], 200))


def count_mean_covered(case):
    return _predicted(case, counts, "ci")


def new_counts_covered(case):
    return _predicted(case, counts, "interval")


def amount_mean_covered(case):
    return _predicted(case, amounts, "ci")


def new_amounts_covered(case):
    return _predicted(case, amounts, "interval")


def rate_ratio_covered(case):
    (_, draw), arm, size = (
        counts(case),
        np.arange(case.n) % 2,
        case.random.lognormal(3, 0.8, case.n),
    )
    table = pd.DataFrame({"x": arm, "size": size, "y": draw(0.2 * size * 1.3**arm)})
    low, high = _first(_results(table, exposure="size"))["ratio_ci"]
    return low <= 1.3 <= high


def hazard_covered(case):
    """Weibull durations, a third or so of them cut short."""
    random, arm = case.random, np.arange(case.n) % 2
    time = (random.exponential(size=case.n) / (0.6**arm * np.exp(0.5 * case.z))) ** random.uniform(
        0.4, 1.5
    )
    cut = random.exponential(2.5 * np.median(time), case.n)
    table = pd.DataFrame({"x": arm, "z": case.z, "y": np.minimum(time, cut), "ended": time < cut})
    low, high = _first(_results(table, x=["x", "z"], event="ended"))["ratio_ci"]
    return low <= 0.6 <= high


def panel_covered(case):
    """Each series has its own level of x and of y, and its errors persist."""
    random, count = case.random, case.random.integers(10, 16)
    periods = case.n // count
    series, rows = np.repeat(np.arange(count), periods), count * periods

    def persistent(share):
        return (
            np.sqrt(share) * random.normal(size=count)[series]
            + np.sqrt(1 - share) * case.autoregressive(random.uniform(0, 0.6))[:rows]
        )

    x = persistent(random.uniform(0.2, 0.9))
    table = pd.DataFrame(
        {
            "shop": [f"s{code}" for code in series],
            "x": x,
            "y": x + persistent(random.uniform(0.05, 0.7)),
        }
    )
    table["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows) % periods, "D")
    low, high = _first(_results(table))["ci"]
    return low <= 1 <= high


def clusters_covered(case):
    random, count = case.random, case.random.integers(8, 31)
    cluster = np.r_[
        np.arange(count), random.choice(count, case.n - count, p=random.dirichlet([2] * count))
    ]
    arm = np.arange(count) < random.integers(3, count // 2 + 1)
    y = arm[cluster] + 0.6 * random.normal(size=count)[cluster] + case.normal()
    low, high = _first(
        _results(pd.DataFrame({"x": arm[cluster], "y": y, "site": cluster}), cluster="site")
    )["ci"]
    return low <= 1 <= high


def lone_level_called_clear(case):
    """As the first predictor or the second, and with the lone level as the reference or not."""
    levels = case.groups(case.random.integers(2, 5)).astype(object)
    levels[0] = case.random.choice(["A", "z"])
    order = ["x", "idle"] if case.random.random() < 0.5 else ["idle", "x"]
    effects = _results(case.table(idle=levels), x=order)["answer"]["effects"]
    return effects[order.index("idle")]["clear"]


def idle_asserted(case, real):
    idle = {
        f"idle{k}": case.groups(k // 3 + 1) if k in (3, 6, 9) else case.normal() for k in range(10)
    }
    effects = _results(case.table(**idle), x=["x"] * real + list(idle))["answer"]["effects"]
    return any(effect["clear"] for effect in effects[real:])
