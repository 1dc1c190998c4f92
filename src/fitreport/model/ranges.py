"""The range in which one new row should fall."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from fitreport.model.families import Family
from fitreport.model.fitted import Fitted
from fitreport.model.frame import Columns
from fitreport.model.scatter import FITTED, Scatter
from fitreport.numerics.arrays import Floats, mean_of, ratio, scaled_rows, sorted_quantiles
from fitreport.numerics.distributions import t_critical
from fitreport.numerics.inference import Estimates
from fitreport.numerics.spread import SpreadCurve

_ROBUST_TAKES_OVER = (1.2, 1.5)  # between these multiples of the classical error


@dataclass(frozen=True, eq=False)
class MeasuredRange:
    """From the residuals' own spread and tails, on a scale that evens them out."""

    confidence: float
    df: int
    centre: float  # of the misses on that scale
    sigma: float
    along: str
    curve: SpreadCurve | None  # present where the range follows the spread
    reach: tuple[float, float] | None  # present where it follows the residuals' own quantiles
    textbook: bool  # the classical error of the mean can serve

    @classmethod
    def of(cls, fitted: Fitted, confidence: float, known: Scatter | None) -> "MeasuredRange":
        fit, family, centre = fitted.fit, fitted.family, 0.0
        assert family.steady is not None
        if fitted.is_plain:
            scatter = known or Scatter.of(fitted, fit.levelled, fit.sigma)
        else:
            misses = family.steady[0](fitted.y) - family.steady[0](_for_any_group(fitted))
            centre = float(mean_of(misses, fit.stands_for))
            slack = np.maximum(
                1 - fit.basis.leverage / (1 if fit.copies is None else fit.copies), 0.05
            )
            misses = (misses - centre) / np.sqrt(slack)
            scatter = Scatter.of(fitted, misses, math.sqrt(mean_of(misses**2, fit.stands_for)))
        curve, tails = scatter.spread.curve if scatter.spread else None, scatter.tails
        n, tail, reach = len(tails.ordered), (1 - confidence) / 2, None
        if tails.hinted and (n + 1) * tail >= 1:
            # The k-th of n values has k/(n + 1) of new values below it, on average.
            places = [((n + 1) * share - 1) / (n - 1) for share in (tail, 1 - tail)]
            low, high = sorted_quantiles(tails.ordered, places)
            reach = (min(float(low), 0.0), max(float(high), 0.0))
        along = scatter.spread.along if scatter.spread else FITTED
        textbook = fitted.is_plain and curve is None and fitted.inference.kind == "HC3"
        return cls(confidence, max(fit.df, 1), centre, scatter.sigma, along, curve, reach, textbook)

    @property
    def multiples(self) -> tuple[float, float, float]:
        """The critical value, and how many standard deviations it reaches below and above."""
        df = self.df if self.curve is None else max(self.df / len(self.curve.knots) / 2, 3)
        critical = t_critical(self.confidence, df)
        if self.reach is None:
            return critical, -critical, critical
        below, above = (end * critical / t_critical(self.confidence, self.df) for end in self.reach)
        return critical, below, above

    def around(
        self, family: Family, linear: Estimates, usual_se: Floats, columns: Columns, size: Floats
    ) -> tuple[Floats, Floats]:
        assert family.steady is not None
        steady, back = family.steady
        scale = np.full(len(linear.value), self.sigma)
        if self.curve is not None:
            scale = self.curve.at(linear.value if self.along == FITTED else columns[self.along])
        critical, below, above = self.multiples
        mean, low, high = (
            steady(family.link.mean(v)) for v in (linear.value, linear.low, linear.high)
        )
        margin = (high - low) / 2
        if self.textbook:  # giving way to the robust error where that is clearly larger
            usual = usual_se * critical
            doubt = np.interp(np.nan_to_num(ratio(margin, usual)), _ROBUST_TAKES_OVER, (0, 1))
            margin = usual + doubt * (margin - usual)
        row_low = mean + self.centre - np.hypot(below * scale, margin)
        row_high = mean + self.centre + np.hypot(above * scale, margin)
        # A row cannot be known better than the mean; in a tiny table the two errors can disagree.
        return back(np.minimum(row_low, low)) * size, back(np.maximum(row_high, high)) * size


