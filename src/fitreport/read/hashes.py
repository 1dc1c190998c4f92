"""A number for each row that depends on its values, and not on where it stands."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fitreport.read.table import Column

Hashes = NDArray[np.uint64]

_ODD = np.uint64(0x9E3779B97F4A7C15)


def _mixed(keys: Hashes) -> Hashes:
    keys = (keys ^ (keys >> np.uint64(32))) * _ODD
    return keys ^ (keys >> np.uint64(29))


def hashed(columns: Sequence[Column]) -> Hashes:
    keys = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        if column.kind == "category":
            texts = [zlib.crc32(level.encode(errors="replace")) for level in (*column.levels, "")]
            keys += np.array(texts, np.uint64)[column.values]
        else:
            keys += (np.nan_to_num(column.values) + 0.0).view(np.uint64)
        keys = _mixed(keys)
    return _mixed(keys)


def told_apart(keys: Hashes) -> Hashes:
    """Equal rows are numbered, so that each has a hash of its own."""
    order = np.argsort(keys, kind="stable")
    ordered, places = keys[order], np.arange(len(keys))
    first = np.maximum.accumulate(places * np.r_[True, ordered[1:] != ordered[:-1]])
    numbered = keys.copy()
    numbered[order] += (places - first).astype(np.uint64) * _ODD
    return _mixed(_mixed(numbered))


def among(keys: Hashes, wanted: Hashes) -> NDArray[np.bool_]:
    return np.isin(keys, wanted, kind="sort")  # numpy 2.0's other method overflows on 64-bit keys
