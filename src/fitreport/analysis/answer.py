"""The model that the report stands by, and all that it says. Text and charts only read this."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from fitreport.analysis import effects
from fitreport.analysis.choice.reasons import Reason
from fitreport.analysis.choice.steps import Choice
from fitreport.analysis.course import Course, course
from fitreport.analysis.drawn.binned import FEWEST_TO_RANK
from fitreport.analysis.effects import Finding
from fitreport.analysis.goodness import area_under_curve
from fitreport.analysis.interactions import Interaction, interactions
from fitreport.analysis.regression import Regression
from fitreport.analysis.values import observed_quantiles, round_places
from fitreport.checks.diagnosis import Diagnosis
from fitreport.checks.verdict import SURE
from fitreport.columns.dataset import Dataset
from fitreport.model import families
from fitreport.model.averages import Averages
from fitreport.model.effects import Comparison, Profile, effect, level_inference, profile
from fitreport.model.fitted import Fitted
from fitreport.model.predict import Model
from fitreport.model.terms import Log
from fitreport.numerics.arrays import correlation, mean_of, ranks, ratio, scaled_rows
from fitreport.numerics.distributions import normal_tail
from fitreport.numerics.inference import Estimate

R = TypeVar("R")
_EXTREME_LEVERAGE, _EXTREME_KURTOSIS = 0.1, 10


@dataclass(frozen=True)
class Quality:
    """NaN stands for a figure that this kind of model does not have."""

    explained: float  # the share of the response's variation
    miss: float  # the typical one, in the response's units
    auc: float
    in_logs: bool = False  # both are of the response's log, as its scatter is proportional


@dataclass(frozen=True, eq=False)
class Answer:
    diagnosis: Diagnosis  # of its recipe, on every row
    fitted: Fitted
    reasons: tuple[Reason, ...]
    findings: tuple[Finding, ...]  # one for each predictor
    interactions: tuple[Interaction, ...]

    @classmethod
    def of(cls, choice: Choice, references: Mapping[str, float], bounded: bool) -> "Answer":
        """`bounded` holds its predictions inside the range that the response can take."""
        diagnosis, fitted, data = choice.diagnosis, choice.fitted, choice.diagnosis.data
        if bounded and fitted.size is None and not (data.response.log or fitted.fit.exact):
            fitted = fitted.with_limits(*families.limits(data.y, data.response.unit))
        pairs = interactions(data, fitted, diagnosis.confidence, references)
        interacting = {column.name for pair in pairs if pair.clear for column in pair.columns}
        first, *rest = effects.findings(data, fitted, diagnosis.confidence, references, interacting)
        if diagnosis.spurious_trend is not None:
            first = replace(first, clear=False)
        return cls(diagnosis, fitted, choice.reasons, (first, *rest), pairs)

    def without_claims(self) -> "Answer":
        return replace(self, findings=tuple(replace(one, clear=False) for one in self.findings))

    @property
    def data(self) -> Dataset:
        return self.diagnosis.data

    @property
    def confidence(self) -> float:
        return self.diagnosis.confidence

    @property
    def focus(self) -> Finding:
        return self.findings[0]

    @property
    def link(self) -> str:
        return self.fitted.family.link.name

    def reason(self, kind: type[R]) -> R | None:
        """The last of that kind, which is the one that decides."""
        return next((reason for reason in reversed(self.reasons) if isinstance(reason, kind)), None)

    @cached_property
    def regression(self) -> Regression:
        return Regression(self.diagnosis, self.fitted)

    @cached_property
    def model(self) -> Model:
        own = self.diagnosis.working is self.fitted.fit and not self.diagnosis.explained_by
        return Model.of(self.fitted, self.confidence, self.diagnosis.scatter if own else None)

    @property
    def leading_interaction(self) -> Interaction | None:
        """The one without which the first predictor's effect cannot be told."""
        told = (
            pair
            for pair in self.interactions
            if pair.subject is self.data.focus and pair.slices and (pair.clear or pair.double)
        )
        return min(told, key=lambda pair: pair.p, default=None)

    @cached_property
    def courses(self) -> dict[str, Course]:
        """For each predictor that has a curve."""
        curved = (one.column for one in self.findings if self.is_curved(one.column.name))
        return {column.name: course(self.fitted, column, self.confidence) for column in curved}

    def is_curved(self, name: str) -> bool:
        one = next(finding for finding in self.findings if finding.column.name == name)
        return (
            one.levels is None and one.effect.knowable and not self.fitted.design.is_straight(name)
        )

    @cached_property
    def level_means(self) -> Profile | None:
        """At those of the first predictor's levels that can be compared, the reference first."""
        found, name = self.focus, self.data.focus.name
        if found.levels is None or not found.effect.knowable:
            return None
        known = [True, *(not math.isnan(one.difference.value) for one in found.effect.comparisons)]
        inference = level_inference(self.fitted, name)
        means = profile(
            self.fitted,
            Averages(self.fitted, name),
            found.levels[known],
            self.confidence,
            inference,
        )
        return None if np.isnan(means.means.value).any() else means

    @cached_property
    def level_rows(self) -> np.ndarray:
        """How many cases each of those levels has."""
        assert self.level_means is not None
        values, copies = self.fitted.frame[self.data.focus.name], self.fitted.fit.copies
        order = np.argsort(self.level_means.x)
        places = order[
            np.minimum(np.searchsorted(self.level_means.x[order], values), len(order) - 1)
        ]
        own = scaled_rows(1.0 * (self.level_means.x[places] == values), copies)
        return np.round(np.bincount(places, own, len(order))).astype(int)

    @property
    def level_values(self) -> np.ndarray:
        """Their averages. Alone, levels are given as observed, which a penalised fit's are not."""
        assert self.level_means is not None
        fitted, values = self.fitted, self.fitted.frame[self.data.focus.name]
        if fitted.fit.diverging is None or not fitted.is_simple:
            return self.level_means.means.value
        rows = (values == level for level in self.level_means.x)
        return np.array(
            [
                mean_of(fitted.y[own], None if fitted.prior is None else fitted.prior[own])
                for own in rows
            ]
        )

    @property
    def ranked_levels(self) -> np.ndarray:
        """Highest first, without the levels so small that they would top the list by luck."""
        assert self.level_means is not None
        large = self.level_rows >= FEWEST_TO_RANK
        rivals = np.flatnonzero(large | (large.sum() < 2))
        return rivals[np.argsort(-self.level_means.means.value[rivals], kind="stable")]

    @cached_property
    def ends(self) -> Profile:
        """At a low and a high round value of a numeric first predictor."""
        focus = self.data.focus
        values = self.fitted.frame[focus.name]
        x = round_places(focus, observed_quantiles(values, [0.05, 0.95]))
        x = (
            x
            if x[0] < x[1]
            else round_places(focus, observed_quantiles(np.unique(values), [0, 0.95]))
        )
        return profile(self.fitted, Averages(self.fitted, focus.name), x, self.confidence)

    @cached_property
    def without_odd_rows(self) -> Comparison | None:
        """The first predictor's effect without them, if it has just one."""
        focus, clean = self.focus, self.diagnosis.odd.clean
        if len(focus.effect.comparisons) > 1 or self.is_curved(focus.column.name):
            return None
        return effect(clean, focus.column.name, self.confidence, focus.levels).comparisons[0]

    def log_slope(self, column: str) -> Estimate | None:
        """The slope along the column's log, where that is all there is to its shape."""
        design = self.fitted.design
        if not isinstance(design.own[column], Log) or design.partners(column):
            return None
        return self.fitted.inference.estimate(
            design.to_natural[[design.first(column)]], self.confidence
        )[0]

    @cached_property
    def quality(self) -> Quality:
        fitted, fit = self.fitted, self.fitted.fit
        if fitted.family.two_outcomes or not fit.has_scatter or fitted.size is not None:
            return Quality(math.nan, math.nan, area_under_curve(fitted))
        in_logs = fitted.family.power == 2
        y, mean = (np.log(v) if in_logs else v for v in (fitted.y, fitted.mean))
        left, total = (
            mean_of((v - mean_of(v, fitted.prior) * centred) ** 2, fitted.prior)
            for v, centred in ((y - mean, in_logs), (y, True))
        )
        explained = max(1 - float(ratio(left, total)), 0.0) if fitted.design.intercept else math.nan
        return Quality(explained, math.sqrt(left * fit.cases / max(fit.df, 1)), math.nan, in_logs)

    @cached_property
    def hidden_order(self) -> float | None:
        """The rank correlation, when it is plain although extreme rows leave the slope unclear."""
        fitted = self.fitted
        plain = fitted.is_simple and fitted.is_plain and fitted.prior is None
        if self.focus.clear or not plain or self.diagnosis.dependent:
            return None
        if (
            fitted.fit.leverage.max() < _EXTREME_LEVERAGE
            and not self.regression.goodness.moments.kurtosis > _EXTREME_KURTOSIS
        ):
            return None
        rho = correlation(ranks(fitted.frame[self.data.focus.name]), ranks(fitted.y))
        p = 2 * normal_tail(abs(rho) * math.sqrt(fitted.fit.n - 1)) * max(self.data.searched, 1)
        return rho if p < SURE else None

    @property
    def clear_only_together(self) -> bool:
        """No predictor is clear alone, as when they overlap, and yet all of them are."""
        design = self.fitted.design
        if len(self.findings) < 2 or any(one.clear for one in self.findings):
            return False
        terms = {term: None for x in self.data.predictors for term in design.involving(x.name)}
        places = design.places(list(terms))
        places = places[~self.fitted.fit.basis.aliased[places]]
        return len(places) > 1 and self.fitted.joint_p(np.eye(len(design.names))[places]) < SURE

    @property
    def tangled_with(self) -> list[str]:
        """The predictors, or else the groups, that determine the first one."""
        design, unknowable = self.fitted.design, self.fitted.unknowable
        shared = unknowable[
            :, unknowable[design.places(design.involving(design.focus))].any(axis=0)
        ]
        others = [
            name
            for name, term in design.own.items()
            if name != design.focus and shared[design.spans[term]].any()
        ]
        return [self.data.modelled[name].label for name in others] or [
            c.label for c in self.data.sampling.within
        ]
