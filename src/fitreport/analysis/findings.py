"""All the statistics of one report."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from fitreport.analysis import effects
from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.draft import Evidence
from fitreport.analysis.choice.reasons import Curved, Grouped, OtherFamily
from fitreport.analysis.choice.steps import Choice, choose
from fitreport.analysis.collection import recognise
from fitreport.analysis.collection.interplay import interplay
from fitreport.analysis.collection.reading import Doubt, Reading, Seen
from fitreport.analysis.collection.units import allowing_for_units, unnamed_units
from fitreport.analysis.drawn.resampling import Resampled, resample
from fitreport.analysis.drivers.ranking import Drivers
from fitreport.analysis.explore import Relations, relate
from fitreport.analysis.forecasting import Series, series_of
from fitreport.analysis.groups.grouping import Grouping
from fitreport.analysis.groups.scan import fit_groups
from fitreport.analysis.predictions import Prediction, predictions
from fitreport.analysis.regression import Regression
from fitreport.analysis.rivals.alternatives import Alternatives, compare
from fitreport.analysis.rivals.recommendation import Recommendation, recommend
from fitreport.analysis.rivals.trials import trial_model
from fitreport.analysis.scorer import scorer_for
from fitreport.analysis.skipped import Skipped
from fitreport.analysis.standouts import Standouts, standouts
from fitreport.analysis.unused.confounders import overturning
from fitreport.analysis.unused.omitted import Omitted, find_omitted
from fitreport.analysis.what_if import WhatIf, what_if
from fitreport.checks.card import Card, report_card
from fitreport.checks.diagnosis import Diagnosis, within_groups
from fitreport.columns.dataset import Dataset
from fitreport.errors import InputError
from fitreport.model.effects import Comparison
from fitreport.numerics.arrays import scaled_rows
from fitreport.numerics.distributions import t_critical
from fitreport.read.names import find_column
from fitreport.scoring.scorer import Scorer, Scores
from fitreport.spec import Spec


@dataclass(frozen=True)
class RuleOfThumb:
    slope: float
    intercept: float
    ss_residual: float


@dataclass(frozen=True, eq=False)
class Findings:
    typed: Regression
    base: Regression  # the same under any design that was seen; the answer starts from it
    seen: tuple[Seen, ...]
    answer: Answer
    card: Card
    alternatives: Alternatives | Skipped
    recommendation: Recommendation
    relations: Relations | None = None  # None for a further response, like all below it
    groupings: tuple[Grouping, ...] | Skipped = ()
    omitted: tuple[Omitted, ...] = ()  # from the base model
    predictions: tuple[Prediction, ...] = ()
    scorer: Scorer | None = None
    series: Series | None = None
    rules: tuple[RuleOfThumb, ...] = ()
    plain: "Findings | None" = None  # without the design, where that adds terms or groups
    drivers: Drivers | None = None  # if no predictor was named

    @property
    def ranks_drivers(self) -> bool:
        return self.drivers is not None and bool(self.drivers.ranked)

    @property
    def data(self) -> Dataset:
        return self.base.data

    @property
    def answer_is_typed(self) -> bool:
        """Whether the two are one fit, whatever their errors."""
        typed, base = self.typed.fitted, self.base.fitted
        same = replace(base.recipe, errors=typed.errors) == typed.recipe
        return same and base.fit.n == typed.fit.n and not self.answer.reasons

    @property
    def tested_groupings(self) -> tuple[Grouping, ...]:
        return () if isinstance(self.groupings, Skipped) else self.groupings

    @cached_property
    def scores(self) -> Scores:
        """Of the rows of `data.table`."""
        assert self.scorer is not None
        return self.scorer.score(self.data.table, own=True)

    @cached_property
    def resampled(self) -> Resampled | Skipped:
        return resample(self.typed)

    @cached_property
    def what_if(self) -> WhatIf | None:
        return what_if(self.answer, self.scorer) if self.scorer else None

    @cached_property
    def standouts(self) -> Standouts | None:
        if (names := self.data.row_names) is None:
            return None
        ids, answer = find_column(self.data.table, names.name), self.answer
        critical = t_critical(answer.confidence, math.inf)
        return standouts(ids, self.scores, answer.fitted.family.two_outcomes, critical)

    @property
    def looks_ahead(self) -> bool:
        """Whether a forecast was asked for."""
        return any(one.ahead for one in self.predictions)

    @property
    def is_about_time(self) -> bool:
        time = self.answer.data.time
        return time is not None and bool(self.answer.data.focus.inputs & time.inputs)

    @cached_property
    def improvements(self) -> tuple[Omitted, ...]:
        """The columns that the answer omits."""
        same = self.answer.diagnosis.working is self.base.diagnosis.working
        return self.omitted if same or not self.omitted else find_omitted(self.answer.diagnosis)

    @cached_property
    def pooled(self) -> Comparison:
        """The first predictor's effect in the base model, against the answer's reference."""
        levels = self.answer.focus.levels
        reference = None if levels is None else levels[0]
        return effects.effect_of(
            self.base.fitted, self.data.focus, self.base.confidence, reference
        )[1].comparisons[0]


def investigate(asked: Reading, briefly: bool = False) -> Findings:
    """Briefly is for a further response, which gets no groups, predictions or other columns."""
    additive, seen = recognise(asked)
    reading, crossed = recognise(additive, (interplay,))
    found = _following(asked, reading, (*seen, *crossed), briefly)
    if crossed and not any(pair.clear for pair in found.answer.interactions):
        # It did not survive the answer's curves, family or errors.
        reading, found = additive, _following(asked, additive, seen, briefly)
    ours, theirs = reading.fitted.recipe, asked.fitted.recipe
    same_rows = reading.data.n == asked.data.n and ours.family == theirs.family
    if same_rows and (ours.design.names, ours.within) != (theirs.design.names, theirs.within):
        return replace(found, plain=_following(asked, asked, (), briefly))
    return found


def _following(asked: Reading, reading: Reading, seen: tuple[Seen, ...], briefly: bool) -> Findings:
    data, spec = reading.data, reading.spec
    references = effects.references(data, spec.reference)
    start = reading.diagnosis
    rules = () if briefly else _rules_of_thumb(asked.diagnosis, spec)
    trial = trial_model(start.fitted, start.odd.dropped)
    alternatives = compare(start, trial)
    groupings = () if briefly else fit_groups(start)
    omitted = () if briefly else find_omitted(start)
    beaten = isinstance(alternatives, Alternatives) and alternatives.beaten
    tested = () if isinstance(groupings, Skipped) else groupings
    best = choose(Evidence(start, trial, beaten, tested, omitted), spec.family is not None)
    recommendation = recommend(alternatives, start, best, trial)
    judged = _in_the_light_of(start, best, recommendation)
    judged = replace(judged, units=unnamed_units(asked)) if spec.as_typed else judged
    choice = Choice(judged, ()) if spec.as_typed else best
    choice = replace(choice, diagnosis=judged) if choice.diagnosis is start else choice
    answer = Answer.of(choice, references, bounded=not spec.as_typed)
    if any(isinstance(one, Doubt) for one in seen):
        answer = answer.without_claims()
    base = Regression(judged, judged.fitted)
    own = judged if reading is asked else allowing_for_units(asked, reading)
    first = base if own is base.diagnosis else Regression(own, own.fitted)
    card = report_card(first.diagnosis, choice.diagnosis, choice.without_odd_rows)
    found = Findings(first, base, seen, answer, card, alternatives, recommendation)
    if briefly:
        return found
    series = None if spec.as_typed else series_of(answer)
    scorer = scorer_for(answer, spec, series.forecast if series else None)
    hint = overturning(reading, omitted) if answer.focus.clear and not answer.data.added else None
    return replace(
        found,
        seen=(*seen, hint) if hint else seen,
        relations=relate(data),
        groupings=groupings,
        omitted=omitted,
        predictions=tuple(predictions(answer, scorer, spec)),
        scorer=scorer,
        series=series,
        rules=rules,
    )


def _in_the_light_of(typed: Diagnosis, best: Choice, recommendation: Recommendation) -> Diagnosis:
    """The typed model's flaws, now that it is known what lies behind them."""
    curved = [reason.column.name for reason in best.reasons if isinstance(reason, Curved)]
    focus, bend = typed.data.focus.name, typed.bend
    through_the_link = recommendation.is_curve and typed.fitted.design.is_straight(focus)
    if through_the_link and focus not in curved and not (bend and bend.matters):
        curved.insert(0, focus)
    mixture = next(
        (r for r in best.reasons if isinstance(r, Grouped) and r.why in ("reverses", "fades")), None
    )
    reshaped = any(isinstance(reason, Curved | OtherFamily) for reason in best.reasons)
    if mixture is not None and not reshaped:
        return within_groups(typed, best.diagnosis.odd.clean, mixture.column.label)
    return replace(typed, curved=tuple(curved)) if curved else typed


def _rules_of_thumb(typed: Diagnosis, spec: Spec) -> tuple[RuleOfThumb, ...]:
    data = typed.data
    if spec.line and (data.focus.categorical or not typed.fitted.family.least_squares):
        raise InputError(
            "--line needs a numeric response, fitted by least squares, and a numeric first "
            "predictor."
        )
    rules = []
    for slope, intercept in spec.rules_of_thumb:
        errors = data.y - intercept - slope * data.focus.values
        rules.append(
            RuleOfThumb(slope, intercept, float(scaled_rows(errors, typed.fitted.prior) @ errors))
        )
    return tuple(rules)
