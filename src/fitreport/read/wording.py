"""Lists of names and lines that stay short however many there are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def quoted(text: str, limit: int = 60) -> str:
    text = " ".join(text.split())
    return f"'{text}'" if len(text) <= limit else f"'{text[: limit - 1]}…'"


def listed(names: Sequence[str], word: str = "and", limit: int = 4) -> str:
    """'a', 'b' and 3 more."""
    return joined([quoted(name) for name in names[:limit]], len(names), word)


def line_list(lines: NDArray[np.int64], limit: int = 4) -> str:
    """line 4, or lines 1–3 and 9, from ascending line numbers."""
    return ("line " if len(lines) == 1 else "lines ") + line_runs(lines, limit)


def line_runs(lines: NDArray[np.int64], limit: int) -> str:
    breaks = np.flatnonzero(np.diff(lines) > 1)
    firsts, lasts = lines[np.r_[0, breaks + 1]][:limit], lines[np.r_[breaks, -1]][:limit]
    runs = [f"{a}" if a == b else f"{a}–{b}" for a, b in zip(firsts, lasts, strict=True)]
    return joined(runs, len(runs) + int((lines > lasts[-1]).sum()), "and")


def joined(shown: Sequence[str], total: int, word: str) -> str:
    if total > len(shown):
        shown = [*shown, f"{total - len(shown):,} more"]
    return f"{', '.join(shown[:-1])} {word} {shown[-1]}" if len(shown) > 1 else "".join(shown)
