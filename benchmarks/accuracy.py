"""How often the report's conclusions are right: python benchmarks/accuracy.py [TABLES [SEED]].

Each trial draws a table, analyses it, and returns whether the thing measured happened.
"""

import os
import sys
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import collected
import designs
import lookalikes
import numpy as np
import timing_designs
from simulated import Case

import fitreport


def results(table, **options):
    return fitreport.analyze(table, y="y", x="x", **options).to_dict()


def warned(found):
    return {name for name, check in found["checks"].items() if check["status"] == "warn"}


def clean_warns(case):
    dated = {"date": case.dates()} if case.random.random() < 0.5 else {}
    return bool(warned(results(case.table(**dated))))


def clean_changed(case):
    return bool(results(case.table(**_idle_groups(case)))["answer"]["reasons"])


def harmless_warns(case):
    flaws = (
        lambda: case.normal() + case.bend(0.07),
        lambda: case.funnel(1.15),
        lambda: (case.random.gamma(40, size=case.n) - 40) / 40**0.5,
        lambda: case.random.standard_t(10, case.n),
        lambda: case.autoregressive(0.08),
    )
    return bool(warned(results(case.table(case.random.choice(flaws)(), date=case.dates()))))


def _planted(case, flaw):
    """The table, and the line of the typo if it has one."""
    if flaw in ("outliers", "influence"):
        table, column = case.table(), "y" if flaw == "outliers" else "x"
        # Ten times a small value can land among the others, and is then not a clear flaw.
        row = case.random.choice(np.flatnonzero(10 * table[column] > 2 * table[column].max()))
        table.loc[row, column] *= 10
        return table, row + 2
    if flaw == "independence":
        return case.table(case.autoregressive(0.6), date=case.dates()), None
    noise = {
        "linearity": lambda: case.normal() + case.bend(0.5),
        "equal_variance": case.funnel,
        "normality": case.skewed,
    }
    return case.table(noise[flaw]()), None


def flaw_found(case, flaw):
    table, line = _planted(case, flaw)
    check = results(table)["checks"][flaw]
    return check["status"] == "warn" and (line is None or line in check["rows"])


def other_warning(case):
    flaws = ["linearity", "equal_variance", "independence", "normality", "outliers", "influence"]
    flaw = case.random.choice(flaws)
    return bool(warned(results(_planted(case, flaw)[0])) - {flaw})


def _covers(case, table):
    low, high = results(table)["model"]["coefficients"][1]["ci"]
    return low <= case.slope <= high


def slope_covered(case, noise):
    return _covers(case, case.table(getattr(case, noise)()))


def serial_slope_covered(case):
    case.x = case.x.mean() + case.x.std() * case.autoregressive(0.7)
    return _covers(case, case.table(case.autoregressive(0.7), date=case.dates()))


def new_rows_covered(case, quarter):
    """The share of fresh rows, in one quarter of x, that fall inside their intervals."""
    x = np.quantile(case.x, (quarter + case.random.random(40)) / 4)
    found = results(case.table(case.funnel()), predict={"x": x})["predictions"]
    low, high = np.array([prediction["interval"] for prediction in found]).T
    y = case.line(x) + case.sigma * case.funnel_sd(x) * case.random.normal(size=(50, len(x)))
    return np.mean((low <= y) & (y <= high))


def _idle_groups(case):
    return {f"group{levels}": case.groups(levels) for levels in (2, 3, 4, 6)}


def idle_groups_reported(case):
    noise = case.random.choice([case.normal, case.funnel, case.skewed])()
    found = results(case.table(noise, **_idle_groups(case)))
    return any(group["slopes_differ"] or group["reversal"] for group in found["groups"])


def _verdict_on_real_groups(case, table, verdict):
    return any(g[verdict] for g in results(table)["groups"] if g["by"] == ["real"])


def difference_found(case):
    real = case.groups(case.random.integers(2, 4))
    noise = case.normal() + 0.8 * case.z * (real == "a")
    return _verdict_on_real_groups(
        case, case.table(noise, real=real, **_idle_groups(case)), "slopes_differ"
    )


def reversal_found(case):
    real = case.groups(3)
    step = 2 * case.x.std() * (np.searchsorted(list("abc"), real))
    table = case.table(real=real, **_idle_groups(case))
    table["x"] += step
    table["y"] -= case.slope * step
    return _verdict_on_real_groups(case, table, "reversal")


def _recommends_curve(table):
    return results(table)["alternatives"]["recommended"] not in ("linear", "huber")


