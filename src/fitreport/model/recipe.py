"""What to fit. Every other model of a report is an edit of the one that was typed."""

from dataclasses import dataclass, field

from fitreport.model.design import Design
from fitreport.model.errors import Errors, Independent
from fitreport.model.families import Family


@dataclass(frozen=True)
class Recipe:
    """Columns go by their names in a Frame."""

    response: str
    family: Family
    design: Design
    size: str | None = None  # trials or exposure: the model is of the response per unit of it
    weight: str | None = None
    copies: str | None = None  # how many identical cases each row is
    event: str | None = None  # 1 where the response, a duration, is finished
    within: tuple[str, ...] = ()
    chosen_shapes: tuple[str, ...] = ()  # the columns whose curve was picked from several
    errors: Errors = field(default_factory=Independent)
