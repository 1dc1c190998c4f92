"""A quick version of benchmarks/accuracy.py: each target, give or take sampling error."""

import math

import pytest
from accuracy import MEASURES

TABLES = 40


@pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: measure.name)
def test_rate_is_on_target(measure):
    n = 200 if 200 in measure.sizes else measure.sizes[0]
    tables = TABLES if n < 10_000 else 6

    def slack(share):
        return 2 * math.sqrt(share * (1 - share) / tables)

    rate = measure.rate(n, tables)
    assert measure.low - slack(measure.low) <= rate <= measure.high + slack(measure.high)
