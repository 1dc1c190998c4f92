"""Why the answer is not the typed model. summary/reasons.py puts each into words."""

from dataclasses import dataclass
from typing import Literal

from fitreport.columns.variable import Variable
from fitreport.model.effects import Comparison
from fitreport.model.terms import Term
from fitreport.numerics.arrays import Ints


@dataclass(frozen=True, eq=False)
class Curved:
    column: Variable
    shape: Term


@dataclass(frozen=True)
class OtherFamily:
    why: Literal["range", "counts", "fits"]


@dataclass(frozen=True, eq=False)
class Grouped:
    column: Variable
    why: Literal["reverses", "fades", "changes", "season", "slopes"]


@dataclass(frozen=True, eq=False)
class SmallGroups:
    """Too small for each to have log odds of its own."""

    column: Variable


@dataclass(frozen=True, eq=False)
class GroupsAsUnits:
    """The groups of --within are what is independent, and not their rows."""

    column: Variable


@dataclass(frozen=True, eq=False)
class WithoutOddRows:
    rows: Ints
    with_rows: Comparison | None  # the first predictor's, if they overturn it


@dataclass(frozen=True)
class Shrunk:
    """No predictor was named, so each column got the shape and weight that the rows support."""


Reason = Shrunk | Curved | OtherFamily | Grouped | SmallGroups | GroupsAsUnits | WithoutOddRows
