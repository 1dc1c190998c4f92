"""The model as it was typed: its equation, its tables, and how sure it is."""

from collections.abc import Iterator

import numpy as np

from fitreport.analysis.drawn.partial import added_variable, comparable_effects
from fitreport.analysis.drawn.plotted import Trace
from fitreport.analysis.drawn.resampling import Resampled
from fitreport.analysis.drivers.features import is_gap
from fitreport.analysis.findings import Findings
from fitreport.analysis.regression import Regression
from fitreport.analysis.skipped import Skipped
from fitreport.document.blocks import Block, Callout, Figure, Heading, TableBlock, Text
from fitreport.document.charts import coefficients as charts
from fitreport.document.charts import fit, marks
from fitreport.document.sections import coefficients
from fitreport.document.sections.tables import shown_of, table
from fitreport.numerics.arrays import ratio
from fitreport.results import Analysis
from fitreport.text import numbers, phrases
from fitreport.text.equation import equation, term_labels
from fitreport.text.families import family_words
from fitreport.text.outcome import Outcome

_MOST_EFFECTS = 16
_MOST_ADDED = 6


def model(analysis: Analysis) -> Iterator[Block]:
    findings = analysis.findings
    typed, data = findings.typed, findings.typed.data
    if not findings.answer_is_typed:
        plain = (
            "a plain model of the drivers"
            if findings.ranks_drivers
            else "the model as it was typed"
        )
        yield Callout(
            f"This is {plain}, for checking. Page one and the predictions come from the answer, "
            "which differs from it."
            + " A gap is filled with the middle value, and has a term of its own."
            * any(map(is_gap, data.added))
        )
    elif typed.diagnosis.spurious_trend or not findings.answer.focus.effect.knowable:
        yield Callout(
            "This is the model as it was typed; page one says why its slope cannot be taken as it "
            "stands."
        )
    yield from stated(typed)
    # Without one of these, the figure would be page one's over again.
    differs = not (findings.answer_is_typed or findings.ranks_drivers)
    if not data.focus.categorical and (differs or findings.rules or analysis.spec.predict):
        yield _fit_figure(findings)
    if findings.rules:
        yield _rules(findings)
    if len(data.predictors) > 1 and not findings.ranks_drivers:  # whose own figures do this job
        yield from _each_predictor(typed)
    if not typed.fitted.fit.exact:
        yield coefficients.classical_table(typed)
    if not np.isnan(typed.goodness.ss_total):
        yield coefficients.sums_of_squares(typed)
    yield coefficients.fit_statistics(typed)
    yield Heading("How much the fit could vary")
    yield _resampling(typed, findings.resampled)


def stated(regression: Regression) -> Iterator[Block]:
    """A model's equation and its coefficients."""
    data, fitted = regression.data, regression.fitted
    method = phrases.sentence(family_words(fitted.family).method)
    rows = phrases.count(fitted.fit.cases, "case" if data.sampling.count else "row")
    yield Text(f"{method} on {rows} gives:", "lead")
    yield Text(equation(data, fitted, fitted.coefficients(regression.confidence)), "equation")
    yield coefficients.robust_table(regression)


def _fit_figure(findings: Findings) -> Figure:
    typed, answer = findings.typed, findings.answer
    outcome, sample = Outcome.of(typed.data), marks.Sample(typed.data.n)
    same = findings.answer_is_typed
    marked = [
        one for one in findings.predictions if same and typed.fitted.is_simple and not one.sized
    ]
    trace = Trace.of(
        typed.diagnosis,
        answer.fitted if same else typed.fitted,
        answer.model if same else None,
        *(one.x for one in marked),
    )
    seen = trace.rows
    if typed.fitted.fit.exact:
        title = "Every row lies on the fit"
    elif typed.fitted.family.least_squares:
        title = f"The fit typically misses a row by about {outcome.miss(typed.goodness.sigma)}"
    else:
        title = f"The fitted {outcome.noun}, beside what was observed"
    caption = [
        "Grey segments are the residuals, whose squares the fit makes as small as it can."
        * fit.shows_segments(seen),
        "Squares mark the predictions in the next section." * bool(marked),
        "All is adjusted for the rest of the model." * seen.adjusted,
        (sample.shading_note if seen.has_dots else sample.note).strip(),
    ]
    chart = fit.model_chart(typed.fitted, trace, findings.rules, marked)
    return Figure("fit", title, " ".join(filter(None, caption)), chart)


