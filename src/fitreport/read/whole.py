"""A table with none of its rows or cells left behind, for giving it back with scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fitreport.numerics.arrays import Mask
from fitreport.read.layout import Untyped
from fitreport.read.located import Located, guarded, locate
from fitreport.read.names import match_column
from fitreport.read.sources.parts import Data
from fitreport.read.table import Table
from fitreport.spec import Spec


@dataclass(frozen=True, eq=False)
class Whole:
    """A table with every row that was located, beside its columns as they are written."""

    table: Table
    untyped: list[Untyped]
    totals: Mask
    _located: Located

    @classmethod
    def of(cls, located: Located, spec: Spec) -> "Whole":
        layout = located.layout
        with guarded():
            columns, _, totals, _ = located.typed(spec, set())
        table = Table(
            located.name, located.sha256, tuple(columns), layout.lines, tuple(layout.left_out)
        )
        return cls(replace(table, places=located.places), layout.columns, totals, located)

    def typed_again(self, spec: Spec) -> "Whole":
        labels = tuple(column.name for column in self.table.columns if column.kind == "category")
        return Whole.of(self._located, replace(spec, categorical=labels))


def load_whole(data: "Data", spec: Spec, labels: Sequence[str]) -> Whole:
    """`labels` name the columns that hold categories, if the table has them."""
    with guarded():
        located = locate(data, spec)
    heads = [untyped.column for untyped in located.layout.columns]
    present = (name for name in labels if match_column(heads, name))
    return Whole.of(located, replace(spec, categorical=(*spec.categorical, *present)))
