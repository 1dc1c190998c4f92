"""The colours of report.css, for the formats that have no stylesheet."""

from fitreport.document.charts.theme import INK, MUTED

__all__ = ["INK", "MUTED", "RULE", "VERDICT_COLOURS", "WARN", "WARN_WASH", "WASH", "in_full"]

RULE, WASH = "#d9dee4", "#f3f6f9"
WARN, WARN_WASH = "#a84300", "#fdf4ea"
VERDICT_COLOURS = {"pass": "#1d7548", "handled": "#1d7548", "warn": WARN}


def in_full(colour: str) -> str:
    """#aabbcc for #abc."""
    return colour if len(colour) == 7 else "#" + "".join(2 * digit for digit in colour[1:])
