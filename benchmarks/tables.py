"""Files of many shapes for the speed benchmark, each with the options to report on it."""

import numpy as np
import pandas as pd


def _plain(rows):
    random = np.random.default_rng(rows)
    x = random.gamma(4, 5, rows).round(2)
    return random, pd.DataFrame(
        {
            "x": x,
            "y": (3 + 0.4 * x + random.normal(0, 3, rows)).round(3),
            "region": random.choice(["North", "South", "East", "West"], rows),
            "staff": random.integers(1, 30, rows),
        }
    )


def _more_columns(rows, count):
    random, table = _plain(rows)
    names = [f"v{index}" for index in range(count)]
    extra = pd.DataFrame(random.normal(size=(rows, count)).round(3), columns=names)
    table["y"] += extra.iloc[:, :5].sum(axis=1)
    return pd.concat([table, extra], axis=1), names


def _saved(table, path, **how):
    table.to_csv(path.with_suffix(".csv"), index=False, **how)
    return path.with_suffix(".csv")


def many_predictors(rows, path):
    table, names = _more_columns(rows, 49)
    return _saved(table, path), ["x", *names]


def many_columns(rows, path):
    return _saved(_more_columns(rows, 496)[0], path), ["x"]


def many_levels(rows, path):
    random, table = _plain(rows)
    shop = random.integers(200, size=rows)
    table["y"] += random.normal(0, 2, 200)[shop]
    return _saved(table.assign(shop=[f"shop {code}" for code in shop]), path), ["x", "shop"]


def logistic(rows, path):
    table = _plain(rows)[1]
    return _saved(table.assign(y=np.where(table["y"] > 12, "yes", "no")), path), ["x"]


def dated(rows, path):
    random, table = _plain(rows)
    table["y"] += np.convolve(random.normal(size=rows), 2 * 0.8 ** np.arange(30), "same").round(3)
    return _saved(table.assign(when=pd.date_range("2000", periods=rows, freq="h")), path), ["x"]


def awkward(rows, path):
    table = _plain(rows)[1]
    body = table.to_csv(index=False, sep=";", decimal=",")
    total = f"{table['x'].sum():.2f};{table['y'].sum():.3f};Total;{table['staff'].sum()}\n"
    path = path.with_suffix(".csv")
    path.write_text(f"Résultats par région\n\n{body}{total.replace('.', ',')}", encoding="cp1252")
    return path, ["x"]


def workbook(rows, path):
    _plain(rows)[1].to_excel(path.with_suffix(".xlsx"), index=False)
    return path.with_suffix(".xlsx"), ["x"]


def parquet(rows, path):
    _plain(rows)[1].to_parquet(path.with_suffix(".parquet"))
    return path.with_suffix(".parquet"), ["x"]


def store_counts(rows, path):
    """Visits to 20,000 stores on 200 days, with effects of the store, the day and the price."""
    random = np.random.default_rng(rows)
    store, day = random.integers(20_000, size=rows), random.integers(200, size=rows)
    table = pd.DataFrame(
        {
            "price": random.gamma(9, 1, rows).round(2),
            "promo": random.integers(0, 2, rows),
            "temp": random.normal(15, 6, rows).round(1),
        }
    )
    linear = 1.5 - 0.06 * table["price"] + 0.2 * table["promo"] + 0.01 * table["temp"]
    shifts = random.normal(0, 0.3, 20_000)[store] + random.normal(0, 0.15, 200)[day]
    table = table.assign(y=random.poisson(np.exp(linear + shifts)), store=store + 1, day=day + 1)
    return _saved(table, path), ["price", "promo", "temp"]


def counts(rows, path):
    """The same without the columns of stores and days."""
    path, xs = store_counts(rows, path)
    return _saved(pd.read_csv(path, usecols=[*xs, "y"]), path), xs


