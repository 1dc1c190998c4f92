"""From all the candidates to the model: its family, its pairs, and which columns are clear."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from fitreport.analysis.drivers import search
from fitreport.analysis.drivers.blocks import Block
from fitreport.analysis.drivers.features import features_of, source_of
from fitreport.analysis.drivers.gaps import fillers
from fitreport.analysis.drivers.stand_ins import StandIn, regrouped
from fitreport.analysis.drivers.trial import Trial
from fitreport.analysis.drivers.verdicts import OVERWHELMING, verdicts
from fitreport.analysis.typed import typed_model
from fitreport.columns.dataset import COPY_CODES, Dataset
from fitreport.columns.variable import Variable
from fitreport.model import families
from fitreport.model.design import Design
from fitreport.model.errors import Clustered
from fitreport.model.fitted import Fitted, fit
from fitreport.model.pieces import Pieces
from fitreport.numerics.arrays import beyond_gap, correlation
from fitreport.numerics.distributions import chi2_tail
from fitreport.numerics.inference import verdict_level
from fitreport.numerics.sandwich import FEWEST_CLUSTERS
from fitreport.spec import Spec

_FOR_COLUMNS, _FOR_PAIRS = 0.3, 0.08  # shares of the allowance for false findings
# The p below which unclear columns, taken together, are kept: beside one driver, and beside more.
_HELPFUL = (0.02, 0.4)

_WORTH_KEEPING = (0.5, 0.01)  # the p of an unclear column, and of an unclear pair
_OVERLAP = 0.4
_LEAST_FREEDOM = 0.04
_CLEARLY_BETTER = 0.98
_MOST_WILD = 0.01  # of the rows


@dataclass(frozen=True, eq=False)
class Start:
    """The model without pairs, which is enough to see how the rows were collected."""

    data: Dataset
    features: list[Variable]
    blocks: list[Block]
    null: Fitted

    @classmethod
    def of(cls, data: Dataset, spec: Spec, columns: Sequence[Variable]) -> "Start":
        features = features_of(columns)
        null = typed_model(data, spec).with_fixed_baseline()
        null = _with_known_groups(_without_wild_values(null), data, features)
        return cls(data, features, search.blocks_for(null, features), null)

    @property
    def series(self) -> list[Variable]:
        """A panel's levels stay in the model, since a search of its changes cannot see them."""
        name = self.data.series and self.data.series.name
        return [f for f in self.features if f.name == name and f.categorical]

    def block_for(self, feature: Variable) -> Block:
        return search.blocks_for(self.null, [feature])[0]

    @cached_property
    def trial(self) -> Trial:
        return search.additive(self.null, self.blocks, self.promising)

    @cached_property
    def promising(self) -> list[Block]:
        """By what each would add on its own."""
        return search.by_promise(Trial.empty(self.null).rows, self.blocks)

    @property
    def ranked(self) -> list[Variable]:
        return [block.columns[0] for block in self.promising]

    def explained_by(self, feature: Variable) -> float:
        """The share of the response's variation that it predicts alone."""
        own = [block for block in self.blocks if block.columns[0] is feature]
        return 1 - search.additive(self.null, own, own).loss / (Trial.empty(self.null).loss or 1)


def _without_wild_values(null: Fitted) -> Fitted:
    """A slip in one cell must not hide every driver. The answer deals with the row itself."""
    recipe, frame = null.recipe, null.frame
    wild = beyond_gap(null.y) if null.fit.has_scatter and recipe.size is None else frame.rows[:0]
    if not 0 < len(wild) <= max(_MOST_WILD * frame.n, 1):
        return null
    rest = np.delete(null.y, wild)
    y = np.clip(null.y, rest.min(), rest.max())
    return fit(recipe, replace(frame, columns={**frame.columns, recipe.response: y}))


def _with_known_groups(null: Fitted, data: Dataset, features: list[Variable]) -> Fitted:
    if isinstance(null.errors, Clustered):
        return null
    if data.copies is not None:
        return null.with_errors(Clustered(COPY_CODES))
    for column in filter(None, (data.series, *data.sampling.within[:1])):
        if null.frame.codes(column.name).max() + 1 >= FEWEST_CLUSTERS:
            own = any(f.name == column.name and f.categorical for f in features)
            return null.with_errors(Clustered(column.name, own_terms=own))
    return null


