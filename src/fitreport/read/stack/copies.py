"""Rows that a stack has twice: in a second download, or in exports whose periods overlap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fitreport.numerics.arrays import Mask
from fitreport.read.cells import Rows
from fitreport.read.hashes import Hashes, among, hashed
from fitreport.read.stack.stack import Stack
from fitreport.read.table import Column
from fitreport.read.wording import quoted

_NO_ACCIDENT = 10  # rows; shorter files of common rows can be equal by chance
_SHORTEST_OVERLAP = 5

Repeat = tuple[int, int, int]  # a file, how many of its first rows, and the file that has them too


def find_copies(stack: Stack, columns: Sequence[Column], totals: Mask) -> tuple[Mask, list[str]]:
    """The rows to leave out, and a caution."""
    rows = np.flatnonzero(~totals)
    keys = hashed([column for column in columns if column.name != stack.places.column])[rows]
    bounds = np.searchsorted(rows, [0, *(own.stop for own in stack.rows)])
    files = np.split(keys, bounds[1:-1])
    names = [piece.part.name for piece in stack.pieces]
    repeats = sorted([*_whole_copies(files, keys, names), *_overlaps(files, keys, bounds)])
    is_copy = np.zeros(len(totals), bool)
    for file, count, _ in repeats:
        is_copy[rows[bounds[file] :][:count]] = True
    if not repeats:
        return is_copy, []
    file, count, other = repeats[0]
    more = len({file for file, _, _ in repeats}) - 1
    caution = (
        f"{quoted(stack.places.files[file])} repeats {count:,} rows of "
        f"{quoted(stack.places.files[other])}, which were counted once."
    )
    return is_copy, [
        caution + f" So were those that {more:,} more repeat{'s' * (more == 1)}." * bool(more)
    ]


def _whole_copies(files: list[Hashes], keys: Hashes, names: list[str]) -> Iterator[Repeat]:
    equal = defaultdict(list)
    for at, own in enumerate(files):
        equal[own.tobytes()].append(at)
    for group in equal.values():
        # The copy has the longer name: "jan (1).csv".
        original, *copies = sorted(group, key=lambda at: len(names[at]))
        own = files[original]
        if (
            copies
            and len(own) > 1
            and (len(own) >= _NO_ACCIDENT or among(keys, own).sum() == len(group) * len(own))
        ):
            yield from ((copy, len(own), original) for copy in copies)


def _overlaps(files: list[Hashes], keys: Hashes, bounds: Rows) -> Iterator[Repeat]:
    """Files that start inside another, and go on like it until one of the two ends."""
    starts = {at: own[0] for at, own in enumerate(files) if len(own) >= _SHORTEST_OVERLAP}
    places = np.flatnonzero(among(keys, np.array([*starts.values()], keys.dtype)))
    for at, start in starts.items():
        found = places[keys[places] == start]
        holders = np.searchsorted(bounds, found, "right") - 1
        if not np.diff(holders).all():
            continue  # a row that recurs within a file tells no place in it
        left = bounds[holders + 1] - found
        left[(found == bounds[holders]) & (left <= len(files[at]))] = 0  # itself, or its own start
        best = int(left.argmax())
        count = min(int(left[best]), len(files[at]))
        is_same = np.array_equal(keys[found[best] :][:count], files[at][:count])
        if count >= _SHORTEST_OVERLAP and is_same:
            yield at, count, int(holders[best])
