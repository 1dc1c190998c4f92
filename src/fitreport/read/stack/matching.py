"""Which columns of several files are the same, and whether the files belong together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fitreport.errors import InputError
from fitreport.read.layout import Layout
from fitreport.read.names import without_underscores
from fitreport.read.sources.parts import Part
from fitreport.read.wording import listed


@dataclass(frozen=True, eq=False)
class Piece:
    part: Part
    sha256: str
    layout: Layout


def matched(pieces: Sequence[Piece]) -> list[Piece]:
    """With one spelling for each column's name. A file of another kind is refused."""
    spellings: dict[str, str] = {}
    twins = {
        key
        for piece in pieces
        for key, uses in Counter(map(without_underscores, names_in(piece))).items()
        if uses > 1
    }
    renamed = []
    for piece in pieces:
        columns = []
        for untyped in piece.layout.columns:
            name, key = untyped.column.name, without_underscores(untyped.column.name)
            name = name if key in twins else spellings.setdefault(key, name)
            columns.append(replace(untyped, column=replace(untyped.column, name=name)))
        renamed.append(replace(piece, layout=replace(piece.layout, columns=columns)))
    _refuse_strangers(renamed)
    return renamed


def names_in(piece: Piece) -> list[str]:
    return [untyped.column.name for untyped in piece.layout.columns]


def _refuse_strangers(pieces: Sequence[Piece]) -> None:
    headers = [frozenset(names_in(piece)) for piece in pieces]
    rows: Counter[frozenset[str]] = Counter()
    for header, piece in zip(headers, pieces, strict=True):
        rows[header] += len(piece.layout.lines)
    files = Counter(headers)
    usual = max(files, key=lambda header: (files[header], rows[header]))
    model = pieces[headers.index(usual)]
    for header, piece in zip(headers, pieces, strict=True):
        if 2 * len(header & usual) < min(len(header), len(usual)):
            raise InputError(
                f"'{piece.part.name}' does not fit the other files. It has "
                f"{listed(names_in(piece), limit=6)}, where '{model.part.name}' has "
                f"{listed(names_in(model), limit=6)}. Correct its header, or leave it out."
            )
