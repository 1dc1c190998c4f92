"""A step that cannot apply."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Skipped:
    reason: str  # a sentence that the report shows
