"""Predictors that are products or powers of others, and so have no effect of their own."""

import ast
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fitreport.columns.formula import Formula, parse, split_name
from fitreport.errors import InputError
from fitreport.limits import MAX_DEGREE
from fitreport.read.names import match_column
from fitreport.read.table import Column, Table

_MOST_COMPARED = 40
_GLANCE = 20


@dataclass(frozen=True)
class TypedTerm:
    name: str
    factors: tuple[str, ...]  # the predictors that it multiplies; a plain one has only itself


def typed_products(table: Table, texts: Sequence[str]) -> dict[str, TypedTerm]:
    """Those of the -x texts that multiply others of them, with those texts as their factors."""
    factors = {text: _factors(table, text) for text in texts}
    plain = {parts[0]: text for text, parts in factors.items() if len(parts) == 1}
    plain |= {split_name(text)[0]: text for text in plain.values()}
    products = {}
    for text, parts in factors.items():
        if len(parts) > 1 and set(parts) <= plain.keys():
            name, body = split_name(text)
            products[text] = TypedTerm(name or body, tuple(plain[part] for part in parts))
        elif len(parts) > 1 and any(_is_text(table, part) for part in parts):
            raise InputError(
                f"'{text}' is an interaction, so each of its parts must be a predictor too. Give "
                "each a -x of its own."
            )
    return products


def _is_text(table: Table, name: str) -> bool:
    column = next((column for column in table.columns if column.name == name), None)
    return column is not None and any(
        level not in ("False", "True") and not level.lstrip("-").replace(".", "", 1).isdigit()
        for level in column.levels
    )


def _factors(table: Table, text: str) -> list[str]:
    """What the text multiplies, each spelled in one way however it was typed."""
    for name in (text, body := split_name(text)[1]):
        if column := match_column(table.columns, name):
            return [column.name]
    try:
        formula = parse(table, body)
    except InputError:
        return [text]  # evaluating it gives the better message
    return [_spelling(table, formula, node) for node in _flattened(formula.tree)]


def _flattened(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left=left, op=ast.Mult(), right=right):
            return _flattened(left) + _flattened(right)
        case ast.BinOp(left=left, op=ast.Pow(), right=ast.Constant(value=float(power))) if (
            power in range(2, MAX_DEGREE + 1) and len(base := _flattened(left)) <= MAX_DEGREE
        ):
            return base * int(power)
    return [node]


def _spelling(table: Table, formula: Formula, node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        typed = formula.names.get(node.id, node.id)
        column = match_column(table.columns, typed)
        return column.name if column else typed
    if isinstance(node, ast.Constant):
        return repr(node.value)
    parts = (_spelling(table, formula, child) for child in ast.iter_child_nodes(node))
    return f"{type(node).__name__}({', '.join(parts)})"


def stored_products(predictors: Sequence[Column]) -> dict[str, tuple[str, ...]]:
    """The factors of columns that came already multiplied, as a column of squares does."""
    numeric = [column for column in predictors if column.kind == "number"][:_MOST_COMPARED]
    if len(numeric) < 2:
        return {}
    values = np.array([column.values for column in numeric])
    heads = values[:, np.linspace(0, values.shape[1] - 1, _GLANCE).astype(int)]
    places = range(len(numeric))
    found: dict[int, tuple[int, ...]] = {}
    options = [
        *itertools.combinations_with_replacement(places, 2),
        *((i,) * k for k in (3, 4) for i in places),
    ]
    with np.errstate(all="ignore"):
        for parts in options:
            misses = np.abs(heads - heads[list(parts)].prod(axis=0)) > 1e-9 * np.abs(heads)
            for place in np.flatnonzero(~misses.any(axis=1)).tolist():
                taken = place in found or any(place in own for own in found.values())
                if taken or place in parts or found.keys() & set(parts):
                    continue
                product = values[list(parts)].prod(axis=0)
                copy = any(np.array_equal(values[place], values[part], True) for part in parts)
                if not copy and np.allclose(values[place], product, 1e-9, 0, equal_nan=True):
                    found[place] = parts
    return {
        numeric[place].name: tuple(numeric[i].name for i in parts) for place, parts in found.items()
    }
