"""The model: its equation, its tables, and how sure it is."""

from collections.abc import Iterator

from fitreport.analysis import Analysis
from fitreport.document.blocks import Block, Callout, Figure, Heading, Table, Text
from fitreport.document.charts import coefficients as charts
from fitreport.document.charts import fit, marks
from fitreport.document.sections import coefficients
from fitreport.document.sections.tables import shown_of, table
from fitreport.numerics.arrays import ratio
from fitreport.study.findings import Findings
from fitreport.study.model import Skipped
from fitreport.study.partial import added_variable, comparable_effects
from fitreport.study.regression import Regression
from fitreport.study.resampling import resample
from fitreport.text import curves, numbers, phrases, slopes
from fitreport.text.equation import equation, term_labels

_MOST_EFFECTS = 16
_MOST_ADDED = 6


def model(analysis: Analysis) -> Iterator[Block]:
    findings = analysis.findings
    main = findings.main
    method = "Logistic regression" if main.logistic else "Least squares"
    yield Text(f"{method} on {phrases.count(main.data.n, 'row')} gives:", "lead")
    yield Text(equation(main), "equation")
    if (better := main.better) is not None:
        name = curves.model_name(better.recommended.name, main.data)
        yield Callout(
            f"This is the model that was asked for, but a {name} fits better: see Alternatives."
        )
    elif (
        findings.reversal or findings.adjusted or main.absorbed_by or main.diagnosis.spurious_trend
    ):
        yield Callout("This is the model that was asked for; page one says why its slope misleads.")
    yield coefficients.robust_table(main)
    if not main.data.focus.categorical:
        yield _fit_figure(findings)
    if findings.rules:
        yield _rules(findings)
    if len(main.data.predictors) > 1:
        yield from _each_predictor(main)
    yield coefficients.classical_table(main)
    if not main.logistic:
        yield coefficients.sums_of_squares(main)
    yield coefficients.fit_statistics(main)
    yield Heading("How much the fit could vary")
    yield _resampling(main)


def _fit_figure(findings: Findings) -> Figure:
    main = findings.main
    sample = marks.Sample(main.data.n)
    if main.logistic:
        title = f"The fitted chance of {phrases.event(main.data)}, beside the observed rates"
    elif main.model.fit.exact:
        title = "Every row lies on the fit"
    else:
        miss = slopes.miss(main.data.response, main.goodness.sigma)
        title = f"The fit typically misses a row by about {miss}"
    caption = [
        "Grey segments are the residuals, whose squares the fit makes as small as it can."
        * fit.shows_segments(main),
        "Squares mark the predictions in the next section."
        * bool(fit.predictions_on_line(findings)),
        "Other predictors are held at typical values." * (len(main.data.predictors) > 1),
        (sample.note if main.logistic else sample.shading_note).strip(),
    ]
    return Figure("fit", title, " ".join(filter(None, caption)), fit.model_chart(findings))


def _rules(findings: Findings) -> Table:
    main = findings.main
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
    labels, effects = term_labels(main), comparable_effects(main)
    if not effects:
        return
    by_size = sorted(effects, key=lambda column: -abs(effects[column].value))
    shown = _varied(main, by_size, _MOST_EFFECTS)
    outcome = "log odds" if main.logistic else phrases.axis_title(main.data.response)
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
        [c for c in ranked if span.start <= c < span.stop] for span in main.model.design.spans
    )
    allowed = {column for columns in by_term for column in columns[: most // 2]}
    return sorted([column for column in ranked if column in allowed][:most])


def _resampling(main: Regression) -> Block:
    found = resample(main)
    if isinstance(found, Skipped):
        return Text(found.reason)
    labels = term_labels(main)
    names = [
        "intercept"
        if draws.column == 0 and main.model.design.intercept
        else "slope"
        if main.model.straight
        else f"coefficient of {labels[draws.column]}"
        for draws in found.shown
    ]
    first, *rest = (
        numbers.span(*draws.interval, float(draws.values.std())) for draws in found.shown
    )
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
            f"refits.{sample.note if main.logistic else sample.shading_note}"
        )
    title = f"In {level} of resamples the {names[0]} is from {first}"
    return Figure("resampling", title, caption, charts.resampling(main, found, names))
