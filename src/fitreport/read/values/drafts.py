"""A column read as numbers or dates, before the rest of the file has had its say."""

from collections.abc import Callable
from dataclasses import dataclass

from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.table import Kind


@dataclass(frozen=True, eq=False)
class Parsed:
    kind: Kind
    values: Floats  # NaN where missing or stray
    stray: Mask
    unit: str = ""
    remarks: tuple[str, ...] = ()  # sentences for the notes, with {columns} for the names
    doubt: str = ""  # reads on from the column's name
    elapsed: bool = False
    zones: Floats | None = None  # of times: days ahead of UTC, NaN where not stated


@dataclass(frozen=True, eq=False)
class Draft:
    """A column whose values depend on a convention: the decimal mark, or day and month."""

    kind: Kind
    finish: Callable[[str], Parsed]  # given the convention, or "" if nothing settles it
    proves: str = ""  # the convention that its own cells leave no doubt about
    suggests: str = ""  # the one that its own cells make safe enough, short of proof
    usual: str = ""  # the one to assume if no other column proves any
