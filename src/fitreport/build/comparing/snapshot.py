"""What a build keeps of a result, to compare the next one with."""

from typing import Any

from fitreport.build.stored.state import Estimates, Snapshot, digest
from fitreport.results import Analysis

DIGITS = 9  # beyond these, results differ by machine and by the order of the rows


def snapshot(analysis: Analysis) -> Snapshot:
    results, data = analysis.to_dict(), analysis.findings.data
    model = results["model"]
    estimates = _terms(model, analysis.findings.typed.fitted.fit.exact)
    for also, further in zip(results["also"], analysis.also, strict=True):
        terms = _terms(also["model"], further.findings.typed.fitted.fit.exact)
        estimates |= {f"{term} on {also['model']['response']}": terms[term] for term in terms}
    effects = _effects(results)
    # Only what the interface has always had, so that a release's new keys are no new result.
    figures = [
        [model["response"], model["n"], estimates, analysis.warnings],
        [
            [_unpadded(level["level"]), level["slope"]]
            for by in results["groups"]
            for level in by["levels"]
        ],
        [[row["estimate"], row["interval"]] for row in results["predictions"]],
        [row["ss_residual"] for row in results["lines"]],
        *([effects] if effects else []),
    ]
    return Snapshot(
        headline=analysis.summary.headline,
        response=model["response"],
        rows_used=data.rows_used,
        rows_unusable=sum(len(part.lines) for part in data.left_out if not part.asked),
        columns=results["data"]["columns"],
        estimates=estimates,
        warnings={
            row.check.name: row.check.title for row in analysis.card if row.typed.status == "warn"
        },
        digest=digest(_rounded(figures)),
        reversal=any(by["reversal"] for by in results["groups"]),
        cautions=len(analysis.summary.cautions),
        effects=effects,
        on_card={r.check.name: r.check.title for r in analysis.card if r.standing == "warn"},
    )


def _effects(results: dict[str, Any]) -> Estimates | None:
    """What the answers say, where a typed model's coefficients would be other numbers."""
    parts = [results, *results["also"]]
    if not any(part["answer"]["reasons"] or part["answer"]["interactions"] for part in parts):
        return None
    found: Estimates = {}
    for part in parts:
        on = f" on {part['model']['response']}" * (part is not results)
        for effect in part["answer"]["effects"]:
            found |= {name + on: ends for name, ends in named_comparisons(effect)}
        # A shift of the whole response, or of an interaction, moves no average effect.
        own = {effect["column"] for effect in part["answer"]["effects"]}
        terms = _terms(part["model"], False).items()
        found |= {
            term + on: ends
            for term, ends in terms
            if term == "Intercept" or ("*" in term and term not in own)
        }
    return found


def named_comparisons(effect: dict[str, Any]) -> list[tuple[str, list[float | None]]]:
    """Those of an effect in the JSON, as items of Estimates."""
    return [
        (
            effect["column"] + ("" if one["level"] is None else f"[{one['level']}]"),
            [one["difference"], *(one["ci"] or (None, None))],
        )
        for one in effect["comparisons"]
    ]


def _terms(model: dict[str, Any], exact: bool) -> Estimates:
    rows = model["coefficients"]
    if not exact:
        return {row["term"]: [row["estimate"], *(row["ci"] or (None, None))] for row in rows}
    # An exact fit has no uncertainty, and its zeros are rounding noise that differs each time.
    noise = 10**-DIGITS * max(abs(row["estimate"] or 0) for row in rows)
    values = {row["term"]: row["estimate"] for row in rows}
    return {term: [0.0 if v and abs(v) < noise else v, None, None] for term, v in values.items()}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return f"{value:.{DIGITS}g}" if isinstance(value, float) else value


def _unpadded(names: list[str]) -> list[str]:
    """A group that an export writes as 007 one night and as 7 the next is no new result."""
    return [(name.lstrip("0") or "0") if name.isdigit() else name for name in names]
