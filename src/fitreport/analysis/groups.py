"""The first predictor's slope within groups: those asked for, or any that stand out in a scan."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fitreport.analysis.group_fits import GroupFitter, pattern_by
from fitreport.analysis.grouping import Grouping
from fitreport.analysis.skipped import Skipped
from fitreport.checks.diagnosis import Diagnosis
from fitreport.columns import privacy, roles
from fitreport.columns.variable import Variable, as_groups
from fitreport.numerics.distributions import holm
from fitreport.numerics.inference import Estimate, verdict_level
from fitreport.threads import each_column

_SCAN_ALPHA = 0.04  # short of 5%, which leaves room for the robust test being a little eager
_MOST_CELLS_IN_PARALLEL = 8_000_000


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
    groupings = each_column(fitter.fit, wanted, data.n if roomy else 0)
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

    alpha = min(verdict_level(confidence), 1.0 if asked else _SCAN_ALPHA)
    robust_ps = adjust([grouping.p_alone for grouping in groupings])
    classical_ps = adjust([grouping.p_classical for grouping in groupings])
    common_ps = adjust([g.common.p if g.common else math.nan for g in groupings])
    judged = []
    for grouping, p, p_classical, p_common in zip(
        groupings, robust_ps, classical_ps, common_ps, strict=True
    ):
        # The robust test alone is too eager in small groups, so the classical one must agree.
        differ = p < alpha and p_classical < alpha * (2 if asked else 0.6) and grouping.sizeable
        reversal = vanishes = False
        if (common := grouping.common) is not None:
            lines = [(group.n, line.slope) for group, line in grouping.fitted]
            against = sum(n for n, slope in lines if slope.value * pooled.value < 0)
            agrees = any(s.value * pooled.value > 0 and s.p * len(lines) < alpha for _, s in lines)
            mostly = against >= 0.75 * sum(n for n, _ in lines)
            reversal = (
                p_common < alpha and common.value * pooled.value < 0 and mostly and not agrees
            )
            widest = max(abs(common.low), abs(common.high))
            faded = abs(common.value) < abs(pooled.value) / 4 and widest < 0.6 * abs(pooled.value)
            whole = sum(n for n, _ in lines) >= 0.8 * sum(group.n for group in grouping.groups)
            vanishes = pooled.p < 0.001 and faded and whole and not reversal
        judged.append(
            replace(grouping, p=p, slopes_differ=differ, reversal=reversal, vanishes=vanishes)
        )
    return judged
