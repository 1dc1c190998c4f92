"""The columns that --exclude takes out of a table.

A report must not name them, so its command gives their places instead: #3, or #3-7.
"""

import fnmatch
import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from fitreport.errors import InputError, did_you_mean
from fitreport.read.names import match_column
from fitreport.read.table import Column
from fitreport.read.uses import named_by_options
from fitreport.read.wording import listed
from fitreport.spec import Spec, flag

_PLACES = re.compile(r"#([0-9]{1,9})(?:-([0-9]{1,9}))?")


def excluded_names(columns: Sequence[Column], spec: Spec) -> set[str]:
    if not spec.exclude:
        return set()
    matches = {pattern: _matching(columns, pattern) for pattern in spec.exclude}
    excluded = set[str]().union(*matches.values())
    kept = [column.name for column in columns if column.name not in excluded]
    if not kept:
        raise InputError("--exclude leaves no column. Exclude fewer.")
    for pattern, names in matches.items():
        if not names:
            raise InputError(
                f"--exclude '{pattern}' matches no column.{did_you_mean(pattern, kept)} "
                f"The columns are {listed(kept, limit=12)}."
            )
    for key, name, _ in named_by_options(columns, spec):
        if (column := match_column(columns, name)) and column.name in excluded:
            raise InputError(
                f"{flag(key)} names '{name}', which --exclude takes out of the table. "
                "Change one of the two."
            )
    return excluded


def excluded_places(columns: Sequence[Column], excluded: set[str]) -> tuple[str, ...]:
    """Values of --exclude that take out the same columns without naming them."""
    runs = groupby(enumerate(columns, 1), lambda item: item[1].name in excluded)
    places = ([place for place, _ in run] for is_excluded, run in runs if is_excluded)
    return tuple(f"#{run[0]}-{run[-1]}" if run[1:] else f"#{run[0]}" for run in places)


def _matching(columns: Sequence[Column], pattern: str) -> set[str]:
    names = {c.name for c in columns if pattern and pattern in (c.name, c.shared_name)}
    if places := _PLACES.fullmatch(pattern):
        first, last = int(places[1]), int(places[2] or places[1])
        return names | {c.name for at, c in enumerate(columns, 1) if first <= at <= last}
    if "*" in pattern or not names:
        wanted = re.sub(r"[\[?]", r"[\g<0>]", _folded(pattern))  # only * is special
        names = {
            column.name
            for column in columns
            for label in filter(None, (column.name, column.shared_name))
            if fnmatch.fnmatchcase(_folded(label), wanted)
        }
    if not names and (column := match_column(columns, pattern)):
        return {column.name}
    return names


def _folded(name: str) -> str:
    """Underscores stay as spaces, so that *_id does not match "paid"."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).replace("_", " ")
