"""Does each row bring new information, or does it echo others of its time or its group?"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fitreport.checks.verdict import ALPHA, HINT, SURE, Check, Verdict, nothing_to_judge
from fitreport.columns.dataset import COPY_CODES, Dataset
from fitreport.model.errors import Clustered, Errors, Independent, Repeated, Serial
from fitreport.model.fitted import Fitted
from fitreport.numerics.arrays import Floats, correlation, sums_by
from fitreport.numerics.distributions import f_tail
from fitreport.numerics.fit import Fit
from fitreport.numerics.sandwich import FEWEST_CLUSTERS
from fitreport.numerics.serial import Order, SerialCorrelation, serial_correlation
from fitreport.text import numbers, phrases
from fitreport.text.slopes import drifting

if TYPE_CHECKING:
    from fitreport.checks.diagnosis import Diagnosis

LEAST_SERIAL = 0.2
FEWEST_PAIRS = 11
_SHORT_SERIES = 60


def find_serial(fitted: Fitted, fit: Fit) -> SerialCorrelation | None:
    """Between neighbours in time or in a cluster. None without either, or with too few."""
    order = fitted.frame.order
    if isinstance(fitted.errors, Clustered):
        period = order or Order(np.zeros(fit.n, np.intp), 1)
        order = replace(period, series=fitted.frame.codes(fitted.errors.column))
    if order is None or fit.exact:
        return None
    serial = serial_correlation(fit.levelled, order, fit.basis.rank)
    return serial if serial.pairs >= FEWEST_PAIRS else None


def _matters(serial: SerialCorrelation | None) -> bool:
    return serial is not None and serial.p < ALPHA and serial.r >= LEAST_SERIAL


def errors_for(data: Dataset, fitted: Fitted, fit: Fit, serial: SerialCorrelation | None) -> Errors:
    """The recipe's own if it clusters, and otherwise those that the residuals call for."""
    order, series, r = fitted.frame.order, data.series, max(serial.r, 0.0) if serial else 0.0
    if isinstance(fitted.errors, Clustered):
        return replace(fitted.errors, r=r)
    if order is None or serial is None:
        return Independent()
    if data.time is None:
        return Repeated(COPY_CODES, r) if _matters(serial) else Independent()
    # With few series a test misses too much, and clustering costs little where it is not needed.
    if (
        series is not None
        and series.name != data.focus.name
        and fitted.frame.codes(series.name).max() + 1 >= FEWEST_CLUSTERS
    ):
        shocks = _shared_shocks(fit.levelled, fitted.frame.codes(series.name), order)
        return Clustered(series.name, r, shocks, series.name in fitted.design.own)
    hinted = serial.pairs < _SHORT_SERIES and serial.p < HINT
    return Serial(serial.r) if hinted or _matters(serial) else Independent()


def _shared_shocks(residuals: Floats, series: np.ndarray, order: Order) -> float | None:
    """If a panel's series miss together in each period, how alike successive periods are."""
    count = int(series.max()) + 1
    rest = residuals - (sums_by(series, residuals, count) / np.bincount(series))[series]
    means, df = order.means(rest), len(rest) - count - order.periods + 1
    between = float(means**2 @ np.bincount(order.period))
    within = float(rest @ rest) - between
    if order.periods <= 2 or df < 1 or within <= 0:
        return None
    shared = f_tail(between / (order.periods - 1) / (within / df), order.periods - 1, df) < ALPHA
    return float(np.nan_to_num(correlation(means[:-1], means[1:]))) if shared else None


def judge(diagnosis: "Diagnosis") -> Verdict:
    data, serial, errors = diagnosis.data, diagnosis.serial, diagnosis.fitted.errors
    evidence = ""
    if serial is not None:
        evidence = (
            f"Correlation of neighbouring errors: {numbers.rounded(serial.r, 2)}; "
            f"{numbers.p_is(serial.p)}."
        )
    if diagnosis.spurious_trend is not None:
        return Verdict(
            "warn",
            f"Both {data.response.label} and {data.focus.label} {drifting(data)}, which is enough "
            "to make unrelated series look related.",
            "Go by the fit on their changes, not by the slope.",
            evidence,
        )
    if isinstance(errors, Repeated):
        finding = "Copies of a row hold no more information than the row itself."
        return Verdict(
            "warn", finding, "The intervals count each such row once.", evidence, allowed_for=True
        )
    if isinstance(errors, Clustered):
        return _clusters(diagnosis, errors, evidence)
    if (units := diagnosis.units) is not None:
        return Verdict(
            "warn",
            f"Rows of the same {units.label} miss the fit together, so the intervals may mislead.",
            f"Use {phrases.option('--cluster', units.name)}.",
        )
    if data.time is None or data.order is None:
        return Verdict(
            "skipped", "No one column orders the rows in time.", "If one does, name it with --time."
        )
    if skipped := nothing_to_judge(diagnosis):
        return skipped
    if serial is None:
        if diagnosis.working.exact:
            return Verdict("skipped", "A curve leaves almost no scatter to examine.")
        values = phrases.count(data.order.periods, "value")
        return Verdict("skipped", f"With {values}, {data.time.label} is too coarse to judge this.")
    if _matters(serial):
        same = f" for the same {data.series.label}" if data.series else ""
        finding = (
            f"Each error resembles the one before it{same}, so the rows hold less information "
            "than their number suggests."
        )
        return Verdict(
            "warn",
            finding,
            "The intervals are widened to match.",
            evidence,
            allowed_for=True,
            remedy="In the answer's model they do not.",
        )
    if diagnosis.dependent:
        finding = "Successive errors may be alike, but there are too few to be sure."
        return Verdict("pass", finding, "As a precaution the intervals allow for it.", evidence)
    if serial.p > 1 - SURE:
        finding = "Successive errors tend to alternate, which usually makes intervals cautious."
    else:
        finding = f"In order of {data.time.label}, one error says little about the next."
    return Verdict("pass", finding, evidence=evidence)


def _clusters(diagnosis: "Diagnosis", errors: Clustered, evidence: str) -> Verdict:
    data = diagnosis.data
    name = next(column.label for column in data.unpooled if column.name == errors.column)
    count = int(diagnosis.fitted.frame.codes(errors.column).max()) + 1
    counted = f"The intervals rest on the {count:,} values of {name}, not on the single rows."
    if errors.shared_shocks is not None:
        counted += " They also allow for swings that all of those share."
    if data.sampling.cluster is not None or not (diagnosis.units or _matters(diagnosis.serial)):
        return Verdict("pass", counted, evidence=evidence)
    finding = f"Rows of the same {name} miss the fit together."
    return Verdict("warn", finding, counted, evidence, allowed_for=True, remedy=counted)


CHECK = Check(
    "independence",
    "Independence",
    "Correlates the errors of neighbours in time, or of rows in one batch, and warns if they "
    "clearly echo one another or if two series share a trend.",
    judge,
)
