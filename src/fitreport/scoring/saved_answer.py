"""Opening a report's answer, and scoring a table from wherever it lives."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from fitreport.errors import InputError
from fitreport.read.names import match_column
from fitreport.read.whole import Whole, load_whole
from fitreport.scoring.inputs import Remark
from fitreport.scoring.saving import opened
from fitreport.scoring.scorer import Scorer, Scores
from fitreport.scoring.tables import as_frame, score_columns
from fitreport.spec import OPTIONS, Spec

if TYPE_CHECKING:
    import pandas as pd

    from fitreport.read.sources.parts import Data

_FOR_A_DOUBT = ("decimal", "date_order", "elapsed")  # the first table's, if this one does not say


class SavedAnswer:
    """The answer of a report, without its rows."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    def predict(self, table: "Data", **options: object) -> "pd.DataFrame":
        """`predicted`, `low`, `high`, `residual` and `note`, with a DataFrame's own index.

        Keywords are the options that say how to read a file.
        """
        scores = scored(self.scorer, table, options)[1]
        return as_frame(pa.table(score_columns(scores)), getattr(table, "index", None))

    def __repr__(self) -> str:
        return f"<SavedAnswer from {', '.join(field.name for field in self.scorer.read)}>"


def load_answer(path: str | os.PathLike[str]) -> SavedAnswer:
    """The answer in a report's JSON file. Raises InputError if it holds none."""
    try:
        results = json.loads(Path(path).read_bytes())
        if results["schema"] and results["model"] and "scoring" not in results:
            raise InputError(
                f"'{path}' is from an earlier fitreport, and holds no model to predict with. Make "
                "the report again."
            )
        scorer = opened(results["scoring"])
        if not isinstance(scorer, Scorer):
            raise TypeError
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror or error}.") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError(
            f"'{path}' is not the JSON file of a report, or is damaged or from a later fitreport. "
            "Give the NAME.json that fitreport wrote."
        ) from None
    return SavedAnswer(scorer)


def scored(scorer: Scorer, data: "Data", options: Mapping[str, object]) -> tuple[Whole, Scores]:
    if other := [key for key in options if key in OPTIONS and OPTIONS[key].group != "Reading"]:
        raise InputError(f"'{other[0]}' shapes a report, and has no part in predicting.")
    spec, saved = Spec.of(options), Spec.of(scorer.options)
    spec = replace(spec, missing=(*spec.missing, *saved.missing), codes=spec.codes or saved.codes)
    fields = [f for f in (*scorer.fields, *scorer.response, *scorer.size) if not f.formula]
    labels = [field.name for field in fields if field.kind == "category"]
    whole = load_whole(data, spec, labels)
    found = (match_column(whole.table.columns, field.name) for field in fields)
    settled = {key: getattr(spec, key) or getattr(saved, key) for key in _FOR_A_DOUBT}
    if any(column and column.doubt for column in found) and any(settled.values()):
        whole = whole.typed_again(replace(spec, **settled))
    return whole, scorer.score(
        whole.table, known=[Remark(whole.totals, "a total or average row", True)]
    )
