"""A model as the plain values from which templates/what-if.js predicts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from fitreport.analysis.what_if.expressions import Expression
from fitreport.model import terms
from fitreport.model.frame import Columns, Values
from fitreport.model.pieces import Pieces
from fitreport.model.predict import Model
from fitreport.model.ranges import CountedRange
from fitreport.model.terms import Factor, LevelShift, Log, Polynomial, Product, Spline, Term
from fitreport.numerics.arrays import Floats
from fitreport.numerics.distributions import t_criticals
from fitreport.scoring.forecast import Forecast

Plain = dict[str, Any]

_NARROW = 30  # coefficients, up to which a root keeps 12 digits and not 7
# Four points on each piece of a spline, which settle its cubic.
_PLACES = np.linspace(0, 1, 4)


def term_expression(term: Term, averages: Mapping[str, Floats]) -> Expression:
    """It gives the term's part of the matrix. `averages` weigh the levels for an unseen one."""
    if isinstance(term, Product):
        return ["product", *(term_expression(part, averages) for part in term.parts)]
    x: Expression = ["column", term.column]
    match term:
        case Polynomial():
            first = 0 if term.through_origin else term.centre
            return ["polynomial", x, first, term.centre, term.scale, term.degree]
        case Log():
            return ["polynomial", ["flooredLog", x, term.floor], *[term.centre] * 2, term.scale, 1]
        case LevelShift():
            return ["step", x, term.at]
        case Factor():
            average = averages.get(term.column, np.zeros(len(term.levels)))
            return ["factor", x, list(term.coded), average[list(term.coded)].tolist()]
        case Pieces():
            return ["pieces", x, term.knots.tolist(), _digits(term.heights, 10)]
    knots = np.array(term.knots)
    places = (knots[:-1, None] + np.diff(knots)[:, None] * _PLACES).ravel()
    heights = terms.block(Spline(term.column, term.knots, term.smooth), {term.column: places})
    cubics = np.linalg.solve(np.vander(_PLACES), heights.reshape(len(knots) - 1, len(_PLACES), -1))
    x = ["flooredLog", x, term.floor] if term.floor else x
    return ["spline", x, knots.tolist(), _digits(cubics.transpose(0, 2, 1), 12)]


def _digits(values: Values, digits: int) -> Any:
    largest = float(np.abs(values).max()) or 1.0
    return np.round(values, digits - math.ceil(math.log10(largest))).tolist()


def coefficients(model: Model, free: Sequence[Term], start: Columns, single: int) -> Plain:
    """A constant, which takes in the other terms at `start`, and then those of the free terms.

    Of the last `single` coefficients, a row uses at most one.
    """
    places = model.design.places(list(free))
    constant = model.matrix(start)[0]
    constant[places] = 0

    def reduced(matrix: Floats) -> Floats:
        return np.concatenate([[constant @ matrix], matrix[places]])

    criticals = t_criticals(model.confidence, np.array([spread.df for spread in model.spreads]))
    pinned = model.pinned / np.abs(model.pinned).max() if model.pinned.size else None
    return {
        "beta": reduced(model.beta).tolist(),
        "roots": [_triangle(reduced(spread.root), single) for spread in model.spreads],
        "criticals": [_finite(value) for value in criticals.tolist()],
        "usual": None if model.usual is None else _triangle(reduced(model.usual), single),
        "pinned": None if pinned is None else _triangle(reduced(pinned), single, 12),
    }


def _triangle(root: Floats, single: int, digits: int = 0) -> list[list[float] | None]:
    """A root that gives the same errors from fewer numbers: rows of a unit and whole numbers.

    Two levels of a category never meet, so what is each one's own can share a column.
    """
    known = np.isfinite(root.sum(axis=1))
    root, shared = np.where(known[:, None], root, 0), len(root) - single
    basis = np.linalg.qr(root[:shared].T)[0]
    along = root @ basis
    root = np.column_stack([along, np.linalg.norm(root - along @ basis.T, axis=1)])
    units = np.abs(root).max(axis=1) / 10 ** (digits or (12 if len(root) <= _NARROW else 7))
    whole = np.rint(root / np.where(units, units, 1)[:, None]).astype(np.int64)
    return [
        [float(unit), *row[: min(index, shared) + 1].tolist()] if finite else None
        for index, (unit, row, finite) in enumerate(zip(units, whole, known, strict=True))
    ]


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def family(model: Model) -> Plain:
    link = model.family.link
    return {
        "link": link.name,
        "whole": getattr(link, "whole", 1.0),
        "bounds": [_finite(end) for end in model.family.bounds],
    }


def row_range(model: Model) -> Plain:
    """Under the key of its kind."""
    if (rows := model.rows) is None:
        return {}
    if isinstance(rows, CountedRange):
        return {"counted": asdict(rows)}
    critical, below, above = rows.multiples
    curve = rows.curve
    return {
        "measured": {
            "power": model.family.power,
            "centre": rows.centre,
            "sigma": rows.sigma,
            "critical": critical,
            "below": below,
            "above": above,
            "along": rows.along,
            "curve": curve and {"knots": curve.knots.tolist(), "sds": curve.sds.tolist()},
        }
    }


def forecast(found: Forecast, model: Model) -> Plain:
    clock = found.clock
    usual = {
        name: np.array([int(value) if name in model.shares else value])
        for name, value in (found.usual | found.held).items()
    }
    return {
        **vars(clock),
        "shares": None if clock.shares is None else clock.shares.tolist(),
        "rounding": clock.rounding,
        "ends": _digits(found.ends, 10),
        "cycle": found.cycle,
        "scatter": bool(found.scatter),
        "held": list(found.held.items()),
        "base": float(model.family.link.mean(model.matrix(usual) @ model.beta)[0]),
    }
