"""The selected model as an answer, and its drivers as the typed model."""

from dataclasses import replace

import numpy as np

from fitreport.analysis import effects
from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import OtherFamily, Reason, Shrunk, WithoutOddRows
from fitreport.analysis.collection.reading import Reading, Seen
from fitreport.analysis.drivers.blocks import Block
from fitreport.analysis.drivers.features import features_of, is_gap, middle, source_of
from fitreport.analysis.drivers.ranking import Driver, Drivers, HeldOut, Pair, Shape
from fitreport.analysis.drivers.selection import Selection, Start
from fitreport.analysis.explore import relate
from fitreport.analysis.findings import Findings
from fitreport.analysis.forecasting import series_of
from fitreport.analysis.groups.scan import fit_groups
from fitreport.analysis.interactions import telling_values
from fitreport.analysis.predictions import predictions
from fitreport.analysis.regression import Regression
from fitreport.analysis.rivals.alternatives import compare
from fitreport.analysis.rivals.recommendation import Recommendation
from fitreport.analysis.rivals.trials import trial_model
from fitreport.analysis.scorer import scorer_for
from fitreport.analysis.typed import frame_of, recipe_for
from fitreport.checks.card import report_card
from fitreport.checks.diagnosis import Diagnosis, diagnose
from fitreport.columns.dataset import Dataset
from fitreport.columns.products import TypedTerm
from fitreport.columns.variable import Variable
from fitreport.model import families
from fitreport.model.errors import Clustered
from fitreport.model.fitted import Fitted, fit
from fitreport.numerics.absorb import is_nested

_MOST_TYPED_TERMS = 300
_MOST_TYPED_CELLS = 40_000_000
_WILD = 0.2  # the share of the typical miss for which odd rows are left out
_MOST_STRANDS = 4
_MOST_SCANNED = 10


def answered(
    reading: Reading,
    start: Start,
    selection: Selection,
    overview: Drivers,
    wanted: list[str],
    seen: tuple[Seen, ...],
) -> Findings:
    spec = reading.spec
    names = list(dict.fromkeys([*(selection.ps or list(selection.reaches)[:1]), *wanted]))
    typed = Reading.of(reading.table, spec, _typed_data(reading.data, selection, names)).diagnosis
    diagnosis, reasons = (typed, ()) if spec.as_typed else _shrunk(reading, start, selection, names)
    data, fitted, odd = diagnosis.data, diagnosis.fitted, diagnosis.odd
    if wild := bool(reasons and odd.consequence and odd.consequence.scatter_drop >= _WILD):
        fitted, reasons = odd.clean, (*reasons, WithoutOddRows(odd.rows, None))
    if fitted.size is None and not (spec.as_typed or data.response.log):
        low, high = families.limits(data.y, data.response.unit)
        # Effects that multiply can run far past anything seen, where several are large at once.
        fitted = fitted.with_limits(low, data.y.max() if fitted.family.link.name == "log" else high)
    ranked = _ranked(diagnosis, fitted, selection, overview)
    references = effects.references(data, spec.reference)
    findings = effects.searched_findings(
        fitted,
        spec.confidence,
        references,
        [
            (x, selection.ps.get(source_of(x)), d.clear, d.importance)
            for x, d in zip(data.predictors, ranked, strict=True)
        ],
    )
    answer = Answer(diagnosis, fitted, reasons, findings, ())
    choices = int(np.count_nonzero(selection.trial.strengths))
    drivers = replace(
        overview,
        accuracy=HeldOut.of(fitted, choices),
        ranked=ranked,
        pairs=() if spec.as_typed else _pairs(diagnosis, fitted, selection),
    )
    base, sources = Regression(typed, typed.fitted), set(map(source_of, data.modelled.values()))
    fills = {c.name: middle(c) for c in data.unpooled if c.name in sources and not c.categorical}
    rests = {s.rest.name: s.making for s in selection.stand_ins if s.rest and s.making}
    series = None if spec.as_typed else series_of(answer)
    scorer = scorer_for(answer, spec, series.forecast if series else None, fills, rests)
    return Findings(
        base,
        base,
        seen,
        answer,
        report_card(typed, diagnosis, wild),
        compare(typed, trial_model(typed.fitted, typed.odd.dropped)),
        Recommendation(),
        relate(typed.data),
        fit_groups(typed, typed.data.predictors[1:_MOST_SCANNED]),
        predictions=tuple(predictions(answer, scorer, spec)),
        scorer=scorer,
        series=series,
        drivers=drivers,
    )


def _of_columns(features: list[Variable], names: list[str]) -> list[Variable]:
    """The first feature of each, which is its own values if they vary."""
    firsts = {source_of(feature): feature for feature in reversed(features)}
    return [firsts[name] for name in names if name in firsts]


