"""A predictor whose numbers only name groups, as stores 101 to 130 do."""

from dataclasses import replace

import numpy as np

from fitreport.analysis.collection.reading import Assumed, Reading, Seen
from fitreport.analysis.collection.sharing import FEWEST_GROUPS, Split, smooth_terms, splits
from fitreport.columns import roles
from fitreport.columns.variable import Variable, as_groups

_MOST_CODES = 300
_SURE = 0.001


def codes(reading: Reading) -> Seen | None:
    found = [x for x in reading.data.predictors if _is_code(x, reading)]
    if not found:
        return None
    names, table = {x.name for x in found}, reading.table
    columns = tuple(as_groups(c) if c.name in names else c for c in table.columns)
    grouped = replace(reading, table=replace(table, columns=columns)).with_options()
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
    issued = np.mean(np.diff(np.unique(column.values)) == 1) >= 0.6
    issued = issued and (split.sizes.std() < 0.6 * split.sizes.mean() or column.values.min() >= 100)
    if not (issued or roles.is_identifier(column)) or not split.shared(fit).p < _SURE:
        return False
    rough = split.shared(fit.extended(smooth_terms(column)))
    whole = split.means(reading.fitted.adjusted_y(column.name))[split.codes]
    steps = np.diff(split.means(whole))
    jumpy = np.median(steps**2) > 0.25 * np.var(split.means(whole))
    if not (rough.p * len(data.predictors) < _SURE and jumpy):
        return False
    # People seen several times make their ages look like codes.
    finer = (one for one in splits(data) if one.count > split.count and one.fixes(column))
    return not any(one.shared(fit).evidence > split.shared(fit).evidence for one in finer)
