"""Every case in ../shared/files, at the level of the loaded table or of the command."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support import shared_cases

from fitreport.cli import main
from fitreport.errors import InputError
from fitreport.read.load import load
from fitreport.read.names import find_column
from fitreport.spec import Spec
from reading.tables import values

FILES = Path(__file__).resolve().parents[3] / "shared" / "files"
CASES = [
    pytest.param(listing.parent / case["file"], case, id=f"{case['file']}-{number}")
    for listing in sorted(FILES.glob("*/expected.json"))
    for number, case in enumerate(json.loads(listing.read_text(encoding="utf-8")))
] or [pytest.param(None, None, marks=pytest.mark.skip(reason="../shared/files is absent"))]


def options(words):
    given = dict(zip((w[2:].replace("-", "_") for w in words[::2]), words[1::2], strict=True))
    return Spec.of({key: int(v) if key == "header_row" else v for key, v in given.items()})


@pytest.mark.parametrize(("path", "case"), CASES)
def test_case(path, case):
    try:
        table = load(path, options(case["args"]))
        y, x = (find_column(table, case[key]).values for key in "yx")
    except InputError as error:
        assert case["accept"] != "result", error
        assert any(word.lower() in str(error).lower() for word in case["cause"]), error
        return
    assert case["accept"] != "message"
    used = ~np.isnan(x + y)
    assert used.sum() == case["n"]
    assert np.polyfit(x[used], y[used], 1) == pytest.approx([case["slope"], case["intercept"]])
    for name, counts in case.get("levels", {}).items():
        assert Counter(values(table, name)) == counts


@pytest.mark.parametrize("case", shared_cases("files/reported/cases.json", "file"))
def test_reported_case(case, tmp_path, capsys):
    words = [FILES / "reported" / case["file"], "-y", case["y"], "-x", case["x"], *case["args"]]
    status = main([*map(str, words), "--format", "json", "-o", str(tmp_path), "--name", "found"])
    if status:
        message = capsys.readouterr().err.lower()
        assert status == 2 and any(word in message for word in case["cause"] or ()), message
        return
    found = json.loads((tmp_path / "found.json").read_text(encoding="utf-8"))
    assert found["model"]["n"] == case["n"]
    assert found["model"]["coefficients"][1]["estimate"] == pytest.approx(case["slope"])
    summary = " ".join(found["summary"])
    assert any(text in summary for text in case.get("summary_has", [""]))
    assert not any(text in summary for text in case.get("summary_lacks", []))