@dataclass(frozen=True)
class CountedRange:
    """Whole numbers, from a negative binomial with the dispersion that the rows show."""

    confidence: float
    times: float  # the variance is this many times the family's own,
    excess: float  # plus this many times its square
    textbook = False

    @classmethod
    def of(cls, fitted: Fitted, confidence: float) -> "CountedRange":
        fit, size = fitted.fit, 1.0 if fitted.size is None else fitted.size
        mean = _for_any_group(fitted)
        usual = fitted.family.variance(mean) * size
        seen = ((fitted.y - mean) * size) ** 2 / usual / np.maximum(1 - fit.basis.leverage, 0.05)
        if fit.df < 5:
            return cls(confidence, fit.sigma**2, 0.0)
        times = float(mean_of(seen, fit.stands_for))
        if times <= 1:
            return cls(confidence, times, 0.0)
        # Dispersion that grows with the mean is the usual kind; the rest is taken to be constant.
        weights = scaled_rows(1 / (1 + (times - 1) * usual / usual.mean()) ** 2, fit.stands_for)
        offset = usual - mean_of(usual, weights)
        slope = float(
            np.nan_to_num(ratio(mean_of(offset * seen, weights), mean_of(offset**2, weights)))
        )
        most = (times - 1) / float(mean_of(usual, fit.stands_for))
        share = min(max(slope / most, 0.0), 1.0)
        return cls(confidence, 1 + (times - 1) * (1 - share), most * share)

    def around(
        self, family: Family, linear: Estimates, usual_se: Floats, columns: Columns, size: Floats
    ) -> tuple[Floats, Floats]:
        rate = family.link.mean(linear.value)
        usual = family.variance(rate) * size
        unsure = family.link.slope(rate) * size * np.nan_to_num(linear.se)
        variance = self.times * usual + self.excess * usual**2 + unsure**2
        # Near the top of a bounded range, it is the failures that are rare.
        most, mean = family.bounds[1] * size, rate * size
        mirrored = (mean > most / 2) & (family.link.name == "logit")
        low, high = _whole_range(np.where(mirrored, most - mean, mean), variance, self.confidence)
        high = np.minimum(high, most)
        return np.where(mirrored, most - high, low), np.where(mirrored, most - low, high)


def _whole_range(mean: Floats, variance: Floats, confidence: float) -> tuple[Floats, Floats]:
    """The whole ends that come closest to holding that share of the rows."""
    mean, tail = np.maximum(mean, 1e-9), (1 - confidence) / 2
    wide = np.maximum(variance, mean * (1 + 1e-6))
    shape, chance = mean**2 / (wide - mean), mean / wide
    # With less than Poisson's variance, the distance from the mean is stretched to match.
    stretch = np.sqrt(wide / np.maximum(variance, 1e-9 * wide))

    def share_up_to(count: Floats) -> Floats:
        count = mean + (count + 0.5 - mean) * stretch - 0.5
        return np.where(count > -1, special.betainc(shape, np.maximum(count + 1, 1e-9), chance), 0)

    def nearest(share: Floats | float) -> Floats:
        below, above = np.full(len(mean), -1.0), np.ceil(mean + np.sqrt(variance / tail) + 1)
        for _ in range(int(np.log2(np.fmax.reduce(above, initial=1) + 1)) + 1):
            middle = np.floor((below + above) / 2)
            short = share_up_to(middle) < share
            below, above = np.where(short, middle, below), np.where(short, above, middle)
        return np.where(share - share_up_to(below) < share_up_to(above) - share, below, above)

    low = np.minimum(nearest(tail) + 1, np.floor(mean))
    high = nearest(np.minimum(share_up_to(low - 1), 1.5 * tail) + confidence)
    return low, np.maximum(high, np.ceil(mean))


def _for_any_group(fitted: Fitted) -> Floats:
    """Each row's mean as a prediction gives it, which does not know the row's group."""
    if fitted.absorbed is None:
        return fitted.mean
    return fitted.family.link.mean(fitted.fit.linear - fitted.absorbed)


RowRange = MeasuredRange | CountedRange


def row_range(fitted: Fitted, confidence: float, known: Scatter | None = None) -> RowRange | None:
    """None where a row is an event or none. `known` is the scatter of this fit's own residuals."""
    if fitted.family.two_outcomes or not fitted.fit.has_scatter:
        return None
    if fitted.family.steady is None:
        return CountedRange.of(fitted, confidence)
    return MeasuredRange.of(fitted, confidence, known)
