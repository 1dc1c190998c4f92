"""How the rows were collected, judged with a few leading columns in place of typed predictors."""

from collections.abc import Callable, Sequence

import numpy as np

from fitreport.analysis.collection import AT_A_ROW, recognise
from fitreport.analysis.collection.codes import codes
from fitreport.analysis.collection.reading import Assumed, Doubt, Hint, Reading, Seen
from fitreport.analysis.collection.sequence import Sequence as RowOrder
from fitreport.analysis.collection.sequence import in_sequence
from fitreport.analysis.collection.units import units
from fitreport.analysis.collection.weights import weights
from fitreport.analysis.drivers.selection import Start
from fitreport.columns import clocks, roles
from fitreport.columns.variable import Variable
from fitreport.numerics.absorb import is_nested
from fitreport.numerics.arrays import dense_codes

_MOST_TERMS = 60
_EVEN = 0.6
_MANY_UNITS = 20
_MOST_CELLS = 10_000_000
_IN_FILE_ORDER = (
    "Neighbouring rows resemble one another. If they are a series in time, the intervals are too "
    "narrow: add its dates as a column."
)

Found = tuple[Reading, tuple[Seen, ...]]  # without predictors


def what_a_row_is(asked: Reading, start: Start) -> Found:
    """A count, a size or a flag is usually the strongest column, or else not the strongest."""
    ranked, hints = _usable(asked, start.ranked), tuple[Seen, ...]()
    for columns in (ranked[1:5], ranked[:1]):
        reading = columns and asked.with_options(x=_typed(asked, columns))
        found, seen = recognise(reading, AT_A_ROW) if reading else (asked, ())
        # A size that may be an exposure is allowed for anyway, as one of the drivers.
        doubts = (
            s for s in seen if isinstance(s, Doubt) and not s.readings[-1][1].data.sampling.size
        )
        hints = hints or tuple(
            Hint(f"The answer depends on {s.question}. {s.advice}") for s in doubts
        )
        if seen and found is not reading and (bare := found.with_options(x=())):
            return bare, tuple(Assumed(bare, s.sentence) for s in seen if isinstance(s, Assumed))
    return asked, hints


def numbered_series(asked: Reading, start: Start) -> Found:
    """The numbers of a panel's series are their names."""
    series = asked.data.series
    if series is None or series.categorical or series.name not in {f.name for f in start.features}:
        return asked, ()
    return asked.with_groups({series.name}, x=()) or asked, ()


def how_rows_relate(asked: Reading, start: Start) -> Found:
    trial = start.trial
    leading = sorted(trial.blocks, key=lambda block: -trial.reach([block]))
    columns = _usable(asked, [block.columns[0] for block in leading] or start.ranked[:1])
    # As a predictor, a number that names units could not be seen to do so.
    columns = [column for column in columns if not _numbers_many_units(column)] or columns
    reading = columns and asked.with_options(x=_typed(asked, columns))
    if not reading:
        return asked, ()

    def unnamed_units(one: Reading) -> Seen | None:
        """Groups that are among the candidates are allowed for by their own shrunk levels."""
        seen = units(one)
        if isinstance(seen, Doubt):  # between and within the units: the first keeps every column
            sentence = "Rows of the same unit resemble one another, which the intervals allow for."
            seen = Assumed(seen.readings[0][1], sentence)
        if not isinstance(seen, Assumed):
            return None
        drawn = seen.reading.data.sampling
        names = {column.name for column in (drawn.cluster, *drawn.within[:1]) if column}
        own = (feature for feature in start.features if feature.name in names)
        return seen if all(_may_name_units(feature, start) for feature in own) else None

    looks: tuple[Callable[[Reading], Seen | None], ...] = (codes, unnamed_units, weights, _in_time)
    found, seen = recognise(reading, looks)
    bare = asked if found is reading else found.with_options(x=())
    if bare is None:
        return asked, ()
    return bare, tuple(
        Assumed(bare, s.sentence) if isinstance(s, Assumed) else Hint(s.sentence)
        for s in seen
        if not isinstance(s, Doubt)
    )


def _may_name_units(number: Variable, start: Start) -> bool:
    """Its values have about as many rows each, or another column never varies within them."""
    if not roles.is_whole(number):
        return False
    groups = dense_codes(number.values)
    sizes, others = np.bincount(groups), (f for f in start.features if f is not number)
    even = sizes.std() < _EVEN * sizes.mean()
    return bool(even) or any(is_nested(groups, other.values) for other in others)


def _numbers_many_units(column: Variable) -> bool:
    if not roles.is_whole(column) or clocks.is_year(column):
        return False
    sizes = np.bincount(dense_codes(column.values))
    return bool(len(sizes) >= _MANY_UNITS and sizes[0] > 1 and not np.ptp(sizes))


def _in_time(reading: Reading) -> Seen | None:
    """The file's own order earns only a caution, since the result must not depend on it."""
    seen = in_sequence(reading)
    return Hint(_IN_FILE_ORDER) if seen and RowOrder.of(reading.data).column is None else seen


def _usable(asked: Reading, features: Sequence[Variable]) -> list[Variable]:
    """Those that can be typed as they are, without costing a row."""
    whole = {column.name for column in asked.data.columns if column.present.all()}
    return [feature for feature in features if feature.name in whole]


def _typed(asked: Reading, columns: Sequence[Variable]) -> tuple[str, ...]:
    room, names = min(_MOST_TERMS, asked.data.n // 8, _MOST_CELLS // asked.data.n), list[str]()
    for column in columns:
        if (width := max(len(column.levels) - 1, 1)) <= room or not names:
            names.append(column.name)
            room -= width
    return tuple(names)
