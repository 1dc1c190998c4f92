"""What the checks need to know about a fit, found in an order that tells each cause once."""

from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.numerics.inference import Dependence
from fitreport.numerics.least_squares import Fit
from fitreport.numerics.serial import SerialCorrelation
from fitreport.study import residuals
from fitreport.study.model import Model
from fitreport.study.odd_rows import OddRows, coded_rows, find_odd_rows
from fitreport.study.residuals import Bend, Spread, Tails
from fitreport.study.trend import Trend, find_trend

FEWEST_DF = 5


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """None stands for a pattern that could not be looked for."""

    odd: OddRows
    working: Fit  # without the odd rows and the bend
    bend: Bend | None = None
    serial: SerialCorrelation | None = None
    dependence: Dependence | None = None
    spread: Spread | None = None
    tails: Tails | None = None
    trend: Trend | None = None
    explained_by: str = ""  # the groups that undo the slope; the patterns are those within them

    @property
    def bent(self) -> bool:
        return self.bend is not None and self.bend.matters

    @property
    def spurious_trend(self) -> Trend | None:
        """The fit on the changes, when it shows that the two series merely trend together."""
        return self.trend if self.trend and self.trend.verdict == "spurious" else None

    @property
    def clean_dependence(self) -> Dependence | None:
        """The dependence among the rows that are not odd."""
        return residuals.dependence_of(self.odd.clean, self.serial)


def diagnose(data: Dataset, model: Model, confidence: float) -> Diagnosis:
    odd = coded_rows(data, model, confidence) or find_odd_rows(model, confidence)
    clean = odd.clean
    if clean.fit.exact or clean.fit.df < FEWEST_DF or clean.fit.diverging is not None:
        return Diagnosis(odd, clean.fit)

    bend = residuals.find_bend(clean)
    working = residuals.straightened(clean, bend)
    plain_series = data.time is data.focus and len(data.predictors) == 1 and clean.straight
    step = None
    if bend and bend.matters and plain_series and clean.design.intercept and not working.logistic:
        step = residuals.as_step(clean, bend, working)
    if step is not None:
        bend, working = step, residuals.straightened(clean, step)
    serial = residuals.find_serial(clean, working)
    if (dependence := residuals.dependence_of(clean, serial)) is not None:
        # Residuals that wander can look like a curve, so the bend must hold up against that.
        bend = residuals.find_bend(clean, dependence)
        working = residuals.straightened(clean, bend)
        serial = residuals.find_serial(clean, working)
    dependence = residuals.dependence_of(model, serial)

    spread = tails = trend = None
    if not working.logistic and not working.exact:
        spread = residuals.find_spread(clean, working, dependence.r if dependence else 0.0)
        if bend and bend.matters and not residuals.holds_when_weighted(clean, bend, spread):
            bend, working = replace(bend, p=max(bend.p, residuals.ALPHA), matters=False), clean.fit
            spread = residuals.find_spread(clean, working, dependence.r if dependence else 0.0)
        values = residuals.standardised(clean, working, spread)
        tails = residuals.measure_tails(values[~np.isinf(working.basis.slack)])
    if data.time is not None and data.time.name not in {data.focus.name, *data.focus.sources}:
        slope = (clean.design.to_natural @ clean.fit.beta)[clean.design.spans[0].start]
        trend = find_trend(clean, float(slope), confidence)
    return Diagnosis(odd, working, bend, serial, dependence, spread, tails, trend)


def within_groups(diagnosis: Diagnosis, by: Variable) -> Diagnosis:
    """Judge shape and scatter within the groups, whose mixture would pass for both flaws."""
    clean = diagnosis.odd.clean
    grouped = clean.with_groups(by.name, np.delete(by.values, diagnosis.odd.dropped))
    fit = grouped.fit
    if diagnosis.bend is None or fit.exact or fit.df < FEWEST_DF or fit.diverging is not None:
        return diagnosis
    own = range(len(clean.values))
    bend = residuals.find_bend(grouped, diagnosis.clean_dependence, along_fitted=False)
    if bend is None or bend.matters:
        return diagnosis
    found = replace(diagnosis, bend=bend, explained_by=by.label)
    if fit.logistic:
        return found
    spread = residuals.find_spread(grouped, fit, axes=own)
    return replace(
        found,
        spread=spread,
        tails=residuals.measure_tails(residuals.standardised(grouped, fit, spread)),
    )
