"""The first predictor's slope within groups: those asked for, or any that stand out in a scan."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns import privacy, roles
from fitreport.columns.dataset import Dataset
from fitreport.columns.prepare import as_groups
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import MAX_GROUP_LEVELS
from fitreport.numerics.arrays import Floats, Ints, Mask, sums_by
from fitreport.numerics.design import NumericTerm
from fitreport.numerics.distributions import f_tail, holm
from fitreport.numerics.inference import Estimate, Estimates, addition, verdict_level, wald
from fitreport.numerics.within import Lines, lines_within, logistic_within
from fitreport.study.model import Model, Skipped
from fitreport.threads import each_column

FEWEST_ROWS = 6
FEWEST_ROWS_IN_SCAN = 10
FEWEST_EVENTS = 3
SCAN_ALPHA = 0.04  # short of 5%, which leaves room for the robust test being a little eager
_MOST_CELLS_IN_PARALLEL = 8_000_000
_LEAST_DIFFERENCE = 0.1  # of the common slope


@dataclass(frozen=True, eq=False)
class GroupLine:
    slope: Estimate
    centre: float
    height: float
    covariance: Floats  # of the height and the slope
    df: float
    x_range: tuple[float, float]

    @property
    def intercept(self) -> float:
        return self.height - self.slope.value * self.centre

    def band(self, x: Floats, confidence: float) -> Estimates:
        rows = np.array([np.ones(len(x)), x - self.centre])
        se = np.sqrt(np.maximum(((self.covariance @ rows) * rows).sum(axis=0), 0))
        return Estimates.of(self.height + self.slope.value * rows[1], se, self.df, confidence)


@dataclass(frozen=True, eq=False)
class Group:
    codes: tuple[int, ...]  # its level in each of the grouping's columns
    level: tuple[str, ...]
    n: int
    line: GroupLine | None  # None for a group that is too small or too uniform


@dataclass(frozen=True, eq=False)
class Grouping:
    by: tuple[Variable, ...]
    groups: tuple[Group, ...]
    asked: bool
    p_alone: float = math.nan  # the robust test that the slopes are equal
    p_classical: float = math.nan
    common: Estimate | None = None  # one slope within all groups
    sizeable: bool = False  # the slopes are far enough apart to matter
    p: float = math.nan  # adjusted for the scan, if it was found by one
    slopes_differ: bool = False
    reversal: bool = False
    vanishes: bool = False  # the overall slope is clear, and is not there within groups

    @property
    def fitted(self) -> list[tuple[Group, GroupLine]]:
        return [(group, group.line) for group in self.groups if group.line is not None]

    @property
    def notable(self) -> bool:
        return self.slopes_differ or self.reversal or self.vanishes


def fit_groups(
    data: Dataset, model: Model, pooled: Estimate, inflation: float, df: float, confidence: float
) -> tuple[Grouping, ...] | Skipped:
    """`inflation` and `df` carry the main fit's allowance for serial correlation over to groups."""
    first = model.design.terms[0]
    asked = bool(data.groupings)
    if not isinstance(first, NumericTerm) and len(first.levels) > 2:
        if not asked:
            return Skipped(
                f"With several levels, {data.focus.label} has no one slope to compare. Use --by."
            )
        return tuple(_pattern_by(model, by, inflation, confidence) for by in data.groupings)
    if not asked and (not model.straight and isinstance(first, NumericTerm)):
        return Skipped("The model is a curve, so there is no one slope to compare. Use --by.")
    if not asked and (model.fit.exact or model.fit.diverging is not None):
        return Skipped("The model already fits perfectly, so no groups were tried.")
    candidates = [*data.unused, *data.predictors[1:]]
    wanted = data.groupings or tuple(
        (_as_scanned(column),) for column in candidates if roles.could_be_groups(column)
    )
    fitter = _Fitter(model, asked, inflation, df, confidence)
    # On a very large table, memory matters more than a second core.
    roomy = model.fit.basis.q.size <= _MOST_CELLS_IN_PARALLEL
    groupings = each_column(fitter.fit, wanted, data.n if roomy else 0)
    if not asked:
        groupings = [grouping for grouping in groupings if not math.isnan(grouping.p_alone)]
    return tuple(_with_verdicts(groupings, pooled, asked, confidence))


