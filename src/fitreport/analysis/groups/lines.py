"""Fitting a line in every group of a column, and testing whether the lines are alike."""

import math
from dataclasses import replace

import numpy as np

from fitreport.analysis.groups.grouping import Group, Grouping, GroupLine
from fitreport.checks.linearity import LEAST_VISIBLE
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import MAX_GROUP_LEVELS
from fitreport.model.design import Design
from fitreport.model.errors import Clustered, Independent
from fitreport.model.fitted import Fitted, fit
from fitreport.model.terms import Factor, Polynomial, Product, block, inputs
from fitreport.numerics.arrays import Floats, Ints, Mask, ratio, sums_by
from fitreport.numerics.distributions import f_tail
from fitreport.numerics.group_lines import GroupedRows, Lines, lines_within
from fitreport.numerics.inference import Estimates, verdict_level, wald

FEWEST_ROWS = 6
FEWEST_ROWS_IN_SCAN = 10
_FEWEST_EVENTS = 3
_FEWEST_CLUSTERS = 4  # in each group, for its slope to be judged by them
_MOST_CELLS = 32_000_000
_MOST_CELLS_IN_SCAN = 4_000_000
_LEAST_DIFFERENCE = 0.1  # of the common slope
_LEAST_MOVE = 0.05  # of the scatter, over one standard deviation of the predictor
_ROWS_PER_TERM = 3
_LARGE_TABLE, _LARGE_GROUP = 50_000, 1_000
_GROUP, _X = "(group)", "(x)"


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


def _factor(count: int, first: int = 1) -> Factor:
    return Factor(_GROUP, tuple(map(str, range(count))), tuple(range(first, count)))


def pattern_by(fitted: Fitted, by: tuple[Variable, ...], confidence: float) -> Grouping:
    """Whether the differences between the first predictor's levels are the same in every group."""
    codes, cells = _cells(by)
    grouping = Grouping(by, _groups(by, cells, np.bincount(codes), {}), True)
    design, rows = fitted.design, fitted.fit.n
    if len(cells) < 2 or len(cells) * len(design.names) > min(
        rows / _ROWS_PER_TERM, _MOST_CELLS / rows
    ):
        return grouping
    groups, first = _factor(len(cells)), design.own[design.focus]
    assert isinstance(first, Factor)
    both = fit(
        replace(fitted.recipe, design=design.plus(groups)), fitted.frame.with_column(_GROUP, codes)
    )
    if both.fit.diverging is not None:
        return grouping
    test = both.addition(block(Product("", (first, groups)), both.frame.columns))
    differ = test.p < verdict_level(confidence) and test.share >= LEAST_VISIBLE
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


