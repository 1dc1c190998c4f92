"""Content that strains the layout, as a table and the options to report on it."""

import numpy as np
import pandas as pd
from support import line_table

PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 800}
HOSTILE = '<script>alert(1)</script> {{ 7*7 }} $a$ "q" ../<img src=file:///x>'


def long_names():
    table, random = line_table(400)
    table["g"] = random.choice([f"Regional distribution centre number {i}" for i in range(12)], 400)
    table["z"] = table["x"] + random.normal(0, 1, 400)
    table["y"] += table["x"] * (random.exponential(size=400) + 3 * table["g"].str.endswith("3"))
    table.loc[5, "y"] *= 10
    table.loc[7:12, "x"] = np.nan
    table["x"] *= 1e11
    table["y"] *= 1e-11
    table.columns = [
        f"{name.upper()} of the Quarterly Consolidated Regional Operations Figure" for name in table
    ]
    x, y, g, z = table.columns
    return table, {"y": y, "x": [x, z], "by": g, "paper": "letter", "author": "Analytics team"}


def thirty_predictors():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 60))).add_prefix("factor_")
    return table.assign(y=table.iloc[:, :40].sum(axis=1)), {"y": "y", "x": list(table)[:30]}


def five_rows():
    return line_table(5)[0], {"y": "y", "x": "x", "predict": "x=1000"}


def hostile_text():
    table, random = line_table(90)
    table["g"] = random.choice(["Москва\nцентр", "Αθήνα 😀", HOSTILE], 90)
    table.columns = ["Température 売上 القاهرة", HOSTILE, "_hidden"]
    return table, {
        "y": HOSTILE,
        "x": table.columns[0],
        "by": "_hidden",
        "title": "</title></style>" + HOSTILE,
    }


HARD = (long_names, thirty_predictors, five_rows, hostile_text)
