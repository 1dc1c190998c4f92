"""Tables from rows of text, with numbers aligned on the decimal point."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from fitreport.document.blocks import Cell, TableBlock
from fitreport.text.numbers import values_in

_NUMBER = re.compile(r"[<−]?\d[\d,]*(?:\.(\d+))?%?")
_DIGIT_EMS, _POINT_EMS = 0.5, 0.25
_MOST_PADDING = 7
_LONG = 9


def table(
    title: str,
    header: Sequence[str],
    rows: Iterable[Sequence[str | Cell]],
    words: Collection[int] = (0,),
    note: str = "",
    align: bool = True,
) -> TableBlock:
    """`words` are the columns that hold text; the others hold numbers.

    Only numbers that are compared down a column gain from `align`.
    """
    columns = []
    for index, cells in enumerate(zip(*rows, strict=True)):
        if index in words:
            made = [cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in cells]
        else:
            texts = [str(cell) for cell in cells]
            made = _aligned(texts) if align else [Cell(text, "number") for text in texts]
        columns.append(list(map(_with_values, made, cells)))
    head = tuple(
        Cell(text, "" if index in words else "number") for index, text in enumerate(header)
    )
    body = tuple(zip(*columns, strict=True))
    size = sum(1 + max(len(cell.text) for cell in row) // 90 for row in body)
    return TableBlock(title, head, body, note, size > _LONG)


def _with_values(cell: Cell, given: str | Cell) -> Cell:
    return replace(cell, values=values_in(given)) if isinstance(given, str) else cell


def _aligned(texts: list[str]) -> list[Cell]:
    """With room for the digits that are not there. Spaces would make a copied number text."""
    matches = [_NUMBER.fullmatch(text) for text in texts]
    decimals = [len(match[1] or "") if match else 0 for match in matches]
    most = min(max(decimals), _MOST_PADDING)
    return [
        Cell(text, "number", _POINT_EMS * (own == 0 < most) + _DIGIT_EMS * max(most - own, 0))
        if match
        else Cell(text, "number")
        for text, match, own in zip(texts, matches, decimals, strict=True)
    ]


def shown_of(shown: int, total: int, what: str, rest: str = "") -> str:
    """A note for a table or figure that had to leave something out."""
    return f"Showing {shown:,} of {total:,} {what}{rest}." if shown < total else ""
