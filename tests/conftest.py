import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings
from support import FULL_TIPS, TIPS, lacking

import fitreport
from fitreport.errors import NoPdf
from fitreport.output.weasy import load_weasyprint

# Both would fail a test for being slow on a busy machine.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")


@pytest.fixture(scope="session")
def pango():
    try:
        load_weasyprint()
    except NoPdf:
        lacking("Pango")


@pytest.fixture(scope="session")
def tips_report():
    return fitreport.report(TIPS, **FULL_TIPS)
