"""A predictor whose numbers only name groups, as stores 101 to 130 do."""

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Reading, Seen
from fitreport.analysis.collection.sharing import FEWEST_GROUPS, Split, smooth_terms, splits
from fitreport.checks.trend import CLEAR_DRIFT
from fitreport.checks.verdict import SURE
from fitreport.columns import roles
from fitreport.columns.variable import Variable
from fitreport.numerics.arrays import correlation

_MOST_CODES = 300
_IN_RUNS = 0.6  # of the numbers, which follow the one before
_LIKE_SIZES = 0.6  # their standard deviation over their mean
_FIRST_CODE = 100  # few amounts start as high and still go up in ones
_LEAST_SHARED = 0.05  # of the variation: in a large table, even ages differ a little
_SMOOTH = 0.7  # the correlation of neighbouring numbers' means


def codes(reading: Reading) -> Seen | None:
    found = [x for x in reading.data.predictors if _is_code(x, reading)]
    if not found:
        return None
    grouped = reading.with_groups({x.name for x in found})
    listed = " and ".join(x.label for x in found)
    if grouped is None:
        return None
    return Assumed(
        grouped,
        f"Neighbouring numbers in {listed} are no more alike than distant ones, so they are taken "
        "as names of groups and not as amounts.",
    )


def _is_code(column: Variable, reading: Reading) -> bool:
    data, fit = reading.data, reading.fitted.fit
    if column.kind != "number" or column.sources or column.unit or column is data.time:
        return False
    split = Split.of(column, data.lines)
    if split is None or not FEWEST_GROUPS <= split.count <= _MOST_CODES:
        return False
    # Codes are issued in runs, with a like number of rows each; amounts thin out towards an end.
    in_runs = np.mean(np.diff(np.unique(column.values)) == 1) >= _IN_RUNS
    alike = split.sizes.std() < _LIKE_SIZES * split.sizes.mean()
    issued = in_runs and (alike or column.values.min() >= _FIRST_CODE)
    if not (issued or roles.is_identifier(column)):
        return False
    rough = split.shared(fit.extended(smooth_terms(column)))
    means = split.means(reading.fitted.adjusted_y(column.name))
    jumpy = correlation(means[1:], means[:-1]) < min(_SMOOTH, CLEAR_DRIFT / split.count**0.5)
    sizeable = rough.correlation > _LEAST_SHARED or roles.is_identifier(column)
    if not (rough.p * len(data.predictors) < SURE and jumpy and sizeable):
        return False
    # People seen several times make their ages look like codes.
    finer = (one for one in splits(data) if one.fixes(column))
    return not any(one.shared(fit).evidence > split.shared(fit).evidence for one in finer)
