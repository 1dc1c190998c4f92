"""Resolving the request against a table: which columns, and which rows."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitreport.columns import clocks, privacy, requirements
from fitreport.columns.calendar import is_joined, with_joined_clock
from fitreport.columns.choose import choose_response
from fitreport.columns.dataset import Dataset
from fitreport.columns.expressions import evaluate
from fitreport.columns.products import TypedTerm, stored_products, typed_products
from fitreport.columns.sampling import Sampling, repeated, require_groups, require_sound_amounts
from fitreport.columns.selection import complete_rows, subset
from fitreport.columns.variable import Variable, as_groups, kept_apart, with_plain_names
from fitreport.columns.window import latest
from fitreport.errors import InputError
from fitreport.limits import MAX_GROUP_LEVELS
from fitreport.read.names import find_column
from fitreport.read.table import Column, Table
from fitreport.spec import Spec

_FEWEST_ROWS = 3
_MOST_UNDATED = 0.05


@dataclass(frozen=True, eq=False)
class _Request:
    """What the main response and the further ones share."""

    table: Table
    spec: Spec
    predictors: list[Column]
    terms: tuple[TypedTerm, ...]
    named: set[str]  # the columns whose single values may be shown


def prepare(table: Table, spec: Spec, named: set[str] | None = None) -> Iterator[Dataset]:
    """The dataset of the main response, then one for each --also.

    `named` are the columns whose single values may be shown, if not all that the spec names.
    """
    table = with_joined_clock(table)
    products = typed_products(table, spec.x)
    plain = [text for text in spec.x if text not in products]
    amounts = (spec.exposure, spec.trials, spec.count, spec.weight, spec.event)
    asked = [*plain, *(text for text in (spec.y, *spec.also, *amounts) if text is not None)]
    reused = [
        text
        for text, term in products.items()
        if term.name != text.strip() and _is_used(term.name, spec)
    ]
    table, names = _with_derived(table, [*asked, *reused], spec)
    table = latest(subset(table, spec), spec)

    def column(text: str) -> Column:
        return find_column(table, names.get(text, text))

    exposure, trials, count, weight, event, cluster = (
        None if text is None else column(text) for text in (*amounts, spec.cluster)
    )
    sampling = Sampling(
        exposure, trials, count, weight, event, cluster, tuple(map(column, spec.within))
    )
    predictors = list({found.name: found for found in map(column, plain)}.values())
    response, choice, responses = (
        choose_response(_choosable(table, spec, sampling), predictors)
        if spec.y is None
        else (column(spec.y), None, 1)
    )
    requirements.require_variation(response, sampling.size is not None)
    terms = _terms(spec, products, predictors, column)
    predictors = [x for x in predictors if TypedTerm(x.name, (x.name,)) in terms]
    groupings = [_grouping(table, text) for text in dict.fromkeys(spec.by)]
    shown = [*map(column, (*asked, *filter(None, [spec.time]))), *sum(groupings, ())]
    if named is None:
        named = {name for one in shown for name in (one.name, *one.sources)}
    request = _Request(table, spec, predictors, terms, named)
    main = _dataset(request, response, sampling, groupings)
    yield replace(main, chose_response=choice, searched=responses)
    # What the main response is counted over, or ended by, says nothing of another.
    shared = replace(sampling, exposure=None, trials=None, event=None)
    further = replace(request, spec=replace(spec, family=None))
    yield from (_dataset(further, column(text), shared, []) for text in spec.also)


def _is_used(name: str, spec: Spec) -> bool:
    """Whether another option mentions a product by the name that it was given."""
    texts = (spec.y or "", *spec.x, *spec.also, *spec.where, *spec.by, *spec.label)
    return sum(bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)) for text in texts) > 1


def _terms(
    spec: Spec,
    products: dict[str, TypedTerm],
    predictors: list[Column],
    column: Callable[[str], Column],
) -> tuple[TypedTerm, ...]:
    stored = stored_products(predictors)

    def term(text: str) -> TypedTerm:
        typed = products.get(text) or TypedTerm(column(text).name, (text,))
        names = (column(factor).name for factor in typed.factors)
        return TypedTerm(
            typed.name, tuple(part for name in names for part in stored.get(name, (name,)))
        )

    return tuple(dict.fromkeys(map(term, spec.x)))


def _choosable(table: Table, spec: Spec, sampling: Sampling[Column]) -> list[Column]:
    taken = {name for column in sampling for name in (column.name, *column.sources)}
    taken |= {find_column(table, spec.id).name} if spec.id else set()
    return [
        privacy.pooled(column)
        for column in table.columns
        if not (
            column.doubt
            or column.hidden
            or column.sources
            or column.name in taken
            or privacy.is_private(column)
        )
    ]


def _with_derived(table: Table, expressions: list[str], spec: Spec) -> tuple[Table, dict[str, str]]:
    """Add each computed column, so that later expressions, --where and --by can name it."""
    names = {}
    # Named ones go first: -x may use a column that -y or --also defines.
    for text in sorted(dict.fromkeys(expressions), key=lambda t: not re.search(r"\w\s*=[^=]", t)):
        column = evaluate(table, text, spec)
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


def _dataset(
    request: _Request,
    response: Column,
    sampling: Sampling[Column],
    groupings: list[tuple[Column, ...]],
) -> Dataset:
    table, spec, predictors = request.table, request.spec, request.predictors
    if any(predictor.name == response.name for predictor in predictors):
        raise InputError(
            f"'{response.name}' is both the response and a predictor. Change -x or -y."
        )
    require_sound_amounts(sampling, response, table.places.of_rows(table.lines))
    time = None if spec.time is None else find_column(table, spec.time)
    shown = [response, *predictors, *sum(groupings, ()), *filter(None, [time])]
    rows, incomplete = complete_rows(
        table, [*shown, *sampling], list(sampling.amounts.values()), request.named
    )
    used, copies = len(table.lines if rows is None else rows), None
    if sampling.count is not None and used:
        rows = np.arange(used) if rows is None else rows
        places, copies = repeated(sampling.count.values[rows], len(table.columns))
        rows = rows[places]
    lines = table.lines if rows is None else table.lines[rows]
    if len(lines) < (fewest := _FEWEST_ROWS - (sampling.size is not None)):
        why = "".join(f" In {len(part.lines):,}, {part.reason}." for part in incomplete)
        why += " If they are totals, give the count as -y and what it is out of as --trials." * (
            used == 2
        )
        raise InputError(
            f"Too few rows: {used} of {len(table.lines):,} can be used, and a fit needs at "
            f"least {fewest}.{why} Add rows, or choose other columns."
        )

    labels = kept_apart(table.columns, _labels(table, spec))
    unpooled = with_plain_names(
        {
            c.name: Variable.of(c, rows, labels, c.name in request.named)
            for c in table.columns
            if not c.hidden
        },
        labels,
    )
    for name, year in list(unpooled.items()):
        if clocks.is_year(year) and not (time and time.name == name):
            unpooled[name] = replace(year, trait=clocks.is_trait(year, list(unpooled.values())))
    row_names = None if spec.id is None else unpooled[find_column(table, spec.id).name]
    modelled = {column.name for column in shown}
    variables = {
        name: column if column.named else privacy.pooled(column)
        for name, column in unpooled.items()
        if column.named
        or name in modelled
        or not (column is row_names or privacy.is_private(column))
    }
    y, xs = variables[response.name], tuple(variables[x.name] for x in predictors)
    drawn = sampling.each(lambda column: unpooled[column.name])
    loss = requirements.loss_of_rows(predictors, used, len(table.lines))
    with requirements.blaming(loss):
        requirements.require_variation(y, sampling.size is not None)
        for x in xs:
            requirements.require_variation(x)
    for x in xs[:1]:
        requirements.require_powers_in_range(x, spec.degree)
    # In a difference in differences, the groups take up the two parts and leave their product.
    multiplied = {
        name for term in request.terms if len(set(term.factors)) > 1 for name in term.factors
    }
    free: list[Column] = [x for x in xs if x.name not in multiplied]
    require_groups(drawn, free if drawn.size else [y, *free])
    return Dataset(
        table=table,
        lines=lines,
        rows_used=used,
        left_out=(*table.left_out, *incomplete),
        response=requirements.as_response(y, spec, drawn, table.places.of_rows(lines)),
        predictors=xs,
        terms=request.terms,
        sampling=drawn,
        cases_each=copies,
        loss_of_rows=loss,
        columns=tuple(variables.values()),
        unpooled=tuple(unpooled.values()),
        row_names=row_names,
        groupings=tuple(tuple(Variable.of(c, rows, labels, True) for c in by) for by in groupings),
        time=clocks.in_order_of_appearance(variables[time.name])
        if time
        else _only_clock(list(variables.values()), xs),
    )


def _labels(table: Table, spec: Spec) -> dict[str, str]:
    pairs = (text.split("=", 1) for text in spec.label)
    captions = {c.name: c.caption for c in table.columns if c.caption and not c.sources}
    return captions | {find_column(table, name.strip()).name: text.strip() for name, text in pairs}


def _only_clock(columns: list[Variable], predictors: tuple[Variable, ...]) -> Variable | None:
    for joined in filter(is_joined, columns):
        # A year that is itself a predictor stays the clock.
        if not joined.trait and joined.present.all() and not clocks.candidates(predictors):
            return joined
    found = clocks.candidates([c for c in columns if not (c.doubt or c.sources or c.trait)])
    if len(found) > 1:
        found = clocks.candidates([x for x in predictors if not x.trait])
    if len(found) == 1 and found[0].present.mean() >= 1 - _MOST_UNDATED:
        return found[0]
    return None
