"""Whether each statistical rule helps: python benchmarks/ablation.py [TABLES [SEED [PATTERN]]].

Every table is analysed once, noting the rules that decided something. Each rule whose place matches
the pattern is then switched off, and its tables are analysed again. With 0 tables, only the tests
are run, which shows the rules that no test pins.
"""

import contextlib
import io
import itertools
import logging
import random
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import switches

switches.install()

import numpy as np  # noqa: E402
import pytest  # noqa: E402
import questions  # noqa: E402
from accuracy import LOOKALIKES, MEASURES  # noqa: E402

import fitreport  # noqa: E402
from fitreport import pipeline  # noqa: E402

HERE = Path(__file__).parent
MOST_RERUN = 60
CLEAR_LEAD = 3  # tables

_analyze, _verdicts = pipeline.analyze, []


def _watched(*arguments):
    analysis = _analyze(*arguments)
    _verdicts.append(questions.verdicts(analysis))
    return analysis


@dataclass
class Trial:
    kind: str
    name: str
    run: Callable[[], float]  # from 0 if the conclusion is wrong to 1; NaN if nobody knows

    def outcome(self):
        _verdicts.clear()
        return self.run(), _verdicts[-1] if _verdicts else {}


def simulations(tables, seed):
    for measure in (*MEASURES, *LOOKALIKES):
        for n in measure.sizes:
            for draw in range(seed, seed + tables * 200 // max(n, 200)):
                run = partial(measure.rightness, n, draw)
                yield Trial(measure.name, f"{measure.name} ({n}, {draw})", run)


def real_tables():
    def run(question):
        with contextlib.suppress(fitreport.InputError):
            questions.ask(question)
        return np.nan

    return [Trial("real", question, partial(run, question)) for question in questions.USUAL]


def tests():
    def run(test, arguments):
        try:
            test(**arguments)
        except (AssertionError, pytest.fail.Exception):
            return 0.0
        return 1.0

    class Collector:
        def pytest_collection_finish(self, session):
            items.extend(session.items)

    items = []
    options = ["--collect-only", "-k", "not (error_rates or drivers or strange_tables)"]
    with contextlib.redirect_stdout(io.StringIO()):
        pytest.main([str(HERE.parent / "tests" / "conclusions"), *options], [Collector()])
    for item in items:
        arguments = item.callspec.params if hasattr(item, "callspec") else {}
        if set(item.fixturenames) <= set(arguments):
            yield Trial("test", item.name, partial(run, item.obj, arguments))


def first_pass(trials):
    """For each rule, the trials in which it decided something, with their outcomes."""
    found = defaultdict(list)
    for trial in trials:
        switches.decided.clear()
        outcome = trial.outcome()
        for rule in switches.decided:
            found[rule].append((trial, outcome))
    return found


@dataclass
class Worth:
    """The names of the trials in which a rule did each thing."""

    helps: list = field(default_factory=list)
    harms: list = field(default_factory=list)
    changes: list = field(default_factory=list)  # a verdict whose truth the trial does not judge
    guards: list = field(default_factory=list)  # against an exception


def worth(rule, cases, most=MOST_RERUN, lead=CLEAR_LEAD):
    """The kinds of trial take turns, so that a rare kind is not crowded out."""
    kinds, found = defaultdict(list), Worth()
    for case in random.Random(0).sample(cases, len(cases)):
        kinds[case[0].kind].append(case)
    turns = filter(None, itertools.chain(*itertools.zip_longest(*kinds.values())))
    switches.off.add(rule)
    for trial, (right, verdicts) in itertools.islice(turns, most):
        try:
            without, other = trial.outcome()
        except Exception:
            found.guards.append(trial.name)
            break
        differences = {
            key: (verdicts[key], v) for key, v in other.items() if v != verdicts.get(key)
        }
        if abs(right - without) > 0.1:
            (found.helps if right > without else found.harms).append((trial.name, differences))
        elif differences:
            found.changes.append((trial.name, differences))
        if len(found.helps) - len(found.harms) >= lead:
            break
    switches.off.clear()
    return found


def watch():
    pipeline.analyze = _watched
    warnings.simplefilter("ignore")
    logging.disable()


def main(tables="40", seed="0", pattern=""):
    watch()
    tested = first_pass(tests())
    tried = first_pass([*simulations(int(tables), int(seed)), *real_tables()] * (tables != "0"))
    print("| Place | Rule | Tables | Helps | Harms | Changes | Pinned by |\n" + "|---" * 7 + "|")
    for number, rule in enumerate(switches.RULES):
        if re.search(pattern, rule.place):
            cases, pins = tried.get(number, []), worth(number, tested.get(number, []), lead=1)
            found, pin = worth(number, cases), [name for name, _ in pins.helps] + pins.guards
            counts = " | ".join(
                str(len(c)) for c in (cases, found.helps, found.harms, found.changes)
            )
            print(f"| {rule.place} | `{rule.text}` | {counts} | {''.join(pin)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
