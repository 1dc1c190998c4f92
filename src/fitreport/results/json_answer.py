"""The JSON's `answer`."""

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import WithoutOddRows
from fitreport.analysis.drivers.ranking import Drivers, Shape
from fitreport.analysis.interactions import Interaction
from fitreport.columns.variable import Variable
from fitreport.model.effects import Comparison
from fitreport.model.errors import Clustered
from fitreport.model.terms import term_name
from fitreport.results.json_values import Json, as_estimate, as_lines, as_number, as_pair, as_value
from fitreport.summary import Summary
from fitreport.summary.drivers import why_aside


def answer_keys(answer: Answer, summary: Summary) -> Json:
    data, fitted, drawn = answer.data, answer.fitted, answer.data.sampling
    given = {key: getattr(drawn, key) for key in ("count", "weight", "trials", "exposure", "event")}
    odd = answer.reason(WithoutOddRows)
    return {
        "family": fitted.family.name,
        "link": answer.link,
        "terms": [term_name(term) for term in fitted.design.terms],
        **{key: column and column.name for key, column in given.items()},
        "cluster": fitted.errors.column if type(fitted.errors) is Clustered else None,
        "within": list(fitted.recipe.within),
        "standard_errors": fitted.inference.kind,
        "reasons": list(summary.reasons),
        **as_lines(data, () if odd is None else np.unique(data.lines[odd.rows]), "without_"),
        "effects": [
            {
                "column": found.column.name,
                "p": as_number(found.p),
                "clear": bool(found.clear),
                "importance": as_number(found.importance),
                "comparisons": [_comparison(found.column, one) for one in found.effect.comparisons],
            }
            for found in answer.findings
        ],
        "interactions": [_interaction(pair) for pair in answer.interactions],
    }


def driver_keys(answer: Answer, found: Drivers | None) -> Json:
    if found is None:
        return {"set_aside": [], "drivers": None}

    def size(shape: Shape, one: Comparison) -> Json:
        return {"column": shape.column.name, **_comparison(shape.column, one)}

    accuracy, response = found.accuracy, answer.data.response
    pairs = [
        {
            "columns": [pair.subject.name, pair.moderator.name],
            "p": pair.p,
            "effects": [
                {
                    "column": pair.subject.name,
                    "at": {pair.moderator.name: as_value(pair.moderator, at)},
                    "comparisons": [_comparison(pair.subject, one)],
                }
                for at, one in pair.sizes
            ],
            "difference_in_differences": None,
        }
        for pair in found.pairs
        if pair.clear
    ]
    return {
        **({"interactions": pairs} if found.ranked else {}),
        "set_aside": [
            {"column": one.column.name, "reason": why_aside(one, response)}
            for one in found.set_aside
        ],
        "drivers": {
            "sizes": [size(shape, shape.size) for one in found.ranked for shape in one.shapes],
            "stand_ins": {
                name: [c.name for c in group] for name, group in found.stand_ins.items() if group
            },
            "minor": [column.name for column in found.minor],
            "idle": [column.name for column in found.idle],
            "suspect": found.suspect and found.suspect.name,
            "searched_rows": found.sample and found.sample[0],
            "accuracy": accuracy
            and {
                "error": accuracy.miss,
                "guessing": accuracy.guess,
                "auc": as_number(accuracy.auc),
            },
        },
    }


def _comparison(column: Variable, found: Comparison) -> Json:
    def level(value: float | None) -> str | None:
        if value is None:
            return None
        return named if isinstance(named := as_value(column, value), str) else f"{value:.15g}"

    return {
        "level": level(found.level),
        "against": level(found.against),
        "difference": as_number(found.difference.value),
        "ci": as_pair((found.difference.low, found.difference.high)),
        "ratio": as_number(found.ratio.value),
        "ratio_ci": as_pair((found.ratio.low, found.ratio.high)),
    }


def _interaction(pair: Interaction) -> Json:
    return {
        "columns": [column.name for column in pair.columns],
        "p": as_number(pair.p),
        "effects": [
            {
                "column": pair.subject.name,
                "at": {pair.moderator.name: as_value(pair.moderator, at)},
                "comparisons": [_comparison(pair.subject, one) for one in effect.comparisons],
            }
            for at, effect in pair.slices
        ],
        "difference_in_differences": pair.double and as_estimate(pair.double.difference),
    }