def _typed_data(data: Dataset, selection: Selection, names: list[str]) -> Dataset:
    """As many of the drivers as a plain fit has room for, with their gaps and clear seasons."""
    columns = {column.name: column for column in data.unpooled}
    features = features_of([columns[name] for name in sorted(names)])
    clear = {column.name for block in selection.clear for column in block.columns}
    room = min(_MOST_TYPED_TERMS, _MOST_TYPED_CELLS // data.n, data.n // 2)
    predictors, added = list[Variable](), list[Variable]()
    for first in _of_columns(features, names):
        own = [f for f in features if source_of(f) == source_of(first) and f is not first]
        own = [feature for feature in own if is_gap(feature) or feature.name in clear]
        width = sum(max(len(feature.levels) - 1, 1) for feature in (first, *own))
        if width <= room or not predictors:
            predictors, added, room = [*predictors, first], added + own, room - width
    return _modelling(data, predictors, added)


def _modelling(data: Dataset, predictors: list[Variable], added: list[Variable]) -> Dataset:
    terms = tuple(TypedTerm(column.name, (column.name,)) for column in (*predictors, *added))
    return replace(data, predictors=tuple(predictors), added=tuple(added), terms=terms, searched=0)


def _shrunk(
    reading: Reading, start: Start, selection: Selection, names: list[str]
) -> tuple[Diagnosis, tuple[Reason, ...]]:
    trial, predictors = selection.trial, _of_columns(start.features, names)
    used = dict.fromkeys([*predictors, *(c for block in trial.blocks for c in block.columns)])
    told = [column.values for column in used if column.categorical]
    used |= dict.fromkeys(s for s in start.series if not any(is_nested(c, s.values) for c in told))
    used |= dict.fromkeys(one.lead for one in selection.stand_ins if one.rest in used)
    blocks = {b.columns[0]: b for b in (*start.blocks, *trial.blocks) if not b.is_pair}
    design = selection.design([blocks[c] if c in blocks else start.block_for(c) for c in used])
    data = _modelling(start.data, predictors, list(used)[len(predictors) :])
    recipe, null = recipe_for(data, reading.spec, design), trial.rows.null
    reasons: tuple[Reason, ...] = (Shrunk(),)
    if null.family != start.null.family:
        recipe, reasons = replace(recipe, family=null.family), (*reasons, OtherFamily("fits"))
    if data.sampling.within and isinstance(null.errors, Clustered):
        recipe = replace(recipe, errors=null.errors)
    return diagnose(data, fit(recipe, frame_of(data)), reading.spec.confidence), reasons


def _shape(diagnosis: Diagnosis, fitted: Fitted, feature: Variable) -> Shape:
    data = diagnosis.data
    source = next(
        (c for c in data.unpooled if c.name == feature.name and not c.categorical), feature
    )
    feature, known = replace(feature, values=fitted.frame[feature.name]), source.present
    return Shape(fitted, feature, np.flatnonzero(known[fitted.frame.rows]), diagnosis.confidence)


def _ranked(
    diagnosis: Diagnosis, fitted: Fitted, selection: Selection, overview: Drivers
) -> tuple[Driver, ...]:
    data, trial, found = diagnosis.data, selection.trial, []
    sizes = np.array([selection.reaches.get(source_of(x), 0.0) for x in data.predictors])
    shares = sizes / sizes.sum() if sizes.any() else np.full(len(sizes), 1 / len(sizes))
    for x, share in zip(data.predictors, shares, strict=True):
        name = source_of(x)
        own = [b for b in selection.clear if any(source_of(c) == name for c in b.columns)]
        own.sort(key=lambda block: -trial.reach([block]))
        features = [c.name for block in own for c in block.columns if source_of(c) == name]
        features = [feature for feature in features if feature in data.modelled] or [x.name]
        shapes = tuple(_shape(diagnosis, fitted, data.modelled[f]) for f in dict.fromkeys(features))
        partners = tuple(c for block in own for c in block.columns if source_of(c) != name)
        clear = name in selection.ps and (bool(partners) or _holds(fitted, shapes[0]))
        column = next(column for column in data.unpooled if column.name == name)
        stand_ins = overview.stand_ins.get(name, ())
        found.append(Driver(column, float(share), clear, shapes, stand_ins, partners))
    return tuple(found)


def _holds(fitted: Fitted, shape: Shape) -> bool:
    """Whether the answer's own errors, which may allow for more than the search did, agree."""
    if shape.size.linear.p < 0.05:
        return True
    design = fitted.design
    own = design.contrasts([design.own[shape.column.name]])
    return fitted.inference.joint_p(own) < 0.05


def _pairs(diagnosis: Diagnosis, fitted: Fitted, selection: Selection) -> tuple[Pair, ...]:
    def pair(block: Block) -> Pair:
        subject, moderator = block.columns
        # A number makes the better axis, and a category the better set of lines.
        if subject.categorical and (
            not moderator.categorical or len(moderator.levels) > len(subject.levels)
        ):
            subject, moderator = moderator, subject
        shape = _shape(diagnosis, fitted, subject)
        values = telling_values(moderator, {}, _MOST_STRANDS)
        shapes = tuple(
            (float(at), replace(shape, held={moderator.name: values[[place]]}))
            for place, at in enumerate(values)
        )
        return Pair(moderator, shapes, selection.clear.get(block, 1.0))

    blocks = [block for block in selection.trial.blocks if block.is_pair]
    blocks.sort(key=lambda block: (block not in selection.clear, -selection.trial.reach([block])))
    return tuple(map(pair, blocks))
