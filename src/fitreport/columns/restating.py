"""Columns that are the response over again, alone or with one other column."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from fitreport.columns import clocks, roles
from fitreport.columns.variable import Variable
from fitreport.limits import LARGEST_VALUE
from fitreport.numerics.arrays import Floats, correlation, dense_codes, ranks
from fitreport.numerics.association import association

_ROWS = 600
_FEWEST_ROWS = 12
_FEWEST_FOR_ORDER = 60  # in fewer, two series that both grow keep the same order
_MOST_FIRST = 150  # columns, the most correlated, that are tried as the first of two
_NEARLY, _MOST_TRIED = 0.95, 60  # of each form, the pairs that are tried in full
_DERIVED_NAME = re.compile(r"\b(per|pct|percent\w*|rate|ratio|share|margin|total|avg|average)\b")

# What the response and one column make; whether a second must equal it, or be in proportion.
_Form = tuple[Callable[[Floats, Floats], Floats], bool]
_FORMS: tuple[_Form, ...] = (
    (np.subtract, True),
    (np.add, True),
    (np.divide, False),
    (lambda y, a: a / y, False),
    (np.multiply, False),
    (lambda y, a: y / a**2, False),
    (lambda y, a: y * a**2, False),
)


def _rows(count: int) -> slice:
    return slice(None, None, count // _ROWS + 1)


def _step(values: Floats) -> float:
    """The unit to which they are rounded, or next to nothing."""
    known = values[np.isfinite(values)]
    scaled = ((decimals, known * 10.0**decimals) for decimals in range(7))
    return 10.0 ** -next((d for d, v in scaled if np.abs(v - np.round(v)).max() < 1e-5), 12)


def _size(values: Floats) -> float:
    """How far they stray from their middle, which a few wild ones do not decide."""
    return float(np.quantile(np.abs(values - np.median(values)), 0.9))


def _is_line(made: Floats, column: Floats, scale: float, equal: bool, room: float = 0.0) -> bool:
    """Whether `made` is a line in the column, but for rounding. `scale` is the response's part."""
    rows = np.isfinite(made) & np.isfinite(column)
    made, column = made[rows], column[rows]
    if len(made) < _FEWEST_ROWS or len(np.unique(column)) < 3 or not _size(column):
        return False
    slope = np.sign(correlation(ranks(made), ranks(column)))
    slope *= 1.0 if equal else _size(made) / _size(column)
    scale = min(scale, _size(made))
    allowed = min(max(0.01 * scale, 0.6 * abs(slope) * _step(column), room), 0.1 * scale)
    return bool(_size(made - slope * column) < allowed)


def restates_alone(column: Variable, response: Variable, y: Floats) -> bool:
    """In other units, rounded, ranked or cut into bands; or there only for one outcome."""
    present, rows = column.present, _rows(len(y))
    if response.categorical:
        codes = dense_codes(column.values if column.categorical else present * 1)
        pure = not (np.bincount(codes, y) % np.bincount(codes)).any()
        cut = column.kind == "number" and present.all() and roles.cut_from(response, column.values)
        return cut or (pure and len(y) >= 2 * _FEWEST_ROWS and codes.max() < len(y) / 10)
    if (column.categorical or roles.could_be_groups(column)) and roles.cut_from(column, y):
        return True
    if column.kind != "number":
        return False
    a, b = (values[rows][present[rows]] for values in (column.values, y))
    if len(a) < _FEWEST_ROWS or not abs(order := correlation(ranks(a), ranks(b))) > 0.9:
        return False
    if len(a) >= _FEWEST_FOR_ORDER and not clocks.is_year(column):
        steps = np.diff(a[np.lexsort((a * order, b))]) * order
        if (steps >= 0).all():
            return True
    with np.errstate(all="ignore"):
        forms = (f(response.plain(b)) for f in (np.positive, np.log, np.sqrt, np.reciprocal))
        return any(_is_line(form, a, np.inf, False) for form in forms)


def measures_again(column: Variable, response: Variable) -> bool:
    """Whether it is the response plus an error. Of a driver, the response is that."""
    if not roles.nearly_copies(column, response):
        return False
    a, y = (values[column.present] for values in (column.values, response.values))
    error = a - y
    return abs(correlation(error, y)) < abs(correlation(error, a)) / 2


def restating_pairs(
    columns: Sequence[Variable], response: Variable
) -> Iterator[tuple[Variable, Variable]]:
    """Two that give the response by a sum, a difference, a product or a ratio."""
    if response.categorical or len(columns) < 2:
        return
    rows = _rows(len(response.values))
    y = response.plain(response.values[rows])
    table = np.array([column.values[rows] for column in columns])
    firsts = np.argsort(-np.abs(_correlations(y[None], table)[0]), kind="stable")[:_MOST_FIRST]
    shuffled, seen = np.random.default_rng(0).permutation(y), set()
    for combine, equal in _FORMS:
        with np.errstate(all="ignore"):
            made = combine(y, table[firsts])
            own = made - combine(shuffled, table[firsts])
        alike = np.abs(_correlations(made, table))
        alike[np.arange(len(firsts)), firsts] = 0
        likeliest = np.argsort(-alike[alike > _NEARLY], kind="stable")[:_MOST_TRIED]
        for place, second in np.argwhere(alike > _NEARLY)[likeliest]:
            if (pair := frozenset((first := firsts[place], second))) in seen:
                continue
            moved = own[place][np.isfinite(own[place])]
            room = 0.6 * _step(y) * equal
            if len(moved) and _is_line(made[place], table[second], _size(moved), equal, room):
                seen.add(pair)
                yield columns[first], columns[second]


def _correlations(these: Floats, those: Floats) -> Floats:
    """Of each row of one with each of the other, over the places where both are finite."""
    a, b = (list(np.where(np.abs(rows) < LARGEST_VALUE, rows, np.nan)) for rows in (these, those))
    return np.nan_to_num(association(a, b).correlation)


def computed_one(pair: tuple[Variable, Variable], response: Variable) -> Variable | None:
    """Which of the two was made from the response, if its name or its values say so."""
    rows, own = _rows(len(response.values)), set(roles.words_of(response.name).split())
    y = response.plain(response.values[rows])

    def is_sum(column: Variable, other: Variable) -> bool:
        gap = (column.values[rows] - other.values[rows] - y)[(column.present & other.present)[rows]]
        return _size(gap) < 0.1 * _size(y)

    signs: tuple[Callable[[Variable, Variable], bool], ...] = (
        lambda c, _: bool(_DERIVED_NAME.search(roles.words_of(c.name))),
        lambda c, _: own <= set(roles.words_of(c.name).split()),
        is_sum,
        lambda c, other: _step(c.values[rows]) < _step(other.values[rows]),
    )
    for sign in signs:
        if len(found := [a for a, b in (pair, pair[::-1]) if sign(a, b)]) == 1:
            return found[0]
    return None
