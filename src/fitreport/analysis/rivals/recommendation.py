"""Where the chosen model stands among the textbook's alternatives."""

from dataclasses import dataclass, replace

from fitreport.analysis.choice.reasons import Curved, Grouped, OtherFamily
from fitreport.analysis.choice.steps import Choice
from fitreport.analysis.rivals.alternatives import Alternative, Alternatives
from fitreport.analysis.rivals.trials import HeldOutErrors
from fitreport.analysis.skipped import Skipped
from fitreport.checks.diagnosis import Diagnosis
from fitreport.model.fitted import Fitted, fit
from fitreport.model.scatter import FITTED
from fitreport.model.terms import LevelShift, Log, Polynomial


@dataclass(frozen=True, eq=False)
class Recommendation:
    name: str = "linear"  # the alternative that is most like the chosen model
    chosen: Alternative | None = None  # that model, scored like them, if it has another shape

    @property
    def is_curve(self) -> bool:
        return self.name not in ("linear", "huber")


def recommend(
    found: Alternatives | Skipped, typed: Diagnosis, best: Choice, trial: Fitted
) -> Recommendation:
    if isinstance(found, Skipped):
        return Recommendation()
    data, whole = best.diagnosis.data, best.diagnosis.fitted
    if not any(isinstance(reason, Curved | OtherFamily | Grouped) for reason in best.reasons):
        huber = found.named("huber")
        if not data.focus.categorical and not whole.design.is_straight(data.focus.name):
            return Recommendation(_nearest(found, best, False))
        return Recommendation(
            "huber" if huber and found.clearly_beats_the_line(huber) else "linear"
        )
    frame = trial.frame
    for column in (*data.added, *data.sampling.within):
        frame = frame.with_column(column.name, column.values)
    within = () if whole.recipe.event else whole.recipe.within
    fitted = fit(
        replace(trial.recipe, design=whole.design, family=whole.family, within=within), frame
    )
    errors = HeldOutErrors.of(fitted, fitted.held_out(found.folds), found.folds)
    chosen = Alternative(
        "answer", errors, fitted.mean_at(fitted.along(data.focus.name, found.grid))
    )
    bend = typed.bend
    bent = found.beaten or bool(bend and bend.matters and bend.along in (data.focus.name, FITTED))
    return Recommendation(_nearest(found, best, bent), chosen)


def _nearest(found: Alternatives, best: Choice, bent: bool) -> str:
    """Another family counts as a curve only where the line was `bent`."""
    data, fitted = best.diagnosis.data, best.diagnosis.fitted
    term = fitted.design.own[data.focus.name]
    linked = any(isinstance(reason, OtherFamily) for reason in best.reasons)
    if isinstance(term, LevelShift):
        return "step"
    if data.focus.categorical or (
        fitted.design.is_straight(data.focus.name) and not (linked and bent)
    ):
        return "linear"
    logs = linked and fitted.family.link.name == "log"
    name = ""
    if isinstance(term, Log):
        name = "log_log" if logs else "log_x"
    elif isinstance(term, Polynomial):
        name = "log_y" if logs and term.degree == 1 else f"poly{term.degree}" * (not linked)
    curves = [model for model in found.curves if model.name == name] or found.curves
    return min(curves, key=lambda model: model.errors.rmse).name if curves else "linear"
