"""The choice of the answer: each step edits the recipe, if the data call for it, and says why."""

from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.effects import effect_of
from fitreport.analysis.family import other_family
from fitreport.analysis.grouping import Grouping
from fitreport.analysis.groups import FADED
from fitreport.analysis.omitted import Omitted
from fitreport.analysis.reasons import (
    Curved,
    Grouped,
    GroupsAsUnits,
    Reason,
    SmallGroups,
    WithoutOddRows,
)
from fitreport.analysis.shapes import holds_in_changes, with_curves
from fitreport.analysis.trials import trial_model
from fitreport.analysis.typed import own_term, product
from fitreport.checks import linearity
from fitreport.checks.diagnosis import Diagnosis, diagnose
from fitreport.checks.odd_rows import LEAST_SHIFT
from fitreport.checks.verdict import ALPHA, FEWEST_DF, HINT
from fitreport.columns.dataset import Dataset
from fitreport.columns.privacy import MISSING_LEVEL
from fitreport.columns.variable import Variable
from fitreport.model import families
from fitreport.model.effects import effect
from fitreport.model.errors import Clustered, Independent, Serial
from fitreport.model.fitted import Fitted, fit
from fitreport.model.terms import Polynomial, Step
from fitreport.numerics.inference import verdict_level
from fitreport.numerics.sandwich import FEWEST_CLUSTERS

_MOST_LEVELS_AS_TERMS = 12
_MOST_CELLS = 60_000_000
_LEAST_GAIN = 0.2
_TINY_GROUP = 4  # rows: such groups are clustered however few they are, as in a paired test
_MUCH_MOVED, _FAR_MOVED = 0.25, 1.5  # of a slope, and in its standard errors
_SMALL_GROUP = 20  # rows, below which a group's own log odds bias the others by over 5%


@dataclass(frozen=True, eq=False)
class Draft:
    data: Dataset
    fitted: Fitted  # on every row
    reasons: tuple[Reason, ...] = ()

    def edited(self, reason: Reason, **changes: object) -> "Draft":
        return Draft(self.data, self.fitted.edited(**changes), (*self.reasons, reason))

    def grouped(self, reason: Grouped) -> "Draft | None":
        """With the groups in the model; None if it cannot then be fitted as usual."""
        data, recipe, column = self.data, self.fitted.recipe, _with_gaps_as_a_level(reason.column)
        design, within, frame = recipe.design, recipe.within, self.fitted.frame
        if column.name in design.own:
            column = data.modelled[column.name]
        elif (
            len(column.levels) > _MOST_LEVELS_AS_TERMS
            and design.intercept
            and reason.why != "slopes"
        ):
            within, frame = (*within, column.name), frame.with_column(column.name, column.values)
            data = replace(
                data, sampling=replace(data.sampling, within=(*data.sampling.within, column))
            )
        else:
            design, frame = (
                design.plus(own_term(column)),
                frame.with_column(column.name, column.values),
            )
            data = replace(data, added=(*data.added, column))
        if reason.why == "slopes":
            design = design.plus(product(f"{data.focus.name}*{column.name}", [data.focus, column]))
        edited = replace(recipe, design=design, within=within)
        if edited == recipe or data.n * len(design.names) > _MOST_CELLS:
            return None
        if isinstance(recipe.errors, Clustered) and recipe.errors.column in design.own:
            edited = replace(edited, errors=replace(recipe.errors, own_terms=True))
        fitted = fit(edited, frame)
        if fitted.fit.df < FEWEST_DF or fitted.unknowable[design.first(data.focus.name)].any():
            return None
        return Draft(data, fitted, (*self.reasons, replace(reason, column=column)))


