"""What page one says when no predictor was named."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fitreport.analysis.answer import Answer
from fitreport.analysis.drivers.candidates import SetAside
from fitreport.analysis.drivers.features import is_gap, source_of
from fitreport.analysis.drivers.ranking import Driver, Drivers, Pair, Shape
from fitreport.columns.variable import Variable
from fitreport.model.effects import Comparison
from fitreport.summary import support
from fitreport.text import names, numbers, phrases
from fitreport.text.outcome import Outcome
from fitreport.text.slopes import Step, between

_MOST_TOLD = 3
_WHY = {
    "identifier": "It names rows, and measures nothing.",
    "file": "It only says which file a row came from.",
    "personal": "It may hold personal details.",
    "text": "It is free text.",
    "empty": "It is almost empty.",
    "constant": "It has the same value in every row.",
    "extreme": "Its values are too large or too small to fit.",
    "doubtful": "It can be read in more than one way.",
    "grouped": "It never varies within the groups that are compared.",
    "echoes": "It is the response give or take a little: an outcome "
    "of it, or a second measurement.",
    "response": "The response is calculated from it.",
}


def labels(columns: Sequence[Variable], most: int = 3, word: str = "and") -> str:
    return phrases.listed([phrases.shorten(c.label, 60) for c in columns], most, word=word)


def why_aside(aside: SetAside, response: Variable) -> str:
    if aside.why != "restates":
        return _WHY[aside.why]
    if aside.partner is None:
        return f"It restates {response.plain_label}."
    return f"With {aside.partner.label}, it restates {response.plain_label}."


def lead(answer: Answer, drivers: Drivers) -> list[str]:
    """The headline, and the sentences behind it."""
    clear, subject = [one for one in drivers.ranked if one.clear], Outcome.of(answer.data).subject
    top = clear[:_MOST_TOLD]
    if not clear:
        tried, first = len(drivers.tried), drivers.ranked[0].column.label
        if drivers.accuracy is not None and drivers.accuracy.is_useful:
            return [
                f"Together the columns predict {subject}, but no single one stands out",
                f"The strongest is {first}; the rows cannot tell its part from the others'.",
                accuracy(answer, drivers),
            ]
        return [
            f"None of the {tried:,} columns has a clear link with {subject}",
            f"The strongest is {first}, and that could be chance.",
            accuracy(answer, drivers),
        ]
    if drivers.is_exact:
        parts = labels([c for one in clear for c in (one.column, *one.stand_ins)], 5)
        return [
            names.capital(answer.data, f"{subject} follows almost exactly from {parts}"),
            "That usually means that one of these columns was calculated from the rest.",
            "To see what else goes with it, leave them out with --exclude.",
        ]
    listed = labels([one.column for one in top])
    headline = f"The strongest links with {subject} are {listed}"
    if len(top) == 1:
        headline = f"The one clear link with {subject} is {listed}"
    told = [pair for pair in drivers.pairs if pair.clear]
    sentences = [_driver(answer, one, told) for one in top]
    leading = [pair for pair in told if _is_of(pair, top)][:2]
    pairs = [f"{p.subject.label} depends on {p.moderator.label}" for p in leading]
    pairs = [text for text in pairs if not any(text in sentence for sentence in sentences)]
    sentences += [f"The link with {text}." for text in pairs]
    sentences.append(accuracy(answer, drivers))
    return [names.capital(answer.data, text) for text in (headline, *dict.fromkeys(sentences))]


def _is_of(pair: Pair, drivers: list[Driver]) -> bool:
    return not {source_of(pair.subject), source_of(pair.moderator)}.isdisjoint(
        one.column.name for one in drivers
    )


def _driver(answer: Answer, driver: Driver, pairs: list[Pair]) -> str:
    shape = driver.leading
    own = [pair for pair in pairs if shape.column.name in (pair.subject.name, pair.moderator.name)]
    if not shape.size.difference.low * shape.size.difference.high > 0:
        if own:
            return depends(answer, own[0])
        return f"The link with {shape.column.label} is clear, but the rows cannot show its size."
    return size_sentence(answer, shape, shape.size)


def size_sentence(answer: Answer, shape: Shape, size: Comparison) -> str:
    column, step = shape.column, step_along(shape, size)
    words, estimate = support.in_own_units(answer.data, answer.confidence, step, size)
    change = f"{words.subject} is about {words.change(estimate)}"
    if column.categorical or len(shape.marks.x) == 2:
        return f"{phrases.sentence(step.phrase)}, {change}."
    if shape.turns:
        return f"The link with {column.label} is a curve that turns: from {step.brief}, {change}."
    ends = "early to late" if column.kind == "date" else "low to high"
    return f"From {ends} {'in ' * (column.kind == 'date')}{column.label} ({step.brief}), {change}."


def step_along(shape: Shape, size: Comparison) -> Step:
    column = shape.column
    assert size.level is not None and size.against is not None
    if is_gap(column):
        name = names.as_one(_as_told(column).label)
        return Step(1.0, f"where {name} is missing", "missing against known")
    step = between(column, size.level, size.against)
    if column.categorical:
        ends = (
            phrases.shorten(phrases.value_of(column, v), 22) for v in (size.level, size.against)
        )
        return replace(step, brief=" against ".join(ends))
    start, end = (phrases.value_of(column, value, 7) for value in (size.against, size.level))
    return Step(1.0, step.phrase, f"{start} to {end}", step.contrast)


def _as_told(column: Variable) -> Variable:
    """The mark for a column's gaps goes by the column itself, which is "known" or "missing"."""
    return (
        replace(column, label=column.label.removeprefix("a gap in ")) if is_gap(column) else column
    )


