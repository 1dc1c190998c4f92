"""Links from a linear predictor to a mean. Derivatives are along the first, at the second."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fitreport.numerics.arrays import Floats, ratio

_LARGEST_LOG = 150.0  # so that a mean can still be squared
_LEAST_SLOPE = 1e-14


class Link(Protocol):
    @property
    def name(self) -> str: ...
    def mean(self, linear: Floats) -> Floats: ...
    def linear(self, mean: Floats) -> Floats: ...
    def slope(self, mean: Floats) -> Floats: ...
    def curvature(self, mean: Floats) -> Floats: ...

    def carry(self, y: Floats, mean: Floats, new_mean: Floats) -> Floats:
        """A value that misses the new mean as `y` misses its own."""


@dataclass(frozen=True)
class Identity:
    name = "identity"

    def mean(self, linear: Floats) -> Floats:
        return linear

    def linear(self, mean: Floats) -> Floats:
        return mean

    def slope(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def curvature(self, mean: Floats) -> Floats:
        return np.zeros_like(mean)

    def carry(self, y: Floats, mean: Floats, new_mean: Floats) -> Floats:
        return y - mean + new_mean


@dataclass(frozen=True)
class Logarithm:
    name = "log"

    def mean(self, linear: Floats) -> Floats:
        return np.asarray(np.exp(np.clip(linear, -_LARGEST_LOG, _LARGEST_LOG)))

    def linear(self, mean: Floats) -> Floats:
        return np.log(mean)

    def slope(self, mean: Floats) -> Floats:
        return mean

    def curvature(self, mean: Floats) -> Floats:
        return mean

    def carry(self, y: Floats, mean: Floats, new_mean: Floats) -> Floats:
        return y * ratio(new_mean, mean)


@dataclass(frozen=True)
class Logit:
    whole: float = 1.0  # 100 for percentages
    name = "logit"

    def mean(self, linear: Floats) -> Floats:
        """Never at either end: no fitted chance is a certainty."""
        return np.asarray(self.whole / (1 + np.exp(np.clip(-linear, -36, _LARGEST_LOG))))

    def linear(self, mean: Floats) -> Floats:
        return np.log(mean / np.maximum(self.whole - mean, 1e-16))

    def slope(self, mean: Floats) -> Floats:
        return np.maximum(mean * (1 - mean / self.whole), _LEAST_SLOPE)

    def curvature(self, mean: Floats) -> Floats:
        return self.slope(mean) * (1 - 2 * mean / self.whole)

    def carry(self, y: Floats, mean: Floats, new_mean: Floats) -> Floats:
        return y - mean + new_mean
