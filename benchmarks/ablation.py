"""Whether each statistical rule helps: python benchmarks/ablation.py [TABLES [SEED [PATTERN]]].

The tests of conclusions are run once, noting the rules that decided something in each. Every rule
whose place matches the pattern is then switched off, and its tests are run again. If none fails,
the same is done with TABLES simulated tables of each kind and fifty times as many real ones, and
the tables on which the rule changed something are listed. With 0 tables, only the tests are run.
The comparisons in guards.txt are passed over.
"""

import contextlib
import importlib
import io
import itertools
import logging
import multiprocessing
import pkgutil
import random
import re
import signal
import sys
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import switches

switches.install()

import numpy as np  # noqa: E402
import pytest  # noqa: E402
import questions  # noqa: E402
from _pytest.runner import runtestprotocol  # noqa: E402
from accuracy import LOOKALIKES, MEASURES  # noqa: E402

import fitreport  # noqa: E402
from fitreport import pipeline  # noqa: E402

HERE = Path(__file__).parent
TESTS = (
    "conclusions",
    "estimates",
    "scoring",
    "reports/test_wording.py",
    "reports/test_privacy.py",
)
GUARDS = set((HERE / "guards.txt").read_text("utf-8").splitlines())
MOST_TABLES, ENOUGH_EXAMPLES = 100, 6  # for one rule
PATIENCE = 20  # seconds, since a loop may never end without its rule

_analyze, _verdicts = pipeline.analyze, []
_trials, _cases = [], defaultdict(list)  # the workers inherit these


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
        signal.alarm(PATIENCE)
        try:
            return self.run(), _verdicts[-1] if _verdicts else {}
        except Exception as error:
            return 0.0, {"error": repr(error)}
        finally:
            signal.alarm(0)


def tables(count, seed):
    def real(question):
        with contextlib.suppress(fitreport.InputError):
            questions.ask(question)
        return np.nan

    for measure in (*MEASURES, *LOOKALIKES):
        for n in (n for n in measure.sizes if n <= 2_000):
            for draw in range(seed, seed + count * 200 // max(n, 200)):
                run = partial(measure.rightness, n, draw)
                yield Trial(measure.name, f"{measure.name} | {n}:{draw}", run)
    for question in (*questions.USUAL, *questions.arbitrary(50 * count, seed)):
        yield Trial(question.split("/")[0], question, partial(real, question))


def _first_run(place):
    switches.decided.clear()
    start = time.process_time()
    outcome = _trials[place].outcome()
    return outcome, time.process_time() - start, set(switches.decided)


def _in_workers(work, items):
    with multiprocessing.get_context("fork").Pool() as pool:
        yield from pool.imap(work, items)


def _note_what_decides(trials):
    _trials[:] = trials
    _cases.clear()
    runs = _in_workers(_first_run, range(len(_trials)))
    for trial, (outcome, seconds, rules) in zip(_trials, runs, strict=True):
        if "error" in outcome[1]:
            print(f"Fails as it is: {trial.name}: {outcome[1]['error']}")
            continue
        for rule in rules:
            _cases[rule].append((trial, outcome, seconds))


def _without(rule, cases):
    """What the rule does in each case in which it does something."""
    switches.off.add(rule)
    for trial, (right, verdicts), _ in cases:
        wrong, other = trial.outcome()
        changed = {k: (verdicts.get(k), v) for k, v in other.items() if v != verdicts.get(k)}
        if "words" in changed:  # only those that differ
            said, instead = map(set, changed["words"])
            changed["words"] = said - instead, instead - said
        if "error" in changed:
            yield "guards", trial.name, changed
        elif abs(right - wrong) > 0.1:
            yield "helps" if right > wrong else "harms", trial.name, changed
        elif changed:
            only_words = changed.keys() <= {"words", "headline"}
            yield "rewords" if only_words else "changes", trial.name, changed


def _pinning_test(rule, known):
    """The test that pinned it last time is tried first, and then the quickest."""
    last = known.get(_key(rule))
    cases = sorted(_cases[rule], key=lambda case: (case[0].name != last, case[2]))
    failed = (name for effect, name, _ in _without(rule, cases) if effect == "helps")
    found = next(failed, None)
    switches.off.clear()
    return found


def _key(rule):
    """Its name without the line, which edits would move."""
    return re.sub(r":\d+", "", switches.RULES[rule].name, count=1)


def _examples(rule):
    """The kinds of table take turns, so that a rare kind is not crowded out."""
    kinds = defaultdict(list)
    for case in random.Random(0).sample(_cases[rule], len(_cases[rule])):
        kinds[case[0].kind].append(case)
    turns = filter(None, itertools.chain(*itertools.zip_longest(*kinds.values())))
    effects = _without(rule, itertools.islice(turns, MOST_TABLES))
    found = list(itertools.islice(effects, ENOUGH_EXAMPLES))
    switches.off.clear()
    return found


class Audit:
    """A pytest plugin, which runs the tests in its own way."""

    def __init__(self, count, seed, pattern):
        self.count, self.seed, self.pattern = count, seed, pattern

    def pytest_runtestloop(self, session):
        def passes(item):
            with contextlib.redirect_stdout(io.StringIO()):
                return 1.0 * all(not step.failed for step in runtestprotocol(item, log=False))

        _note_what_decides(Trial("test", i.name, partial(passes, i)) for i in session.items)
        rules = [n for n, rule in enumerate(switches.RULES) if re.search(self.pattern, rule.name)]
        rules, every = [rule for rule in rules if _key(rule) not in GUARDS], len(rules)
        known = session.config.cache.get("ablation/pins", {})
        tests = _in_workers(partial(_pinning_test, known=known), rules)
        pins = dict(zip(rules, tests, strict=True))
        known |= {_key(rule): test for rule, test in pins.items() if test}
        session.config.cache.set("ablation/pins", known)
        loose = [rule for rule in rules if pins[rule] is None]
        print(f"{every} rules: {every - len(rules)} guards, {len(rules) - len(loose)} pinned")
        pipeline.analyze = _watched
        _note_what_decides(tables(self.count, self.seed) if self.count else ())
        for rule, examples in zip(loose, _in_workers(_examples, loose), strict=True):
            effects = dict(Counter(effect for effect, *_ in examples))
            print(f"{switches.RULES[rule].name}: decided {len(_cases[rule])} tables {effects}")
            for effect, name, changed in examples:
                print(f"    {effect} {name} {changed}", flush=True)
        return True


def main(count="20", seed="0", pattern=""):
    def give_up(*_):
        raise TimeoutError

    for module in pkgutil.walk_packages(fitreport.__path__, "fitreport."):
        if switches.MODULES.fullmatch(module.name):  # so that every worker numbers the rules alike
            importlib.import_module(module.name)
    signal.signal(signal.SIGALRM, give_up)
    warnings.simplefilter("ignore")
    logging.disable()
    paths = [HERE.parent / "tests" / path for path in TESTS]
    options = ["-qs", "--tb=no", "-k", "not (error_rates or strange_tables or invariance)"]
    pytest.main([*map(str, paths), *options], [Audit(int(count), int(seed), pattern)])


if __name__ == "__main__":
    main(*sys.argv[1:])