def curve_for_line(case):
    noise = case.random.choice([case.normal, case.funnel, case.skewed])()
    return _recommends_curve(case.table(noise))


def line_for_curve(case):
    return not _recommends_curve(case.table(case.normal() + case.bend(0.5)))


def drift_passed_off(case):
    """Two unrelated random walks, reported as related with no word of their trend."""
    table = case.table(date=case.dates())
    table["x"], table["y"] = case.normal().cumsum(), case.normal().cumsum()
    found = results(table)
    return "goes with" in found["summary"][0] and "trend together" not in " ".join(found["summary"])


def _outcomes(case, bend=0.0):
    log_odds = case.z + (case.bend(bend) if bend else 0)
    return case.table().assign(y=case.random.random(case.n) < 1 / (1 + np.exp(-log_odds)))


def logistic_warns(case):
    return bool(warned(results(_outcomes(case))))


def logistic_covered(case):
    case.slope = 1 / case.x.std()
    return _covers(case, _outcomes(case))


def logistic_bend_found(case):
    return "linearity" in warned(results(_outcomes(case, 0.7)))


@dataclass(frozen=True)
class Measure:
    name: str
    trial: Callable
    sizes: tuple[int, ...]
    low: float = 0.0
    high: float = 1.0

    def rate(self, n, tables, seed=0):
        random = np.random.default_rng([seed, n, zlib.crc32(self.name.encode())])
        return float(np.nanmean([self.trial(Case.draw(random, n)) for _ in range(tables)]))

    def rightness(self, n, draw):
        """Of the conclusion on one table, from 0 to 1."""
        random = np.random.default_rng([draw, n, zlib.crc32(self.name.encode()), 1])
        happened = float(self.trial(Case.draw(random, n)))
        return happened if self.low else 1 - happened

    @property
    def target(self):
        if self.low and self.high < 1:
            return f"{self.low:.0%} to {self.high:.0%}"
        return f"at least {self.low:.0%}" if self.low else f"at most {self.high:.0%}"


