"""Answers for fits that cannot be read as usual: exact, on one row, separated or aliased."""

import numpy as np

from fitreport.study.findings import Findings
from fitreport.summary.support import pair
from fitreport.text import phrases
from fitreport.text.equation import equation


def exact(findings: Findings) -> list[str]:
    main = findings.main
    if not main.model.fit.exact:
        return []
    data = main.data
    names = phrases.listed([predictor.label for predictor in data.predictors], 4)
    why = (
        "With so few rows, that may be chance."
        if main.goodness.df_residual <= 2
        else "That usually means that one column was calculated from the rest."
    )
    return [
        f"{data.response.label} follows exactly from {names}",
        f"All {data.n:,} rows fit perfectly: {equation(main)}.",
        why,
    ]


def one_row(findings: Findings) -> list[str]:
    main = findings.main
    data, odd = main.data, main.diagnosis.odd
    if not odd.decisive:
        return []
    line = phrases.lines(data, odd.influential)
    if (
        len(data.predictors) == 1
        and len(odd.influential) == 1
        and main.model.straight
        and data.focus.named
    ):
        usual = phrases.value_of(data.focus, np.delete(data.focus.values, odd.influential)[0])
        why = f"in every other row {data.focus.label} is {usual}"
    else:
        why = f"the other rows do not vary enough in {data.focus.label}"
    return [
        f"{'One row decides' if len(odd.influential) == 1 else 'A few rows decide'} everything "
        f"about {pair(main)}",
        f"The slope comes from {line} alone: {why}.",
        "These data cannot show whether the two are related, and no interval can be given.",
    ]


def separated(findings: Findings) -> list[str]:
    main = findings.main
    data, fit = main.data, main.model.fit
    if fit.diverging is None or data.focus.categorical:
        return []
    if not fit.diverging[main.model.design.spans[0]].any():
        return []
    with_it, without_it = data.focus.values[data.y == 1], data.focus.values[data.y == 0]
    for ends, sides in (
        ((with_it.min(), without_it.max()), ("more", "less")),
        ((with_it.max(), without_it.min()), ("less", "more")),
    ):
        if data.focus.named and (
            (ends[0] >= ends[1]) if sides[0] == "more" else (ends[0] <= ends[1])
        ):
            own, other = (phrases.value_of(data.focus, end, 6) for end in ends)
            return [
                f"{data.focus.label} separates the two outcomes of {data.response.label}",
                f"In every row with {phrases.event(data)}, {data.focus.label} is {own} or "
                f"{sides[0]}; in every other row it is {other} or {sides[1]}.",
                "With such separation the direction is plain, but no odds ratio can be trusted.",
            ]
    return [
        f"The predictors separate the outcomes of {data.response.label}",
        "Together they tell without error, for some or all rows, which have "
        f"{phrases.event(data)}.",
        "With such separation no odds ratio can be trusted; try fewer predictors or more rows.",
    ]


def absorbed(findings: Findings) -> list[str]:
    main = findings.main
    if not main.absorbed_by:
        return []
    x, others = main.data.focus.label, phrases.listed([x.label for x in main.absorbed_by], 3)
    return [
        f"The link with {x} cannot be told apart from that with {others}",
        f"In these rows the predictors determine one another exactly, so {x} cannot change while "
        "the rest stay fixed, and has no slope of its own.",
        f"Its coefficient here depends on which term was set aside. Leave {others} out of -x.",
    ]
