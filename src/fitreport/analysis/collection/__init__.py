"""How the data were collected, as far as the table shows. Each file looks for one design."""

from collections.abc import Callable

from fitreport.analysis.collection.before_after import before_and_after
from fitreport.analysis.collection.codes import codes
from fitreport.analysis.collection.counted import counted
from fitreport.analysis.collection.durations import durations
from fitreport.analysis.collection.failures import failures
from fitreport.analysis.collection.reading import Assumed, Reading, Seen
from fitreport.analysis.collection.sequence import in_sequence
from fitreport.analysis.collection.sizes import ratio, size
from fitreport.analysis.collection.units import units
from fitreport.analysis.collection.weights import weights

Looks = tuple[Callable[[Reading], Seen | None], ...]

# In order: each looks at the reading that those before it have left.
AT_A_ROW: Looks = (counted, ratio, failures, durations, size)
_LOOKS: Looks = (*AT_A_ROW, codes, units, weights, before_and_after, in_sequence)


def recognise(typed: Reading, looks: Looks = _LOOKS) -> tuple[Reading, tuple[Seen, ...]]:
    reading, seen = typed, []
    for look in () if typed.spec.as_typed else looks:
        if (found := look(reading)) is not None:
            seen.append(found)
            reading = found.reading if isinstance(found, Assumed) else reading
    return reading, tuple(seen)
