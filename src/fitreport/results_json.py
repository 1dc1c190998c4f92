"""Findings as the plain values of the JSON file. docs/python.md describes every key."""

import math
from collections.abc import Iterable
from typing import Any

from fitreport.checks import Card
from fitreport.columns.dataset import Dataset
from fitreport.numerics.inference import Estimate
from fitreport.read.table import Column
from fitreport.study.alternatives import Alternatives
from fitreport.study.explore import Relations
from fitreport.study.findings import Findings
from fitreport.study.groups import Grouping
from fitreport.study.regression import Regression
from fitreport.summary import Summary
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


def response(findings: Findings, card: Card, summary: Summary) -> Json:
    """The part that every response has."""
    main = findings.main
    return {
        "summary": summary.sentences,
        "data": _data(main.data),
        "model": _model(main),
        "checks": {
            check.name: {"status": v.status, "message": v.message, "rows": list(v.lines)}
            for check, v in card
        },
        "alternatives": _alternatives(main),
    }


def exploration(findings: Findings) -> Json:
    """The part that only the main response has."""
    trend = findings.main.diagnosis.trend
    return {
        "explore": _explore(findings.relations),
        "groups": [_grouping(grouping) for grouping in findings.tested_groupings],
        "predictions": [
            {
                "at": {column.name: _value(column, value) for column, value in prediction.at},
                "estimate": _number(prediction.estimate),
                "ci": _pair(prediction.ci),
                "interval": _pair(prediction.interval),
                "extrapolated": prediction.extrapolated,
                "recommended": _number(findings.main.recommended_at(prediction)),
            }
            for prediction in findings.predictions
        ],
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
            for o in findings.omitted
        ],
        "trend": trend and {"verdict": trend.verdict, **_estimate(trend.slope)},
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
        "rows_used": data.n,
        "left_out": [
            {"reason": part.reason, "count": len(part.lines), "rows": part.lines.tolist()}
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
    goodness, moments, fit = main.goodness, main.goodness.moments, main.model.fit
    copied = (
        "r2 adj_r2 sigma f log_likelihood aic bic ss_model ss_residual ss_total durbin_watson "
        "condition_number pseudo_r2 auc"
    )
    odd = main.diagnosis.odd
    return {
        "family": "binomial" if main.logistic else "gaussian",
        "response": main.data.response.name,
        "event": main.data.event,
        "separation": fit.diverging is not None,
        "n": fit.n,
        "confidence": main.confidence,
        "standard_errors": main.inference.kind,
        "coefficients": [
            {
                "term": coefficient.term,
                **_estimate(coefficient.robust),
                "se_classical": _number(coefficient.classical.se),
                "vif": _number(coefficient.vif),
            }
            for coefficient in main.coefficients
        ],
        "df_model": goodness.df_model,
        "df_residual": goodness.df_residual,
        "f_p": None if main.logistic else _number(goodness.p),
        **{key: _number(getattr(goodness, key)) for key in copied.split()},
        **{
            key: _number(getattr(moments, key))
            for key in ("omnibus", "omnibus_p", "jarque_bera", "jarque_bera_p", "skew", "kurtosis")
        },
        "without_rows": odd.consequence
        and {
            "rows": sorted(main.data.lines[odd.rows].tolist()),
            "term": main.model.design.names[odd.consequence.column],
            **_estimate(odd.consequence.without_rows),
        },
    }


def _alternatives(main: Regression) -> Json:
    found = main.alternatives
    if not isinstance(found, Alternatives):
        return {"recommended": "linear", "models": [], "huber": None}
    names = main.model.design.names
    huber = (
        None if found.huber is None else dict(zip(names, map(_number, found.huber), strict=True))
    )
    return {
        "recommended": found.recommended.name,
        "models": [{"name": model.name, "cv_rmse": model.cv_rmse} for model in found.models],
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
