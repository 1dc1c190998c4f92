"""The tables of a regression summary."""

import math

from fitreport.analysis.regression import Coefficient, Regression
from fitreport.document.blocks import TableBlock
from fitreport.document.sections.tables import shown_of, table
from fitreport.numerics.arrays import ratio
from fitreport.numerics.inference import Estimate
from fitreport.text import numbers, phrases
from fitreport.text.equation import term_labels
from fitreport.text.families import family_words

MOST_TERMS = 36
_MOST_LEVELS = 12
_MOST_REPEATED = 16  # in the classical table


def _cells(estimate: Estimate) -> tuple[str, str, str]:
    """The estimate, its standard error and its interval."""
    se = numbers.supported(estimate.se, estimate.se) if estimate.se else "0"
    return (
        numbers.supported(estimate.value, estimate.se),
        se,
        numbers.span(estimate.low, estimate.high, estimate.se),
    )


def _shown(main: Regression) -> list[tuple[str, Coefficient]]:
    """The terms that the tables have room for; one column's many levels give way to the rest."""
    design, labels = main.fitted.design, term_labels(main.data, main.fitted.design)
    room = MOST_TERMS if len(labels) <= MOST_TERMS else _MOST_LEVELS
    columns = [0] * (design.intercept and 0 in main.listed) + [
        c for span in design.spans.values() for c in range(span.start, span.stop)[:room]
    ]
    return [(phrases.shorten(labels[c], 70), main.coefficients[c]) for c in columns[:MOST_TERMS]]


def _ratio(estimate: Estimate) -> str:
    if not abs(estimate.value) < 30:
        return numbers.UNDEFINED
    value, low, high = (
        math.exp(max(min(v, 700), -700)) for v in (estimate.value, estimate.low, estimate.high)
    )
    if math.isnan(estimate.se):
        return numbers.number(value)
    if estimate.se > 0.5:
        text = f"{numbers.number(value, 2)} ({numbers.number(low, 2)} to {numbers.number(high, 2)})"
    else:
        se = value * estimate.se
        text = f"{numbers.supported(value, se)} ({numbers.span(low, high, se)})"
    return numbers.showing(text, value, low, high)


def robust_table(main: Regression) -> TableBlock:
    data, design, words = main.data, main.fitted.design, family_words(main.fitted.family)
    several, level = len(design.own) > 1, numbers.level(main.confidence)
    rows = []
    if main.fitted.fit.exact:
        rows = [[label, _cells(one.robust)[0]] for label, one in _shown(main)]
        note = "The fit is exact, so there are no errors, intervals or tests. "
        note += shown_of(len(rows), len(main.listed), "terms", "; the JSON file has them all")
        return table("Coefficients", ("Term", "Estimate"), rows, note=note.strip())
    for label, coefficient in _shown(main):
        row = [label, *_cells(coefficient.robust), numbers.p_value(coefficient.robust.p)]
        if words.ratio:
            row.append(
                ""
                if coefficient is main.coefficients[0] and design.intercept
                else _ratio(coefficient.robust)
            )
        rows.append(row + [numbers.number(coefficient.vif, 2)] * several)
    header = ["Term", "Estimate", "Std. error", f"{level} interval", "p"]
    header += [f"{words.ratio} per unit"] * bool(words.ratio) + ["VIF"] * several
    references = [
        f"{predictor.label} = {phrases.shorten(predictor.levels[predictor.sort_order[0]])}"
        for name, predictor in data.modelled.items()
        if len(design.own[name].names) < len(predictor.levels)
    ]
    notes = [
        f"Levels are compared with {phrases.listed(references)}." if references else "",
        "Dates count in days from 1970-01-01."
        if any(x.kind == "date" for x in data.predictors)
        else "",
        "Elapsed times count in days."
        if any(column.told_in for column in (data.response, *data.predictors))
        else "",
        f"The p for {data.focus.label} allows for its being the best of {data.searched:,} pairs; "
        "its interval does not."
        if data.searched > 1 and len(design.own[data.focus.name].names) == 1
        else "",
        "A dash marks what these data cannot give."
        if any(math.isnan(c.robust.se) for c in main.coefficients[main.listed.start :])
        else "",
        shown_of(len(rows), len(main.listed), "terms", "; the JSON file has them all"),
    ]
    kind = main.fitted.inference.kind
    errors = (
        "Firth's"
        if main.fitted.fit.diverging is not None
        else kind
        if kind == "classical"
        else f"robust ({kind})"
    )
    title = (
        f"Coefficients{f' on the {words.scale} scale' * bool(words.scale)}, with {errors} intervals"
    )
    return table(title, header, rows, note=" ".join(filter(None, notes)))


