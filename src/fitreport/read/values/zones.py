"""Times with a zone: on one clock for their order and distance, and on their own for their day."""

from dataclasses import replace

import numpy as np

from fitreport.numerics.arrays import Floats
from fitreport.read.table import Column, Written


def with_zones(column: Column, zones: Floats) -> Column:
    """From local times, and how many days each is ahead of UTC, which is NaN where not stated."""
    local = column.values
    stated = np.flatnonzero(~np.isnan(local + zones))
    if not len(stated) or not (local % 1 > 0).any():
        return column  # calendar days stay whole
    zone = float(zones[stated[np.argmin(local[stated])]])
    values = local + np.nan_to_num(zone - zones)
    return replace(column, values=values, written=Written(values, local=local, zone=zone))