def _with_gaps_as_a_level(column: Variable) -> Variable:
    if column.present.all():
        return column
    values = np.where(column.present, column.values, len(column.levels))
    return replace(column, values=values, levels=(*column.levels, MISSING_LEVEL))


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was found out about the typed model."""

    diagnosis: Diagnosis
    trial: Fitted
    line_is_beaten: bool
    groupings: tuple[Grouping, ...] = ()
    omitted: tuple[Omitted, ...] = ()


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
        draft = _with_seasons(draft, evidence)
        draft = _with_confounding_groups(draft, evidence)
        draft = _with_shapes(draft, evidence, family_is_fixed)
        draft = _with_telling_groups(draft, evidence)
    draft = _fit_for_its_groups(draft, family_is_fixed)
    diagnosis = typed
    if draft.reasons:
        # Whether rows depend on one another is judged afresh, on this model's own residuals.
        asked = typed.data.sampling.cluster or any(
            isinstance(r, GroupsAsUnits) for r in draft.reasons
        )
        fitted = draft.fitted if asked else draft.fitted.with_errors(Independent())
        diagnosis = diagnose(draft.data, fitted, typed.confidence)
    return Choice(diagnosis, (*draft.reasons, *_without_odd_rows(diagnosis, draft.reasons)))


def _with_seasons(draft: Draft, evidence: Evidence) -> Draft:
    """A trend is measured with the seasons taken out."""
    data = draft.data
    for found in evidence.omitted if data.time in data.predictors else ():
        if found.column in data.seasons and found.matters and found.p < ALPHA:
            draft = draft.grouped(Grouped(found.column, "season")) or draft
    return draft


def _with_confounding_groups(draft: Draft, evidence: Evidence) -> Draft:
    """Groups within which the slope reverses, or else fades."""

    def clearest(grouping: Grouping) -> tuple[bool, int, float]:
        common = grouping.common
        assert common is not None
        size = abs(common.value) / (common.se or 1)
        return not grouping.reversal, len(grouping.by), -size if grouping.reversal else size

    for grouping in sorted(
        (g for g in evidence.groupings if g.reversal or g.vanishes), key=clearest
    )[:1]:
        grouped = draft.grouped(
            Grouped(grouping.column, "reverses" if grouping.reversal else "fades")
        )
        if grouped is None:
            break
        bent = _is_bent_along_focus(evidence, grouped)
        if grouping.reversal and bent and grouping.slopes_differ:  # which would pass for a curve
            return grouped.grouped(Grouped(grouping.column, "slopes")) or grouped
        # Along a curve that levels off, groups on its flat part only seem to undo the slope.
        if grouping.reversal or not (bent and (evidence.diagnosis.bent or evidence.line_is_beaten)):
            return grouped
    return draft


def _is_bent_along_focus(evidence: Evidence, grouped: Draft) -> bool:
    trial = trial_model(grouped.fitted, evidence.diagnosis.odd.dropped)
    bend = linearity.find_bend(
        trial, [name for name in trial.design.numeric if name == grouped.data.focus.name]
    )
    return bend is not None and bend.matters


def _with_shapes(draft: Draft, evidence: Evidence, family_is_fixed: bool) -> Draft:
    """Curves, and the family that goes best with them."""
    typed, data, design = evidence.diagnosis, draft.data, draft.fitted.design
    if not design.intercept:
        return draft
    if typed.bend and typed.bend.step and not draft.reasons:
        step = Step(data.focus.name, typed.bend.step.at, float(np.ptp(data.focus.values)))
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


def _with_telling_groups(draft: Draft, evidence: Evidence) -> Draft:
    """Groups that explain much and change the verdict, or whose slopes the pooled one hides."""
    typed, focus = evidence.diagnosis, draft.data.focus
    design, level = draft.fitted.design, verdict_level(typed.confidence)
    grouped_already = any(isinstance(r, Grouped) and r.why != "season" for r in draft.reasons)
    if grouped_already or focus.categorical or not design.has_one_slope(focus.name):
        return draft
    differing = [
        g
        for g in evidence.groupings
        if g.slopes_differ and any(line.slope.p < ALPHA for _, line in g.fitted)
    ]
    helpful = [
        o.column
        for o in evidence.omitted
        if o.matters
        and o.gain >= _LEAST_GAIN
        and o.column.categorical
        and o.column.name not in design.own
    ]
    if not differing and not helpful:
        return draft
    pooled = effect(draft.fitted, focus.name, typed.confidence).comparisons[0].linear
    was_clear = pooled.p * max(draft.data.searched, 1) < level
    if (
        helpful
        and not len(typed.odd.rows)
        and (grouped := draft.grouped(Grouped(helpful[0], "changes")))
    ):
        errors = diagnose(
            grouped.data,
            grouped.fitted
            if draft.data.sampling.cluster
            else grouped.fitted.with_errors(Independent()),
            typed.confidence,
        ).fitted
        slope = effect(errors, focus.name, typed.confidence).comparisons[0].linear
        # These groups were picked from several, so a slope that appears must be plain.
        clear = slope.p < (HINT if was_clear else ALPHA)
        undone = slope.value / (pooled.value or 1) < (0 if clear else FADED)
        if (
            (undone if was_clear else clear)
            and errors.fit.diverging is None
            and not errors.fit.exact
        ):
            return grouped
    if differing and not was_clear:
        grouping = min(differing, key=lambda g: (len(g.by), g.p))
        return draft.grouped(Grouped(grouping.column, "slopes")) or draft
    return draft


def _fit_for_its_groups(draft: Draft, family_is_fixed: bool) -> Draft:
    fitted, data = draft.fitted, draft.data
    # A column of periods is swept out for its common shocks; it is the others that persist.
    columns = sorted(
        data.sampling.within, key=lambda c: data.time is not None and c.name == data.time.name
    )
    sizes = {
        column: fitted.fit.cases / (fitted.frame.codes(column.name).max() + 1) for column in columns
    }
    small = [column for column in columns if sizes[column] < _SMALL_GROUP]
    if (
        small
        and fitted.family.two_outcomes
        and fitted.family.link.name == "logit"
        and not family_is_fixed
    ):
        draft = draft.edited(SmallGroups(small[0]), family=families.LINEAR_CHANCES)
    units = [
        c
        for c in columns
        if fitted.fit.cases / sizes[c] >= FEWEST_CLUSTERS or sizes[c] <= _TINY_GROUP
    ]
    if (
        units
        and isinstance(fitted.errors, Independent)
        and not fitted.fit.exact
        and fitted.frame.codes(units[0].name).max() > 1
    ):
        clustered = draft.fitted.with_errors(Clustered(units[0].name))
        return Draft(data, clustered, (*draft.reasons, GroupsAsUnits(units[0])))
    return draft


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
