"""Exit statuses, the errors that users can put right, and help for wording them."""

import difflib
from collections.abc import Iterable
from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    FAULT = 1
    UNUSABLE = 2
    UNDELIVERED = 3
    WARNED = 4
    INTERRUPTED = 130


class InputError(ValueError):
    """The request or the data cannot be used. The message names the cause and the remedy."""


class NoRows(InputError):
    """A table that is whole but has no rows, which a stack of files can do without."""


class NoPdf(InputError):
    """The PDF cannot be made, though the other files can."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence, with a space in front, that suggests the nearest name; empty if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(typed.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
