"""Is there enough data for this model? For a logistic one, enough of each outcome, and overlap."""

import numpy as np

from fitreport.checks.verdict import Check, Verdict
from fitreport.study.regression import Regression
from fitreport.text import numbers, phrases

FEWEST_ROWS = 10
FEWEST_ROWS_PER_TERM = 5
FEWEST_EVENTS_PER_TERM = 10


def judge(regression: Regression) -> Verdict:
    n, terms = regression.data.n, max(regression.goodness.df_model, 1)
    if regression.logistic:
        return _judge_events(regression, terms)
    rows = phrases.count(n, "row")
    evidence = f"{rows} for {phrases.count(terms, 'term')}."
    if regression.model.fit.exact and regression.goodness.df_residual > 2:
        return Verdict("pass", f"{rows} are enough to show an exact fit.", "", evidence)
    if n < FEWEST_ROWS or n < FEWEST_ROWS_PER_TERM * terms:
        return Verdict(
            "warn",
            f"{rows} are few{f' for {terms} terms' * (terms > 1)}: the estimates are rough, and "
            "the other checks could miss a real problem.",
            "Collect more rows" + (", or use fewer terms." if terms > 1 else "."),
            evidence,
        )
    focus = regression.data.focus
    if focus.categorical and (sizes := np.bincount(focus.values)).min() < 3:
        thin = [phrases.shorten(focus.levels[code]) for code in np.flatnonzero(sizes < 3)]
        return Verdict(
            "warn",
            f"There are fewer than 3 rows where {focus.label} is {phrases.listed(thin, 3)}, so "
            "little can be said there.",
            "Merge small groups, or leave them out with --where.",
            evidence,
        )
    if n < 30:
        finding = f"{rows} are enough to fit, though only large flaws would show."
        return Verdict("pass", finding, "", evidence)
    return Verdict("pass", f"{rows} are enough for this model.", "", evidence)


def _judge_events(regression: Regression, terms: int) -> Verdict:
    data, model = regression.data, regression.model
    events = int(data.y.sum())
    rarer = min(events, data.n - events)
    evidence = (
        f"{phrases.count(rarer, 'row')} of the rarer outcome for {phrases.count(terms, 'term')}."
    )
    if (diverging := model.fit.diverging) is not None:
        spans = zip(data.predictors, model.design.spans, strict=True)
        names = [predictor.label for predictor, span in spans if diverging[span].any()]
        return Verdict(
            "warn",
            f"Some values of {phrases.listed(names, 3)} only ever go with one outcome "
            "(separation), so ordinary odds ratios would be infinite.",
            "Firth's penalised estimates are shown; trust their direction, not their size.",
            evidence,
        )
    share = numbers.percent(rarer / data.n)
    if rarer < FEWEST_EVENTS_PER_TERM * terms:
        return Verdict(
            "warn",
            f"The rarer outcome has only {phrases.count(rarer, 'row')} ({share})"
            f"{f' for {terms} terms' * (terms > 1)}, so the odds ratios are rough and may be "
            "exaggerated.",
            f"Aim for at least {FEWEST_EVENTS_PER_TERM * terms} such rows.",
            evidence,
        )
    finding = f"The rarer outcome has {rarer:,} rows ({share}), enough for this model."
    return Verdict("pass", finding, "", evidence)


CHECK = Check("sample_size", "Amount of data", judge)
