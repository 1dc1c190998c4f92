"""The first predictor's slope within groups: those asked for, or any that stand out in a scan."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fitreport.analysis.groups.grouping import Grouping
from fitreport.analysis.groups.lines import GroupFitter, pattern_by
from fitreport.analysis.skipped import Skipped
from fitreport.checks.diagnosis import Diagnosis
from fitreport.checks.verdict import SCAN, SURE
from fitreport.columns import privacy, roles
from fitreport.columns.variable import Variable, as_groups
from fitreport.numerics.distributions import holm
from fitreport.numerics.inference import Estimate, verdict_level
from fitreport.threads import in_threads

FADED, _FADED_AT_MOST = 0.25, 0.6  # of the pooled slope: what is left, and its interval's far end
_CLASSICAL, _CLASSICAL_IN_SCAN = 2, 0.6  # times the level of the robust test
_MOST_CELLS_IN_PARALLEL = 1_000_000


def fit_groups(
    typed: Diagnosis, among: Sequence[Variable] | None = None
) -> tuple[Grouping, ...] | Skipped:
    """`among` are the columns to scan, if not all."""
    data, fitted, confidence = typed.data, typed.fitted.with_fixed_baseline(), typed.confidence
    design, focus, asked = fitted.design, data.focus, bool(data.groupings)
    if len(focus.levels) > 2:
        if not asked:
            return Skipped(
                f"With several levels, {focus.label} has no one slope to compare. Use --by."
            )
        return tuple(pattern_by(fitted, by, confidence) for by in data.groupings)
    if not asked and design.partners(focus.name):
        return Skipped(f"The model already lets the effect of {focus.label} vary. Use --by.")
    if not asked and not (focus.categorical or design.is_straight(focus.name)):
        return Skipped("The model is a curve, so there is no one slope to compare. Use --by.")
    if not asked and (fitted.fit.exact or fitted.fit.diverging is not None):
        return Skipped("The model already fits perfectly, so no groups were tried.")
    candidates = [*data.unused, *data.predictors[1:]] if among is None else among
    wanted = data.groupings or tuple(
        (_as_scanned(c),) for c in candidates if roles.could_be_groups(c)
    )
    if not wanted:
        return ()
    fitter = GroupFitter(fitted, asked, confidence)
    # On a very large table, memory matters more than a second core.
    roomy = fitted.fit.basis.q.size <= _MOST_CELLS_IN_PARALLEL
    groupings = in_threads(fitter.fit, wanted, data.n if roomy else 0)
    if not asked:
        groupings = [grouping for grouping in groupings if not math.isnan(grouping.p_alone)]
    return tuple(_with_verdicts(groupings, fitter.pooled, asked, confidence))


def _as_scanned(column: Variable) -> Variable:
    groups = as_groups(column)
    return groups if column.named else privacy.pooled(groups)


def _with_verdicts(
    groupings: list[Grouping], pooled: Estimate, asked: bool, confidence: float
) -> list[Grouping]:
    def adjust(ps: list[float]) -> list[float]:
        return ps if asked else holm(ps)

    alpha = min(verdict_level(confidence), 1.0 if asked else SCAN)
    robust_ps = adjust([grouping.p_alone for grouping in groupings])
    classical_ps = adjust([grouping.p_classical for grouping in groupings])
    common_ps = adjust([g.common.p if g.common else math.nan for g in groupings])
    judged = []
    for grouping, p, p_classical, p_common in zip(
        groupings, robust_ps, classical_ps, common_ps, strict=True
    ):
        # The robust test alone is too eager in small groups, so the classical one must agree.
        agreed = p_classical < alpha * (_CLASSICAL if asked else _CLASSICAL_IN_SCAN)
        reversal = p_common < alpha and _turns_round(grouping, pooled, alpha)
        judged.append(
            replace(
                grouping,
                p=p,
                slopes_differ=p < alpha and agreed and grouping.sizeable,
                reversal=reversal,
                vanishes=not reversal and _fades(grouping, pooled),
            )
        )
    return judged


def _turns_round(grouping: Grouping, pooled: Estimate, alpha: float) -> bool:
    """Whether the common slope runs the other way, and no group's runs clearly the pooled way."""
    slopes = [line.slope for _, line in grouping.fitted]
    agrees = any(s.value * pooled.value > 0 and s.p * len(slopes) < alpha for s in slopes)
    return grouping.common is not None and grouping.common.value * pooled.value < 0 and not agrees


def _fades(grouping: Grouping, pooled: Estimate) -> bool:
    if (common := grouping.common) is None or not pooled.p < SURE:
        return False
    size, widest = abs(pooled.value), max(abs(common.low), abs(common.high))
    return abs(common.value) < FADED * size and widest < _FADED_AT_MOST * size
