"""What changed since an earlier build, in a few short sentences."""

import datetime
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from fitreport.build.comparing.snapshot import DIGITS
from fitreport.build.stored.state import Record, Snapshot
from fitreport.results import Changes
from fitreport.text import numbers, phrases

_MATERIAL_SHARE_OF_ROWS = 0.2
_MOST_NAMED = 3

Change = tuple[str, bool]  # a clause, and whether it is material
Naming = Callable[[str], str]  # what to call a term


def changes_since(
    previous: Record, new: Snapshot, same_recipe: bool, every_result: bool, naming: Naming = str
) -> Changes:
    """Small steps add up, so they are also measured from the baseline.

    Unless readers see `every_result`, the baseline is what they last got, and only that counts.
    """
    step = _compare(previous.snapshot, new, same_recipe, "the previous build", naming)
    if previous.baseline is None:
        return step
    since = f"the report of {previous.baseline_dated[:10]}"
    drift = _compare(previous.baseline, new, same_recipe, since, naming)
    return step if every_result and (step.material or not drift.material) else drift


def baseline_after(previous: Record, new: Snapshot) -> tuple[Snapshot, str]:
    """For a result that is not material: without what only another recipe can have changed."""
    old = previous.baseline or previous.snapshot
    unusable = min(old.rows_unusable, new.rows_unusable)
    baseline = replace(old, headline=new.headline, rows_unusable=unusable, on_card=new.on_card)
    return baseline, previous.baseline_dated or previous.dated


def without_level(term: str) -> str:
    return re.sub(r"(?s)\[.*\]", "[…]", term)


def _compare(
    old: Snapshot, new: Snapshot, same_recipe: bool, since: str, naming: Naming
) -> Changes:
    """Under another recipe, a headline may only have been reworded, or fewer rows be counted."""
    if not same_recipe:
        old = replace(old, rows_unusable=min(old.rows_unusable, new.rows_unusable))
    estimates = _estimates(old, new, naming)
    found = [*_rows(old, new), *estimates, *_checks(old, new), *_columns(old, new)]
    if same_recipe and old.headline != new.headline:
        found.append((f"the headline is no longer “{phrases.shorten(old.headline, 120)}”", True))
    material = any(matters for _, matters in found)
    clauses = [clause for clause, _ in found]
    if not material and old.digest != new.digest:
        clauses.append("no estimate moved by more than its uncertainty, and no check flipped")
    first, *rest = clauses or ["the results have not changed"]
    notes = [f"Since {since}, {first}", *map(phrases.sentence, rest)]
    return Changes(material, tuple(f"{note}." for note in notes))


def with_staleness(changes: Changes | None, data_changed: float, newly: bool) -> Changes:
    day = datetime.date.fromtimestamp(max(data_changed, 0))
    note = f"The data is stale: it has not changed since {day.isoformat()}."
    changes = changes or Changes(False, ())
    return Changes(changes.material or newly, (note, *changes.notes))


def _rows(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    for what, before, after in (
        ("rows used", old.rows_used, new.rows_used),
        ("rows that cannot be used", old.rows_unusable, new.rows_unusable),
    ):
        if before != after:
            way = "rose" if after > before else "fell"
            large = abs(after - before) >= _MATERIAL_SHARE_OF_ROWS * old.rows_used
            yield f"the {what} {way} from {before:,} to {after:,}", large


def _estimates(old: Snapshot, new: Snapshot, naming: Naming) -> Iterator[Change]:
    if old.response != new.response:
        before, after = map(phrases.shorten, (old.response, new.response))
        yield f"the response changed from {before} to {after}", True
        return
    if old.effects and new.effects:
        old, new = replace(old, estimates=old.effects), replace(new, estimates=new.effects)
    yield from _came_and_went("the model", "term", list(old.estimates), list(new.estimates), naming)
    same_terms = old.estimates.keys() == new.estimates.keys()
    moved = [
        term
        for term, (value, *_) in new.estimates.items()
        if term in old.estimates and _moved(old.estimates[term], value)
        if same_terms or not term.startswith("Intercept")  # among other terms it is another thing
    ]
    if not moved:
        return
    moved.sort(key=lambda term: term.startswith("Intercept"))  # it mostly just follows a slope
    term, *others = moved
    before, after = _shown(old.estimates[term][0], new.estimates[term][0])
    clause = (
        f"the estimate for {phrases.shorten(naming(term))} moved from {before} to {after}, "
        "more than its uncertainty"
    )
    yield clause + (f"; so did {_named(others, naming)}" if others else ""), True


def _shown(*estimates: float | None) -> list[str]:
    """To the same decimals, unless that would round the smaller one away."""
    values = [math.nan if value is None else value for value in estimates]
    smaller, larger = sorted(map(abs, values))
    return list(map(numbers.number, values)) if larger > 10 * smaller else numbers.alike(values)


def _moved(old: list[float | None], new: float | None) -> bool:
    """Whether it left the interval that the previous report gave."""
    value, low, high = old
    if value is None or new is None:
        return value != new
    if math.isclose(value, new, rel_tol=10**-DIGITS):
        return False
    return low is None or high is None or not low <= new <= high


def _checks(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    before, after = (side.warnings | side.open_warnings for side in (old, new))
    flipped = after.keys() - before.keys()
    if old.on_card is not None:
        flipped |= (old.on_card.keys() ^ new.open_warnings.keys()) & after.keys()
    for names, verb in (
        (flipped & new.open_warnings.keys(), "now warn{}"),
        (flipped - new.open_warnings.keys(), "now warn{} of a flaw that the answer allows for"),
        (before.keys() - after.keys(), "no longer warn{}"),
    ):
        if titles := [title for name, title in (before | after).items() if name in names]:
            noun, ending = ("check", "s") if len(titles) == 1 else ("checks", "")
            yield f"the {phrases.listed(titles, len(titles))} {noun} {verb.format(ending)}", True


def _columns(old: Snapshot, new: Snapshot) -> Iterator[Change]:
    return _came_and_went("the table", "column", old.columns, new.columns, str)


def _came_and_went(
    owner: str, noun: str, old: list[str], new: list[str], naming: Naming
) -> Iterator[Change]:
    parts = []
    for verb, these, those in (("gained", new, set(old)), ("lost", old, set(new))):
        if names := [name for name in these if name not in those]:
            parts.append(f"{verb} the {noun}{'s' * (len(names) > 1)} {_named(names, naming)}")
    if parts:
        yield f"{owner} {', and '.join(parts)}", True


def _named(names: list[str], naming: Naming) -> str:
    shown = [phrases.shorten(naming(name), 30) for name in names[:_MOST_NAMED]]
    return phrases.listed(shown, _MOST_NAMED, len(names))
