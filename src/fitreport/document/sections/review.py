"""The closing review, the methods, and how to reproduce the report."""

from collections.abc import Iterator

from fitreport.analysis.answer import Answer
from fitreport.document.blocks import Block, Heading, Methods, Text
from fitreport.document.sections.checks import methods_table
from fitreport.results import Analysis
from fitreport.spec.repeating import as_call, as_command
from fitreport.summary.support import grouped_by
from fitreport.text import numbers, phrases
from fitreport.text.families import family_words
from fitreport.version import __version__

_ERRORS = {
    "classical": "the variance that chance alone gives such counts, "
    "since there are too few rows to "
    "measure another",
    "HC3": "HC3 standard errors, which stay valid when the scatter is uneven",
    "HAC": "HAC standard errors (from the equal-weighted cosine estimator, {df:.0f} degrees of "
    "freedom), which allow for uneven scatter and dependent rows",
    "CR2": "CR2 standard errors with Satterthwaite's degrees of freedom, which allow for any "
    "dependence inside a cluster",
}


def review(analysis: Analysis) -> Iterator[Block]:
    main = analysis.findings.answer
    source = main.data.table
    yield Text(" ".join([f"{analysis.summary.headline}.", *_standing(analysis)]))
    yield Text(" ".join(_limits(main)))
    yield Heading("How to reproduce this report")
    yield Text(
        f"Made with fitreport {__version__} from data whose SHA-256 is {source.sha256}.", "lead"
    )
    spec, given, excluded = analysis.spec, source.given, source.excluded
    yield Text(as_command(spec, given, excluded) if given else as_call(spec, excluded), "code")
    yield Methods("Methods", tuple(_methods(main)))
    yield methods_table(analysis)


def _standing(analysis: Analysis) -> Iterator[str]:
    findings = analysis.findings
    warned, handled = (
        [row.check.title.lower() for row in analysis.card if row.standing == standing]
        for standing in ("warn", "handled")
    )
    if warned:
        yield (
            f"The report card warns about {phrases.listed(warned, 8)}; page one says what follows "
            "from that."
        )
    if handled:
        yield f"The answer allows for what the checks found about {phrases.listed(handled, 8)}."
    if not warned and not handled:
        yield "No check that could be made raises a warning."
    single = [g for g in findings.tested_groupings if len(g.by) == 1 and g.common is not None]
    matter = [grouped_by(g) for g in single if g.notable]
    rest = [grouped_by(g) for g in single if not g.notable]
    if matter:
        yield f"Grouping by {phrases.listed(matter, word='or')} changes the picture."
    if rest:
        yield f"No clear difference in slope shows by {phrases.listed(rest, word='or')}."
    if helpful := [one for one in findings.improvements if one.matters and not one.completes_fit]:
        yield f"A fuller model could start by adding {helpful[0].column.label}."


def _limits(main: Answer) -> Iterator[str]:
    focus = main.data.focus
    yield (
        "These results describe association in these rows; by themselves they do not show that "
        "one thing causes another."
    )
    if main.focus.levels is None:
        yield (
            f"They cover {focus.plain_label} {phrases.extent(focus)}, and say nothing beyond that."
        )
    if not main.diagnosis.dependent:
        yield (
            "The intervals take the rows to be independent, and are too narrow if rows come in "
            "related batches."
        )


def _methods(main: Answer) -> Iterator[str]:
    fitted, words = main.fitted, family_words(main.fitted.family)
    errors = _ERRORS[fitted.inference.kind].format(df=fitted.inference.df)
    if fitted.fit.diverging is not None:
        yield (
            f"The answer is a {words.method} with Firth's penalty. Where the outcomes separate, "
            "tests use the penalised likelihood ratio, and intervals are rough."
        )
    else:
        yield (
            f"The answer comes from {words.method}, {words.fitting}. The "
            f"{numbers.level(main.confidence)} intervals and the p-values use {errors}."
        )
    verdicts = (
        "With several predictors, the first is judged alone, and the verdicts on the others are "
        "corrected for their number."
    )
    if fitted.design.ridge:
        verdicts = (
            "Each column has a line, a curve or a level for each group, and the best pairs have "
            "a surface. All are shrunk by ridge penalties that maximise the marginal likelihood, "
            "and the intervals include what shrinking may have taken away. A column is clear if "
            "its test holds after Bonferroni's correction for all that were tried. Accuracy is "
            "cross-validated, with an allowance for the search."
        )
    yield (
        "Effects are differences between predictions, averaged over the rows, with errors by the "
        f"delta method. {verdicts}"
    )
    yield (
        "Odd rows are found by predicting them from the other rows, and judged by refitting "
        "without them. The other checks then look at the remaining rows, with any curve and any "
        "change in scatter taken out in turn, so that one flaw is reported once."
    )
    yield (
        "Groups are compared by a robust Wald test of the interaction. Where a check finds a "
        "bend, or a line would leave the possible range, other shapes and families are ranked by "
        "cross-validated error."
    )
