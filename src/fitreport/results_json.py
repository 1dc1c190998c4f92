"""Findings as the plain values of the JSON file. docs/python.md describes every key."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitreport.analysis.alternatives import Alternatives
from fitreport.analysis.answer import Answer
from fitreport.analysis.drivers.ranking import Drivers, Shape
from fitreport.analysis.explore import Relations
from fitreport.analysis.findings import Findings
from fitreport.analysis.forecasting import Series
from fitreport.analysis.grouping import Grouping
from fitreport.analysis.interactions import Interaction
from fitreport.analysis.predictions import Prediction
from fitreport.analysis.reasons import Curved, OtherFamily, WithoutOddRows
from fitreport.analysis.regression import Regression
from fitreport.columns.dataset import Dataset
from fitreport.columns.variable import Variable
from fitreport.model.effects import Comparison
from fitreport.model.errors import Clustered
from fitreport.model.terms import term_name
from fitreport.numerics.inference import Estimate
from fitreport.read.table import Column
from fitreport.scoring.record import Accuracy
from fitreport.scoring.saving import saved
from fitreport.summary import Summary
from fitreport.summary.drivers import why_aside
from fitreport.text import numbers

SCHEMA = 1
Json = dict[str, Any]


def _number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _pair(ends: Iterable[float]) -> list[float | None] | None:
    pair = [_number(end) for end in ends]
    return None if pair == [None, None] else pair


def _estimate(estimate: Estimate) -> Json:
    return {
        "estimate": _number(estimate.value),
        "se": _number(estimate.se),
        "ci": _pair((estimate.low, estimate.high)),
        "p": _number(estimate.p),
    }


def _rows(data: Dataset, found: ArrayLike, prefix: str = "") -> Json:
    """Each row's line and, in a stack, its file."""
    places, lines = data.table.places, np.asarray(found, np.int64)
    files = {f"{prefix}files": places.files_of(lines)} if places.files else {}
    return {f"{prefix}rows": places.own_lines(lines).tolist(), **files}


def response(findings: Findings, summary: Summary) -> Json:
    """The part that every response has."""
    return {
        "summary": summary.sentences,
        "data": _data(findings.data),
        "answer": _answer(findings.answer, summary) | _drivers(findings.answer, findings.drivers),
        "model": _model(findings.typed),
        "checks": {
            row.check.name: {
                "status": row.typed.status,
                "handled": row.handled,
                "message": row.message,
                **_rows(findings.data, row.typed.lines or row.shown.lines),
            }
            for row in findings.card
        },
        "alternatives": _alternatives(findings.plain or findings),
    }


def exploration(findings: Findings) -> Json:
    """The part that only the main response has."""
    plain = findings.plain or findings
    trend = findings.base.diagnosis.trend
    return {
        "explore": _explore(findings.relations),
        "groups": [_grouping(grouping) for grouping in plain.tested_groupings],
        "predictions": [_prediction(findings.answer, one) for one in findings.predictions],
        "lines": [
            {"slope": r.slope, "intercept": r.intercept, "ss_residual": _number(r.ss_residual)}
            for r in findings.rules
        ],
        "omitted": [
            {
                "column": o.column.name,
                "gain": _number(o.gain),
                "p": _number(o.p),
                "matters": o.matters,
            }
            for o in plain.omitted
        ],
        "back_test": findings.series and _back_test(findings.series),
        "scoring": saved(findings.scorer),
        "trend": trend and {"verdict": trend.verdict, **_estimate(trend.slope)},
    }


def accuracy(found: Accuracy) -> Json:
    return {key: getattr(found, key) for key in ("rows", "error", "expected_error", "covered")}


def _back_test(series: Series) -> Json:
    cadence, tested = series.cadence, series.tested
    return {
        "unit": cadence.unit,
        "horizon": series.horizon,
        "error": _number(tested.miss),
        "naive_lag": cadence.lag,
        "naive_error": _number(tested.naive_miss),
    }


def _prediction(answer: Answer, found: Prediction) -> Json:
    response, natural = answer.data.response, {}
    if response.log:
        estimate, *ends = response.plain(np.array([found.estimate, *found.ci, *found.interval]))
        natural = {
            "natural": {
                "estimate": _number(estimate),
                "ci": _pair(ends[:2]),
                "interval": _pair(ends[2:]),
            }
        }
    reshaped = any(isinstance(reason, Curved | OtherFamily) for reason in answer.reasons)
    return {
        "at": {column.name: _value(column, value) for column, value in found.at},
        "estimate": _number(found.estimate),
        "ci": _pair(found.ci),
        "interval": _pair(found.interval),
        "extrapolated": found.extrapolated,
        "forecast": found.ahead > 0,
        "recommended": _number(found.estimate) if reshaped and not found.extrapolated else None,
        **natural,
    }


def _answer(answer: Answer, summary: Summary) -> Json:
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
        **_rows(data, () if odd is None else np.unique(data.lines[odd.rows]), "without_"),
        "effects": [
            {
                "column": found.column.name,
                "p": _number(found.p),
                "clear": bool(found.clear),
                "importance": _number(found.importance),
                "comparisons": [_comparison(found.column, one) for one in found.effect.comparisons],
            }
            for found in answer.findings
        ],
        "interactions": [_interaction(pair) for pair in answer.interactions],
    }


