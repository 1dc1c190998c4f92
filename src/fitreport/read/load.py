"""From any source to a typed table."""

import re
from dataclasses import replace

import numpy as np

from fitreport.numerics.arrays import Mask
from fitreport.read.categories import without_unused_levels
from fitreport.read.exclusion import excluded_names, excluded_places
from fitreport.read.located import Located, guarded, locate
from fitreport.read.sources import urls
from fitreport.read.sources.parts import Data, Source
from fitreport.read.table import Column, LeftOut, Table
from fitreport.read.wording import listed
from fitreport.spec import Spec


def load(data: "Data | Source", spec: Spec) -> Table:
    """The table in one or several files, at a URL, on standard input ("-") or in a frame."""
    with guarded():
        return typed_table(locate(data, spec), spec)


def typed_table(located: Located, spec: Spec) -> Table:
    layout, stack = located.layout, located.stack
    lines, left_out = layout.lines, list(layout.left_out)
    heads = [untyped.column for untyped in layout.columns]
    excluded = excluded_names(heads, spec)
    # The label that gives a total away is often in a column of names, which may be excluded.
    all_columns, typing_notes, totals, unsummed = located.typed(spec, excluded)
    columns = [column for column in all_columns if column.name not in excluded]
    copies, of_copies = located.copies(all_columns, totals)
    reasons = {"a total or average row": totals, "a repeat of another file's rows": copies}
    left_out += [LeftOut(reason, lines[rows]) for reason, rows in reasons.items() if rows.any()]
    if (dropped := totals | copies).any():
        dropped_lines = set(lines[dropped].tolist())
        columns = [_rows_of(column, ~dropped, dropped_lines) for column in columns]
        lines = lines[~dropped]
    cautions = (*layout.cautions, *of_copies)
    notes = [*layout.notes, *typing_notes]
    if unsummed := [name for name in unsummed if name not in excluded]:
        notes.append(
            f"Rows labelled as totals in {listed(unsummed)} were kept, since they are not sums of "
            "the others. --where can leave them out."
        )
    if spec.missing:
        notes.append(f"Cells with {listed(spec.missing, 'or')} were read as missing.")
    if twins := list(dict.fromkeys(c.shared_name for c in columns if c.shared_name)):
        renamed = listed([column.name for column in columns if column.shared_name])
        notes.append(f"Columns that share a name, such as '{twins[0]}', are called {renamed}.")
    misfits = stack.misfits if stack else {}
    if doubtful := [c.name for c in columns if c.doubt and c.name not in misfits]:
        notes.append(f"Not used, since they can be read in more than one way: {listed(doubtful)}.")
    return Table(
        located.name,
        located.sha256,
        tuple(columns),
        lines,
        tuple(left_out),
        (*notes, *cautions),
        excluded_places(heads, excluded),
        cautions,
        located.places,
        (*located.given, *_query_words(spec.query, excluded)),
    )


def _query_words(query: str | None, excluded: set[str]) -> tuple[str, ...]:
    """As the report's command shows it: without a login, or the name of an excluded column."""
    if query is None:
        return ()
    # On one line, a comment would swallow the rest.
    query = re.sub(r"""('[^']*'|"[^"]*")|(?:\s|--[^\n]*)+""", lambda found: found[1] or " ", query)
    for name in excluded:
        query = re.sub(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", urls.HIDDEN, query)
    return "--query", urls.without_logins(query.strip())


def _rows_of(column: Column, kept: Mask, dropped_lines: set[int]) -> Column:
    stray = {line: text for line, text in column.stray.items() if line not in dropped_lines}
    return without_unused_levels(replace(column.at(np.flatnonzero(kept)), stray=stray))
