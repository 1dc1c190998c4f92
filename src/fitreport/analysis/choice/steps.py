"""The choice of the answer: each step edits the recipe, if the data call for it, and says why."""

from dataclasses import dataclass

import numpy as np

from fitreport.analysis.choice.by_groups import (
    fit_for_its_groups,
    with_confounding_groups,
    with_seasons,
    with_telling_groups,
)
from fitreport.analysis.choice.curves import holds_in_changes, with_curves
from fitreport.analysis.choice.draft import Draft, Evidence
from fitreport.analysis.choice.family import other_family
from fitreport.analysis.choice.reasons import (
    Curved,
    GroupsAsUnits,
    Reason,
    WithoutOddRows,
)
from fitreport.analysis.effects import effect_of
from fitreport.analysis.rivals.trials import trial_model
from fitreport.checks.diagnosis import Diagnosis, diagnose
from fitreport.checks.odd_rows import LEAST_SHIFT
from fitreport.checks.verdict import FEWEST_DF, HINT
from fitreport.model import families
from fitreport.model.errors import Independent, Serial
from fitreport.model.fitted import Fitted
from fitreport.model.terms import LevelShift, Polynomial

_MUCH_MOVED, _FAR_MOVED = 0.25, 1.5  # of a slope, and in its standard errors


@dataclass(frozen=True, eq=False)
class Choice:
    diagnosis: Diagnosis  # of its recipe, on every row
    reasons: tuple[Reason, ...]

    @property
    def without_odd_rows(self) -> bool:
        return any(isinstance(reason, WithoutOddRows) for reason in self.reasons)

    @property
    def fitted(self) -> Fitted:
        return self.diagnosis.odd.clean if self.without_odd_rows else self.diagnosis.fitted


def choose(evidence: Evidence, family_is_fixed: bool) -> Choice:
    typed = evidence.diagnosis
    draft, clean = Draft(typed.data, typed.fitted), typed.odd.clean.fit
    if not (clean.exact or clean.df < FEWEST_DF or typed.odd.decisive or typed.spurious_trend):
        draft = with_seasons(draft, evidence)
        draft = with_confounding_groups(draft, evidence)
        draft = _with_shapes(draft, evidence, family_is_fixed)
        draft = with_telling_groups(draft, evidence)
    draft = fit_for_its_groups(draft, family_is_fixed)
    diagnosis = typed
    if draft.reasons:
        # Whether rows depend on one another is judged afresh, on this model's own residuals.
        asked = typed.data.sampling.cluster or any(
            isinstance(r, GroupsAsUnits) for r in draft.reasons
        )
        fitted = draft.fitted if asked else draft.fitted.with_errors(Independent())
        diagnosis = diagnose(draft.data, fitted, typed.confidence)
    return Choice(diagnosis, (*draft.reasons, *_without_odd_rows(diagnosis, draft.reasons)))


def _with_shapes(draft: Draft, evidence: Evidence, family_is_fixed: bool) -> Draft:
    """Curves, and the family that goes best with them."""
    typed, data, design = evidence.diagnosis, draft.data, draft.fitted.design
    if not design.intercept:
        return draft
    if typed.bend and typed.bend.step and not draft.reasons:
        step = LevelShift(data.focus.name, typed.bend.step.at, float(np.ptp(data.focus.values)))
        return draft.edited(Curved(data.focus, step), design=design.reshaped(step))
    line = trial_model(draft.fitted, typed.odd.dropped) if draft.reasons else evidence.trial
    first = data.focus.name if evidence.line_is_beaten and not draft.reasons else None
    bent = typed.bent and not draft.reasons
    best = with_curves(line, data.modelled, first) if bent or first or draft.reasons else line
    reasons: list[Reason] = []
    free = line.family.least_squares and not (family_is_fixed or data.response.log)
    family = families.for_values(data.y, data.response.unit) if free else None
    if family and (found := other_family(line, best, family, data.modelled, bent, first)):
        best = found[0]
        reasons.append(found[1])
    curves = {name: term for name, term in best.design.own.items() if term != line.design.own[name]}
    if data.time and data.change_at is not None and data.time.name in curves:
        # A free curve could hide the step, or make one by swinging the other way.
        del curves[name := data.time.name]
        time = line.frame[name]
        if line.addition(((time - time.mean()) / time.std())[:, None] ** 2).p < HINT:
            curves[name] = Polynomial.of(name, time, degree=2)
    in_time = data.time is not None and any(
        data.time.name in data.modelled[c].inputs for c in curves
    )
    if (
        curves
        and isinstance(typed.fitted.errors, Serial)
        and not (in_time or holds_in_changes(line, best))
    ):
        return draft
    reasons += [Curved(data.modelled[name], term) for name, term in curves.items()]
    if not reasons:
        return draft
    for term in curves.values():
        design = design.reshaped(term)
    return Draft(
        data,
        draft.fitted.edited(design=design, family=best.family, chosen_shapes=tuple(curves)),
        (*draft.reasons, *reasons),
    )


def _without_odd_rows(diagnosis: Diagnosis, reasons: tuple[Reason, ...]) -> list[Reason]:
    """They are left out where they overturn the first predictor's slope, or bend a chosen curve."""
    odd, name = diagnosis.odd, diagnosis.data.focus.name
    if odd.consequence is None or not odd.consequence.moves:
        return []
    levels = len(diagnosis.data.focus.levels)
    if levels > 2 or not (levels or diagnosis.fitted.design.is_straight(name)):
        return [WithoutOddRows(odd.rows, None)] * any(isinstance(r, Curved) for r in reasons)
    whole, clean = (
        effect_of(one, diagnosis.data.focus, diagnosis.confidence, None)[1].comparisons[0]
        for one in (diagnosis.fitted, odd.clean)
    )
    before, after = whole.linear, clean.linear
    clear = after.clear(diagnosis.confidence)
    change = abs(before.value - after.value)
    moved = change >= LEAST_SHIFT * after.se
    if moved and (
        clear != before.clear(diagnosis.confidence)
        or (clear and change > max(_MUCH_MOVED * abs(after.value), _FAR_MOVED * after.se))
    ):
        return [WithoutOddRows(odd.rows, whole)]
    return [WithoutOddRows(odd.rows, None)] * any(isinstance(r, Curved) for r in reasons)
