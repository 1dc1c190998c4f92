"""The columns that could drive the response, and why each of the others cannot."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fitreport.columns import clocks, privacy, restating, roles
from fitreport.columns.calendar import is_joined
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import dense_codes

Why = Literal[
    "identifier",
    "file",
    "personal",
    "text",
    "empty",
    "constant",
    "extreme",
    "doubtful",
    "grouped",
    "response",
    "restates",
    "echoes",
]


@dataclass(frozen=True, eq=False)
class SetAside:
    column: Variable
    why: Why
    partner: Variable | None = None  # with which it restates the response


@dataclass(frozen=True, eq=False)
class Candidates:
    columns: tuple[Variable, ...]  # by name, so that their order in the table does not count
    set_aside: tuple[SetAside, ...]

    @classmethod
    def of(cls, data: Dataset, outcomes: frozenset[str]) -> "Candidates":
        """`outcomes` are the names of the further responses."""
        taken = {data.response.name, *outcomes}.union(*(c.inputs for c in data.sampling))
        free = [c for c in data.unpooled if not (c.name in taken or c.sources or is_joined(c))]
        free.sort(key=lambda column: column.name)
        aside = [SetAside(c, why) for c in free if (why := _unusable(c, data))]
        usable = _without(free, aside)
        # Where nothing else is left, the plain relation is what the user came for.
        for find in (_alone, _in_pairs):
            if len(rest := _without(usable, found := find(usable, data))):
                usable, aside = rest, aside + found
        # A column that counts the rows may be all there is, as in a short series.
        usable = (
            usable
            or [c for c in free if c.kind == "number" and roles.varies(c) and roles.numbers_rows(c)]
            or [c for c in free if c.kind == "number" and roles.counts_up(c)]
        )
        if not usable:
            raise InputError(
                f"No other column can explain '{data.response.name}': a predictor must vary, and "
                "be numbers, dates or a few groups. Name one with -x."
            )
        return cls(tuple(usable), tuple(one for one in aside if one.column not in usable))


def _without(columns: list[Variable], aside: list[SetAside]) -> list[Variable]:
    names = {one.column.name for one in aside}
    return [column for column in columns if column.name not in names]


def _unusable(column: Variable, data: Dataset) -> Why | None:
    known = np.count_nonzero(column.present)
    if column.name in data.response.sources:
        return "response"
    if column.doubt:
        return "doubtful"
    if known < min(privacy.FEWEST_TO_NAME, data.n):
        return "empty"
    if not roles.varies(column) and data.n - known < privacy.FEWEST_TO_NAME:
        return "constant"
    if any(is_nested(dense_codes(c.values), column.values) for c in data.sampling.within):
        return "grouped"
    if column.name == data.table.places.column:
        return "file"
    if column.named or column is data.time or clocks.counts_periods(column):
        return None
    if column is data.row_names or roles.is_identifier(column) or roles.numbers_rows(column):
        return "identifier"
    if privacy.is_private(column):
        words = np.mean([len(level.split()) for level in column.levels[:200]])
        rare = len(column.levels) * privacy.FEWEST_TO_NAME > known
        return "text" if words > 3 else "identifier" if rare else "personal"
    if column.kind == "number" and roles.varies(column) and not roles.is_measurement(column):
        return "extreme"
    return None


def _alone(columns: list[Variable], data: Dataset) -> list[SetAside]:
    found = []
    for column in (column for column in columns if not column.named):
        if restating.restates_alone(column, data.response, data.y) or data.follows_the_event(
            column
        ):
            found.append(SetAside(column, "restates"))
        elif (roles.nearly_copies if data.chose_response else restating.measures_again)(
            column, data.response
        ):
            found.append(SetAside(column, "echoes"))
    return found


def _in_pairs(columns: list[Variable], data: Dataset) -> list[SetAside]:
    """Where nothing says which of two was made from the response, neither can be trusted."""
    sizes, found = list(data.sampling.amounts.values()), dict[str, SetAside]()
    numbers = [column for column in (*columns, *sizes) if column.kind == "number"]
    for pair in restating.restating_pairs(numbers, data.response):
        computed = (
            None if any(c in sizes for c in pair) else restating.computed_one(pair, data.response)
        )
        for column, partner in (pair, pair[::-1]):
            if computed in (None, column) and column in columns and not column.named:
                found.setdefault(column.name, SetAside(column, "restates", partner))
    return list(found.values())
