"""From the text of an expression to a syntax tree whose names are columns. Nothing is run."""

import ast
import re
import warnings
from dataclasses import dataclass

from fitreport.errors import InputError
from fitreport.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from fitreport.read.table import Table
from fitreport.read.wording import quoted

ALLOWED = (
    "Use columns, numbers, + - * / ^, comparisons, and, or, not, in, log, log10, sqrt, exp, abs, "
    "quarter, month, weekday and lag, with backticks around awkward names, as in "
    "`Sales (EUR)` / 1000."
)

_NAMED = re.compile(r"\s*(?:`([^`]+)`\s*|([^=<>!`'\"]+))=(?!=)(.*)", re.DOTALL)
_TOKEN = re.compile(
    r"""`(?P<name>[^`]*)`|(?P<text>'[^']*'|"[^"]*"|‘[^’]*’|“[^”]*”)"""
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<word>[^\W\d][\w.]*)|\S"
)
_WORDS = ("and", "or", "not", "in")
_CONSTANTS = {"true": "True", "false": "False"}
_SIGNS = {"^": "**", "−": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}


@dataclass(frozen=True)
class Formula:
    text: str
    tree: ast.expr
    names: dict[str, str]  # what each name in the tree was typed as


def split_name(text: str) -> tuple[str, str]:
    """The NAME in front, or nothing, and the rest."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise InputError(
            f"The expression {quoted(text)} is longer than the limit of "
            f"{MAX_EXPRESSION_LENGTH:,} characters. Compute it as a column of the table."
        )
    match = _NAMED.fullmatch(text)
    return ((match[1] or match[2]).strip(), match[3].strip()) if match else ("", text.strip())


def parse(table: Table, text: str) -> Formula:
    """Column names are swapped for plain ones first, so that `class` or a.b can be columns."""
    headers = {column.name for column in table.columns}
    names: dict[str, str] = {}

    def as_python(token: re.Match[str]) -> str:
        typed = token[0]
        if token["text"]:
            return repr(typed[1:-1])
        if re.fullmatch(r"\d{16,}(?<!000)", typed):
            return repr(typed)  # an identifier, whose last digits a number would lose
        if token["number"]:
            return f" {min(float(typed), 1.7e308)!r} "
        if token["word"] and (typed in _WORDS or typed not in headers):
            if typed.lower() in _WORDS:
                return typed.lower()
            if typed.lower() in _CONSTANTS:
                return _CONSTANTS[typed.lower()]
        if token["word"] or token["name"] is not None:
            stand_in = f"name_{len(names)}"
            names[stand_in] = token["word"] or token["name"]
            return f" {stand_in} "
        # Python would take the rest for a comment, and compute something else than was typed.
        return "?" if typed == "#" else _SIGNS.get(typed, typed)

    source = " ".join(_TOKEN.sub(as_python, text).splitlines()).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError):
        raise not_allowed(text) from None
    except (RecursionError, MemoryError):
        raise _too_deep(text) from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_EXPRESSION_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise _too_deep(text)
    return Formula(text, tree, names)


def not_allowed(text: str) -> InputError:
    hint = " To compare, write ==." if re.search(r"(?<![=<>!])=(?!=)", text) else ""
    hint += " lag() takes a column and how many periods back, as in lag(ads, 1)." * ("lag(" in text)
    return InputError(f"The expression {quoted(text)} is not allowed.{hint} {ALLOWED}")


def _too_deep(text: str) -> InputError:
    return InputError(
        f"The expression {quoted(text)} nests more than {MAX_EXPRESSION_DEPTH} steps. "
        "Compute it as a column of the table."
    )
