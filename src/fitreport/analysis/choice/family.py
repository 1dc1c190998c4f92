"""Whether the response is better served by another family than least squares."""

from collections.abc import Mapping

import numpy as np

from fitreport.analysis.choice.curves import with_curves
from fitreport.analysis.choice.reasons import OtherFamily
from fitreport.analysis.rivals.trials import FOLDS, HeldOutErrors, unevenness
from fitreport.checks.strangeness import ROUNDING
from fitreport.columns.variable import Variable
from fitreport.model.families import Family
from fitreport.model.fitted import Fitted
from fitreport.numerics.moments import Moments

_LEAST_GAIN, _WORSE, _FAR_WORSE = 0.02, 0.05, 0.25  # shares of the error on held-out rows
_CLEARLY_EVENER = 10.0  # minus twice a log-likelihood
_FAR_EVENER = 0.25  # the same, for each row
_DISPERSION = (0.7, 50)  # ratings vary much less than counts do, and sums of money much more
_LEAST_SKEW = 0.2  # which a score on a fixed scale lacks


def other_family(
    line: Fitted,
    curved: Fitted,
    family: Family,
    variables: Mapping[str, Variable],
    bent: bool,
    first: str | None,
) -> tuple[Fitted, OtherFamily] | None:
    """`curved` is the line with any curves that it needs; `bent`, whether it failed its check."""
    rival = line.edited(family=family)
    if rival.fit.diverging is not None and not rival.fit.dispersion[0]:
        return None
    impossible = _leaves_range(curved, family)
    small_counts = _are_small_counts(line, rival)
    bent = bent or curved is not line
    if impossible or small_counts or bent:
        rival = with_curves(rival, variables, first)
    folds = line.errors.folds(line.frame, FOLDS)
    ours, theirs = rival.held_out(folds), curved.held_out(folds)
    worse, surely = HeldOutErrors.of(rival, ours, folds).shortfall(
        HeldOutErrors.of(curved, family.possible(theirs), folds)
    )
    evener = unevenness(curved, theirs) - unevenness(rival, ours)
    # Squared errors are ruled by the largest rows, so a much evener scatter can outweigh them.
    outweighed = evener > _FAR_EVENER * line.fit.n
    if (worse > _WORSE and surely > 2) or (worse > _FAR_WORSE and not outweighed):
        return None
    if impossible:
        return rival, OtherFamily("range")
    if any(map(line.design.partners, line.design.own)):
        return None  # an interaction means something else on another scale
    if small_counts:
        return rival, OtherFamily("counts")
    if bent:
        simpler = rival.fit.rank < curved.fit.rank and evener > -2
        return (rival, OtherFamily("fits")) if simpler or evener > _CLEARLY_EVENER else None
    inside = theirs.min() > family.bounds[0] and theirs.max() < family.bounds[1]
    closer = (
        not inside
        or family.total_deviance(line.y, ours, line.prior)
        < family.total_deviance(line.y, theirs, line.prior) - 2 * rival.fit.sigma**2
    )
    clearly = (worse < -_LEAST_GAIN and surely < -2) or evener > _CLEARLY_EVENER
    return (rival, OtherFamily("fits")) if closer and clearly else None


def _leaves_range(fitted: Fitted, family: Family) -> bool:
    return bool(
        np.abs(fitted.mean - family.possible(fitted.mean)).max() > ROUNDING * fitted.y.std()
    )


def _are_small_counts(line: Fitted, rival: Fitted) -> bool:
    """Whole numbers that reach down to zero or one, and scatter as counts do."""
    fit = rival.fit
    if not fit.dispersion[0] or line.y.min() > 1:
        return False
    skewed = Moments.of(line.fit.residuals).skew > _LEAST_SKEW
    return skewed and _DISPERSION[0] < fit.ss_residual / fit.df < _DISPERSION[1]