def drivers(rows, path, columns=30):
    """Two thirds numbers and a third categories, of which five and a pair matter."""
    random, kinds = np.random.default_rng(rows), columns // 3
    numbers = random.normal(size=(columns - kinds - 1, rows)).round(3)
    codes = [random.integers(3 + index % 10, size=rows) for index in range(kinds)]
    a, b, c, d = numbers[:4]
    y = 50 + 3 * a + b**2 + 2 * np.tanh(2 * c) + d + a * d + codes[2] + random.normal(0, 3, rows)
    levels = np.array([f"kind {letter}" for letter in "abcdefghijkl"])
    named = {f"v{index}": values for index, values in enumerate(numbers)}
    named |= {f"g{index}": levels[values] for index, values in enumerate(codes)}
    return _saved(pd.DataFrame(named | {"y": y.round(2)}), path), []


def very_wide(columns, path):
    return _saved(_more_columns(100, columns - 4)[0], path), ["x"]


def rates(rows, path):
    random, table = _plain(rows)
    years = random.uniform(0.1, 2, rows).round(2)
    table = table.assign(years=years, y=random.poisson(years * np.exp(0.03 * table["x"] - 2)))
    return _saved(table, path), ["x", "region"], {"exposure": "years"}


def amounts(rows, path):
    random, table = _plain(rows)
    y = np.exp(2 + 0.8 * np.log(table["x"] + 0.1) + 0.02 * table["staff"]) * random.gamma(
        2, 1, rows
    )
    return _saved(table.assign(y=y.round(2)), path), ["x", "staff", "region"]


def shares(rows, path):
    random, table = _plain(rows)
    sent = random.integers(5, 200, rows)
    y = random.binomial(sent, 1 / (1 + np.exp(2 - 0.04 * table["x"])))
    return _saved(table.assign(sent=sent, y=y), path), ["x", "region"], {"trials": "sent"}


def durations(rows, path):
    random, table = _plain(rows)
    ends, seen = random.exponential(300 * np.exp(-0.03 * table["x"])), random.uniform(9, 500, rows)
    table = table.assign(y=np.minimum(ends, seen).round(1) + 0.1, left=(ends < seen) * 1)
    return _saved(table, path), ["x", "region"], {"event": "left"}


def survey(rows, path):
    random, table = _plain(rows)
    weight = random.gamma(3, 100, rows).round(1)
    return _saved(table.assign(weight=weight), path), ["x", "region"], {"weight": "weight"}


def curve(rows, path):
    table = _plain(rows)[1]
    y = table["y"] + 6 * np.sin(table["x"] / 8) + 0.05 * (table["staff"] - 15) ** 2
    return _saved(table.assign(y=y.round(3)), path), ["x", "staff"]


def pairs(rows, path):
    random, table = _plain(rows)
    person, after = np.arange(rows) // 2, np.arange(rows) % 2
    y = table["y"] + 9 * random.normal(size=rows)[person] + after
    table = table.assign(person=person, visit=np.where(after, "second", "first"), y=y.round(2))
    return _saved(table, path), ["visit"]


def panel(rows, path):
    random, table = _plain(rows)
    shop, days = np.arange(rows) // 100, pd.to_timedelta(np.arange(rows) % 100, "D")
    y = table["y"] + 4 * random.normal(size=rows)[shop]
    table = table.assign(shop=[f"S{code}" for code in shop], day=pd.Timestamp("2024") + days, y=y)
    return _saved(table.round({"y": 2}), path), ["x"]


def many_groups(rows, path):
    return many_levels(rows, path)[0], ["x"], {"by": ["shop"]}


# A name, the function that writes the file and returns its predictors and any further options,
# and a usual number of rows.
SHAPES = (
    ("50 predictors", many_predictors, 10_000),
    ("500 columns", many_columns, 5_000),
    ("A predictor with 200 levels", many_levels, 10_000),
    ("Logistic", logistic, 100_000),
    ("Dated series", dated, 100_000),
    ("Rates", rates, 100_000),
    ("Skewed amounts", amounts, 100_000),
    ("Shares", shares, 100_000),
    ("Durations", durations, 100_000),
    ("Survey weights", survey, 100_000),
    ("Two curves", curve, 100_000),
    ("Unnamed pairs", pairs, 100_000),
    ("Unnamed panel", panel, 100_000),
    ("`--by` 200 levels", many_groups, 100_000),
    ("Semicolons, decimal commas, title, total", awkward, 100_000),
    ("Workbook", workbook, 10_000),
    ("Parquet", parquet, 100_000),
)
