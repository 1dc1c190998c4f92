"""Random tables whose truth is known, for measuring how often a report is right."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

PREDICTORS = {
    "uniform": lambda random, n: random.uniform(10, 50, n),
    "normal": lambda random, n: np.maximum(random.normal(50, 10, n), 1),
    "gamma": lambda random, n: random.gamma(5, 4, n),
    "lognormal": lambda random, n: 20 * random.lognormal(0, 0.6, n),
    "discrete": lambda random, n: 5.0 * random.integers(2, 10, n),
}


@dataclass
class Case:
    """y = intercept + slope * x + noise, with a correlation between 0.5 and 0.9 of either sign."""

    random: np.random.Generator
    x: np.ndarray
    slope: float
    sigma: float

    @classmethod
    def draw(cls, random, n):
        x = PREDICTORS[random.choice(list(PREDICTORS))](random, n)
        slope = random.choice([-1, 1]) * 10 ** random.uniform(-1, 1)
        r = random.uniform(0.5, 0.9)
        return cls(random, x, slope, abs(slope) * x.std() * np.sqrt(1 - r * r) / r)

    @property
    def n(self):
        return len(self.x)

    @property
    def z(self):
        return (self.x - self.x.mean()) / self.x.std()

    def line(self, x):
        return 8 * self.sigma + abs(self.slope) * self.x.max() * (self.slope < 0) + self.slope * x

    def table(self, noise=None, **columns):
        noise = self.normal() if noise is None else noise
        return pd.DataFrame({"x": self.x, "y": self.line(self.x) + self.sigma * noise, **columns})

    def normal(self):
        return self.random.normal(size=self.n)

    def skewed(self):
        if self.random.random() < 0.5:
            return self.random.exponential(size=self.n) - 1
        return (self.random.lognormal(0, 0.7, self.n) - 1.2776) / 1.016

    def funnel_sd(self, x, ratio=3.0):
        """Straight in x, and `ratio` times as wide at the 7th octile as at the 1st."""
        low, high = np.quantile(self.x, [0.125, 0.875])
        return np.maximum(1 + (ratio - 1) * (x - low) / (high - low), 0.3) * 2 / (1 + ratio)

    def funnel(self, ratio=3.0):
        return self.funnel_sd(self.x, ratio) * self.normal()

    def bend(self, size):
        """A parabola, a log or a kink, whose distance from any line is `size` noise sds."""
        shapes = (self.z**2, np.log(self.x), np.maximum(self.z, 0))
        shape = shapes[self.random.integers(3)]
        shape = shape - np.polyval(np.polyfit(self.z, shape, 1), self.z)
        return self.random.choice([-1, 1]) * size * shape / shape.std()

    def autoregressive(self, rho):
        values = self.normal()
        for index in range(1, self.n):
            values[index] = rho * values[index - 1] + np.sqrt(1 - rho * rho) * values[index]
        return values

    def dates(self):
        return pd.date_range("2001-01-01", periods=self.n, freq="h" if self.n > 5_000 else "D")

    def groups(self, levels):
        return self.random.choice(list("abcdefgh"[:levels]), self.n)
