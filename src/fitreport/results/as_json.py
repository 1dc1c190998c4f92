"""Findings as the plain values of the JSON file. docs/python.md describes every key."""

from dataclasses import replace

import numpy as np

from fitreport.analysis.answer import Answer
from fitreport.analysis.choice.reasons import Curved, OtherFamily
from fitreport.analysis.explore import Relations
from fitreport.analysis.findings import Findings
from fitreport.analysis.forecasting import Series
from fitreport.analysis.groups.grouping import Grouping
from fitreport.analysis.predictions import Prediction
from fitreport.analysis.regression import Regression
from fitreport.analysis.rivals.alternatives import Alternatives
from fitreport.columns.dataset import Dataset
from fitreport.results.json_answer import answer_keys, driver_keys
from fitreport.results.json_values import Json, as_estimate, as_lines, as_number, as_pair, as_value
from fitreport.scoring.saving import saved
from fitreport.scoring.track_record import Accuracy
from fitreport.summary import Summary

SCHEMA = 1


def response(findings: Findings, summary: Summary) -> Json:
    """The part that every response has."""
    return {
        "summary": summary.sentences,
        "data": _data(findings.data),
        "answer": answer_keys(findings.answer, summary)
        | driver_keys(findings.answer, findings.drivers),
        "model": _model(findings.typed),
        "checks": {
            row.check.name: {
                "status": row.typed.status,
                "handled": row.handled,
                "message": row.message,
                **as_lines(findings.data, row.typed.lines or row.shown.lines),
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
            {"slope": r.slope, "intercept": r.intercept, "ss_residual": as_number(r.ss_residual)}
            for r in findings.rules
        ],
        "omitted": [
            {
                "column": o.column.name,
                "gain": as_number(o.gain),
                "p": as_number(o.p),
                "matters": o.matters,
            }
            for o in plain.omitted
        ],
        "back_test": findings.series and _back_test(findings.series),
        "scoring": saved(findings.scorer),
        "trend": trend and {"verdict": trend.verdict, **as_estimate(trend.slope)},
    }


def accuracy(found: Accuracy) -> Json:
    return {key: getattr(found, key) for key in ("rows", "error", "expected_error", "covered")}


def _back_test(series: Series) -> Json:
    cadence, tested = series.cadence, series.tested
    return {
        "unit": cadence.unit,
        "horizon": series.horizon,
        "error": as_number(tested.miss),
        "naive_lag": cadence.lag,
        "naive_error": as_number(tested.naive_miss),
    }


def _prediction(answer: Answer, found: Prediction) -> Json:
    response, natural = answer.data.response, {}
    if response.log:
        estimate, *ends = response.plain(np.array([found.estimate, *found.ci, *found.interval]))
        natural = {
            "natural": {
                "estimate": as_number(estimate),
                "ci": as_pair(ends[:2]),
                "interval": as_pair(ends[2:]),
            }
        }
    reshaped = any(isinstance(reason, Curved | OtherFamily) for reason in answer.reasons)
    return {
        "at": {column.name: as_value(column, value) for column, value in found.at},
        "estimate": as_number(found.estimate),
        "ci": as_pair(found.ci),
        "interval": as_pair(found.interval),
        "extrapolated": found.extrapolated,
        "forecast": found.ahead > 0,
        "recommended": as_number(found.estimate) if reshaped and not found.extrapolated else None,
        **natural,
    }


def _data(data: Dataset) -> Json:
    return {
        "name": data.table.name,
        "sha256": data.table.sha256,
        "columns": [column.name for column in data.table.columns if not column.sources],
        "notes": list(data.table.notes),
        "rows_read": data.rows_read,
        "rows_used": data.rows_used,
        "left_out": [
            {"reason": part.reason, "count": len(part.lines), **as_lines(data, part.lines)}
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
            name: dict(zip(names, map(as_number, row), strict=True))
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
                **as_estimate(coefficient.robust),
                "se_classical": as_number(coefficient.classical.se),
                "vif": as_number(coefficient.vif),
            }
            for coefficient in main.coefficients[main.listed.start :]
        ],
        "df_model": goodness.df_model,
        "df_residual": goodness.df_residual,
        **{key: as_number(getattr(goodness, key)) for key in copied.split()},
        **{
            key: as_number(getattr(moments, key))
            for key in ("omnibus", "omnibus_p", "jarque_bera", "jarque_bera_p", "skew", "kurtosis")
        },
        "without_rows": odd.consequence
        and {
            **as_lines(main.data, np.unique(main.data.lines[odd.rows])),
            "term": main.fitted.design.names[odd.consequence.coefficient],
            **as_estimate(odd.consequence.without_rows),
        },
    }


def _alternatives(findings: Findings) -> Json:
    found, recommendation = findings.alternatives, findings.recommendation
    if not isinstance(found, Alternatives):
        return {"recommended": "linear", "models": [], "huber": None}
    names = findings.base.fitted.design.names
    huber = (
        None if found.huber is None else dict(zip(names, map(as_number, found.huber), strict=True))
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
        "p": as_number(grouping.p),
        "p_unadjusted": as_number(grouping.p_alone),
        "p_classical": as_number(grouping.p_classical),
        "slopes_differ": bool(grouping.slopes_differ),
        "reversal": bool(grouping.reversal),
        "common_slope": grouping.common and as_estimate(grouping.common),
        "levels": [
            {
                "level": list(group.level),
                "n": group.n,
                "intercept": group.line and as_number(group.line.intercept),
                "slope": group.line and as_number(group.line.slope.value),
                "ci": group.line and as_pair((group.line.slope.low, group.line.slope.high)),
            }
            for group in grouping.groups
        ],
    }
