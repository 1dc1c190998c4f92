"""The closing review, the methods, and how to reproduce the report."""

from collections.abc import Iterator

from fitreport.analysis import Analysis
from fitreport.document.blocks import Block, Heading, Methods, Text
from fitreport.study.alternatives import Alternatives
from fitreport.study.regression import Regression
from fitreport.summary.support import grouped_by
from fitreport.text import curves, numbers, phrases
from fitreport.version import __version__


def review(analysis: Analysis) -> Iterator[Block]:
    main = analysis.findings.main
    source = main.data.table
    yield Text(" ".join([f"{analysis.summary.headline}.", *_standing(analysis)]))
    yield Text(" ".join(_limits(main)))
    yield Heading("How to reproduce this report")
    yield Text(
        f"Made with fitreport {__version__} from data whose SHA-256 is {source.sha256}.", "lead"
    )
    data = "-" if source.name == "stdin" else source.name
    spec, excluded = analysis.spec, source.excluded
    yield Text(spec.call(excluded) if data == "table" else spec.command(data, excluded), "code")
    yield Methods("Methods", tuple(_methods(main)))


def _standing(analysis: Analysis) -> Iterator[str]:
    findings = analysis.findings
    main = findings.main
    if warned := [
        check.title.lower() for check, verdict in analysis.card if verdict.status == "warn"
    ]:
        yield (
            f"The report card warns about {phrases.listed(warned, 8)}; page one says what follows "
            "from that."
        )
    else:
        yield "No check that could be made raises a warning."
    if (
        isinstance(found := main.alternatives, Alternatives)
        and len(found.models) > 1
        and not main.data.focus.categorical
        and not main.diagnosis.odd.decisive
    ):
        yield (
            f"Of {len(found.models)} models compared, the "
            f"{curves.model_name(found.recommended.name, main.data)} is recommended."
        )
    single = [g for g in findings.tested_groupings if len(g.by) == 1 and g.common is not None]
    matter = [grouped_by(g) for g in single if g.notable]
    rest = [grouped_by(g) for g in single if not g.notable]
    if matter:
        yield f"Grouping by {phrases.listed(matter, word='or')} changes the picture."
    if rest:
        yield f"No clear difference in slope shows by {phrases.listed(rest, word='or')}."
    if helpful := [found.column.label for found in findings.omitted if found.matters]:
        yield f"A fuller model could start by adding {helpful[0]}."


def _limits(main: Regression) -> Iterator[str]:
    focus = main.data.focus
    yield (
        "These results describe association in these rows; by themselves they do not show that "
        "one thing causes another."
    )
    if not focus.categorical:
        yield f"They cover {focus.label} {phrases.extent(focus)}, and say nothing beyond that."
    if main.diagnosis.dependence is None:
        yield (
            "The intervals take the rows to be independent, and are too narrow if rows come in "
            "related batches."
        )


def _methods(main: Regression) -> Iterator[str]:
    level = numbers.level(main.confidence)
    if main.model.fit.diverging is not None:
        yield (
            f"The model is a logistic regression with Firth's penalty. Its {level} intervals are "
            "Wald intervals, which are rough under separation."
        )
    else:
        fitting = (
            "a logistic regression, fitted by maximum likelihood"
            if main.logistic
            else "fitted by least squares, through a QR factorisation of centred and scaled columns"
        )
        errors = "HC3 standard errors, which stay valid when the scatter is uneven"
        if (dependence := main.diagnosis.dependence) is not None:
            how = (
                "for batches of rows"
                if dependence.order.clusters
                else "from the equal-weighted cosine estimator"
            )
            errors = (
                f"HAC standard errors ({how}, {main.inference.df:.0f} degrees of freedom), which "
                "allow for uneven scatter and dependent rows"
            )
        yield (
            f"The model is {fitting}. The {level} intervals and the p-values use {errors}. The "
            "coefficients use every row in use."
        )
    yield (
        "Odd rows are found by predicting them from the other rows, and judged by refitting "
        "without them. The other checks then look at the remaining rows, with any curve and any "
        "change in scatter taken out in turn, so that one flaw is reported once."
    )
    yield (
        "Groups are compared by a robust Wald test of the interaction. Alternative models are "
        "ranked by cross-validated error, and the simplest that is not clearly worse is "
        "recommended."
    )