def _rules(findings: Findings) -> TableBlock:
    main = findings.typed
    best = main.goodness.ss_residual
    rows = [("The fitted model", numbers.number(best, 5), "1.00")]
    for rule in findings.rules:
        sign = "−" if rule.slope < 0 else "+"
        name = (
            f"{numbers.exact(rule.intercept)} {sign} {numbers.exact(abs(rule.slope))} × "
            f"{main.data.focus.label}"
        )
        rows.append(
            (
                name,
                numbers.number(rule.ss_residual, 5),
                numbers.number(float(ratio(rule.ss_residual, best))),
            )
        )
    return table(
        "Rules of thumb against the fit", ("Line", "Squared error", "Times the fit's"), rows
    )


def _each_predictor(main: Regression) -> Iterator[Figure]:
    labels, effects = term_labels(main.data, main.fitted.design), comparable_effects(main)
    if not effects:
        return
    by_size = sorted(effects, key=lambda column: -abs(effects[column].value))
    shown = _varied(main, by_size, _MOST_EFFECTS)
    outcome = charts.scale_name(main)
    yield Figure(
        "coefficients",
        f"On a common scale, {labels[by_size[0]]} has the largest estimate",
        f"Numbers are per standard deviation and levels are against their reference, with "
        f"{numbers.level(main.confidence)} intervals. "
        f"{shown_of(len(shown), len(effects), 'terms')}".strip(),
        charts.coefficient_plot(
            [labels[c] for c in shown], [effects[c] for c in shown], f"difference in {outcome}"
        ),
    )
    if main.fitted.recipe.event:  # an unfinished duration has no residual to draw
        return
    usual = {column: main.coefficients[column].classical for column in effects}
    by_evidence = sorted(usual, key=lambda c: -abs(usual[c].value) / (usual[c].se or 1))
    shown = _varied(main, by_evidence, _MOST_ADDED)
    yield Figure(
        "added_variables",
        f"{labels[by_evidence[0]]} adds most once the other terms are allowed for",
        "Added-variable plots: both axes show what the other terms leave, and each line's slope is "
        f"the coefficient. {shown_of(len(shown), len(effects), 'terms')}".strip()
        + marks.Sample(main.data.n).shading_note,
        charts.added_variable_plots(main, [(labels[c], added_variable(main, c)) for c in shown]),
    )


def _varied(main: Regression, ranked: list[int], most: int) -> list[int]:
    """The first columns, in the model's order, with no more than half from one predictor."""
    if len(ranked) <= most:
        return sorted(ranked)
    by_term = (
        [c for c in ranked if span.start <= c < span.stop]
        for span in main.fitted.design.spans.values()
    )
    allowed = {column for columns in by_term for column in columns[: most // 2]}
    return sorted([column for column in ranked if column in allowed][:most])


def _resampling(main: Regression, found: Resampled | Skipped) -> Block:
    if isinstance(found, Skipped):
        return Text(found.reason)
    labels = term_labels(main.data, main.fitted.design)
    names = [
        "intercept"
        if draws.column == 0 and main.fitted.design.intercept
        else "slope"
        if main.fitted.design.has_one_slope(main.data.focus.name)
        else f"coefficient of {labels[draws.column]}"
        for draws in found.shown
    ]
    first, *rest = (numbers.span(*draws.interval, draws.se) for draws in found.shown)
    resamples = found.resamples
    units = (
        "the rows"
        if resamples.units == main.data.n
        else f"{resamples.units:,} random bundles of all the rows"
    )
    if found.in_blocks:
        units = f"{resamples.units:,} blocks of rows that belong together"
    level = numbers.level(main.confidence)
    caption = f"The model was refitted to {len(resamples.betas):,} resamples of {units}"
    caption += ", by one Newton step each." if resamples.one_step else "."
    caption += f" Dashes mark the middle {level}" + (
        f": for the intercept, {rest[0]}." if rest else "."
    )
    if not main.data.focus.categorical:
        sample = marks.Sample(main.data.n)
        caption += (
            f" The last panel draws {charts.FAN_LINES} of the "
            f"refits.{sample.note if main.fitted.family.two_outcomes else sample.shading_note}"
        )
    title = f"In {level} of resamples the {names[0]} is from {first}"
    return Figure("resampling", title, caption, charts.resampling(main, found, names))
