"""Trials for accuracy.py on series without dates, steps on a trend and clusters of odd rows."""

import numpy as np
import pandas as pd

import fitreport

COUNTERS = ("t", "week", "Period", "day_no", "obs", "n", "idx", "Zeit")
FLAGS = ((0, 1), ("before", "after"), (False, True), ("old", "new"), (2, 1))


def _results(table, **options):
    return fitreport.analyze(table, **{"y": "y", "x": "x"} | options).to_dict()


def _clear(table, **options):
    return _results(table, **options)["answer"]["effects"][0]["clear"]


def _timed(case, table, kinds=("counter", "year", "file")):
    """With a clock of some kind, and the name of that clock."""
    kind, name, steps = case.random.choice(kinds), case.random.choice(COUNTERS), np.arange(case.n)
    if kind == "file":
        return table, None
    if kind == "date":
        return table.assign(when=case.dates()), "when"
    if kind == "year":
        return table.assign(when=np.round(1850 + steps / case.random.choice([4, 12]), 3)), "when"
    return table.assign(**{name: steps + case.random.choice([0, 1, 101])}), name


def series_called_related(case, slope=0.0, told=False):
    x = case.autoregressive(0.8)
    table = pd.DataFrame({"x": 50 + 5 * x, "y": 20 + slope * x + case.autoregressive(0.8)})
    if told:
        return _clear(table.assign(t=np.arange(case.n)), time="t")
    return _clear(_timed(case, table)[0])


def step_called_clear(case, step=0.0, trend=(2, 6), told=False):
    """The trend's whole rise and the step are in noise sds."""
    random, time = case.random, np.arange(case.n) / case.n
    after = time >= random.uniform(0.3, 0.7)
    rise = random.choice([-1, 1]) * random.uniform(*trend)
    table = pd.DataFrame(
        {
            "x": np.array(FLAGS[random.integers(len(FLAGS))])[after * 1],
            "y": 100 + rise * time + step * after + case.normal(),
        }
    )
    if told:
        return _clear(table.assign(t=np.arange(case.n)), x=["x", "t"], time="t")
    return _clear(_timed(case, table, ("counter", "year", "file", "date"))[0])


def sorted_file_called_a_series(case):
    """Independent rows, sorted by the response, the predictor, a group or a column left out."""
    random, group, other = case.random, case.groups(case.random.integers(2, 7)), case.normal()
    levels = {name: random.normal() for name in "abcdefgh"}
    shift = np.array([levels[name] for name in group])
    case.x = case.x + 0.5 * case.x.std() * (shift + other)
    table = case.table(case.normal() + shift + other, group=group, other=other)
    if random.random() < 0.3:
        table["x"] = np.where(case.z > 0, "treated", "control")
    keys = (["y"], ["x"], ["group"], ["other"], ["group", "y"], ["group", "x"], ["x", "y"], [])
    table = table.sort_values(keys[random.integers(len(keys))], ascending=random.random() < 0.5)
    if random.random() < 0.5:
        table[random.choice(["id", "obs", "n"])] = np.arange(case.n) + 1
    reasons = " ".join(_results(table)["answer"]["reasons"])
    return "series in time" in reasons or "trend allowed for" in reasons


def _named(found):
    checks = found["checks"]
    return {line for name in ("outliers", "influence") for line in checks[name]["rows"]}


def odd_cluster_named(case):
    """A tenth of the rows, 5 to 10 noise sds off the line, amid the others or beyond them."""
    random, count = case.random, case.n // 10
    noise, at = case.normal(), random.choice([0, 1.5, 3, 4])
    case.x[:count] = case.x.mean() + case.x.std() * (at + 0.2 * random.normal(size=count))
    noise[:count] = random.choice([-1, 1]) * random.uniform(5, 10) + 0.5 * noise[:count]
    order = random.permutation(case.n)
    named = _named(_results(case.table(noise).iloc[order].reset_index(drop=True)))
    odd = set(np.flatnonzero(order < count) + 2)
    return len(named & odd) >= 0.9 * count and len(named - odd) <= max(1, 0.1 * count)
