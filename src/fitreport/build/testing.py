"""Each build tests the previous answer on the rows that are new, and keeps the main effect."""

import contextlib
import json
from dataclasses import replace

import numpy as np

from fitreport.build.state import History, Record, main_course
from fitreport.errors import InputError
from fitreport.model.errors import Clustered
from fitreport.results import Analysis, Changes, PastEffect
from fitreport.scoring.record import Accuracy, TrackRecord
from fitreport.scoring.saving import opened, saved
from fitreport.scoring.scorer import Scorer
from fitreport.text import numbers, phrases
from fitreport.text.outcome import Outcome

_MOST_BUILDS = 60
_MOST_EFFECTS = 5


def kept_answer(analysis: Analysis) -> bytes:
    """A line of JSON, and then a hash of each row. Empty if the answer cannot be tested."""
    answer, table = analysis.findings.answer, analysis.findings.data.table
    fit, errors, time = answer.fitted.fit, answer.fitted.errors, answer.data.time
    likeness = max(errors.r, 0.0) ** 0.5 if isinstance(errors, Clustered) else max(errors.r, 0.0)
    record = TrackRecord.of(
        analysis.scorer,
        table,
        time.name if time else None,
        fit.rank / fit.cases,
        min(likeness, 0.99),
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
    with contextlib.suppress(InputError):
        if isinstance(record, TrackRecord) and _response(record.scorer) == _response(
            analysis.scorer
        ):
            return record.on_new_rows(analysis.findings.data.table, np.frombuffer(hashes, "<u8"))
    return None


def _response(scorer: Scorer) -> object:
    return [(field.name, field.formula) for field in scorer.response], scorer.success


def with_accuracy(changes: Changes, found: Accuracy | None, analysis: Analysis) -> Changes:
    if found is None:
        return changes
    outcome = Outcome.of(analysis.findings.data)
    plain = replace(outcome, response=replace(outcome.response, log=None))
    plain = (
        plain if outcome.is_amount or found.covered is None else replace(plain, factor=1, unit="")
    )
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


def main_effects(analysis: Analysis) -> dict[str, list[float | None]]:
    """The first is the main one. A few more are kept, in case one of them takes its place."""
    found = {}
    for effect in analysis.to_dict()["answer"]["effects"][:_MOST_EFFECTS]:
        for one in effect["comparisons"][:1]:
            name = effect["column"] + f"[{one['level']}]" * (one["level"] is not None)
            found[name] = [one["difference"], *(one["ci"] or (None, None))]
    return found


def history_after(previous: Record | None, analysis: Analysis, dated: str, data: str) -> History:
    """A build of the same `data` replaces the last entry. An earlier release's state gives one."""
    past: History = []
    if (
        previous is not None
        and previous.snapshot.response == analysis.findings.typed.data.response.name
    ):
        snapshot, plain = previous.snapshot, analysis.findings.answer_is_typed
        slopes = plain and analysis.findings.answer.link == "identity"
        past = previous.history or [
            (previous.dated, snapshot.effects or (snapshot.estimates if slopes else {}))
        ]
        past = past[: -1 if previous.data_sha256 == data else None]
    return [*past, (dated, main_effects(analysis))][-_MOST_BUILDS:]


def past_effects(history: History) -> tuple[PastEffect, ...]:
    return tuple(PastEffect(*entry) for entry in main_course(history)[1])
