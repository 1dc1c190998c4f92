"""Files whose rows are those of another: a second download, or one table in two formats."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fitreport.numerics.arrays import Mask
from fitreport.read.stack.stack import Stack
from fitreport.read.table import Column
from fitreport.read.wording import quoted

_GLANCE = 20  # rows


def find_copies(stack: Stack, columns: Sequence[Column]) -> tuple[Mask, list[str]]:
    """Their rows, and a caution. Files of a single row can be equal by chance, and are kept."""
    data = [column.values for column in columns if column.name != stack.places.column]
    is_copy, originals = np.zeros(len(stack.layout.lines), bool), {}
    alike: dict[object, list[int]] = defaultdict(list)
    # The copy has the longer name: "jan (1).csv".
    for at in sorted(range(len(stack.rows)), key=lambda at: len(stack.pieces[at].part.name)):
        rows = stack.rows[at]
        earlier = alike[repr([values[rows][:_GLANCE].tolist() for values in data])]
        for other in earlier if rows.stop - rows.start > 1 else ():
            if all(np.array_equal(v[rows], v[stack.rows[other]], equal_nan=True) for v in data):
                is_copy[rows], originals[at] = True, other
                break
        else:
            earlier.append(at)
    if not originals:
        return is_copy, []
    copy, original = (quoted(stack.places.files[at]) for at in min(originals.items()))
    caution = f"{copy} has the same rows as {original}, so it was left out."
    return is_copy, [caution + f" In all, {len(originals):,} copies were." * (len(originals) > 1)]
