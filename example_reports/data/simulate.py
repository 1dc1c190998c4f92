"""Writes the two simulated tables beside this file."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
random = np.random.default_rng(2027)

# Complaints per order rise by 25% with each day, and are 30% lower with a courier.
depots = pd.DataFrame(
    {
        "orders": random.lognormal(7.5, 0.6, 150).round().astype(int),
        "delivery_days": random.uniform(1, 7, 150).round(1),
        "carrier": random.choice(["courier", "post"], 150),
    }
)
rate = 0.001 * 1.25 ** depots["delivery_days"] * np.where(depots["carrier"] == "courier", 0.7, 1)
depots["complaints"] = random.poisson(rate * depots["orders"] * random.gamma(12, 1 / 12, 150))
depots.to_csv(HERE / "depots.csv", index=False)

# Whole schools were given the new method, which adds 5 points.
school = np.repeat(np.arange(24), random.integers(12, 40, 24))
before = random.normal(55, 10, len(school))
score = 20 + 0.7 * before + 5 * (school % 2) + random.normal(0, 4, 24)[school]
pupils = pd.DataFrame(
    {
        "school": [f"School {number + 1}" for number in school],
        "method": np.where(school % 2, "new", "usual"),
        "score_before": before.round().astype(int),
        "score": (score + random.normal(0, 7, len(school))).round().astype(int),
    }
)
pupils.to_csv(HERE / "pupils.csv", index=False)
