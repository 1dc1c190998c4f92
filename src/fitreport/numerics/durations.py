"""Unfinished durations as counts of events over time at risk.

The baseline rate is constant between one event and the next, which makes the ratios Cox's, with
Efron's treatment of ties. Each row's time at risk is weighed by that baseline, so rows need no
splitting.
"""

from dataclasses import replace

import numpy as np

from fitreport.numerics.arrays import Floats, Ints, scaled_rows, sums_by
from fitreport.numerics.basis import Basis
from fitreport.numerics.fit import Fit
from fitreport.numerics.irls import inverse_root

_MOST_STEPS = 25
_WIDEST = 15.0  # log of a rate, on either side of the mean; beyond it the data separate
_LEAST_RISK = 1e-9  # of the mean time at risk, for a row that ends before any event


def _ridge(basis: Basis) -> Floats:
    """The penalty on the coordinates after the constant's."""
    rows = np.zeros((0, basis.rank)) if basis.penalty is None else basis.penalty
    return rows[:, 1:].T @ rows[:, 1:]


class RiskSets:
    """Who is still at risk at each event, among the rows of its stratum."""

    def __init__(
        self, time: Floats, event: Floats, strata: Ints | None, weights: Floats | None
    ) -> None:
        strata = np.zeros(len(time), np.intp) if strata is None else strata
        self.time, self.event = time, event
        self.weights = np.ones(len(time)) if weights is None else weights
        order = np.lexsort((time, strata))
        new_stratum = np.diff(strata[order], prepend=-1) != 0
        new_moment = new_stratum | (np.diff(time[order], prepend=0) != 0)
        self._moment = np.empty(len(time), np.intp)
        self._moment[order] = np.cumsum(new_moment) - 1
        self._moments = int(new_moment.sum())
        starts = np.flatnonzero(new_stratum[new_moment])
        stratum = np.cumsum(new_stratum[new_moment]) - 1
        self._first, self._end = starts[stratum], np.append(starts[1:], self._moments)[stratum]
        self._ended = order[event[order] > 0]
        self._at = self._moment[self._ended]
        self._ties = np.bincount(self._at, minlength=self._moments)
        self._gone = (np.arange(len(self._at)) - np.searchsorted(self._at, self._at)) / self._ties[
            self._at
        ]
        self._event_weights = (
            self._by_moment(self.weights[self._ended])[self._at] / self._ties[self._at]
        )

    def _by_moment(self, of_events: Floats) -> Floats:
        return sums_by(self._at, of_events, self._moments)

    def _at_risk(self, values: Floats) -> Floats:
        """For each event, the sum of the values over the rows that were still at risk."""
        later = np.append(np.cumsum(sums_by(self._moment, values, self._moments)[::-1])[::-1], 0)
        tied = self._by_moment(values[self._ended])
        return np.asarray((later[:-1] - later[self._end])[self._at] - self._gone * tied[self._at])

    def _accrued(self, of_events: Floats) -> Floats:
        """For each row, the sum over the events at which it was at risk."""
        so_far = np.append(0, np.cumsum(self._by_moment(of_events)))
        spared = self._by_moment(self._gone * of_events)
        return np.asarray(
            (so_far[1:] - so_far[self._first])[self._moment] - self.event * spared[self._moment]
        )

    def _terms(
        self, columns: Floats, linear: Floats
    ) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Each row's rate and baseline; each event's step and mean columns; the information."""
        rate = np.exp(np.clip(linear - linear.mean(), -_WIDEST, _WIDEST)) * self.weights
        total = np.maximum(self._at_risk(rate), rate[self._ended] / self._ties[self._at])
        steps = self._event_weights / total
        baseline = self._accrued(steps)
        means = np.array([self._at_risk(rate * column) / total for column in columns.T])
        means = means.reshape(-1, len(total)).T
        information = (columns.T * (rate * baseline)) @ columns - (
            means.T * self._event_weights
        ) @ means
        return rate, baseline, steps, means, information

    def time_at_risk(self, basis: Basis) -> Floats:
        """In the units of time. The first column must be the constant."""
        columns, ridge = basis.q[:, 1:], _ridge(basis)
        linear, coordinates = np.zeros(len(self.time)), np.zeros(len(ridge))
        for _ in range(_MOST_STEPS):
            rate, baseline, _, _, information = self._terms(columns, linear)
            gradient = (self.weights * self.event - rate * baseline) @ columns - ridge @ coordinates
            step = np.linalg.pinv(information + ridge, 1e-12, hermitian=True) @ gradient
            if gradient @ step < 1e-14 * len(self._ended):
                break
            coordinates += step / max(1.0, float((columns @ step).std()))
            linear = columns @ coordinates
        baseline = np.maximum(baseline, _LEAST_RISK * baseline.mean())
        return np.asarray(baseline * (self.weights @ self.time) / (self.weights @ baseline))

    def with_baseline_errors(self, fit: Fit) -> Fit:
        """The counts' fit, with errors that allow for the baseline having been estimated."""
        assert fit.root_weights is not None
        columns = scaled_rows(fit.basis.q[:, 1:], 1 / fit.root_weights)
        rate, baseline, steps, means, information = self._terms(columns, fit.linear)
        scores = scaled_rows(columns, self.weights * self.event - rate * baseline)
        for index, mean in enumerate(means.T):
            at_end = (self._by_moment(mean) / np.maximum(self._ties, 1))[self._moment]
            scores[:, index] += (
                rate * self._accrued(steps * mean) - self.weights * self.event * at_end
            )
        root = np.eye(fit.basis.rank)
        root[1:, 1:] = inverse_root(information + _ridge(fit.basis))
        pulls = np.column_stack([fit.basis.q[:, 0] * fit.residuals, scores]) @ root @ root.T
        return replace(fit, profiled=(pulls, root))
