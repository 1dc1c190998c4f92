"""The small print of page one: rows left out, choices made, and what else would help."""

from collections.abc import Iterator

from fitreport.analysis.answer import Answer
from fitreport.analysis.explore import unfinished_share, zero_share
from fitreport.analysis.findings import Findings
from fitreport.numerics.arrays import few_distinct
from fitreport.read.names import typed_name
from fitreport.summary import drivers
from fitreport.text import names, numbers, phrases

_LARGE_GAIN = 0.1
_MANY_ZEROS = 0.3
_YEAR_9999 = 2_932_532  # in days
_WHY_CHOSEN = {
    "only": "the only candidate",
    "last": "the last of the columns that the others explain equally well",
    "best": "the column that the others explain best",
}


def notes(findings: Findings) -> Iterator[str]:
    answer = findings.answer
    data = answer.data
    unasked = [part for part in data.left_out if not part.asked]
    if subsets := [
        part.reason.removeprefix("not in the subset ") for part in data.left_out if part.asked
    ]:
        yield f"This covers only the rows where {phrases.shorten(' and '.join(subsets), 160)}."
    if unasked:
        total = sum(len(part.lines) for part in unasked)
        largest = sorted(unasked, key=lambda part: -len(part.lines))
        reasons = "; ".join(
            phrases.shorten(part.reason, 100) + f" ({len(part.lines):,})" * (len(unasked) > 1)
            for part in largest[:3]
        ) + "; and other reasons" * (len(unasked) > 3)
        were = "was" if total == 1 else "were"
        yield f"{total:,} of {data.rows_used + total:,} rows {were} left out: {reasons}."
    yield from data.table.cautions
    yield from _choices(findings)
    yield from _kinds_of_value(answer)
    yield from _rows(answer)
    best = findings.improvements[0] if findings.improvements else None
    if (
        best is None
        or not answer.fitted.fit.has_scatter
        or not best.matters
        or best.gain < _LARGE_GAIN
    ):
        return
    if best.completes_fit:
        yield (
            f"With {best.column.label} added the fit would be almost exact, so one of these "
            "columns is probably calculated from the rest."
        )
    else:
        yield (
            f"Adding {best.column.label} to the model would cut the typical miss by "
            f"{numbers.percent(best.gain)}."
        )


def _choices(findings: Findings) -> Iterator[str]:
    data = findings.answer.data
    if data.chose_response:
        paid = f" The verdict allows for the {data.searched:,} that were tried."
        yield (
            f"fitreport chose {data.response.label} as the response "
            f"({_WHY_CHOSEN[data.chose_response]})."
            f"{paid * (data.searched > 1 and findings.drivers is None)} Use -y to choose for "
            "yourself."
        )
    if findings.drivers is not None:
        yield from drivers.notes(findings.answer, findings.drivers)


def _rows(answer: Answer) -> Iterator[str]:
    data, drawn = answer.data, answer.data.sampling
    if drawn.count is not None:
        yield (
            f"The {data.rows_used:,} rows stand for {data.cases:,} cases, as counted by "
            f"{drawn.count.label}."
        )
    if drawn.weight is not None:
        yield f"Rows are weighted by {drawn.weight.label}."
    if drawn.event is not None:
        unfinished = numbers.percent(unfinished_share(drawn.event))
        yield (
            f"A higher rate means that the event comes sooner. In {unfinished} of the rows "
            "the event had not yet happened, which is allowed for."
        )


def _kinds_of_value(answer: Answer) -> Iterator[str]:
    data = answer.data
    if (
        data.success is None
        and (zeros := zero_share(data)) >= _MANY_ZEROS
        and not data.sampling.size
    ):
        share = numbers.percent(zeros)
        yield (
            f"In {share} of the rows {names.as_one(data.response.label)} is zero; the averages "
            "include those."
        )
    used = {
        name for v in (data.response, *data.predictors) if not v.categorical for name in v.inputs
    }
    for column in data.columns:
        if column.name in used and column.kind == "date" and (column.values >= _YEAR_9999).any():
            condition = f"{typed_name(column)} < '9999-01-01'"
            yield (
                f"Some dates in {column.label} are in 9999, which often means “no end”, and were "
                f"taken as they are. {phrases.option('--where', condition)} leaves them out."
            )
    if data.success == "1":
        yield f"Here, {phrases.event(data)} stands for the rows that are marked 1."
    for column in () if answer.fitted.design.ridge else data.predictors:
        plain = column.kind == "number" and not column.unit
        values = few_distinct(column.values, 4) if plain else None
        if values is not None and list(values) in ([1, 2, 3], [1, 2, 3, 4]):
            yield (
                f"The values 1 to {len(values)} of {column.label} are taken as amounts; if they "
                f"are codes, use {phrases.option('--categorical', column.name)}."
            )
            return
