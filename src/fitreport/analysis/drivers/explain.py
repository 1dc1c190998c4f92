"""The findings of a report without -x."""

from dataclasses import replace

from fitreport.analysis.collection.reading import Reading, Seen
from fitreport.analysis.drivers import collection
from fitreport.analysis.drivers.answer import answered
from fitreport.analysis.drivers.candidates import Candidates
from fitreport.analysis.drivers.features import source_of
from fitreport.analysis.drivers.ranking import Drivers
from fitreport.analysis.drivers.sample import sampled
from fitreport.analysis.drivers.selection import Selection, Start
from fitreport.analysis.findings import Findings, investigate
from fitreport.columns.prepare import prepare
from fitreport.columns.variable import Variable
from fitreport.read.names import match_column

_OVERRULING = 0.005
_FEWEST_ROWS = 10  # for a search; fewer can carry only one column
# The shares of an amount's variation, and an outcome's, that one cause seldom predicts.
_TOO_GOOD = (0.9, 0.7)


def explain(asked: Reading, outcomes: frozenset[str]) -> Findings:
    """`outcomes` are the names of the further responses."""
    spec, reading, seen = asked.spec, asked, tuple[Seen, ...]()
    pool = Candidates.of(asked.data, outcomes)
    if len(pool.columns) == 1:
        return _as_with_x(asked, pool, pool.columns[0])
    start = _start(asked, pool)
    if spec.degree > 1 or spec.line or spec.no_intercept or asked.data.cases < _FEWEST_ROWS:
        numbers = [f for f in start.ranked if not f.categorical]
        return _as_with_x(asked, pool, next(iter(numbers or start.ranked), pool.columns[0]))
    for look in (collection.numbered_series, collection.what_a_row_is, collection.how_rows_relate):
        found, more = look(reading, start)
        seen += more
        if found is not reading:
            reading, pool = found, Candidates.of(found.data, outcomes)
            start = _start(reading, pool)
    selection = Selection.of(start, reading.spec)
    wanted = _named_in_options(reading, pool)
    drivers = _overview(reading, pool, start, selection, wanted)
    if (only := _only_column(start, selection, wanted)) is not None:
        same = only.name in {column.name for column in asked.data.unpooled}
        alone = reading if reading.data.sampling.count or not same else asked
        return _as_with_x(alone, pool, only, drivers, () if alone is asked else seen)
    return answered(reading, start, selection, drivers, wanted, seen)


def _start(reading: Reading, pool: Candidates) -> Start:
    data = sampled(reading.data)
    columns = {column.name: column for column in data.unpooled}
    return Start.of(data, reading.spec, [columns[column.name] for column in pool.columns])


def _named_in_options(reading: Reading, pool: Candidates) -> list[str]:
    """The columns that must be in the model, whether or not they matter."""
    spec = reading.spec
    texts = [
        *(t.rsplit("=", 1)[0] for t in spec.predict),
        *(t.split("=")[0] for t in spec.reference),
    ]
    found = (match_column(pool.columns, text.strip()) for text in texts)
    return list(dict.fromkeys(column.name for column in found if column))


def _only_column(start: Start, selection: Selection, wanted: list[str]) -> Variable | None:
    """The one column of a model that needs no more, or the best of those that are no use."""
    whole = {c.name for c in start.data.unpooled if c.present.all()}
    used = {selection.ranked_with(c) for block in selection.trial.blocks for c in block.columns}
    names = used.union(wanted)
    if len(names) > 1 or selection.needs_stand_ins:
        return None
    if not selection.ps and not wanted:
        return next((f for f in start.ranked if f.name in whole), start.ranked[0])
    features = {column.name for block in selection.clear for column in block.columns}
    own = [f for f in start.features if f.name in names & whole and features <= names]
    return next(iter(own), None)


def _overview(
    reading: Reading, pool: Candidates, start: Start, selection: Selection, wanted: list[str]
) -> Drivers:
    chosen = {*selection.ps, *wanted}
    stand_ins = {
        name: tuple(
            c for c in pool.columns if selection.leads.get(c.name) == name and c.name not in chosen
        )
        for name in selection.ps
    }
    told = chosen.union(c.name for group in stand_ins.values() for c in group)
    told |= {column.name for column in start.series}
    rest = [column for column in pool.columns if column.name not in told]
    used = {source_of(c) for block in selection.trial.blocks for c in block.columns}
    strongest = next(
        (f for f in start.ranked[:1] if selection.ranked_with(f) in selection.ps), None
    )
    if strongest and (time := start.data.time) and source_of(strongest) == time.name:
        strongest = None  # nothing brings the date about
    limit = _TOO_GOOD[start.null.family.two_outcomes]
    suspect = strongest and start.explained_by(strongest) >= limit and source_of(strongest)
    return Drivers(
        pool.columns,
        pool.set_aside,
        stand_ins,
        tuple(column for column in rest if column.name in used),
        tuple(column for column in rest if column.name not in used),
        next((column for column in pool.columns if column.name == suspect), None),
        (start.data.n, reading.data.n) if start.data.n < reading.data.n else None,
    )


def _as_with_x(
    asked: Reading,
    pool: Candidates,
    feature: Variable,
    drivers: Drivers | None = None,
    seen: tuple[Seen, ...] = (),
) -> Findings:
    name, before = source_of(feature), asked.data
    spec = replace(asked.spec, y=asked.spec.y or before.response.name, x=(name,))
    data = next(prepare(asked.table, spec, {c.name for c in before.unpooled if c.named}))
    # Any pair could have come out on top, in either order if both were chosen.
    searched = max(len(pool.columns), before.searched * len(pool.columns) // 2, before.searched)
    data = replace(data, chose_response=before.chose_response, searched=searched)
    found = investigate(Reading.of(asked.table, spec, data))
    if drivers is not None and not drivers.stand_ins and not found.answer.focus.p < _OVERRULING:
        found = replace(found, answer=found.answer.without_claims())  # no second try for a fluke
    drivers = drivers or Drivers(pool.columns, pool.set_aside, {}, (), (), None, None)
    used = {*found.answer.data.modelled, *(c.name for c in found.answer.data.sampling)}
    # The plain report has its own look at the other columns, and must not be contradicted.
    aside = {one.column.name for one in pool.set_aside}
    omitted = tuple(one for one in found.omitted if one.column.name not in aside)
    found = replace(found, omitted=omitted, seen=(*seen, *found.seen))
    used |= {one.column.name for one in found.improvements if one.matters}
    used |= {c.name for grouping in found.tested_groupings if grouping.notable for c in grouping.by}
    idle = tuple(c for c in (*drivers.minor, *drivers.idle) if c.name not in used)
    suspect = drivers.suspect if found.answer.focus.clear else None
    return replace(found, drivers=replace(drivers, minor=(), idle=idle, suspect=suspect))