class GroupFitter:
    def __init__(self, fitted: Fitted, asked: bool, confidence: float) -> None:
        self.fitted, self.asked, self.confidence = fitted, asked, confidence
        design, frame = fitted.design, fitted.frame
        first = design.own[design.focus]
        self.x, slope = frame[design.focus], design.to_natural[design.spans[first]]
        if isinstance(first, Factor):
            self.x, slope = (
                (self.x == first.coded[-1]).astype(float),
                slope[1:] - slope[0] if len(slope) > 1 else slope,
            )
        self.pooled = fitted.inference.estimate(slope[:1], confidence)[0]
        # Where groups cannot be judged by themselves, the pooled slope's allowance carries over.
        self.inflation, self.df = 1.0, math.inf
        if not isinstance(fitted.errors, Independent):
            alone = fitted.with_errors(Independent()).inference.estimate(slope[:1], confidence)[0]
            self.inflation = max(float(np.nan_to_num(ratio(self.pooled.se, alone.se))) ** 2, 1.0)
            self.df = fitted.inference.df
        self.rest = Design(tuple(t for t in design.terms if design.focus not in inputs(t)), False)
        self.others = np.empty((frame.n, 0))
        if self.rest.terms:
            self.others = self.rest.matrix(frame.columns)
            self.others -= self.rest.matrix(fitted.typical)

    def fit(self, by: tuple[Variable, ...]) -> Grouping:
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
        if self.fitted.fit.copies is not None:
            rows = np.round(np.bincount(codes, self.fitted.fit.copies, count + 1)).astype(np.intp)

        fitted: dict[int, GroupLine] = {}
        if lines is not None:
            for index, cell in enumerate(np.flatnonzero(usable)):
                both = [index, index + len(lines.slopes)]
                covariance = lines.robust[np.ix_(both, both)]
                df = min(lines.most_df, rows[cell] - 2 if self.fitted.fit.has_scatter else math.inf)
                se = np.sqrt(np.maximum(covariance[1, 1:], 0))
                slope = Estimates.of(lines.slopes[[index]], se, df, self.confidence)[0]
                place = (float(lines.centres[index]), float(lines.heights[index]))
                fitted[int(cell)] = GroupLine(
                    slope, *place, covariance, df, (low[cell], high[cell])
                )
        grouping = Grouping(by, _groups(by, cells, rows, fitted), self.asked)
        return grouping if lines is None or len(fitted) < 2 else self._tested(grouping, lines)

    def _informative(self, codes: Ints, rows: Ints, low: Floats, high: Floats) -> Mask:
        """Groups whose slope rests on more than one row, and is finite."""
        size, fitted = len(rows), self.fitted
        enough = np.ones(size, dtype=bool)
        if fitted.fit.n <= _LARGE_TABLE or rows[rows > 0].min() <= _LARGE_GROUP:
            for end in (low, high):
                enough &= np.bincount(codes[self.x == end[codes]], minlength=size) < rows - 1
        if fitted.family.link.name == "identity":
            return enough
        # Rows above the floor, and rows below the ceiling, must each be several and must overlap.
        above, below = fitted.y > fitted.family.bounds[0], fitted.y < fitted.family.bounds[1]
        (first_low, first_high), (second_low, second_high) = (
            _ranges(codes[side], self.x[side], size) for side in (above, below)
        )
        events = np.minimum(*(sums_by(codes, side.astype(float), size) for side in (above, below)))
        return np.asarray(
            enough
            & (events >= _FEWEST_EVENTS)
            & (first_low < second_high)
            & (second_low < first_high)
        )

    def _lines(self, codes: Ints, usable: Mask, sizes: Ints) -> Lines | None:
        fitted, count = self.fitted, int(usable.sum())
        rows = GroupedRows(
            codes,
            self.x,
            self.others,
            fitted.y,
            fitted.fit.linear,
            fitted.prior,
            fitted.fit.copies,
            fitted.absorbed,
        )
        kept = usable[codes] if sizes[~usable].any() or not usable[:count].all() else None
        if kept is not None:
            rows = replace(rows.take(kept), codes=(np.cumsum(usable) - 1)[codes[kept]])
        if len(rows.y) <= 2 * count + self.others.shape[1] + 1:
            return None
        if (lines := lines_within(rows, count, fitted.family, fitted.fit)) is None:
            return None
        if fitted.recipe.within or type(fitted.errors) is Clustered:
            refitted = self._refitted(lines, rows, kept)
            if refitted is not None or fitted.recipe.within:
                return refitted
        return replace(lines, robust=lines.robust * self.inflation, most_df=self.df)

    def _refitted(self, lines: Lines, rows: GroupedRows, kept: Mask | None) -> Lines | None:
        """With the slopes from an edit of the recipe, since sums by group know no other groups."""
        fitted, count = self.fitted, len(lines.slopes)
        if len(rows.y) * (2 * count + self.others.shape[1]) > (
            _MOST_CELLS if self.asked else _MOST_CELLS_IN_SCAN
        ):
            return None
        frame = fitted.frame if kept is None else fitted.frame.take(np.flatnonzero(kept))
        frame = replace(
            frame,
            columns={**frame.columns, _GROUP: rows.codes, _X: rows.x - lines.centres[rows.codes]},
        )
        errors, inflation, df = fitted.errors, 1.0, math.inf
        if isinstance(errors, Clustered):
            pairs = np.unique(frame.codes(errors.column) * count + rows.codes)
            if np.bincount(pairs % count).min() < _FEWEST_CLUSTERS:
                errors, inflation, df = Independent(), self.inflation, self.df
        slopes = Product("", (Polynomial.of(_X, frame[_X], through_origin=True), _factor(count, 0)))
        heights = [_factor(count)] * (count > 1)
        design = Design((*heights, slopes, *self.rest.terms))
        if not design.own:
            return None
        own = fit(replace(fitted.recipe, design=design, errors=errors), frame)
        if (
            own.unknowable[design.spans[slopes]].any()
            or own.fit.diverging is not None
            or own.fit.df < 1
        ):
            return None
        coordinates = design.to_natural[design.spans[slopes]] @ own.fit.basis.solve
        variance = max(own.inference.variances, key=lambda one: float(one.of(coordinates).sum()))
        spread, usual = coordinates @ variance.root, coordinates * own.fit.sigma
        robust, classical = np.diag(np.diag(lines.robust)), lines.classical.copy()
        robust[count:, count:], classical[count:, count:] = spread @ spread.T, usual @ usual.T
        return replace(
            lines,
            slopes=design.to_natural[design.spans[slopes]] @ own.fit.beta,
            information=1 / (coordinates**2).sum(axis=1),
            robust=robust * inflation,
            classical=classical,
            most_df=min(df, float(variance.df_of(coordinates).mean())),
        )

    def _tested(self, grouping: Grouping, lines: Lines) -> Grouping:
        count, slopes, fit = len(lines.slopes), lines.slopes, self.fitted.fit
        df = min(lines.df, lines.most_df)
        contrasts = np.eye(count)[1:] - np.eye(count)[0]
        ps = []
        for covariance in (lines.robust, lines.classical):
            of_slopes = covariance[count:, count:]
            ps.append(f_tail(*wald(contrasts @ slopes, contrasts @ of_slopes @ contrasts.T), df))
        weights = lines.information / lines.information.sum()
        variance = weights @ lines.robust[count:, count:] @ weights
        value, se = np.array([weights @ slopes]), np.sqrt([max(variance, 0)])
        common = Estimates.of(value, se, df, self.confidence)[0]
        gap = float(np.ptp(slopes))
        scatter = fit.sigma / math.sqrt(fit.weight_per_case if fit.has_scatter else 1)
        visible = gap * float(self.x.std()) >= _LEAST_MOVE * scatter
        sizeable = visible and gap >= _LEAST_DIFFERENCE * abs(common.value) and not fit.exact
        return replace(grouping, p_alone=ps[0], p_classical=ps[1], common=common, sizeable=sizeable)
