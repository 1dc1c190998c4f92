"""Which rows are used, and why each of the others is not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitreport.columns.expressions import evaluate
from fitreport.columns.variable import take
from fitreport.errors import InputError
from fitreport.numerics.arrays import Ints, Mask
from fitreport.read.names import find_column
from fitreport.read.table import Column, LeftOut, Table
from fitreport.spec import Spec


def subset(table: Table, spec: Spec) -> Table:
    """The table with only the rows that meet every --where."""
    for text in spec.where:
        verdict = evaluate(table, text, spec)
        if verdict.kind != "category" or not set(verdict.levels) <= {"False", "True"}:
            raise InputError(f"--where needs a condition, such as \"size > 2\", not '{text}'.")
        true = verdict.levels.index("True") if "True" in verdict.levels else -2
        rows = np.flatnonzero(verdict.values == true)
        if not len(rows):
            raise InputError(f'No row meets --where "{text}". Loosen the condition.')
        if len(rows) < len(table.lines):
            dropped = LeftOut(f"not in the subset {text}", np.delete(table.lines, rows), asked=True)
            table = replace(
                table,
                columns=tuple(take(column, rows) for column in table.columns),
                lines=table.lines[rows],
                left_out=(*table.left_out, dropped),
            )
    return table


def complete_rows(
    table: Table, needed: Sequence[Column], not_zero: Sequence[Column], named: set[str]
) -> tuple[Ints | None, list[LeftOut]]:
    """The rows that have every needed column (None if all do), and the others by first reason."""
    kept = np.ones(len(table.lines), dtype=bool)
    left_out = []

    def drop(rows: Mask, reason: str) -> None:
        if (rows := rows & kept).any():
            left_out.append(LeftOut(reason, table.lines[rows]))
            kept[rows] = False

    for column in needed:
        absent = ~column.present
        if not absent.any():
            continue
        if absent.all():
            raise InputError(
                f"'{column.name}' has no values: it is missing in all {len(absent):,} rows. "
                "Choose another column."
            )
        if column.lagged:
            drop(absent, f"{column.name} has no earlier value")
            continue
        origins = [find_column(table, name) for name in sorted(column.sources)] or [column]
        for origin in origins:
            stray = np.isin(table.lines, list(origin.stray)) & absent & kept
            if stray.any():
                example = " ".join(origin.stray[int(table.lines[stray][0])].split())[:30]
                kind = "date" if origin.kind == "date" else "number"
                drop(
                    stray,
                    f"{origin.name} is not a {kind}" + f" (“{example}”)" * (origin.name in named),
                )
            drop(absent & ~origin.present, f"{origin.name} is missing")
        drop(absent, f"{column.name} cannot be computed")
    for column in not_zero:
        drop(column.values == 0, f"{column.name} is zero")
    return (np.flatnonzero(kept) if left_out else None), left_out