def depends(answer: Answer, pair: Pair) -> str:
    step = step_along(pair.shapes[0][1], pair.sizes[0][1])
    parts = []
    for place, (at, size) in enumerate(pair.sizes):
        words, estimate = support.in_own_units(answer.data, answer.confidence, step, size)
        where = phrases.where(_as_told(pair.moderator), at, again=bool(place))
        parts.append(f"{words.figure(estimate, True)} {where}")
    over = step.phrase if pair.subject.categorical else f"from {step.brief}"
    return (
        f"The link with {pair.subject.label} depends on {pair.moderator.label}: {over}, the "
        f"difference in {Outcome.of(answer.data).subject} is {parts[0]}, and {parts[1]}."
    )


def accuracy(answer: Answer, drivers: Drivers) -> str:
    found, outcome = drivers.accuracy, Outcome.of(answer.data)
    assert found is not None
    opening = "On rows that it did not see, the model"
    if found.gain < 0.005:
        return f"{opening} does no better than guessing the average."
    if not math.isnan(found.auc):
        return (
            f"{opening} tells a row with the outcome from one without "
            f"{numbers.percent(found.auc)} of the time; guessing the average gets 50%."
        )
    if not outcome.is_amount:
        return f"{opening} misses by {numbers.percent(found.gain)} less than guessing the average."
    miss, guess = outcome.miss(found.miss), outcome.miss(found.guess)
    if miss == guess:
        return f"{opening} misses by about {miss}, hardly less than guessing the average."
    return f"{opening} typically misses by about {miss}; guessing the average misses by {guess}."


def cautions(answer: Answer, drivers: Drivers) -> Iterator[str]:
    response = answer.data.response
    if drivers.is_exact:
        return
    if far := [
        one.column
        for one in drivers.ranked[:_MOST_TOLD]
        if one.clear and one.leading.is_beyond_the_rows
    ]:
        yield (
            f"No two rows differ in {response.plain_label} by as much as is given for "
            f"{labels(far)}. Such a size holds fixed other columns that in practice move with it, "
            "and largely offset it."
        )
    if (suspect := drivers.suspect) is not None:
        yield (
            f"On its own, {suspect.label} predicts {response.plain_label} so well that it may be "
            "an outcome of it, and not a driver. If so, use "
            f"{phrases.option('--exclude', suspect.name)}."
        )
    if echoes := [one.column for one in drivers.set_aside if one.why == "echoes"]:
        yield (
            f"Set aside as possibly an outcome of {response.plain_label}, being almost equal to "
            f"it: {labels(echoes, 4)}."
        )
    if restating := [one.column for one in drivers.set_aside if one.why == "restates"]:
        yield (
            f"Set aside for restating {response.plain_label}, alone or with one other column: "
            f"{labels(restating, 4)}."
        )


def notes(answer: Answer, drivers: Drivers) -> Iterator[str]:
    together = [(name, group) for name, group in drivers.stand_ins.items() if group]
    by_name = {column.name: column for column in drivers.tried}
    if groups := [labels([by_name[name], *group], 4) for name, group in together[:3]]:
        also = "".join(f"; so do {group}" for group in groups[1:])
        yield (
            f"The columns {groups[0]} stand in for one another{also}. They are ranked together, "
            "under the first."
        )
    yield from _gaps(answer, drivers)
    clear = sum(one.clear for one in drivers.ranked) if drivers.ranked else int(answer.focus.clear)
    unclear = [*drivers.minor, *drivers.idle]
    if len(drivers.tried) == 1:
        yield f"fitreport chose {drivers.tried[0].label} as the predictor (the only candidate)."
    elif drivers.ranked:
        has = {0: "none has", 1: "1 has"}.get(clear, f"{clear:,} have")
        yield (
            f"Of {len(drivers.tried):,} columns tried, {has} a clear link; each size allows for "
            "the others."
        )
    else:
        yield (
            f"fitreport chose {answer.data.focus.label} from the {len(drivers.tried):,} columns "
            "that it tried, and the verdict allows for that."
        )
    if unclear and clear:
        yield f"No clear link is left with {labels(unclear, 4, 'or')}."
    if drivers.sample is not None:
        what = "search, and the model behind this page, use" if drivers.ranked else "search uses"
        used, rows = drivers.sample
        noun = "cases" if answer.data.sampling.count else "rows"
        yield f"The {what} a random {used:,} of the {rows:,} {noun}."
    yield "Use -x to choose the predictors yourself."


def _gaps(answer: Answer, drivers: Drivers) -> Iterator[str]:
    """Those that predict the response, unless the lead has told them."""
    told = []
    for place, driver in enumerate(one for one in drivers.ranked if one.clear):
        for shape in driver.shapes:
            size = shape.size if is_gap(shape.column) else shape.gap
            led = place < _MOST_TOLD and shape is driver.leading and is_gap(shape.column)
            if size is not None and size.linear.p < 0.01 and not led:
                told.append(size_sentence(answer, shape, size))
    yield from told[:2]
    if filled := [one.column for one in drivers.ranked if not one.column.present.all()]:
        yield f"Rows with gaps in {labels(filled)} are kept."
