"""The steps that bring seasons or groups into the answer."""

from fitreport.analysis.choice.draft import Draft, Evidence
from fitreport.analysis.choice.reasons import (
    Grouped,
    GroupsAsUnits,
    SmallGroups,
)
from fitreport.analysis.effects import effect_of
from fitreport.analysis.groups.grouping import Grouping
from fitreport.analysis.groups.scan import FADED
from fitreport.analysis.rivals.trials import trial_model
from fitreport.checks import linearity
from fitreport.checks.diagnosis import diagnose
from fitreport.checks.verdict import ALPHA
from fitreport.model import families
from fitreport.model.effects import Effect
from fitreport.model.errors import Clustered, Independent
from fitreport.numerics.inference import verdict_level
from fitreport.numerics.sandwich import FEWEST_CLUSTERS

_LEAST_GAIN = 0.2  # groups that explain less seldom change a verdict, and trying them is slow
_TINY_GROUP = 4  # rows: such groups are clustered however few they are, as in a paired test
_SMALL_GROUP = 20  # rows, below which a group's own log odds bias the others by over 5%


def with_seasons(draft: Draft, evidence: Evidence) -> Draft:
    """A trend is measured with the seasons taken out."""
    data = draft.data
    for found in evidence.omitted if data.time in data.predictors else ():
        if found.column in data.seasons and found.matters and found.p < ALPHA:
            draft = draft.grouped(Grouped(found.column, "season")) or draft
    return draft


def with_confounding_groups(draft: Draft, evidence: Evidence) -> Draft:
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


def with_telling_groups(draft: Draft, evidence: Evidence) -> Draft:
    """Groups that explain much and change the verdict, or whose slopes the pooled one hides."""
    typed, focus, design = evidence.diagnosis, draft.data.focus, draft.fitted.design
    if any(isinstance(r, Grouped) and r.why != "season" for r in draft.reasons):
        return draft
    if design.partners(focus.name) or not (focus.categorical or design.is_straight(focus.name)):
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
    pooled = effect_of(draft.fitted, focus, typed.confidence, None)[1]
    was_clear = pooled.p * max(draft.data.searched, 1) < verdict_level(typed.confidence)
    if was_clear and focus.categorical:  # the scan has looked for groups that undo it
        return draft
    if helpful and not len(typed.odd.rows):
        grouped = draft.grouped(Grouped(helpful[0], "changes"))
        if grouped and _changes_the_verdict(grouped, pooled, was_clear, typed.confidence):
            return grouped
    if differing and not was_clear and design.has_one_slope(focus.name):
        grouping = min(differing, key=lambda g: (len(g.by), g.p))
        return draft.grouped(Grouped(grouping.column, "slopes")) or draft
    return draft


def _changes_the_verdict(
    grouped: Draft, pooled: Effect, was_clear: bool, confidence: float
) -> bool:
    data, fitted = grouped.data, grouped.fitted
    if fitted.fit.diverging is not None or fitted.fit.exact:
        return False
    fitted = fitted if data.sampling.cluster else fitted.with_errors(Independent())
    within = effect_of(diagnose(data, fitted, confidence).fitted, data.focus, confidence, None)[1]
    if not was_clear:  # these groups were picked from several, so what appears must be plain
        return within.p < ALPHA
    before, after = (one.comparisons[0].linear.value for one in (pooled, within))
    return after / (before or 1) < FADED


def fit_for_its_groups(draft: Draft, family_is_fixed: bool) -> Draft:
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
