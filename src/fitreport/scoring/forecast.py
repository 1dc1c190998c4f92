"""Predictions for the times after a series ends."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Forecast:
    column: str
