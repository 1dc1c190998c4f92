"""Is there enough data for this model? For events, enough of them, and no separation."""

from typing import TYPE_CHECKING

import numpy as np

from fitreport.checks.verdict import Check, Verdict
from fitreport.model.errors import Clustered
from fitreport.numerics.arrays import scaled_rows
from fitreport.text import names, phrases

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis

FEWEST_ROWS = 10
_FEWEST_ROWS_PER_TERM = 5
_FEWEST_EVENTS_PER_TERM = 10
_FEWEST_CLUSTERS = 6
_FEWEST_IN_LEVEL = 3
_ENOUGH_TO_CHECK = 30  # rows


def judge(diagnosis: "Diagnosis") -> Verdict:
    fitted = diagnosis.fitted
    fit = fitted.fit
    terms = fit.rank - (fit.groups.rank if fit.groups else 0) - fitted.design.intercept
    # A chosen curve has shown on held-out rows that they can carry it, so it counts as a parabola.
    curves = (fitted.design.own[column] for column in fitted.recipe.chosen_shapes)
    terms = max(terms - sum(len(curve.names[2:]) for curve in curves), 1)
    if (
        isinstance(fitted.errors, Clustered)
        and (count := int(fitted.frame.codes(fitted.errors.column).max()) + 1) < _FEWEST_CLUSTERS
    ):
        finding = f"{count} groups are few: the intervals are wide, and rough."
        return Verdict("warn", finding, "More groups would help more than more rows.")
    if fitted.design.ridge and fit.cases >= _FEWEST_ROWS_PER_TERM * terms:
        finding = f"The model is no larger than {phrases.count(fit.cases, 'row')} can support."
        return Verdict("pass", finding, "", f"It takes about {terms:,} degrees of freedom.")
    if fit.dispersion[0] or fit.diverging is not None:
        return _judge_events(diagnosis, terms)
    n = fit.cases
    rows = phrases.count(n, "case" if diagnosis.data.sampling.count else "row")
    evidence = f"{rows} for {phrases.count(terms, 'term')}."
    if fit.exact and fit.df > 2:
        return Verdict("pass", f"{rows} are enough to show an exact fit.", "", evidence)
    if n < FEWEST_ROWS or n < _FEWEST_ROWS_PER_TERM * terms:
        return Verdict(
            "warn",
            f"{rows} are few{f' for {terms} estimates' * (terms > 1)}: the results are rough, and "
            "the other checks could miss a real problem.",
            "Collect more rows" + (", or use fewer predictors." if terms > 1 else "."),
            evidence,
            remedy="The answer counts the events in them, of which there are enough.",
            of_the_data=True,
        )
    focus = diagnosis.data.focus
    if (
        focus.categorical
        and (sizes := np.bincount(focus.values, fit.copies)).min() < _FEWEST_IN_LEVEL
    ):
        thin = [
            phrases.shorten(focus.levels[code]) for code in np.flatnonzero(sizes < _FEWEST_IN_LEVEL)
        ]
        return Verdict(
            "warn",
            f"There are fewer than {_FEWEST_IN_LEVEL} rows "
            f"{names.where(focus, phrases.listed(thin, 3))}, so little can be said there.",
            "Merge small groups, or leave them out with --where.",
            evidence,
            remedy="The answer goes by the events in them, and not by their number.",
            of_the_data=True,
        )
    if n < _ENOUGH_TO_CHECK:
        finding = f"{rows} are enough to fit, though only large flaws would show."
        return Verdict("pass", finding, "", evidence)
    return Verdict("pass", f"{rows} are enough for this model.", "", evidence)


def _judge_events(diagnosis: "Diagnosis", terms: int) -> Verdict:
    data, fitted = diagnosis.data, diagnosis.fitted
    recipe, frame, copies = fitted.recipe, fitted.frame, fitted.fit.copies
    events = round(scaled_rows(frame[recipe.event or recipe.response], copies).sum())
    if fitted.family.bounds[1] == 1:
        trials = (
            fitted.fit.cases
            if recipe.size is None
            else scaled_rows(frame[recipe.size], copies).sum()
        )
        events = min(events, round(trials) - events)
        counted = f"The rarer outcome occurs {phrases.count(events, 'time')}"
    else:
        counted = f"There {'is' if events == 1 else 'are'} {phrases.count(events, 'event')} in all"
    evidence = f"{counted}, for {phrases.count(terms, 'term')}."
    if (diverging := fitted.fit.diverging) is not None:
        design = fitted.design
        columns = [
            data.modelled[c].label
            for c in design.own
            if diverging[design.places(design.involving(c))].any()
        ]
        return Verdict(
            "warn",
            f"Some values of {phrases.listed(columns, 3)} only ever go with one outcome "
            "(separation), so the size of the effect cannot be measured.",
            "The estimates shown are cautious ones; trust their direction, not their size.",
            evidence,
        )
    if events < _FEWEST_EVENTS_PER_TERM * terms:
        return Verdict(
            "warn",
            f"{counted}, which is few{f' for {terms} estimates' * (terms > 1)}: the results are "
            "rough and may be exaggerated.",
            f"Aim for at least {_FEWEST_EVENTS_PER_TERM * terms}.",
            evidence,
        )
    return Verdict("pass", f"{counted}, enough for this model.", "", evidence)


CHECK = Check(
    "sample_size",
    "Amount of data",
    "Warns below 10 rows, 5 rows a term, 3 in a level of the first predictor or 10 of the rarer "
    "outcome a term, and if the outcomes separate.",
    judge,
)