def _as_scanned(column: Variable) -> Variable:
    groups = replace(column, **vars(as_groups(column)))
    return groups if column.named else privacy.pooled(groups)


def _with_verdicts(
    groupings: list[Grouping], pooled: Estimate, asked: bool, confidence: float
) -> list[Grouping]:
    def adjust(ps: list[float]) -> list[float]:
        return ps if asked else holm(ps)

    alpha = min(verdict_level(confidence), 1.0 if asked else SCAN_ALPHA)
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
            vanishes = pooled.p < 0.001 and faded and whole and not (reversal or differ)
        judged.append(
            replace(grouping, p=p, slopes_differ=differ, reversal=reversal, vanishes=vanishes)
        )
    return judged


def _cells(by: tuple[Variable, ...]) -> tuple[Ints, list[tuple[int, ...]]]:
    """Each row's group, -1 where a value is missing, and each group's level codes."""
    if len(by) == 1:
        return by[0].values.astype(np.intp), [(code,) for code in range(len(by[0].levels))]
    inner, outer = by
    size = len(inner.levels)
    combined = outer.values.astype(np.intp) * size + inner.values
    seen = np.bincount(combined) > 0
    if seen.sum() > MAX_GROUP_LEVELS:
        raise InputError(
            f"'{inner.name}' within '{outer.name}' makes {seen.sum():,} groups, and the limit is "
            f"{MAX_GROUP_LEVELS:,}. Group by coarser columns."
        )
    cells: list[tuple[int, ...]] = [
        (int(cell % size), int(cell // size)) for cell in np.flatnonzero(seen)
    ]
    return (np.cumsum(seen) - 1)[combined], cells


def _groups(
    by: tuple[Variable, ...], cells: list[tuple[int, ...]], rows: Ints, lines: dict[int, GroupLine]
) -> tuple[Group, ...]:
    def level(cell: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(column.levels[code] for column, code in zip(by, cell, strict=True))

    return tuple(
        Group(cell, level(cell), int(rows[i]), lines.get(i)) for i, cell in enumerate(cells)
    )


def _pattern_by(
    model: Model, by: tuple[Variable, ...], inflation: float, confidence: float
) -> Grouping:
    """Whether the differences between the first predictor's levels are the same in every group."""
    codes, cells = _cells(by)
    grouping = Grouping(by, _groups(by, cells, np.bincount(codes), {}), True)
    size = len(cells) * len(model.design.names)
    if inflation > 1 or size > min(model.fit.n / 3, _MOST_CELLS_IN_PARALLEL * 4 / model.fit.n):
        return grouping
    both = model.with_groups("group", codes)
    matrix = both.design.matrix(both.values).T
    products = matrix[both.design.spans[0], None] * matrix[both.design.spans[-1]]
    if not products.size or both.fit.diverging is not None:
        return grouping
    test = addition(both.fit, products.reshape(-1, model.fit.n).T)
    differ = test.p < verdict_level(confidence) and test.share >= 0.005
    return replace(
        grouping,
        p=test.p,
        p_alone=test.p,
        p_classical=test.p_classical,
        sizeable=differ,
        slopes_differ=differ,
    )


def _ranges(codes: Ints, x: Floats, count: int) -> tuple[Floats, Floats]:
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(low, codes, x)
    np.maximum.at(high, codes, x)
    return low, high


class _Fitter:
    def __init__(
        self, model: Model, asked: bool, inflation: float, df: float, confidence: float
    ) -> None:
        self.model, self.asked, self.confidence = model, asked, confidence
        self.inflation, self.df = inflation, df
        first = model.design.terms[0]
        self.x = model.values[0]
        if not isinstance(first, NumericTerm):
            self.x = (self.x == first.coded[-1]).astype(float)
        self.others = np.empty((model.fit.n, 0))
        if len(model.values) > 1:
            rest = slice(model.design.spans[0].stop, None)
            typical = model.design.matrix(model.along(model.values[0][:1]))[0, rest]
            self.others = model.design.matrix(model.values)[:, rest]
            self.others -= typical

    def fit(self, by: tuple[Variable, ...]) -> Grouping:
        model = self.model
        codes, cells = _cells(by)
        count = len(cells)
        codes[codes < 0] = count  # a spare group, never fitted
        rows = np.bincount(codes, minlength=count + 1)
        low, high = _ranges(codes, self.x, count + 1)
        usable = (rows >= (FEWEST_ROWS if self.asked else FEWEST_ROWS_IN_SCAN)) & (low < high)
        usable &= self._informative(codes, rows, low, high)
        usable[count] = False
        lines = (
            self._lines(codes, usable, rows) if usable.sum() >= (1 if self.asked else 2) else None
        )

        fitted: dict[int, GroupLine] = {}
        if lines is not None:
            for index, cell in enumerate(np.flatnonzero(usable)):
                both = [index, index + len(lines.slopes)]
                covariance = lines.robust[np.ix_(both, both)] * self.inflation
                df = min(self.df, math.inf if model.fit.logistic else rows[cell] - 2)
                se = np.sqrt(np.maximum(covariance[1, 1:], 0))
                slope = Estimates.of(lines.slopes[[index]], se, df, self.confidence)[0]
                place = (float(lines.centres[index]), float(lines.heights[index]))
                fitted[int(cell)] = GroupLine(
                    slope, *place, covariance, df, (low[cell], high[cell])
                )
        grouping = Grouping(by, _groups(by, cells, rows, fitted), self.asked)
        return grouping if lines is None or len(fitted) < 2 else self._tested(grouping, lines)

    def _informative(self, codes: Ints, rows: Ints, low: Floats, high: Floats) -> Mask:
        """Groups whose slope rests on more than one row and, if logistic, is finite."""
        size = len(rows)
        enough = np.ones(size, dtype=bool)
        if self.model.fit.n <= 50_000 or rows[rows > 0].min() <= 1_000:
            for end in (low, high):
                enough &= np.bincount(codes[self.x == end[codes]], minlength=size) < rows - 1
        if self.model.fit.logistic:
            events = sums_by(codes, self.model.y, size)
            enough &= np.minimum(events, rows - events) >= FEWEST_EVENTS
            low, high = _ranges(codes + size * self.model.y.astype(np.intp), self.x, 2 * size)
            enough &= (low[:size] < high[size:]) & (low[size:] < high[:size])
        return enough

    def _lines(self, codes: Ints, usable: Mask, rows: Ints) -> Lines | None:
        fit, count = self.model.fit, int(usable.sum())
        x, others, y, start = self.x, self.others, self.model.y, fit.fitted
        if rows[~usable].any() or not usable[:count].all():
            kept = usable[codes]
            codes = (np.cumsum(usable) - 1)[codes[kept]]
            x, others, y, start = x[kept], others.T[:, kept].T, y[kept], start[kept]
        if len(y) <= 2 * count + others.shape[1] + 1:
            return None
        if fit.logistic:
            return logistic_within(codes, count, x, others, y, start)
        return lines_within(codes, count, x, others, y)

    def _tested(self, grouping: Grouping, lines: Lines) -> Grouping:
        count, slopes = len(lines.slopes), lines.slopes
        df = min(lines.df, self.df) if self.inflation > 1 else lines.df
        contrasts = np.eye(count)[1:] - np.eye(count)[0]
        ps = []
        for covariance in (lines.robust, lines.classical):
            of_slopes = covariance[count:, count:] * self.inflation
            ps.append(f_tail(*wald(contrasts @ slopes, contrasts @ of_slopes @ contrasts.T), df))
        weights = lines.information / lines.information.sum()
        variance = weights @ lines.robust[count:, count:] @ weights * self.inflation
        value, se = np.array([weights @ slopes]), np.sqrt([max(variance, 0)])
        common = Estimates.of(value, se, df, self.confidence)[0]
        # A gap must be a tenth of the slope, and move the line by a twentieth of the scatter.
        gap = float(np.ptp(slopes))
        visible = gap * float(self.x.std()) >= 0.05 * self.model.fit.sigma
        sizeable = (
            visible and gap >= _LEAST_DIFFERENCE * abs(common.value) and not self.model.fit.exact
        )
        return replace(grouping, p_alone=ps[0], p_classical=ps[1], common=common, sizeable=sizeable)
