"""Which blocks are offered to the model, and in which order."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.analysis.drivers.blocks import Block, Margin, holds_groups, own_block, pair_block
from fitreport.analysis.drivers.features import source_of
from fitreport.analysis.drivers.rows import Rows
from fitreport.analysis.drivers.trial import Trial
from fitreport.columns.variable import Variable
from fitreport.model.fitted import Fitted
from fitreport.model.terms import width
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import Floats, row_squares, scaled_rows
from fitreport.threads import in_threads

_MOST_COEFFICIENTS = 900  # that are tried at once
_MOST_CELLS = 30_000_000
_ROUNDS = 3
_MOST_PAIRED = 40
_PAIRS_AT_ONCE = 8
_MOST_PAIRS = 12
_SHAPES_EACH = 5
_PRICE_OF_A_PAIR, _PRICE_OF_A_TRAIT = 3.0, 2.0  # in log-likelihood


def blocks_for(null: Fitted, features: Sequence[Variable]) -> list[Block]:
    price = _price_of_entry(null, features)
    groups = sorted(filter(holds_groups, features), key=lambda column: len(column.levels))

    def block(feature: Variable) -> Block:
        outer = (g for g in groups if g is not feature and is_nested(g.values, feature.values))
        if (found := next(outer, None)) is None:
            return own_block(feature, null.fit.cases, price)
        # A few such columns could account for the groups by chance, and leave them no doubt.
        own = own_block(feature, len(found.levels), price + _PRICE_OF_A_TRAIT)
        return replace(own, df=len(found.levels) - 2)

    return list(map(block, features))


def _price_of_entry(null: Fitted, features: Sequence[Variable]) -> float:
    """Among many columns and few rows, some always seem to help."""
    return math.log1p(len(features) / null.fit.cases * (1 + len(features) / null.fit.cases))


def additive(null: Fitted, blocks: Sequence[Block], ranked: Sequence[Block]) -> Trial:
    """All at once where there is room, and otherwise the most promising, a few times over.

    `ranked` are the same blocks by their promise alone.
    """
    trial, room = Trial.empty(null), min(_MOST_COEFFICIENTS, _MOST_CELLS // null.fit.n)
    if sum(width(block.term) for block in blocks) <= room and 2 * len(blocks) <= null.fit.df:
        return trial.plus(blocks, started=True).settled(4)
    for again in range(_ROUNDS):
        if again:
            ranked = by_promise(trial.left, [block for block in blocks if block not in trial.spans])
        ranked = ranked[: max(null.fit.df // 8, 2)]
        widths = np.cumsum([width(block.term) for block in ranked])
        fitting = max(int(np.searchsorted(widths, room - trial.matrix.shape[1])), 1)
        trial = trial.plus(ranked[:fitting]).settled(3)
        if not any(block in trial.spans for block in ranked):
            break
    return trial


def by_promise(rows: Rows, blocks: Sequence[Block]) -> list[Block]:
    def promise(block: Block) -> float:
        matrix = rows.whitened(block.matrix())
        pulls, sizes = (rows.residuals @ matrix) ** 2, row_squares(matrix.T)
        return max(_surprise(rows, pulls[p.places], sizes[p.places], p.shape) for p in block.parts)

    # Rounded, so that the order of the rows cannot break a tie.
    found = np.round(in_threads(promise, blocks, _SHAPES_EACH * len(rows.residuals)), 6)
    return [blocks[place] for place in np.argsort(-found, kind="stable")]


def _surprise(rows: Rows, pulls: Floats, sizes: Floats, shape: Floats) -> float:
    """How far the residuals lean on some columns, in standard deviations of what chance gives."""
    expected = sizes * shape * rows.variance
    spread = math.sqrt(2 * float(expected @ expected))
    return (float(pulls @ shape) - float(expected.sum())) / spread if spread else -math.inf


def with_pairs(trial: Trial, features: Sequence[Variable]) -> tuple[Trial, int]:
    """And how many pairs there were to choose from. Those of weak columns pay a higher price."""
    reaches = {block.columns[0]: trial.reach([block]) for block in trial.blocks}
    ranked = sorted(features, key=lambda feature: -reaches.get(feature, 0))[:_MOST_PAIRED]
    price = _price_of_entry(trial.rows.null, features) + _PRICE_OF_A_PAIR
    prices = {
        (a, b): price + math.log((a + 1) * b) / 2
        for a, b in itertools.combinations(range(len(ranked)), 2)
        if source_of(ranked[a]) != source_of(ranked[b])
    }
    if not (tried := len(prices)):
        return trial, 0
    margins = [Margin.of(feature) for feature in ranked]
    matrix = np.vstack([margin.matrix().T for margin in margins]).T
    ends = np.cumsum([0, *(len(margin.shape) for margin in margins)])
    spans = [slice(*pair) for pair in itertools.pairwise(ends)]
    squares = scaled_rows(matrix * matrix, np.sqrt(trial.rows.weights))
    sizes = squares.T @ squares
    for _ in range(_ROUNDS):
        rows, promise = trial.left, {}
        pulls = (scaled_rows(matrix, rows.residuals * np.sqrt(rows.weights)).T @ matrix) ** 2
        for (a, b), cost in prices.items():
            cell, shape = (spans[a], spans[b]), np.outer(margins[a].shape, margins[b].shape).ravel()
            promise[a, b] = (
                _surprise(rows, pulls[cell].ravel(), sizes[cell].ravel(), shape) - cost / 2
            )
        best = sorted(promise, key=lambda pair: -promise[pair])[:_PAIRS_AT_ONCE]
        blocks = [
            pair_block(margins[a], margins[b], prices.pop((a, b)))
            for a, b in best
            if promise[a, b] > -1
        ]
        trial = trial.plus(blocks).settled(2, len(blocks)) if blocks else trial
        pairs = sorted((b for b in trial.blocks if b.is_pair), key=lambda b: -trial.reach([b]))
        if len(pairs) >= _MOST_PAIRS:
            return trial.only([b for b in trial.blocks if b not in pairs[_MOST_PAIRS:]]), tried
        if not any(block in trial.spans for block in blocks):
            break
    return trial, tried
