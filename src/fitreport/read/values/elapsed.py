"""Reading a column of text as lengths of time, in days."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from fitreport.numerics.arrays import Floats, Mask
from fitreport.read.categories import SECONDS_PER_DAY
from fitreport.read.cells import Cells
from fitreport.read.values.drafts import Draft, Parsed
from fitreport.read.values.missing import means_missing
from fitreport.read.values.shapes import (
    LONGEST_VALUE,
    by_shape,
    digit_places,
    shape_of,
    whole_numbers,
)

_SECONDS = {"days": SECONDS_PER_DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_PAIRS = {"h:mm": (3600, 60), "m:ss": (60, 1)}
_FRACTION = r"(?:[.,](?P<fraction>9+))?"
_PATTERNS = (
    # Python and pandas put the sign on the days alone: "-1 day, 23:00:00" is an hour less.
    r"(?:(?P<back>-)?(?P<days>9+) days?,? \+?|(?P<sign>[-+−]))?"
    rf"(?P<hours>9+):(?P<minutes>99):(?P<seconds>99){_FRACTION}",
    rf"(?P<sign>[-+−])?(?P<days>9+)[-.: ](?P<hours>99):(?P<minutes>99):(?P<seconds>99){_FRACTION}",
    r"(?P<sign>[-+−])?(?P<minutes>9+):(?P<seconds>99)[.,](?P<fraction>9+)",
    r"(?P<sign>[-+−])?(?P<first>9+):(?P<second>99)",
    r"(?P<sign>-)?P?(?:(?P<days>9+) ?d(?:ays?)?,? ?)?T?(?:(?P<hours>9+) ?h(?:ours?|rs?)?,? ?)?"
    r"(?:(?P<minutes>9+) ?m(?:inutes?|ins?)?,? ?)?"
    rf"(?:(?P<seconds>9+){_FRACTION} ?s(?:econds?|ecs?)?)?",
)
_IN_MINUTES = re.compile(r"(?i)m:ss|(?<![a-z])(min(ute)?s?|pace|laps?|split|song|track)(?![a-z])")
_IN_HOURS = re.compile(r"(?i)h:mm|(?<![a-z])(h|hours|hrs|sleep|worked|overtime)(?![a-z])")
_IS_LENGTH = re.compile(r"(?i)duration|elapsed|length|spent|dauer|durée|duraci")
_OVER_A_MINUTE = r"^[0-9]+:[0-9]{2}[.,][0-9]+$"
_UNDER_A_MINUTE = r"^[0-5]?[0-9][.,][0-9]+$"
_MOST_SLOTS = 48


@dataclass(frozen=True)
class ElapsedShape:
    # Byte positions by part. "first" and "second" are h:mm or m:ss.
    places: Mapping[str, tuple[int, ...]]
    sign: int
    days_back: bool
    is_evident: bool  # unlike "5 min" or "5m", which are numbers with a unit


@lru_cache(maxsize=4096)
def elapsed_shape(shape: str) -> ElapsedShape | None:
    if len(shape) > LONGEST_VALUE or "9" not in shape or not re.search("(?i)[:dhms]", shape):
        return None
    match = next(filter(None, (re.fullmatch(one, shape, re.I) for one in _PATTERNS)), None)
    if match is None:
        return None
    parts = {part: text for part, text in match.groupdict().items() if text}
    places = {p: digit_places(shape, match.span(p)) for p in parts if "9" in parts[p]}
    is_evident = len(places.keys() - {"fraction"}) > 1 or shape.startswith("PT")
    return ElapsedShape(
        places, 1 if parts.get("sign", "+") == "+" else -1, "back" in parts, is_evident
    )


def typed_elapsed(text: str) -> float:
    """1:30:00 or 1h 30m in days, and NaN for anything else."""
    form = elapsed_shape(shape_of(text := text.strip()))
    if form is None or "first" in form.places:
        return np.nan
    return float(_seconds(Cells.of([text]), "")[0][0] / SECONDS_PER_DAY)


def are_race_times(cells: Cells) -> bool:
    """Whether 59.87 stands beside 1:02.34, and so is seconds."""
    return bool(cells.matching(_OVER_A_MINUTE).any() and cells.matching(_UNDER_A_MINUTE).any())


def draft_elapsed(name: str, cells: Cells, uses: Set[str], given: str | None) -> Draft | None:
    """None for times of day that only name slots, or only group or order the rows."""
    if uses & {"group", "category"} and not uses & {"amount", "predictor"}:
        return None
    if are_race_times(cells):
        cells = Cells(pc.replace_substring_regex(cells.text, _UNDER_A_MINUTE, r"\0s"))
    are_pairs = cells.matching(r"^[-+−]?[0-9]+:[0-9]{2}$")
    has_seconds = cells.take(np.flatnonzero(~are_pairs)).matching(r":[0-9]{2}[:.,]").any()
    pair = given or _pair_from(name) or ("m:ss" if has_seconds else "")
    seconds, stray = _seconds(cells, pair)
    if stray[are_pairs].sum() > are_pairs.sum() / 10:
        return None
    if "amount" not in uses and not (given or _pair_from(name) or _IS_LENGTH.search(name)):
        known = seconds[~np.isnan(seconds)]
        on_the_clock = ((known >= 0) & (known <= SECONDS_PER_DAY) & (known % 60 == 0)).all()
        on_the_clock &= (cells.data == ord(":")).any()  # unlike 1h 30m
        is_slot = len(np.unique(known)) <= min(_MOST_SLOTS, len(known) / 2)
        is_label = "predictor" not in uses and (
            "order" in uses or (on_the_clock and not pair and are_pairs.any())
        )
        if is_label or (on_the_clock and is_slot):
            return None
    doubt = (
        "has times like 12:34, which could be hours and minutes or minutes and seconds. Say "
        "which with --elapsed h:mm or --elapsed m:ss."
    ) * bool(not pair and are_pairs.any())
    remarks = ["The times in {columns} count in days wherever no unit is given."]
    if are_pairs.any():
        words = "minutes and seconds" if pair == "m:ss" else "hours and minutes"
        remarks.append(f"In {{columns}}, a time such as 12:34 was read as {words}.")
    days = seconds / SECONDS_PER_DAY
    parsed = Parsed("number", days, stray, "days", tuple(remarks), doubt, elapsed=True)
    return Draft("number", lambda _: parsed)


def _pair_from(name: str) -> str:
    return "h:mm" if _IN_HOURS.search(name) else "m:ss" if _IN_MINUTES.search(name) else ""


def _seconds(cells: Cells, pair: str) -> tuple[Floats, Mask]:
    """Each cell's seconds, and which cells are stray. `pair` says what 12:34 is."""
    seconds, absent = np.where(cells.among(["0"]), 0, np.nan), np.zeros(len(cells), bool)
    sizes = _SECONDS | dict(zip(("first", "second"), _PAIRS[pair or "h:mm"], strict=True))
    for shaped in by_shape(cells):
        if form := elapsed_shape(shaped.shape):
            characters, total = shaped.characters(), np.zeros(len(shaped.rows))
            for at, (part, places) in enumerate(form.places.items()):
                counts = whole_numbers(characters, places)
                if at and part in ("minutes", "seconds", "second"):
                    counts[counts >= 60] = np.nan  # a ratio or a verse, such as 30:70
                size = sizes.get(part, 10.0 ** -len(places))
                total += counts * (-size if part == "days" and form.days_back else size)
            seconds[shaped.rows] = form.sign * total
        else:
            absent[shaped.rows] = means_missing(shaped.shape)
    return seconds, np.isnan(seconds) & ~absent
