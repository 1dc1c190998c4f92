import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from support import FULL_TIPS, TIPS, lacking

import fitreport
from fitreport.errors import NoPdf
from fitreport.output.pdf import load_weasyprint


@pytest.fixture(scope="session")
def pango():
    try:
        load_weasyprint()
    except NoPdf:
        lacking("Pango")


@pytest.fixture(scope="session")
def tips_report():
    return fitreport.report(TIPS, **FULL_TIPS)
