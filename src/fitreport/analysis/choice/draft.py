"""A model on its way to being the answer, and the evidence that it is edited on."""

from dataclasses import dataclass, replace

import numpy as np

from fitreport.analysis.choice.reasons import (
    Grouped,
    Reason,
)
from fitreport.analysis.groups.grouping import Grouping
from fitreport.analysis.typed import own_term, product
from fitreport.analysis.unused.omitted import Omitted
from fitreport.checks.diagnosis import Diagnosis
from fitreport.checks.verdict import FEWEST_DF
from fitreport.columns.dataset import Dataset
from fitreport.columns.privacy import MISSING_LEVEL
from fitreport.columns.variable import Variable
from fitreport.model.errors import Clustered
from fitreport.model.fitted import Fitted, fit

_MOST_LEVELS_AS_TERMS = 12
_MOST_CELLS = 60_000_000


@dataclass(frozen=True, eq=False)
class Draft:
    data: Dataset
    fitted: Fitted  # on every row
    reasons: tuple[Reason, ...] = ()

    def edited(self, reason: Reason, **changes: object) -> "Draft":
        return Draft(self.data, self.fitted.edited(**changes), (*self.reasons, reason))

    def grouped(self, reason: Grouped) -> "Draft | None":
        """With the groups in the model; None if it cannot then be fitted as usual."""
        data, recipe, column = self.data, self.fitted.recipe, _with_gaps_as_a_level(reason.column)
        design, within, frame = recipe.design, recipe.within, self.fitted.frame
        if column.name in design.own:
            column = data.modelled[column.name]
        elif (
            len(column.levels) > _MOST_LEVELS_AS_TERMS
            and design.intercept
            and reason.why != "slopes"
        ):
            within, frame = (*within, column.name), frame.with_column(column.name, column.values)
            data = replace(
                data, sampling=replace(data.sampling, within=(*data.sampling.within, column))
            )
        else:
            design, frame = (
                design.plus(own_term(column)),
                frame.with_column(column.name, column.values),
            )
            data = replace(data, added=(*data.added, column))
        if reason.why == "slopes":
            design = design.plus(product(f"{data.focus.name}*{column.name}", [data.focus, column]))
        edited = replace(recipe, design=design, within=within)
        if edited == recipe or data.n * len(design.names) > _MOST_CELLS:
            return None
        if isinstance(recipe.errors, Clustered) and recipe.errors.column in design.own:
            edited = replace(edited, errors=replace(recipe.errors, own_terms=True))
        fitted = fit(edited, frame)
        if fitted.fit.df < FEWEST_DF or fitted.unknowable[design.first(data.focus.name)].any():
            return None
        return Draft(data, fitted, (*self.reasons, replace(reason, column=column)))


def _with_gaps_as_a_level(column: Variable) -> Variable:
    if column.present.all():
        return column
    values = np.where(column.present, column.values, len(column.levels))
    return replace(column, values=values, levels=(*column.levels, MISSING_LEVEL))


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was found out about the typed model."""

    diagnosis: Diagnosis
    trial: Fitted
    line_is_beaten: bool
    groupings: tuple[Grouping, ...] = ()
    omitted: tuple[Omitted, ...] = ()
