"""How much room text takes, for formats that cannot size their own columns."""

import unicodedata


def digits_wide(text: str) -> int:
    """Roughly, in the widths of a digit."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
