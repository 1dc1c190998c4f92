"""A header that comes again under a title of its own, and so starts another table."""

import re

import numpy as np

from fitreport.numerics.arrays import Mask
from fitreport.read.locate.header import Header
from fitreport.read.locate.profile import Profile

_MOST_LINES = 12  # between two tables
_REPEATS_EXAMINED = 200
_PAGE_MARK = re.compile(
    r"\b(page|seite|pagina|página|p\.) ?\d+( ?(of|von|de|sur|/) ?\d+)?|- \d+ -|\bcont(inued|'?d|\.)"
    r"( on| from)?( next| previous)?( page)?"
)
_NAMES_A_PART = re.compile(r"\b(region|site|part)\b")


def separate_tables(
    profile: Profile, header: Header, rows: Mask, repeated: Mask
) -> tuple[int, bool]:
    """The row at which this table ends, and whether titled parts were pooled before it."""
    top = header.rows[0] if header.rows else 0
    own = {_words(profile, row) for row in range(max(top - _MOST_LINES, 0), top)} - {""}
    # In a narrow table, a title such as "Year,2024" is taken for a row of the header.
    titles = own or {_words(profile, row) for row in header.label_rows[:-1]}
    pooled, start = False, header.body_start
    for again in np.flatnonzero(repeated[1:] & ~repeated[:-1])[:_REPEATS_EXAMINED] + 1:
        above = _lines_above(profile, int(again), rows, start, titles)
        # What is nearest is the title. The footnotes of a page come before it.
        title = next(filter(None, (_words(profile, row) for row in above)), "")
        if title and not _is_heading_again(profile, above, own):
            if not _are_parts(profile, rows, start, above[-1], {title, *own}):
                return above[-1], pooled
            pooled = True
    return len(rows), pooled


def _words(profile: Profile, row: int) -> str:
    """The row's text, without any page number."""
    text = _PAGE_MARK.sub("", " ".join(profile.grid.row(row)).casefold())
    return " ".join(re.findall(r"\w+", text))


def _lines_above(profile: Profile, again: int, rows: Mask, start: int, own: set[str]) -> list[int]:
    """From the header up to the last row of data before it."""
    found = []
    for row in range(again - 1, max(again - 1 - _MOST_LINES, start), -1):
        if rows[row] and not _is_like(profile, row, own):
            break
        found.append(row)
    return found


def _is_like(profile: Profile, row: int, titles: set[str]) -> bool:
    """Whether a row that passes for data, as "Station,2" or a lone 2024 does, is a title too."""
    words, census = _words(profile, row).split(), profile.census(np.array([row]))
    if any(title.split()[:1] == words[:1] and not title[:1].isdigit() for title in titles):
        return bool(census.texts[0] or not profile.is_wide(row))
    if not titles or profile.has_usual_labels(row):
        return False
    may_be_lone = not census.values[0] or all(map(str.isdigit, titles))
    return bool(census.texts[0] > census.values[0] or (may_be_lone and not profile.is_wide(row)))


def _is_heading_again(profile: Profile, above: list[int], own: set[str]) -> bool:
    """Whether the lines end with the first table's heading, as each page of a printout does."""
    lines = [words for row in above if (words := _words(profile, row))]
    return bool(own) and {*lines[: len(own)]} <= own


def _are_parts(profile: Profile, rows: Mask, start: int, end: int, titles: set[str]) -> bool:
    """Whether they are one collection of records, listed by region or site.

    A first column that names each row, as years do, makes a table complete in itself.
    """
    first = profile.grid.columns[profile.left_edge].take(np.flatnonzero(rows[start:end]) + start)
    are_records = 2 * len(first.distinct()[0]) < len(first)
    return are_records and all(map(_NAMES_A_PART.search, titles))