@dataclass(frozen=True, eq=False)
class Selection:
    trial: Trial
    clear: dict[Block, float]  # with p, corrected for the search
    stand_ins: tuple[StandIn, ...]
    needs_stand_ins: bool  # one of them clearly tells something that its lead does not

    @classmethod
    def of(cls, start: Start, spec: Spec) -> "Selection":
        trial, stand_ins = regrouped(_in_best_family(start, spec), start.blocks)
        followers = [one.column for one in stand_ins]
        free = [feature for feature in start.features if feature not in followers]
        tamed, pairs = search.with_pairs(trial, [*free, *(s.rest for s in stand_ins if s.rest)])
        trial, responses = tamed.untamed(), max(start.data.searched, 1)
        counts = len(start.features) / _FOR_COLUMNS, pairs / _FOR_PAIRS
        rivals = {block: responses * counts[block.is_pair] for block in trial.blocks}
        found = verdicts(trial, rivals, level := verdict_level(spec.confidence))
        mild = cache(lambda: verdicts(tamed, rivals, level))
        if hidden := not found.clear:  # a few wild rows must not hide what is beyond doubt
            found = found.with_clear(
                {b: p for b, p in mild().clear.items() if p < level / OVERWHELMING}
            )
        rests = [one.rest for one in stand_ins]
        clear = {b: p for b, p in found.clear.items() if not any(c in rests for c in b.columns)}
        drivers = {source_of(column) for block in clear for column in block.columns}
        others = [b for b in found.unclear if not {source_of(c) for c in b.columns} <= drivers]
        ps = found.unclear
        if hidden or len(drivers) < 2:  # nor be the reason for a model of one column
            ps = mild().unclear | {block: p / rivals[block] for block, p in mild().clear.items()}
        idle = len(start.features) - sum(not block.is_pair for block in trial.blocks)
        together = _together([ps[block] for block in others if not block.is_pair], idle)
        helpful = together < _HELPFUL[len(drivers) > 1]
        kept = [
            block
            for block in trial.blocks
            if (block in found.clear or ps[block] < _WORTH_KEEPING[block.is_pair])
            and (block not in others or (helpful and not _hides(trial, block, found.hidden)))
        ]
        filling = fillers(trial, clear, start.data)
        told = {block: p for block, p in clear.items() if block not in filling}
        return cls(trial.only(kept), told, tuple(stand_ins), len(clear) < len(found.clear))

    @cached_property
    def leads(self) -> dict[str, str]:
        """For each stand-in, the column that it is ranked with."""
        return {
            source_of(s.column): source_of(s.lead) for s in self.stand_ins if not s.column.sources
        }

    def ranked_with(self, feature: Variable) -> str:
        return self.leads.get(source_of(feature), source_of(feature))

    @cached_property
    def reaches(self) -> dict[str, float]:
        """For each column in the model, the largest first. A pair's is shared between its two."""
        trial, own, shared = self.trial, dict[str, list[Block]](), dict[str, float]()
        for block in trial.blocks:
            for name in map(self.ranked_with, block.columns):
                own.setdefault(name, []).extend([block] * (not block.is_pair))
                shared[name] = shared.get(name, 0) + block.is_pair * trial.reach([block]) ** 2 / 2
        found = {name: math.sqrt(trial.reach(own[name]) ** 2 + shared[name]) for name in own}
        return dict(sorted(found.items(), key=lambda pair: (-float(f"{pair[1]:.8g}"), pair[0])))

    @cached_property
    def ps(self) -> dict[str, float]:
        """For each clear column, the largest first."""
        found: dict[str, float] = {}
        for block, p in self.clear.items():
            for name in map(self.ranked_with, block.columns):
                found[name] = min(found.get(name, 1.0), p)
        return {name: found[name] for name in self.reaches if name in found}

    def design(self, first: Sequence[Block]) -> Design:
        """`first` are the blocks that it must have, even if the search left them nothing."""
        trial, terms, ridge = self.trial, [], [0.0]
        posterior, rows = trial.posterior, trial.rows
        # The search measures the scatter without what rows share, and the fit with it.
        scale = 1.0 if not rows.null.fit.has_scatter else rows.plain_variance / (rows.variance or 1)
        least = 0.1 / float(rows.weights.sum())
        for block in dict.fromkeys([*first, *sorted(trial.blocks, key=lambda b: b.is_pair)]):
            if (span := trial.spans.get(block)) is None:
                term, kept = block.reduced(np.zeros(len(block.term.names), dtype=bool))
                variances = np.full(len(kept), 1 / least)
            else:
                freedom, variances = posterior.freedom[span], posterior.variances[span]
                wanted = freedom >= min(_LEAST_FREEDOM, freedom.max())
                if isinstance(block.term, Pieces):  # a curve's overall slope is never known to be 0
                    variances, wanted[0] = np.r_[variances.max(), variances[1:]], True
                term, kept = block.reduced(wanted)
            terms.append(term)
            ridge += ((scale or 1) / np.maximum(variances[kept], 1e-6 * least)).tolist()
        return Design(tuple(terms), ridge=tuple(ridge))


def _in_best_family(start: Start, spec: Spec) -> Trial:
    """Amounts get the variance of counts, under which a log link predicts their mean best."""
    null, response = start.null, start.data.response
    free = null.family.least_squares and not (spec.family or spec.as_typed or response.log)
    family = families.for_values(null.y, response.unit) if free else None
    if family is None:
        return start.trial
    family = families.AMOUNTS_WITH_ZEROS if family is families.AMOUNTS else family
    rival = search.additive(null.edited(family=family), start.blocks, start.promising)
    better = rival.untamed().loss < _CLEARLY_BETTER * start.trial.untamed().loss
    return rival if better else start.trial


def _together(ps: list[float], idle: int) -> float:
    """Fisher's combination. The `idle` columns were left out for having a p above about a third."""
    if not ps:
        return 1.0
    statistic = -2 * sum(math.log(max(p, 1e-300)) for p in ps) + 0.9 * idle
    return chi2_tail(statistic, 2 * (len(ps) + idle))


def _hides(trial: Trial, block: Block, hidden: frozenset[Block]) -> bool:
    added = trial.added_by([block])
    return any(abs(correlation(added, trial.added_by([one]))) > _OVERLAP for one in hidden)
