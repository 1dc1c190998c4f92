"""What the checks need to know about a fit, found in an order that tells each cause once."""

from dataclasses import dataclass, replace
from functools import cached_property

from fitreport.checks import independence, linearity
from fitreport.checks.collinearity import Overlap
from fitreport.checks.linearity import Bend
from fitreport.checks.odd_rows import OddRows, coded_rows, find_odd_rows
from fitreport.checks.trend import Trend, find_trend
from fitreport.checks.verdict import ALPHA, FEWEST_DF
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.errors import Independent
from fitreport.model.fitted import Fitted
from fitreport.model.scatter import Scatter
from fitreport.numerics.fit import Fit
from fitreport.numerics.serial import SerialCorrelation


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """None stands for a pattern that could not be looked for."""

    data: Dataset
    confidence: float
    fitted: Fitted  # on every row, with the errors that its residuals call for
    odd: OddRows
    working: Fit  # without the odd rows and the bend
    bend: Bend | None = None
    serial: SerialCorrelation | None = None
    scatter: Scatter | None = None
    trend: Trend | None = None
    explained_by: str = ""  # the groups that undo the slope; the patterns are those within them
    curved: tuple[str, ...] = ()  # the columns along which another shape predicts better
    units: Variable | None = None  # groups of related rows that no option named

    @property
    def bent(self) -> bool:
        return self.bend is not None and self.bend.matters

    @property
    def spurious_trend(self) -> Trend | None:
        """The fit on the changes, when it shows that the two series merely trend together."""
        return self.trend if self.trend and self.trend.verdict == "spurious" else None

    @property
    def dependent(self) -> bool:
        return not isinstance(self.fitted.errors, Independent)

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap.of(self.fitted)


def diagnose(data: Dataset, fitted: Fitted, confidence: float) -> Diagnosis:
    odd = coded_rows(data, fitted, confidence) or find_odd_rows(data, fitted, confidence)
    clean = odd.clean
    if clean.fit.exact or clean.fit.df < FEWEST_DF:
        return Diagnosis(data, confidence, fitted, odd, clean.fit)
    separated = clean.fit.diverging is not None

    bend = None if separated else linearity.find_bend(clean)
    working = linearity.straightened(clean, bend)
    if bend and bend.matters and data.time is data.focus:
        bend = linearity.as_step(clean, bend, working)
        working = linearity.straightened(clean, bend) if bend.step else working
    serial = independence.find_serial(clean, working)
    errors = independence.errors_for(data, clean, working, serial)
    if bend and errors != clean.errors:
        # Residuals that wander can look like a curve, so the bend must hold up against that.
        bend = linearity.find_bend(clean.with_errors(errors))
        working = linearity.straightened(clean, bend)
        serial = independence.find_serial(clean, working)
        errors = independence.errors_for(data, clean, working, serial)
    whole = fitted.with_errors(errors)
    clean = whole if clean is fitted else clean.with_errors(errors)

    scatter = _scatter(clean, working)
    if (
        bend
        and bend.matters
        and scatter
        and not linearity.holds_when_weighted(clean, bend, scatter)
    ):
        bend, working = replace(bend, p=max(bend.p, ALPHA), matters=False), clean.fit
        scatter = _scatter(clean, working)
    trend = None
    if data.time is not None and data.time.name not in data.focus.inputs | data.response.inputs:
        trend = find_trend(clean, data.focus.name, confidence)
    return Diagnosis(
        data, confidence, whole, replace(odd, clean=clean), working, bend, serial, scatter, trend
    )


def _scatter(fitted: Fitted, working: Fit) -> Scatter | None:
    if not fitted.family.least_squares or working.exact:
        return None
    return Scatter.of(fitted, working.levelled, working.sigma)


def within_groups(diagnosis: Diagnosis, grouped: Fitted, label: str) -> Diagnosis:
    """Judge shape and scatter within the groups, whose mixture would pass for both flaws."""
    fit = grouped.fit
    if diagnosis.bend is None or fit.exact or fit.df < FEWEST_DF or fit.diverging is not None:
        return diagnosis
    own = diagnosis.fitted.design
    bend = linearity.find_bend(grouped, own.numeric)
    if bend is None or bend.matters:
        return diagnosis
    scatter = diagnosis.scatter and Scatter.of(grouped, fit.levelled, fit.sigma, list(own.own))
    return replace(diagnosis, bend=bend, scatter=scatter, explained_by=label)
