"""A report's leading effects, kept from build to build."""

from fitreport.build.comparing.snapshot import named_comparisons
from fitreport.build.stored.state import History, Record, main_course
from fitreport.results import Analysis, PastEffect

_MOST_BUILDS = 60
_MOST_EFFECTS = 5  # the first is the main one, and another may take its place


def history_after(
    previous: Record | None, analysis: Analysis, dated: str, data_sha256: str
) -> History:
    """A build of the same data replaces the last entry."""
    past: History = []
    if previous and previous.snapshot.response == analysis.findings.typed.data.response.name:
        past = previous.history[:-1] if previous.data_sha256 == data_sha256 else previous.history
    effects = analysis.to_dict()["answer"]["effects"][:_MOST_EFFECTS]
    leading = dict(pair for effect in effects for pair in named_comparisons(effect)[:1])
    return [*past, (dated, leading)][-_MOST_BUILDS:]


def past_effects(history: History) -> tuple[PastEffect, ...]:
    return tuple(PastEffect(*entry) for entry in main_course(history)[1])
