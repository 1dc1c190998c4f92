"""Writes the simulated tables beside this file."""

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

# Price goes with area, district, a curve in age and, in the centre alone, a garage. Homes without
# an energy score sell for less. Rooms follow area, and nothing else counts.
count = 900
area = random.lognormal(4.7, 0.33, count).round()
district = random.choice(["Centre", "Harbour", "Hillside", "Old Town", "Parkside"], count)
age, garage = random.integers(0, 110, count), random.random(count) < 0.45
unrated = random.random(count) < 0.12
levels = {"Centre": 55, "Harbour": 25, "Hillside": 0, "Old Town": 35, "Parkside": -30}
price = 110 + 1.9 * area + pd.Series(district).map(levels) + 0.016 * (age - 65) ** 2
price += 55 * garage * (district == "Centre") - 28 * unrated + random.normal(0, 28, count)
houses = pd.DataFrame(
    {
        "listing": [f"L{number}" for number in random.permutation(count) + 1000],
        "price": price.round().astype(int) * 1000,
        "area": area.astype(int),
        "rooms": np.maximum((area / 24 + random.normal(0, 0.5, count)).round(), 1).astype(int),
        "district": district,
        "age": age,
        "garage": np.where(garage, "yes", "no"),
        "energy_score": pd.Series(random.integers(30, 100, count), dtype="Int64").mask(unrated),
        "photos": random.poisson(14, count),
        "door_colour": random.choice(["black", "blue", "green", "red"], count),
        "floor": random.integers(0, 6, count),
    }
)
houses["price_per_m2"] = (houses["price"] / houses["area"]).round()
houses.to_csv(HERE / "houses.csv", index=False)
