"""Each build tests the previous answer on the rows that are new."""

import contextlib
import json
from dataclasses import replace

import numpy as np

from fitreport.errors import InputError
from fitreport.model.errors import Clustered
from fitreport.results import Analysis, Changes
from fitreport.scoring.saving import opened, saved
from fitreport.scoring.scorer import Scorer
from fitreport.scoring.track_record import Accuracy, TrackRecord
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome


def kept_answer(analysis: Analysis) -> bytes:
    """A line of JSON, and then a hash of each row. Empty if the answer cannot be tested."""
    answer, data = analysis.findings.answer, analysis.findings.data
    fit, errors, table = answer.fitted.fit, answer.fitted.errors, data.table
    times = [c.name for c in (answer.data.time, data.time) if c and not c.formula]
    dates = [c.name for c in table.columns if c.kind == "date" and not c.doubt]
    clusters = [errors.column] if isinstance(errors, Clustered) else []
    record = TrackRecord.of(
        analysis.scorer,
        table,
        labels=[*times[:1], *([data.row_names.name] if data.row_names else [])],
        arrival=[*times, *dates, *clusters],
        leverage=fit.rank / fit.cases,
    )
    if record is None or (hashes := record.hashes(table)) is None:
        return b""
    return json.dumps(saved(record)).encode() + b"\n" + np.sort(hashes).astype("<u8").tobytes()


def tested(kept: bytes, analysis: Analysis) -> Accuracy | None:
    """None without new rows, or if the previous answer cannot be read or be used on this table."""
    head, _, hashes = kept.partition(b"\n")
    try:
        record = opened(json.loads(head))
    except (KeyError, TypeError, ValueError):
        return None
    if isinstance(record, TrackRecord) and _response(record.scorer) == _response(analysis.scorer):
        with contextlib.suppress(InputError):
            return record.on_new_rows(analysis.findings.data.table, np.frombuffer(hashes, "<u8"))
    return None


def _response(scorer: Scorer) -> object:
    return [(field.name, field.formula) for field in scorer.response], scorer.success


def with_accuracy(changes: Changes, found: Accuracy | None, analysis: Analysis) -> Changes:
    if found is None:
        return changes
    outcome = Outcome.of(analysis.findings.data)
    plain = replace(outcome, response=replace(outcome.response, log=None))
    if not outcome.is_amount and found.covered is not None:
        plain = replace(plain, factor=1, unit="")
    error, expected = map(plain.miss, (found.error, found.expected_error))
    note = (
        f"The previous answer missed the {phrases.count(found.rows, 'new row')} by about {error}, "
        f"against {expected} expected"
    )
    if found.covered is not None:
        note += f", and {numbers.percent(found.covered)} lay inside their range"
    note += ". That is a clear loss of accuracy." if found.worse else "."
    notes = (note, *changes.notes) if found.worse else (*changes.notes, note)
    return replace(changes, material=changes.material or found.worse, notes=notes, accuracy=found)