def _drivers(answer: Answer, found: Drivers | None) -> Json:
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
                    "at": {pair.moderator.name: _value(pair.moderator, at)},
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
            and {"error": accuracy.miss, "guessing": accuracy.guess, "auc": _number(accuracy.auc)},
        },
    }


def _comparison(column: Variable, found: Comparison) -> Json:
    def level(value: float | None) -> str | None:
        if value is None:
            return None
        return named if isinstance(named := _value(column, value), str) else f"{value:.15g}"

    return {
        "level": level(found.level),
        "against": level(found.against),
        "difference": _number(found.difference.value),
        "ci": _pair((found.difference.low, found.difference.high)),
        "ratio": _number(found.ratio.value),
        "ratio_ci": _pair((found.ratio.low, found.ratio.high)),
    }


def _interaction(pair: Interaction) -> Json:
    return {
        "columns": [column.name for column in pair.columns],
        "p": _number(pair.p),
        "effects": [
            {
                "column": pair.subject.name,
                "at": {pair.moderator.name: _value(pair.moderator, at)},
                "comparisons": [_comparison(pair.subject, one) for one in effect.comparisons],
            }
            for at, effect in pair.slices
        ],
        "difference_in_differences": pair.double and _estimate(pair.double.difference),
    }


def _value(column: Column, value: float) -> str | float:
    if column.kind == "category":
        return column.levels[int(value)]
    return numbers.date(value) if column.kind == "date" else value


def _data(data: Dataset) -> Json:
    return {
        "name": data.table.name,
        "sha256": data.table.sha256,
        "columns": [column.name for column in data.table.columns if not column.sources],
        "notes": list(data.table.notes),
        "rows_read": data.rows_read,
        "rows_used": data.rows_used,
        "left_out": [
            {"reason": part.reason, "count": len(part.lines), **_rows(data, part.lines)}
            for part in data.left_out
        ],
    }


def _explore(relations: Relations | None) -> Json:
    if relations is None or relations.matrices is None:
        return {"covariance": {}, "correlation": {}}
    names = [column.name for column in relations.columns]
    matrices = relations.matrices
    return {
        key: {
            name: dict(zip(names, map(_number, row), strict=True))
            for name, row in zip(names, matrix.tolist(), strict=True)
        }
        for key, matrix in (
            ("covariance", matrices.covariance),
            ("correlation", matrices.correlation),
        )
    }


def _model(main: Regression) -> Json:
    goodness, moments, fit = main.goodness, main.goodness.moments, main.fitted.fit
    copied = (
        "r2 adj_r2 sigma f f_p log_likelihood aic bic ss_model ss_residual ss_total durbin_watson "
        "condition_number pseudo_r2 auc deviance dispersion"
    )
    odd = main.diagnosis.odd
    return {
        "family": main.fitted.family.name,
        "response": main.data.response.name,
        "event": main.data.success,
        "separation": fit.diverging is not None,
        "n": main.data.rows_used,
        "confidence": main.confidence,
        "standard_errors": main.fitted.inference.kind,
        "coefficients": [
            {
                "term": coefficient.term,
                **_estimate(coefficient.robust),
                "se_classical": _number(coefficient.classical.se),
                "vif": _number(coefficient.vif),
            }
            for coefficient in main.coefficients[main.listed.start :]
        ],
        "df_model": goodness.df_model,
        "df_residual": goodness.df_residual,
        **{key: _number(getattr(goodness, key)) for key in copied.split()},
        **{
            key: _number(getattr(moments, key))
            for key in ("omnibus", "omnibus_p", "jarque_bera", "jarque_bera_p", "skew", "kurtosis")
        },
        "without_rows": odd.consequence
        and {
            **_rows(main.data, np.unique(main.data.lines[odd.rows])),
            "term": main.fitted.design.names[odd.consequence.coefficient],
            **_estimate(odd.consequence.without_rows),
        },
    }


def _alternatives(findings: Findings) -> Json:
    found, recommendation = findings.alternatives, findings.recommendation
    if not isinstance(found, Alternatives):
        return {"recommended": "linear", "models": [], "huber": None}
    names = findings.base.fitted.design.names
    huber = (
        None if found.huber is None else dict(zip(names, map(_number, found.huber), strict=True))
    )
    models = list(found.models)
    if recommendation.name == "step" and recommendation.chosen:
        models.append(replace(recommendation.chosen, name="step"))
    return {
        "recommended": recommendation.name,
        "models": [{"name": model.name, "cv_rmse": model.errors.rmse} for model in models],
        "huber": huber,
    }


def _grouping(grouping: Grouping) -> Json:
    return {
        "by": [column.name for column in grouping.by],
        "p": _number(grouping.p),
        "p_unadjusted": _number(grouping.p_alone),
        "p_classical": _number(grouping.p_classical),
        "slopes_differ": bool(grouping.slopes_differ),
        "reversal": bool(grouping.reversal),
        "common_slope": grouping.common and _estimate(grouping.common),
        "levels": [
            {
                "level": list(group.level),
                "n": group.n,
                "intercept": group.line and _number(group.line.intercept),
                "slope": group.line and _number(group.line.slope.value),
                "ci": group.line and _pair((group.line.slope.low, group.line.slope.high)),
            }
            for group in grouping.groups
        ],
    }
