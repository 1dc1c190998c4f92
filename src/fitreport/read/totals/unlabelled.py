"""Totals whose label is missing or says nothing, like World: only their numbers can tell."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.cells import Rows
from fitreport.read.places import Lines
from fitreport.read.table import Column
from fitreport.read.totals.evidence import FOOTER_ROWS, Sums, are_bare

_FEWEST_ROWS = 5
_GLANCE = 1_000  # rows
_MOST_LEVELS = 4  # of a pivot table's rows
_EXACT, _ROUNDED = 1e-5, 1e-3  # how far a sum may be from its parts, as a share of it


def with_unlabelled(
    columns: Sequence[Column], numbers: list[Floats], lines: Lines, known: Mask, labelled: Mask
) -> Mask:
    """`known` are the totals so far, and `labelled` the rows that sound like one."""
    if np.count_nonzero(~known) < _FEWEST_ROWS or not numbers:
        return known
    labels = [column for column in columns if column.kind != "number"]
    known = known | _nameless(~(labels or columns)[0].present & ~known, numbers, known)
    known[_footer(labels, numbers, lines, known, labelled)] = True
    known[_grand_total_and_groups(numbers, known)] = True
    return known


def _nameless(nameless: Mask, numbers: list[Floats], known: Mask) -> Mask:
    """Sums in rows that leave the first label empty."""
    totals = np.zeros(len(known), bool)
    if 0 < nameless.sum() <= np.count_nonzero(~known) / 3:
        rows = np.flatnonzero(nameless)
        amounts = [values for values in numbers if np.fmax.reduce(values) != 1]  # no indicators
        agreeing, usable = Sums(amounts, known | nameless).agreement(rows, False, 1e-4)
        adds_up = (agreeing > 0) & (2 * agreeing >= usable)
        is_last = rows > np.flatnonzero(~known & ~nameless).max()
        totals[rows] = adds_up & (is_last | (adds_up.mean() > 0.5 and agreeing.sum() > 1))
    return totals


def _footer(
    labels: Sequence[Column], numbers: list[Floats], lines: Lines, known: Mask, labelled: Mask
) -> Rows:
    """The last rows, where they give the sum, mean or standard deviation of those above."""
    first = max(len(known) - FOOTER_ROWS, _FEWEST_ROWS)
    last_rows = np.column_stack([values[first:] for values in numbers])
    decimals = _decimals(last_rows)
    # Moments of the distance from a column's start, which keeps their digits.
    origins = np.array([np.fmax.reduce(values[:_GLANCE], initial=0) for values in numbers])
    data = ~known[:first] if known.any() else slice(None)
    moments = np.array(
        [_moments(v[:first][data] - origin) for v, origin in zip(numbers, origins, strict=True)]
    )
    for at, row in enumerate(range(first, len(known))):
        found = _statistics_in(last_rows[at:], decimals[at:], moments, origins)
        rows = row + np.flatnonzero(np.array(found) != "")
        is_led = found[0] in ("sum", "mean") or labelled[row]
        if is_led and (found[0] == "mean" or len(set(found) - {""}) > 1):
            # A row of data can lie at the centre too, but would look like the rest.
            above = np.column_stack([values[:row][:_GLANCE] for values in numbers])
            is_finer = (decimals[rows - first] > _decimals(above).max(axis=0)).any()
            is_apart = lines[row] - lines[row - 1] > 1 == lines[1] - lines[0]
            if (
                (labelled[row] and len(rows) > 1)
                or is_finer
                or is_apart
                or are_bare(rows, labels).all()
            ):
                # Rows can go on after a year's total and average, but not after its deviation.
                return np.arange(row, len(known)) if "sd" in found else rows
        if not known[row]:
            distances = last_rows[at] - origins
            moments += np.nan_to_num([distances * 0 + 1, distances, distances**2]).T
    return np.arange(0)


def _moments(values: Floats) -> tuple[int, float, float]:
    if np.isnan(values.sum()):
        values = values[~np.isnan(values)]
    return len(values), values.sum(), np.square(values).sum()


def _decimals(values: Floats) -> Rows:
    """How many each number shows, up to six."""
    shown: Rows = np.sum([np.abs(values - values.round(n)) > 1e-9 for n in range(6)], axis=0)
    return shown


def _statistics_in(rows: Floats, decimals: Rows, moments: Floats, origins: Floats) -> list[str]:
    """For each row, the statistic that most of its numbers are, to their last digit."""
    count, total, squares = moments.T
    mean, sd = origins + total / count, np.sqrt((squares - total**2 / count) / (count - 1))
    rounding = 0.51 * 10.0**-decimals
    slack = np.minimum(rounding, sd / 20)
    agree = {
        "sum": np.abs(rows - mean * count)
        <= np.minimum(rounding * np.sqrt(count), _ROUNDED * np.abs(rows)),
        "mean": np.abs(rows - mean) <= slack,
        "sd": np.fmin(np.abs(rows - sd), np.abs(rows - sd * np.sqrt(1 - 1 / count))) <= slack,
    }
    usable = ~np.isnan(rows) & (rows != 0) & (sd > 0)
    needed = np.maximum(2, usable.sum(axis=1) * 2 / 3)
    fits = {name: (cells & usable).sum(axis=1) >= needed for name, cells in agree.items()}
    return [next((name for name in fits if fits[name][at]), "") for at in range(len(rows))]


def _grand_total_and_groups(numbers: list[Floats], known: Mask) -> list[int]:
    """The largest row, if the others add up to it: once, or once for each level of subtotals."""
    rest = np.flatnonzero(~known)
    sums: dict[int, list[tuple[float, float]]] = defaultdict(list)  # a row's, with their errors
    for values in numbers:
        largest = max(np.fmax.reduce(values), -np.fmin.reduce(values))
        if not np.nansum(np.abs(values[rest[:_GLANCE]])) <= (_MOST_LEVELS + 2) * largest:
            continue
        sizes = np.nan_to_num(np.abs(values))
        for top in {int(sizes.argmax()), int(rest[sizes[rest].argmax()])}:
            others = rest[rest != top]
            parts = np.nan_to_num(values[others]) * np.sign(values[top])
            if (parts < 0).any() or np.count_nonzero(parts) < 4:
                continue  # such sums can match by chance
            levels = max(round(min(parts.sum() / sizes[top], _MOST_LEVELS)), 1)
            if not (error := abs(parts.sum() / sizes[top] / levels - 1)) <= _ROUNDED:
                continue
            if levels == 1:
                sums[top].append((sizes[top], error))
            elif known[top] or (top in (rest[0], rest[-1]) and sizes[top] >= 100):
                for step in (1, -1):  # subtotals stand above their rows, or below
                    if groups := _subtotals(parts[::step], levels):
                        return [top, *others[::step][groups]]
    return [row for row, found in sums.items() if _is_no_chance(row, found, numbers, rest)]


def _is_no_chance(
    row: int, sums: list[tuple[float, float]], numbers: list[Floats], rest: Rows
) -> bool:
    exact = [size for size, error in sums if error <= _EXACT]
    usable = sum(not np.isnan(values[row]) for values in numbers)
    is_long = len(rest) > 10
    if row in (rest[0], rest[-1]) and len(exact) >= max(usable / 2, 1 if is_long else 2):
        return True
    # Among columns of rates, or in its place in the alphabet, it takes more digits to show.
    large = {size for size, _ in sums if size >= 100}
    return is_long and (len(large) > 1 or any(size >= 1_000 and size % 100 for size in exact))


def _subtotals(parts: Floats, levels: int) -> list[int]:
    """The places of those that lead their groups, or none unless the groups take in every part."""
    places, found = np.flatnonzero(parts), list[int]()
    for below in range(levels - 1, 0, -1):
        ends, leaders, at = np.cumsum(parts[places]), [], 0
        while at < len(places):
            size = below * parts[places[at]]
            end = min(int(np.searchsorted(ends, ends[at] + size)), len(ends) - 1)
            end -= bool(ends[end] + ends[end - 1] > 2 * (ends[at] + size))  # the nearer one
            if abs(ends[end] - ends[at] - size) > 2 * _ROUNDED * size:
                return []
            leaders.append(at)
            at = end + 1
        found += places[leaders].tolist()
        places = np.delete(places, leaders)
    return found
