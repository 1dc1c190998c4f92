"""How the rows came about: what each counts, how much it weighs, and which belong together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Generic, TypeVar

import numpy as np

from fitreport.errors import InputError
from fitreport.limits import MAX_CASES, MAX_WITHIN_LEVELS
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import Floats, Ints, Mask, dense_codes
from fitreport.read.places import RowLines
from fitreport.read.table import Column

C = TypeVar("C", bound=Column, covariant=True)
D = TypeVar("D", bound=Column)

_MOST_REPEATED_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Sampling(Generic[C]):
    """Each field is the column that the option of the same name gives."""

    exposure: C | None = None
    trials: C | None = None
    count: C | None = None
    weight: C | None = None
    event: C | None = None
    cluster: C | None = None
    within: tuple[C, ...] = ()

    def __iter__(self) -> Iterator[C]:
        single = (self.exposure, self.trials, self.count, self.weight, self.event, self.cluster)
        return iter([*filter(None, single), *self.within])

    @property
    def size(self) -> C | None:
        return self.exposure or self.trials

    @property
    def amounts(self) -> dict[str, C]:
        """By option, those in which a zero makes a row count for nothing."""
        given = {key: getattr(self, key) for key in ("exposure", "trials", "count", "weight")}
        return {key: column for key, column in given.items() if column is not None}

    def each(self, change: Callable[[C], D]) -> "Sampling[D]":
        single = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "within"}
        changed = {key: column and change(column) for key, column in single.items()}
        return Sampling(**changed, within=tuple(map(change, self.within)))


def finished(event: Column) -> Floats:
    """1 where the event happened, and else 0."""
    if event.kind == "category" and set(event.levels) <= {"False", "True"}:
        return np.take([float(level == "True") for level in event.levels], event.values)
    if event.kind == "number" and np.isin(event.values, (0, 1)).all():
        return event.values
    example = f"'{event.levels[0]}'" if event.kind == "category" else f"{event.values.max():g}"
    raise InputError(
        f"--event takes a condition, or a column of 0 and 1, and '{event.name}' is neither. Say "
        f'which value ends a duration, as in --event "{event.name} == {example}".'
    )


def refuse(rows: Mask, lines: RowLines, problem: str, remedy: str = "Correct the data") -> None:
    if rows.any():
        raise InputError(
            f"{problem} ({lines(rows)}). {remedy}, or leave such rows out with --where."
        )


def require_sound_amounts(sampling: Sampling[Column], response: Column, lines: RowLines) -> None:
    """On the table's rows, before those with gaps or zeros are left out."""
    for key, column in sampling.amounts.items():
        if column.kind != "number":
            raise InputError(f"--{key} takes a column of numbers, and '{column.name}' is not one.")
        if column.name == response.name:
            raise InputError(
                f"'{column.name}' is both the response and the --{key}. Change one of the two."
            )
        refuse(column.values < 0, lines, f"--{key} cannot be negative, and '{column.name}' is")
        if key in ("trials", "count"):
            remedy = "Use --weight for amounts that are not counts"
            refuse(
                column.values % 1 > 0,
                lines,
                f"--{key} takes whole numbers, and '{column.name}' has others",
                remedy,
            )
            if np.nansum(column.values) > MAX_CASES:
                raise InputError(
                    f"'{column.name}' adds up to more than the limit of {MAX_CASES:.0e} for "
                    f"--{key}."
                )
    if (size := sampling.size) is None or response.kind != "number":
        return
    y = response.values
    refuse(y < 0, lines, f"A count cannot be negative, and '{response.name}' is")
    if sampling.exposure is not None:
        refuse(
            (y > 0) & (size.values == 0),
            lines,
            f"'{response.name}' counts events where the exposure '{size.name}' is zero",
        )
        return
    refuse(
        y > size.values,
        lines,
        f"'{response.name}' has more successes than '{size.name}' has trials",
    )
    if np.nanmax(y, initial=0) <= 1 and (y % 1 > 0).any():
        raise InputError(
            f"With --trials the response counts successes, and '{response.name}' holds shares. "
            f"Multiply it by '{size.name}' in -y."
        )


def require_groups(sampling: Sampling[Column], free: list[Column]) -> None:
    """`free` are the columns that need to vary within the groups."""
    if sampling.cluster is not None and not np.ptp(sampling.cluster.values):
        raise InputError(
            f"--cluster needs several clusters to compare, and '{sampling.cluster.name}' has only "
            "one value in the rows used. Name a finer column."
        )
    for groups in sampling.within:
        codes = dense_codes(groups.values)
        if codes.max() >= MAX_WITHIN_LEVELS:
            raise InputError(
                f"'{groups.name}' has {codes.max() + 1:,} values, and --within takes at most "
                f"{MAX_WITHIN_LEVELS:,}."
            )
        if codes.max() + 1 == len(codes):
            raise InputError(
                f"Each row has its own value of '{groups.name}', so --within leaves nothing to "
                "compare. Name a coarser column."
            )
        for column in free:
            if is_nested(codes, column.values):
                raise InputError(
                    f"'{column.name}' never varies within the groups of '{groups.name}', so "
                    "--within leaves nothing to compare. To compare between the groups, use "
                    "--cluster instead."
                )


def repeated(counts: Floats, columns: int) -> tuple[Ints, Floats | None]:
    """Each row as often as it counts. Past a size, less often, with the cases that each then is."""
    most = max(_MOST_REPEATED_CELLS // columns, len(counts))
    times = np.ceil(counts * min(1.0, most / counts.sum())).astype(np.intp)
    rows = np.repeat(np.arange(len(counts)), times)
    return rows, None if np.array_equal(times, counts) else (counts / times)[rows]
