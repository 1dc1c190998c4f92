"""The shape of a distribution, and the usual tests of it against the normal."""

import math
from dataclasses import dataclass

from fitreport.numerics.arrays import Floats, mean_of, scaled_rows
from fitreport.numerics.distributions import chi2_tail

FEWEST_FOR_OMNIBUS = 8


@dataclass(frozen=True)
class Moments:
    n: int
    skew: float
    kurtosis: float  # 3 for the normal

    @classmethod
    def of(cls, values: Floats, copies: Floats | None = None) -> "Moments":
        n = len(values) if copies is None else round(copies.sum())
        centred = values - mean_of(values, copies)
        spread = math.sqrt(scaled_rows(centred, copies) @ centred / n)
        if spread == 0:
            return cls(n, math.nan, math.nan)
        centred /= spread
        squares = centred * centred
        counted = scaled_rows(squares, copies)
        return cls(n, float(counted @ centred) / n, float(counted @ squares) / n)

    @property
    def jarque_bera(self) -> float:
        return self.n / 6 * (self.skew**2 + (self.kurtosis - 3) ** 2 / 4)

    @property
    def jarque_bera_p(self) -> float:
        return chi2_tail(self.jarque_bera, 2)

    @property
    def omnibus(self) -> float:
        """D'Agostino and Pearson's K²."""
        return self.skew_z**2 + self.kurtosis_z**2

    @property
    def omnibus_p(self) -> float:
        return chi2_tail(self.omnibus, 2)

    @property
    def skew_z(self) -> float:
        """D'Agostino's (1970) normal score for the skew."""
        n = self.n
        if n < FEWEST_FOR_OMNIBUS:
            return math.nan
        scaled = self.skew * math.sqrt((n + 1) * (n + 3) / (6 * (n - 2)))
        peak = 3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3)
        peak_ratio = peak / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
        w2 = math.sqrt(2 * (peak_ratio - 1)) - 1
        return math.asinh(scaled * math.sqrt((w2 - 1) / 2)) / math.sqrt(math.log(w2) / 2)

    @property
    def kurtosis_z(self) -> float:
        """Anscombe and Glynn's (1983) normal score for the kurtosis."""
        n = self.n
        if n < FEWEST_FOR_OMNIBUS:
            return math.nan
        variance = 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
        scaled = (self.kurtosis - 3 * (n - 1) / (n + 1)) / math.sqrt(variance)
        lean = 6 * (n * n - 5 * n + 2) / ((n + 7) * (n + 9))
        lean *= math.sqrt(6 * (n + 3) * (n + 5) / (n * (n - 2) * (n - 3)))
        a = 6 + 8 / lean * (2 / lean + math.sqrt(1 + 4 / lean**2))
        root = math.cbrt((1 - 2 / a) / (1 + scaled * math.sqrt(2 / (a - 4))))
        return (1 - 2 / (9 * a) - root) / math.sqrt(2 / (9 * a))
