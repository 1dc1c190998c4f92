"""An amount outside the model that would overturn the answer, as age often does."""

from fitreport.analysis.collection.reading import Hint, Reading
from fitreport.analysis.groups.scan import FADED
from fitreport.analysis.unused.omitted import Omitted

_LEAST_GAIN = 0.1


def overturning(reading: Reading, omitted: tuple[Omitted, ...]) -> Hint | None:
    """Whether it is a cause or a consequence the table cannot say, so it only earns a caution."""
    best = next((one for one in omitted if not one.column.categorical), None)
    if best is None or not best.matters or best.gain < _LEAST_GAIN or best.completes_fit:
        return None
    if not reading.clear:
        return None
    wider = reading.with_options(x=(*reading.predictors, best.column.name))
    if wider is None or not wider.effect.knowable or not wider.disagrees_with(reading):
        return None
    before, after = (one.effect.comparisons[0].linear.value for one in (reading, wider))
    if after / (before or 1) > FADED:
        return None
    label = best.column.label
    return Hint(
        f"Differences in {label} could account for this finding.",
        (f"With {label} held fixed too", wider),
    )
