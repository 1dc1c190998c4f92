"""Resolving the request against a table: which columns, which rows, and whether they will do."""

import re
from dataclasses import replace

import numpy as np

from fitreport.columns import privacy, roles
from fitreport.columns.choose import choose_predictor, choose_response
from fitreport.columns.dataset import Dataset
from fitreport.columns.expressions import evaluate
from fitreport.columns.selection import complete_rows, subset
from fitreport.columns.variable import Variable
from fitreport.errors import InputError
from fitreport.limits import LARGEST_VALUE, MAX_DEGREE, MAX_GROUP_LEVELS
from fitreport.numerics.arrays import few_distinct
from fitreport.read.categories import as_category
from fitreport.read.names import find_column
from fitreport.read.table import Column, Table
from fitreport.spec import Spec

_FEWEST_ROWS = 3
_FEWEST_FOR_CODED_OUTCOME = 10
_MOST_UNDATED = 0.05


def prepare(table: Table, spec: Spec) -> tuple[Dataset, ...]:
    """The dataset of the main response, then one for each --also."""
    named = (*spec.x, *([spec.y] if spec.y is not None else []), *spec.also)
    table, names = _with_derived(table, named)
    table = subset(table, spec.where)
    usable = _choosable(table, spec) if spec.y is None or not spec.x else []

    def column(text: str) -> Column:
        return find_column(table, names.get(text, text))

    predictors = list({found.name: found for found in map(column, spec.x)}.values())
    response, choice = (
        choose_response(usable, predictors) if spec.y is None else (column(spec.y), None)
    )
    _require_variation(response)
    searched = 0
    if not predictors:
        chosen, searched = choose_predictor(usable, response)
        predictors = [chosen]
    powers = _powers(predictors) if spec.degree == 1 else ()
    del predictors[1 : 1 + len(powers)]
    groupings = [_grouping(table, text) for text in dict.fromkeys(spec.by)]
    asked = [*map(column, (*named, *filter(None, [spec.time]))), *sum(groupings, ())]
    shown = {name for one in asked for name in (one.name, *one.sources)}
    main = _dataset(table, spec, response, predictors, groupings, shown)
    further = (_dataset(table, spec, column(text), predictors, [], shown) for text in spec.also)
    datasets = (replace(main, chose_response=choice, searched=searched), *further)
    return tuple(replace(dataset, powers=powers) for dataset in datasets)


def _choosable(table: Table, spec: Spec) -> list[Column]:
    row_names = spec.id and find_column(table, spec.id).name
    return [
        privacy.pooled(column)
        for column in table.columns
        if not (
            column.doubt or column.sources or column.name == row_names or privacy.is_private(column)
        )
    ]


def _powers(predictors: list[Column]) -> tuple[str, ...]:
    """The predictors that follow the first and are its successive powers: with it, one curve."""
    first, found = predictors[0], []
    for power, column in enumerate(predictors[1:MAX_DEGREE], 2):
        if not (column.formula and column.kind == first.kind == "number"):
            break
        with np.errstate(over="ignore"):
            if not np.allclose(column.values, first.values**power, 1e-12, 0, equal_nan=True):
                break
        found.append(column.name)
    return tuple(found)


def _with_derived(table: Table, expressions: tuple[str, ...]) -> tuple[Table, dict[str, str]]:
    """Add each computed column, so that later expressions, --where and --by can name it."""
    names = {}
    # Named ones go first: -x may use a column that -y or --also defines.
    for text in sorted(dict.fromkeys(expressions), key=lambda t: not re.search(r"\w\s*=[^=]", t)):
        column = evaluate(table, text)
        names[text] = column.name
        twin = next((known for known in table.columns if known.name == column.name), None)
        if twin is None:
            table = replace(table, columns=(*table.columns, column))
        elif twin.formula != column.formula:
            raise InputError(
                f"There is already a column called '{column.name}'. Give '{text}' another name."
            )
    return table, names


def _grouping(table: Table, text: str) -> tuple[Column, ...]:
    whole = any(column.name == text for column in table.columns)
    columns = [find_column(table, part.strip()) for part in ([text] if whole else text.split(","))]
    if len(columns) > 2:
        raise InputError(f"--by takes one column, or one within another, not '{text}'.")
    groups = tuple(as_groups(column) for column in columns)
    for group in groups:
        if len(group.levels) > MAX_GROUP_LEVELS:
            raise InputError(
                f"'{group.name}' has {len(group.levels):,} different values, and --by takes at "
                f"most {MAX_GROUP_LEVELS:,}. Group by a coarser column."
            )
    return groups


def as_groups(column: Column) -> Column:
    if column.kind == "category":
        return column
    coded = as_category(column)
    return replace(column, kind="category", values=coded.values, levels=coded.levels)


