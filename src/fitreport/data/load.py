"""From a file or a DataFrame to a typed table."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fitreport.data.table import Column, Table
from fitreport.errors import InputError
from fitreport.spec import Spec

if TYPE_CHECKING:
    import pandas as pd


def load(source: "str | os.PathLike[str] | pd.DataFrame", spec: Spec) -> Table:
    import pandas as pd

    if isinstance(source, pd.DataFrame):
        frame, name, raw = source, "table", b""
    else:
        try:
            raw = Path(source).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from None
        frame, name = pd.read_csv(source, float_precision="round_trip"), Path(source).name
    columns = []
    for label, series in frame.items():
        if series.dtype.kind in "iuf":
            columns.append(Column(str(label), "number", series.to_numpy(float)))
        elif "date" in str(label).lower():
            days = pd.to_datetime(series).to_numpy("datetime64[s]").astype(float) / 86400
            columns.append(Column(str(label), "date", days))
        else:
            codes, levels = pd.factorize(series, sort=True)
            columns.append(Column(str(label), "category", codes, tuple(map(str, levels))))
    lines = np.arange(len(frame)) + 2
    return Table(name, hashlib.sha256(raw).hexdigest(), tuple(columns), lines)
