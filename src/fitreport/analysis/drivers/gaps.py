"""Columns that only seem to drive the response, since they help to guess a driver's gaps."""

from collections.abc import Collection

import numpy as np

from fitreport.analysis.drivers.blocks import Block
from fitreport.analysis.drivers.features import is_gap, source_of
from fitreport.analysis.drivers.trial import Trial
from fitreport.columns.dataset import Dataset
from fitreport.numerics.arrays import Mask, row_squares
from fitreport.numerics.basis import factorise
from fitreport.numerics.fit import least_squares

_LEAST_KNOWN = 0.2  # of the rows
_HOLDS, _WEAKER = 3, 1  # standard errors


def fillers(trial: Trial, clear: Collection[Block], data: Dataset) -> set[Block]:
    """Where the drivers are known, these are no longer clear, and are weaker than elsewhere."""
    with_gaps = {b for b in trial.blocks if b.is_pair and any(map(is_gap, b.columns))}
    known = _known_rows(trial, clear, data)
    if known.all():
        return with_gaps
    blocks, rows = [block for block in trial.blocks if block not in with_gaps], trial.rows
    added = rows.whitened(np.array([trial.added_by([block]) for block in blocks]).T)
    basis = factorise(np.column_stack([np.sqrt(rows.weights), added])[known])
    fit = least_squares(basis, rows.whitened(rows.target)[known], False)
    # Each block's share of its overall effect, and how far a part of the rows may stray from 1.
    shares, errors = fit.beta[1:], np.sqrt(row_squares(basis.solve[1:])) * fit.sigma
    weaker = 1 - shares > _WEAKER * errors * np.sqrt(1 - known.mean())
    gone = weaker & (shares < _HOLDS * errors) & ~basis.aliased[1:]
    return with_gaps | {block for block, lost in zip(blocks, gone, strict=True) if lost}


def _known_rows(trial: Trial, clear: Collection[Block], data: Dataset) -> Mask:
    """Those with a value of every driver, from the strongest down, as long as enough are left."""
    columns, known = {column.name: column for column in data.unpooled}, np.ones(data.n, bool)
    for block in sorted(clear, key=lambda block: -trial.reach([block])):
        fewer = known & columns[source_of(block.columns[0])].present
        known = fewer if fewer.mean() >= _LEAST_KNOWN else known
    return known
