"""The error that users can put right, and help for wording it."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The request or the data cannot be used. The message names the cause and the remedy."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence, with a space in front, that suggests the nearest name; empty if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(typed.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
