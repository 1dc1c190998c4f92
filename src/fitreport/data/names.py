"""Giving columns unique names, and finding them by what users type."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from fitreport.data.table import Column, Table
from fitreport.data.wording import listed
from fitreport.errors import InputError, did_you_mean

_UNIT_IN_HEADER = re.compile(r"\s[(\[]([^()\[\]]{1,12})[)\]]$")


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
    for spelling in (str, _without_case_or_spaces, _without_underscores):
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
    return None


def no_such_column(columns: Sequence[Column], name: str) -> InputError:
    names = [column.name for column in columns]
    message = f"There is no column '{name}'.{did_you_mean(name, names)}"
    message += f" The columns are {listed(names, limit=12)}."
    if all(re.fullmatch(r"column_\d+", known) for known in names):
        message += " No header was found; if there is one, give its line with --header-row."
    return InputError(message)


def unique_names(headers: Sequence[str], groups: Sequence[str]) -> list[tuple[str, str]]:
    """Each column's name, and the header that it shares with another column, if any.

    Twins are told apart by the label above them where that suffices, and else by a number.
    """
    uses = Counter(headers)
    pairs = Counter(zip(headers, groups, strict=True))
    taken = set(headers)
    numbers: Counter[str] = Counter()
    names = []
    for header, group in zip(headers, groups, strict=True):
        if uses[header] == 1:
            names.append((header, ""))
            continue
        name = f"{group} {header}" if group and pairs[header, group] == 1 else header
        while name in taken:
            numbers[header] += 1
            name = f"{header}_{numbers[header]}"
        taken.add(name)
        names.append((name, header))
    return names


def unit_in_header(header: str) -> str:
    """EUR from "Price (EUR)"; nothing from "Price (2020)" or "CO(GT)"."""
    match = _UNIT_IN_HEADER.search(header)
    return match[1].strip() if match and not match[1].isdigit() else ""


def _without_case_or_spaces(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _without_underscores(name: str) -> str:
    return _without_case_or_spaces(name).replace("_", "")
