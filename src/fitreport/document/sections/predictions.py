"""Predictions with both intervals, beside the rows observed nearby."""

import math
from collections.abc import Iterator

from fitreport.analysis import Analysis
from fitreport.document.blocks import Block, Callout, Text
from fitreport.document.sections.tables import shown_of, table
from fitreport.study.predictions import Prediction
from fitreport.study.regression import Regression
from fitreport.text import numbers, phrases

_MOST_ROWS = 30
_MOST_VARYING = 3


def predictions(analysis: Analysis) -> Iterator[Block]:
    main, found = analysis.findings.main, analysis.findings.predictions
    data, shown, level = main.data, found[:_MOST_ROWS], numbers.level(main.confidence)
    columns = [column for column, _ in shown[0].at]
    varying = [i for i in range(len(columns)) if len({p.at[i][1] for p in shown}) > 1] or [0]
    labels = {column.name: phrases.axis_title(column) for column in data.columns}
    fixed = [
        f"{labels[column.name]} at {phrases.value_of(column, value, 4, unit=False)}"
        for index, (column, value) in enumerate(shown[0].at)
        if index not in varying
    ]
    held = (
        phrases.listed(fixed, 6) if len(fixed) <= 6 else f"the other {len(fixed)} predictors fixed"
    )
    yield Text(
        _reading(main, shown, varying) + f" These predictions hold {held}." * bool(fixed), "lead"
    )

    better = main.better if len(data.predictors) == 1 else None
    rows = []
    for one in shown:
        at = [phrases.value_of(*one.at[index], unit=False) for index in varying]
        at = [", ".join(at)] if len(varying) > _MOST_VARYING else at
        at[0] += " *" * one.extrapolated
        row = [*at, _value(main, one, one.estimate), _span(main, one, one.ci)]
        row += [] if main.logistic else [_span(main, one, one.interval, single=True)]
        if better is not None:
            row.append(_value(main, one, main.recommended_at(one)))
        rows.append([*row, f"{one.nearby_rows:,}", _value(main, one, one.nearby_mean)])
    names = [phrases.shorten(labels[columns[index].name], 48 // len(varying)) for index in varying]
    header = ["Predictors"] if len(varying) > _MOST_VARYING else names
    words = range(len(header))
    header += (
        ["Chance", f"{level} interval"]
        if main.logistic
        else ["Predicted", f"Average ({level})", f"Single row ({level})"]
    )
    header += ["Better fit"] * (better is not None) + [
        "Rows nearby",
        "Their rate" if main.logistic else "Their mean",
    ]
    nearby = "at the same level of" if data.focus.categorical else "within 5% of the range of"
    adjusted = len(data.predictors) > 1 and not main.logistic
    notes = [
        f"Nearby means {nearby} "
        f"{data.focus.label}{', adjusted to typical values of the other predictors' * adjusted}.",
        shown_of(len(shown), len(found), "predictions", "; the JSON file has them all"),
    ]
    title = (
        f"Predicted {phrases.axis_title(data.response)}"
        if not main.logistic
        else phrases.sentence(phrases.outcome(data))
    )
    yield table(title, header, rows, words, " ".join(notes).strip())
    if any(one.extrapolated for one in found):
        yield Callout(_outside(main))
    if not main.logistic and data.y.min() >= 0 > min(one.estimate for one in shown):
        yield Callout(
            f"Some predictions are negative, though {data.response.label} never is in the data: "
            "do not use them."
        )


def _value(main: Regression, one: Prediction, value: float, single: bool = False) -> str:
    """With the digits that the interval supports; fewer for what a single row might be."""
    if main.logistic:
        return numbers.percent(value)
    precision = (one.ci[1] - one.ci[0]) / 2
    if not main.model.fit.exact:
        precision = max(precision, main.goodness.sigma / (4 if single else 40))
    return numbers.supported(value, precision)


def _span(
    main: Regression, one: Prediction, ends: tuple[float, float], single: bool = False
) -> str:
    if math.isnan(ends[0]):
        return numbers.UNDEFINED
    return " to ".join(dict.fromkeys(_value(main, one, end, single) for end in ends))


def _reading(main: Regression, shown: tuple[Prediction, ...], varying: list[int]) -> str:
    inside = [one for one in shown if not one.extrapolated] or list(shown)
    one, data = inside[len(inside) // 2], main.data
    labels = {column.name: column.label for column in data.columns}
    where = phrases.listed(
        [f"{labels[one.at[i][0].name]} is {phrases.value_of(*one.at[i])}" for i in varying]
    )
    if main.logistic:
        return (
            f"Where {where}, the model puts {phrases.outcome(data)} at "
            f"{numbers.percent(one.estimate)}."
        )
    if not math.isnan(curve := main.recommended_at(one)):
        return (
            f"Where {where}, the better fit puts {data.response.label} at about "
            f"{phrases.with_unit(_value(main, one, curve), data.response.unit)}. The table's other "
            "figures and its intervals come from the straight line, which fits less well."
        )
    estimate, low, high = (
        phrases.with_unit(_value(main, one, v, i > 0), data.response.unit)
        for i, v in enumerate((one.estimate, *one.interval))
    )
    text = f"Where {where}, the model puts {data.response.label} at {estimate} on average"
    if main.model.fit.exact or math.isnan(one.interval[0]):
        return text + "."
    follows = ["the changing scatter"] * (main.forecaster.spread is not None)
    follows += ["the real shape of the errors"] * (main.forecaster.reach is not None)
    text += f", and expects {numbers.level(main.confidence)} of such rows between {low} and {high}."
    return text + (f" That range follows {phrases.listed(follows)}." if follows else "")


def _outside(main: Regression) -> str:
    focus = main.data.focus
    seen = "a value, or a combination of values, that no row comes near"
    if len(main.data.predictors) == 1:
        seen = f"{focus.label} runs only {phrases.extent(focus)}"
    return (
        f"* Outside the observed range: {seen}. Nothing in the data shows that the pattern "
        "continues there, and the intervals do not allow for that."
    )
