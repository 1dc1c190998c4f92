"""The slope once the most telling unused groups, such as regions or months, are in the model."""

from dataclasses import dataclass

from fitreport.columns.variable import Variable
from fitreport.numerics.inference import Estimate
from fitreport.study import residuals
from fitreport.study.omitted import Omitted
from fitreport.study.regression import Regression

_LEAST_GAIN = 0.2
_MOST_CELLS = 30_000_000


@dataclass(frozen=True)
class Adjusted:
    column: Variable
    slope: Estimate


def adjusted_slope(main: Regression, omitted: tuple[Omitted, ...]) -> Adjusted | None:
    """None unless allowing for those groups changes the verdict on the slope."""
    best = next(
        (o.column for o in omitted if o.matters and o.gain >= _LEAST_GAIN and o.column.categorical),
        None,
    )
    if best is None or not main.model.straight or main.better or len(main.diagnosis.odd.rows):
        return None
    if main.data.n * (len(best.levels) + main.model.fit.basis.rank) > _MOST_CELLS:
        return None
    model = main.model.with_groups(best.name, best.values)
    if model.fit.basis.aliased.any() or model.fit.exact or model.fit.diverging is not None:
        return None
    dependence = residuals.dependence_of(model, residuals.find_serial(model, model.fit))
    slope = model.slope(main.confidence, dependence)
    # These groups were picked from several, so a slope that appears must be plain.
    clear = slope.p < (0.05 if main.clear else 0.005)
    undone = slope.value / (main.slope.value or 1) < (0 if clear else 0.25)
    return Adjusted(best, slope) if (undone if main.clear else clear) else None