USUAL = (30, 200, 2_000)
FLAWS = {
    "linearity": "Curve",
    "equal_variance": "Funnel",
    "independence": "Serial correlation",
    "normality": "Skew",
    "outliers": "Tenfold typo in y, its row named,",
    "influence": "Tenfold typo in x, its row named,",
}
MEASURES = (
    Measure("Clean tables with any warning", clean_warns, USUAL, high=0.05),
    Measure("Harmless flaws warned about", harmless_warns, (20_000, 100_000), high=0.05),
    *(
        Measure(f"{name} found by `{check}`", partial(flaw_found, flaw=check), (200,), 0.9)
        for check, name in FLAWS.items()
    ),
    Measure("One flaw that sets off another check too", other_warning, (200,), high=0.1),
    *(
        Measure(
            f"Slope covered, {noise} errors", partial(slope_covered, noise=noise), USUAL, 0.93, 0.97
        )
        for noise in ("normal", "funnel", "skewed")
    ),
    Measure("Slope covered, AR(0.7) in x and errors", serial_slope_covered, USUAL, 0.9),
    *(
        Measure(
            (f"New rows covered, funnel, {end} quarter of x"),
            partial(new_rows_covered, quarter=quarter),
            USUAL,
            0.92,
            0.98,
        )
        for end, quarter in (("lowest", 0), ("highest", 3))
    ),
    Measure("Irrelevant groups reported", idle_groups_reported, USUAL, high=0.05),
    Measure("Different slopes found unasked", difference_found, (200, 2_000), 0.9),
    Measure("Reversals found unasked", reversal_found, (200, 2_000), 0.9),
    Measure("A curve recommended for a line", curve_for_line, USUAL, high=0.1),
    Measure("The line recommended for a curve", line_for_curve, (200, 2_000), high=0.05),
    Measure("Unrelated random walks called related", drift_passed_off, USUAL, high=0.1),
    Measure("Logistic: clean tables with any warning", logistic_warns, (200, 2_000), high=0.05),
    Measure("Logistic: slope covered", logistic_covered, (200, 2_000), 0.93, 0.97),
    Measure("Logistic: curve found", logistic_bend_found, (500,), 0.9),
    *(
        Measure(
            f"Average covered, curve in the {place} predictor",
            partial(designs.curve_covered, first=place == "first"),
            (100, 200, 2_000),
            0.88,
        )
        for place in ("first", "second")
    ),
    Measure("Counts: average covered", designs.count_mean_covered, (50, 200, 2_000), 0.88),
    Measure("Counts: new rows covered", designs.new_counts_covered, (50, 200, 2_000), 0.92, 0.98),
    Measure("Counts with exposure: rate ratio covered", designs.rate_ratio_covered, USUAL, 0.92),
    Measure("Skewed amounts: average covered", designs.amount_mean_covered, (50, 200, 2_000), 0.88),
    Measure(
        "Skewed amounts: new rows covered",
        designs.new_amounts_covered,
        (50, 200, 2_000),
        0.92,
        0.98,
    ),
    Measure("Unfinished durations: rate ratio covered", designs.hazard_covered, (50, 200), 0.92),
    Measure(
        "Slope covered, panel of 10 to 15 series", designs.panel_covered, (100, 200, 2_000), 0.92
    ),
    Measure("Difference covered, 8 to 30 uneven clusters", designs.clusters_covered, (200,), 0.92),
    Measure(
        "An idle factor with a one-row level called clear",
        designs.lone_level_called_clear,
        USUAL,
        high=0.07,
    ),
    Measure(
        "Any of ten idle predictors asserted",
        partial(designs.idle_asserted, real=False),
        (50, 200, 2_000),
        high=0.07,
    ),
    Measure(
        "Any of ten idle predictors asserted beside a real one",
        partial(designs.idle_asserted, real=True),
        (50, 200, 2_000),
        high=0.07,
    ),
    Measure(
        "False finding, 12 to 60 unnamed clusters",
        partial(collected.clusters, fewest=12, most=60),
        (200, 1_000),
        high=0.08,
    ),
    Measure(
        "False finding, 8 to 11 unnamed clusters",
        partial(collected.clusters, fewest=8, most=11),
        (200,),
        high=0.1,
    ),
    Measure(
        "Effect in unnamed clusters found, where `--cluster` finds it",
        collected.cluster_effect_kept,
        (400,),
        0.9,
    ),
    Measure("Effect in pairs found", collected.pairs_found, (40,), 0.9),
    Measure("False finding, series of a panel differ", collected.panel, (200,), high=0.1),
    Measure(
        "False finding, equal rates over unequal exposure", collected.exposure, (30, 200), high=0.1
    ),
    Measure("False finding, unfinished durations", collected.durations, (200,), high=0.1),
    Measure("Slope covered beside numbered stores", collected.codes_covered, (400,), 0.9),
    Measure("Crossover found", partial(collected.crossover, real=True), (60, 200), 0.9),
    Measure(
        "Interaction claimed where there is none",
        partial(collected.crossover, real=False),
        (60, 200),
        high=0.05,
    ),
    Measure("False finding, pure noise and no options", collected.noise, (30, 200), high=0.07),
    Measure("Ordinary tables given any design", collected.ordinary, USUAL, high=0.05),
    Measure("Clean tables answered by another model", clean_changed, USUAL, high=0.05),
    Measure(
        "Unrelated AR(0.8) series without dates called related",
        timing_designs.series_called_related,
        USUAL,
        high=0.1,
    ),
    Measure(
        "Related series without dates found",
        partial(timing_designs.series_called_related, slope=0.8),
        (200, 2_000),
        0.9,
    ),
    Measure("A trend called a step", timing_designs.step_called_clear, USUAL, high=0.1),
    Measure(
        "A step on a trend found",
        partial(timing_designs.step_called_clear, step=2.5),
        (80, 200),
        0.9,
    ),
    Measure(
        "A sorted file called a series",
        timing_designs.sorted_file_called_a_series,
        USUAL,
        high=0.015,
    ),
    Measure("An odd cluster named", timing_designs.odd_cluster_named, USUAL, 0.85),
)

LOOKALIKES = tuple(
    Measure(trial.__name__, trial, sizes, low=0.5) for trial, sizes in lookalikes.TRIALS.items()
)


def main(tables=2_000, seed=0):
    print("| Measure | Target | Measured (rows in the table) |\n|---|---|---|")
    with ProcessPoolExecutor() as pool:
        pending = [
            (
                m,
                [
                    pool.submit(m.rate, n, tables if n < 10_000 else tables // 10, seed)
                    for n in m.sizes
                ],
            )
            for m in MEASURES
        ]
        for measure, rates in pending:
            cells = []
            for n, future in zip(measure.sizes, rates, strict=True):
                rate = future.result()
                missed = not measure.low <= rate <= measure.high
                cells.append(f"{rate:.1%} ({n:,}){' **missed**' * missed}")
            print(f"| {measure.name} | {measure.target} | {', '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