def _dataset(
    table: Table,
    spec: Spec,
    response: Column,
    predictors: list[Column],
    groupings: list[tuple[Column, ...]],
    named: set[str],
) -> Dataset:
    if any(predictor.name == response.name for predictor in predictors):
        raise InputError(
            f"'{response.name}' is both the response and a predictor. Change -x or -y."
        )
    time = None if spec.time is None else find_column(table, spec.time)
    needed = [response, *predictors, *(group for by in groupings for group in by)]
    rows, incomplete = complete_rows(table, needed + ([time] if time else []), named)
    lines = table.lines if rows is None else table.lines[rows]
    if len(lines) < _FEWEST_ROWS:
        why = "".join(f" In {len(part.lines):,}, {part.reason}." for part in incomplete)
        raise InputError(
            f"Too few rows: {len(lines)} of {len(table.lines):,} can be used, and a fit needs at "
            f"least {_FEWEST_ROWS}.{why} Add rows, or choose other columns."
        )
    labels = _labels(table, spec)
    unpooled = {c.name: Variable.of(c, rows, labels, c.name in named) for c in table.columns}
    row_names = None if spec.id is None else unpooled[find_column(table, spec.id).name]
    modelled = {column.name for column in needed}
    variables = {
        name: column if column.named else privacy.pooled(column)
        for name, column in unpooled.items()
        if column.named
        or name in modelled
        or not (column is row_names or privacy.is_private(column))
    }
    for column in (response, *predictors):
        _require_variation(variables[column.name])
    xs = tuple(variables[predictor.name] for predictor in predictors)
    _require_powers_in_range(xs[0], spec.degree)
    return Dataset(
        table=table,
        lines=lines,
        left_out=(*table.left_out, *incomplete),
        response=_outcome(variables[response.name]),
        predictors=xs,
        columns=tuple(variables.values()),
        unpooled=tuple(unpooled.values()),
        row_names=row_names,
        groupings=tuple(tuple(Variable.of(c, rows, labels, True) for c in by) for by in groupings),
        time=_clock(variables[time.name]) if time else _only_clock(list(variables.values()), xs),
        chose_response=None,
        powers=(),
        searched=0,
    )


def _labels(table: Table, spec: Spec) -> dict[str, str]:
    pairs = (text.split("=", 1) for text in spec.label)
    return {find_column(table, name.strip()).name: label.strip() for name, label in pairs}


def _require_variation(column: Column) -> None:
    if not column.present.any():
        raise InputError(f"'{column.name}' has no values: all are missing. Choose another column.")
    if not roles.varies(column):
        raise InputError(
            f"'{column.name}' is constant: it has the same value in every usable row, so there is "
            "nothing to fit. Choose another column, or keep more rows."
        )
    if column.kind == "number":
        largest = np.fmax.reduce(np.abs(column.values))
        if not 1 / LARGEST_VALUE < largest < LARGEST_VALUE:
            raise InputError(
                f"'{column.name}' reaches {largest:.3g}, and fitting needs sizes between "
                f"{1 / LARGEST_VALUE:g} and {LARGEST_VALUE:g}. Rescale it, or use --missing."
            )


def _require_powers_in_range(column: Variable, degree: int) -> None:
    if degree == 1 or column.categorical:
        return
    sizes = np.log10([np.abs(column.values).max(), np.ptp(column.values)])
    if degree * np.abs(sizes).max() > 2 * np.log10(LARGEST_VALUE):
        raise InputError(
            f"The values of '{column.name}' are too large or too small to raise to the power "
            f"{degree}. Rescale it, or lower --degree."
        )


def _outcome(response: Variable) -> Variable:
    """A response with two values becomes a category, which makes the model logistic."""
    if response.kind == "date":
        raise InputError(f"'{response.name}' holds dates, which can be -x but not -y.")
    if response.categorical and len(response.levels) > 2:
        raise InputError(
            f"The response '{response.name}' is text with {len(response.levels):,} different "
            "values; it needs numbers, or exactly two values. To model one value against the "
            f"rest, use -y \"`{response.name}` == '{response.levels[0][:40]}'\"."
        )
    two = None if response.categorical else few_distinct(response.values, 2)
    # In a handful of rows, two values such as 3 and 4 are more likely measurements than codes.
    if two is not None and (
        list(two) == [0, 1] or len(response.values) >= _FEWEST_FOR_CODED_OUTCOME
    ):
        coded = as_category(response)
        return replace(response, kind="category", values=coded.values, levels=coded.levels)
    return response


def _clock(time: Variable) -> Variable:
    if time.categorical:
        # Text such as "2024 Q1" or "Week 3" is taken in the order in which it first appears.
        first_rows = np.unique(time.values, return_index=True)[1]
        order = np.argsort(first_rows)
        levels = tuple(time.levels[code] for code in order)
        return replace(time, values=np.argsort(order)[time.values], levels=levels)
    return time


def _only_clock(columns: list[Variable], predictors: tuple[Variable, ...]) -> Variable | None:
    found = roles.clocks([column for column in columns if not column.doubt and not column.sources])
    found = roles.clocks(predictors) if len(found) > 1 else found
    if len(found) == 1 and found[0].present.mean() >= 1 - _MOST_UNDATED:
        return found[0]
    return None
