"""One way to read a table, and what a look at its structure can conclude."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fitreport.analysis import effects
from fitreport.analysis.typed import typed_model
from fitreport.checks.diagnosis import Diagnosis, diagnose
from fitreport.columns.dataset import Dataset
from fitreport.columns.prepare import prepare
from fitreport.columns.variable import as_groups, as_units
from fitreport.errors import InputError
from fitreport.model.effects import Effect
from fitreport.model.fitted import Fitted
from fitreport.numerics.inference import verdict_level
from fitreport.read.table import Table
from fitreport.spec import Spec


@dataclass(frozen=True, eq=False)
class Reading:
    table: Table  # as it was read
    spec: Spec
    data: Dataset
    fitted: Fitted

    @classmethod
    def of(cls, table: Table, spec: Spec, data: Dataset) -> "Reading":
        return cls(table, spec, data, typed_model(data, spec))

    def with_options(self, **options: Any) -> "Reading | None":
        """As if these had been typed too, but revealing no more. None if the data refuse them."""
        data = self.data
        chosen: dict[str, Any] = {
            "y": self.spec.y or data.response.name,
            "x": self.predictors,
        }
        spec = replace(self.spec, **chosen | options)
        named = {column.name for column in data.unpooled if column.named}
        units, table = {options.get("cluster"), *options.get("within", ())}, self.table
        columns = (as_units(c, table.lines) if c.name in units else c for c in table.columns)
        table = replace(table, columns=tuple(columns))
        try:
            found = next(prepare(table, spec, named))
            found = replace(
                found,
                chose_response=data.chose_response,
                searched=data.searched,
            )
            return Reading.of(table, spec, found)
        except InputError:
            return None

    def with_groups(self, names: set[str], **options: Any) -> "Reading | None":
        """The same, with the numbers in these columns taken as names of groups."""
        columns = tuple(as_groups(c) if c.name in names else c for c in self.table.columns)
        return replace(self, table=replace(self.table, columns=columns)).with_options(**options)

    @property
    def predictors(self) -> tuple[str, ...]:
        """As they would be typed."""
        return self.spec.x or tuple(x.name for x in self.data.predictors)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnose(self.data, self.fitted, self.spec.confidence)

    @cached_property
    def effect(self) -> Effect:
        """The first predictor's, with the errors that the residuals call for."""
        reference = effects.references(self.data, self.spec.reference).get(self.data.focus.name)
        fitted = self.fitted if self.data.sampling.cluster else self.diagnosis.fitted
        return effects.effect_of(fitted, self.data.focus, self.spec.confidence, reference)[1]

    @property
    def clear(self) -> bool:
        return effects.after_search(self.effect.p, self.data, self.fitted) < verdict_level(
            self.spec.confidence
        )

    def disagrees_with(self, other: "Reading") -> bool:
        """On whether the first predictor has an effect, or on its direction."""
        pairs = zip(self.effect.comparisons, other.effect.comparisons, strict=False)
        way = sum(
            a.linear.value * b.linear.value / (a.linear.se * b.linear.se or 1) for a, b in pairs
        )
        return self.clear != other.clear or (self.clear and way < 0)


@dataclass(frozen=True, eq=False)
class Assumed:
    """The answer follows this reading."""

    reading: Reading
    sentence: str  # what was seen and what was done about it
    otherwise: tuple[str, Reading] | None = None  # an opening, and a reading that disagrees


@dataclass(frozen=True, eq=False)
class Doubt:
    """Plausible readings disagree, so page one gives each and claims none."""

    question: str  # follows "depends on": "whether status marks finished durations"
    readings: tuple[tuple[str, Reading], ...]  # each with an opening: "If it does"
    advice: str  # what to type


@dataclass(frozen=True, eq=False)
class Hint:
    """The answer stands, with a caution."""

    sentence: str
    otherwise: tuple[str, Reading] | None = None


Seen = Assumed | Doubt | Hint
