"""Columns that say much the same as a stronger one, and so are ranked with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitreport.analysis.drivers.blocks import Block, Margin, own_block
from fitreport.analysis.drivers.features import source_of
from fitreport.analysis.drivers.trial import Trial
from fitreport.columns.variable import Variable
from fitreport.model import terms
from fitreport.model.terms import width
from fitreport.numerics.arrays import Floats, ranks, row_squares, sums_by
from fitreport.numerics.basis import factorise
from fitreport.scoring.inputs import Rest
from fitreport.threads import in_threads

_ALIKE = 0.78  # the share of one column's variation that the other accounts for
_MOSTLY, _ALMOST_ALL = 0.6, 0.97
_MOST_LEADS = 40
_MOST_SHAPES = 8
_NOTHING_LEFT = 0.01  # of a column's standard deviation


@dataclass(frozen=True, eq=False)
class StandIn:
    column: Variable
    lead: Variable
    rest: Variable | None = None  # what the lead does not predict of it: all that the model gets
    making: Rest | None = None


def regrouped(trial: Trial, blocks: Sequence[Block]) -> tuple[Trial, list[StandIn]]:
    """A lead's shape then holds all that it shares with its stand-ins, as if they moved with it."""
    reaches = {block: trial.reach([block]) for block in trial.blocks}
    leads = sorted(reaches, key=lambda block: -float(f"{reaches[block]:.6g}"))[:_MOST_LEADS]
    if not leads:
        return trial, []
    added = np.array([trial.added_by([lead]) for lead in leads])
    lines = [
        a if b.columns[0].categorical else ranks(b.columns[0].values)
        for a, b in zip(added, leads, strict=True)
    ]
    targets = np.vstack([added, lines])
    targets -= targets.mean(axis=1)[:, None]
    targets /= np.maximum(np.linalg.norm(targets, axis=1), 1e-300)[:, None]
    followed: dict[Block, Block] = {}
    tried = list(dict.fromkeys([*leads, *blocks]))
    explained = in_threads(lambda b: _explained(b.columns[0], targets), tried, targets.size // 10)
    for block, both in zip(tried, explained, strict=True):
        shares = both.reshape(2, -1).max(axis=0)
        for place in np.flatnonzero(
            shares[: leads.index(block) if block in leads else None] > _ALIKE
        ):
            lead = leads[place]
            if lead in followed or source_of(lead.columns[0]) == source_of(block.columns[0]):
                continue
            if block not in reaches or _follows(trial.added_by([lead, block]), lead, block):
                followed[block] = lead
                break
    found = [_stand_in(b.columns[0], lead, b in reaches) for b, lead in followed.items()]
    if not any(block in reaches for block in followed):
        return trial, found
    cases = trial.rows.null.fit.cases
    rests = [own_block(one.rest, cases, blocks[0].parts[0].price) for one in found if one.rest]
    kept = [block for block in trial.blocks if block not in followed]
    return trial.only(kept).plus(rests, started=True).settled(2), found


def _follows(together: Floats, lead: Block, block: Block) -> bool:
    """Not so where two pull against each other, and it is their difference that counts.

    A category that follows leaves the model altogether, so almost nothing may be lost with it.
    """
    together = (together - together.mean()) / (together.std() * math.sqrt(len(together)) or 1)
    enough = _ALMOST_ALL if block.columns[0].categorical else _MOSTLY
    return bool(_explained(lead.columns[0], together[None])[0] > enough)


def _explained(column: Variable, targets: Floats) -> Floats:
    """Of each target, what the levels or a few shapes of the column explain beyond chance."""
    if column.categorical:
        sizes = np.bincount(column.values)
        parts = sums_by(column.values, targets.T, len(sizes)).T / np.sqrt(sizes.clip(1))
        rank = int(np.count_nonzero(sizes)) - 1
    else:
        basis = factorise(Margin.of(column).matrix())
        parts, rank = targets @ basis.q, basis.rank
    rows, left = len(column.values), 1 - row_squares(parts)
    return np.asarray(1 - left * (rows - 1) / max(rows - 1 - rank, 1))


def _stand_in(column: Variable, lead: Block, in_model: bool) -> StandIn:
    (first,) = lead.columns
    if column.categorical or not in_model:
        return StandIn(column, first)
    term = lead.reduced(np.arange(width(lead.term)) < _MOST_SHAPES)[0]
    shapes = terms.block(term, {first.name: first.values})
    basis = factorise(np.column_stack([np.ones(len(shapes)), shapes]))
    if (scale := float(basis.remainder(column.values).std())) < _NOTHING_LEFT * column.values.std():
        return StandIn(column, first)
    making = Rest(term, basis.solve @ (column.values @ basis.q), scale)
    name = f"beyond({column.name}, {first.name})"
    rest = Variable(
        name,
        "number",
        making.of(column.values, {first.name: first.values}),
        sources=frozenset([source_of(column)]),
        label=f"{column.label} for a given {first.label}",
        symbol=name,
    )
    return StandIn(column, first, rest, making)
