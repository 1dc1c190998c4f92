"""Giving columns unique names, and finding them by what users type."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fitreport.errors import InputError, did_you_mean
from fitreport.read.table import Column, Table
from fitreport.read.units import is_unit
from fitreport.read.wording import listed

_UNIT_IN_HEADER = re.compile(r"\s[(\[]([^()\[\]]{1,12})[)\]]$")
CODE_PAGES = [f"cp{page}" for page in (1250, 1251, 1253, 1254, 1255, 1256, 1257, 874, 850, 852)]
CODE_PAGES += ["iso8859-2", "mac-roman", "gb18030", "cp932", "cp949", "big5", "euc-jp", "koi8-r"]


def find_column(table: Table, name: str) -> Column:
    """The column of that name, or else the only one that differs in just case and spacing."""
    column = match_column(table.columns, name)
    if column is None:
        raise no_such_column(table.columns, name)
    if column.doubt:
        raise InputError(column.doubt)
    return column


def match_column(columns: Sequence[Column], name: str) -> Column | None:
    """Like find_column, but None where nothing matches, and whatever doubt the column has."""
    for spelling in (str, _without_case_or_spaces, without_underscores):
        wanted = spelling(name)
        found = [
            column
            for column in columns
            if spelling(column.name) == wanted
            or (column.shared_name and spelling(column.shared_name) == wanted)
        ]
        if len(found) == 1:
            return found[0]
        if found:
            count = "Two" if len(found) == 2 else len(found)
            raise InputError(
                f"{count} columns have the same name, '{name}'. Ask for one of them as "
                f"{listed([column.name for column in found], 'or')}."
            )
    wanted = _without_case_or_spaces(name)
    found = [c for c in columns if wanted in map(_without_case_or_spaces, c.aliases)]
    return found[0] if len(found) == 1 else None


def no_such_column(columns: Sequence[Column], name: str) -> InputError:
    names = [column.name for column in columns]
    hint = encoding_hint(name, names) or did_you_mean(name, names)
    message = f"There is no column '{name}'.{hint}"
    message += f" The columns are {listed(names, limit=12)}."
    if all(re.fullmatch(r"column_\d+", known) for known in names):
        message += " No header was found; if there is one, give its line with --header-row."
    return InputError(message)


def encoding_hint(typed: str, known: Sequence[str]) -> str:
    """Advice, if what was typed is in the file but was read in the wrong encoding."""
    misread = {text.lower() for text in known[:20_000] if not text.isascii()}
    for encoding in CODE_PAGES if misread and not typed.isascii() else ():
        spellings = (typed, typed.lower(), typed.title())
        seen = (text.encode(encoding, "replace").decode("cp1252", "replace") for text in spellings)
        if any(text.lower() in misread for text in seen):
            return f" The file is not in the encoding that was assumed: try --encoding {encoding}."
    return ""


def named_columns(headers: Sequence[str], groups: Sequence[str]) -> list[Column]:
    """Columns without values yet, each with a name of its own and the unit in its header.

    Twins are told apart by the label above them where that suffices, and else by a number.
    """
    headers = [header or f"column_{number}" for number, header in enumerate(headers, 1)]
    uses = Counter(headers)
    pairs = Counter(zip(headers, groups, strict=True))
    taken = set(headers)
    numbers: Counter[str] = Counter()
    columns = []
    for header, group in zip(headers, groups, strict=True):
        name, shared = header, header if uses[header] > 1 else ""
        if shared and group and pairs[header, group] == 1:
            name = f"{group} {header}"
        while shared and name in taken:
            numbers[header] += 1
            name = f"{header}_{numbers[header]}"
        taken.add(name)
        unit = _unit_in_header(header)
        columns.append(Column(name, "number", np.empty(0), unit=unit, shared_name=shared))
    return columns


def _unit_in_header(header: str) -> str:
    """EUR from "Price (EUR)"; nothing from "Price (2020)", "Sales (US)" or "CO(GT)"."""
    match = _UNIT_IN_HEADER.search(header)
    return match[1].strip() if match and is_unit(match[1].strip()) else ""


def _without_case_or_spaces(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def without_underscores(name: str) -> str:
    return _without_case_or_spaces(name).replace("_", "")


def typed_name(column: Column) -> str:
    """The column as it is written inside an expression."""
    if column.formula and column.formula == column.name:
        return f"({column.formula})"
    plain = column.name.isidentifier() and not keyword.iskeyword(column.name)
    return column.name if plain else f"`{column.name}`"