def classical_table(main: Regression) -> TableBlock:
    rows, shown = [], _shown(main)
    for label, coefficient in shown[:_MOST_REPEATED]:
        usual = coefficient.classical
        statistic = numbers.rounded(coefficient.statistic, 2)
        rows.append((label, *_cells(usual), statistic, numbers.p_value(usual.p)))
    first = main.coefficients[main.fitted.design.first(main.data.focus.name)]
    times = float(ratio(first.robust.se, first.classical.se))
    note = (
        "These assume independent rows"
        + " and the textbook's scatter" * main.fitted.fit.has_scatter
        + "."
    )
    if 1.2 < times < math.inf:
        note += (
            f" The robust error for {main.data.focus.label} is {numbers.number(times, 2)} times "
            "as large, so they overstate the precision."
        )
    if len(shown) > _MOST_REPEATED:
        note += f" Showing the first {_MOST_REPEATED} terms; the JSON file has them all."
    header = (
        "Term",
        "Estimate",
        "Std. error",
        f"{numbers.level(main.confidence)} interval",
        "z" if main.fitted.fit.dispersion[0] else "t",
        "p",
    )
    return table("The classical table, for comparison", header, rows, note=note)


def sums_of_squares(main: Regression) -> TableBlock:
    g = main.goodness
    sums = (g.ss_model, g.ss_residual, g.ss_total)
    dfs = (g.df_model, g.df_residual, g.df_model + g.df_residual)
    rows = [
        (name, numbers.number(value, 5), f"{df:,}", numbers.percent(value / g.ss_total))
        for name, value, df in zip(("Model", "Residual", "Total"), sums, dfs, strict=True)
    ]
    note = (
        ""
        if main.fitted.design.intercept
        else "Without an intercept these are measured from zero, which flatters R²."
    )
    return table(
        "Sums of squares",
        ("Source", "Sum of squares", "Degrees of freedom", "Share"),
        rows,
        note=note,
    )


def fit_statistics(main: Regression) -> TableBlock:
    g, m = main.goodness, main.goodness.moments
    likelihood = [
        ("Log-likelihood", numbers.rounded(g.log_likelihood, 2)),
        ("AIC", numbers.rounded(g.aic, 1)),
        ("BIC", numbers.rounded(g.bic, 1)),
    ]
    shared = [
        ("Cases" if main.data.sampling.count else "Rows", f"{main.fitted.fit.cases:,}"),
        ("Condition number", numbers.number(g.condition_number)),
    ]
    if math.isnan(g.r2):
        pairs = [
            ("Share of deviance explained", numbers.rounded(g.pseudo_r2, 3)),
            ("Area under ROC curve", numbers.rounded(g.auc, 3)),
            ("Dispersion", numbers.number(g.dispersion)),
            ("Deviance", numbers.rounded(g.deviance, 1)),
            ("Likelihood ratio p", numbers.p_value(g.likelihood_ratio_p)),
            *likelihood,
            *shared,
        ]
    elif main.fitted.fit.exact:  # tests on rounding noise mean nothing
        pairs = [("R²", numbers.rounded(g.r2, 3)), *shared]
    else:
        pairs = [
            ("R²", numbers.rounded(g.r2, 3)),
            ("Adjusted R²", numbers.rounded(g.adj_r2, 3)),
            ("Residual std. dev.", numbers.number(g.sigma, 4)),
            ("F", numbers.number(g.f, 4)),
            ("p of F", numbers.number(g.f_p) if g.f_p > 1e-300 else numbers.p_value(g.f_p)),
            ("Durbin-Watson", numbers.rounded(g.durbin_watson, 3)),
            ("Omnibus", numbers.rounded(m.omnibus, 3)),
            ("p of omnibus", numbers.p_value(m.omnibus_p)),
            ("Jarque-Bera", numbers.rounded(m.jarque_bera, 3)),
            ("p of Jarque-Bera", numbers.p_value(m.jarque_bera_p)),
            ("Skew", numbers.rounded(m.skew, 3)),
            ("Kurtosis", numbers.rounded(m.kurtosis, 3)),
            *likelihood,
            *shared,
        ]
    pairs = [pair for pair in pairs if pair[1] != numbers.UNDEFINED]
    across = min(len(pairs), 3)
    pairs += [("", "")] * (-len(pairs) % across)
    depth = len(pairs) // across
    rows = [[text for pair in pairs[row::depth] for text in pair] for row in range(depth)]
    header = ("Figure", "Value") * across
    return table("Figures of the whole fit", header, rows, (0, 2, 4), align=False)
