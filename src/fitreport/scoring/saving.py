"""A scorer to plain JSON values and back. The names here are a stored format: never change one."""

import math
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from fitreport.model import families, terms
from fitreport.model.design import Design
from fitreport.model.pieces import Pieces
from fitreport.model.predict import Covariance, Model
from fitreport.model.ranges import CountedRange, MeasuredRange
from fitreport.numerics.spread import SpreadCurve
from fitreport.scoring.forecast import Clock, Forecast
from fitreport.scoring.inputs import Field, Input, Rest
from fitreport.scoring.scorer import Scorer
from fitreport.scoring.track_record import TrackRecord

_TYPES: dict[str, type] = {
    "scorer": Scorer,
    "track record": TrackRecord,
    "field": Field,
    "input": Input,
    "rest": Rest,
    "forecast": Forecast,
    "clock": Clock,
    "model": Model,
    "spread": Covariance,
    "design": Design,
    "polynomial": terms.Polynomial,
    "log": terms.Log,
    "spline": terms.Spline,
    "step": terms.LevelShift,
    "factor": terms.Factor,
    "product": terms.Product,
    "pieces": Pieces,
    "measured range": MeasuredRange,
    "counted range": CountedRange,
    "spread curve": SpreadCurve,
}
_NAMES = {kind: name for name, kind in _TYPES.items()}


def saved(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"type": "array", "shape": list(value.shape), **_as_text(value)}
    if isinstance(value, families.Family):
        bounds, two = saved(value.bounds), value.two_outcomes
        return {"type": "family", "key": value.key, "bounds": bounds, "two_outcomes": two}
    if is_dataclass(value):
        own = {field.name: saved(getattr(value, field.name)) for field in fields(value)}
        return {"type": _NAMES[type(value)], **own}
    if isinstance(value, dict):
        return {"type": "pairs", "pairs": saved(list(value.items()))}
    if isinstance(value, tuple | list):
        return [saved(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    finite = not (isinstance(value, float) and math.isinf(value))
    return value if finite else {"type": "infinity", "sign": math.copysign(1, value)}


def _as_text(array: np.ndarray) -> dict[str, str]:
    """In one string, since a line for each number would swamp the file."""
    single = array.dtype == np.float32
    texts = (f"{v:.9g}" if single else repr(v) for v in array.ravel().tolist())
    return {"precision": "float32" if single else "float64", "numbers": " ".join(texts)}


def opened(value: Any) -> Any:
    """Raises KeyError, TypeError or ValueError for what `saved` cannot have written."""
    if isinstance(value, list):
        return tuple(map(opened, value))
    if not isinstance(value, dict):
        return value
    own = {key: opened(item) for key, item in value.items()}
    match own.pop("type"):
        case "array":
            numbers = np.array(own["numbers"].split(), float).astype(own["precision"])
            return numbers.reshape(own["shape"])
        case "family":
            return replace(families.BY_KEY[own.pop("key")], **own)
        case "pairs":
            return dict(own["pairs"])
        case "infinity":
            return own["sign"] * math.inf
        case name:
            return _TYPES[name](**own)
