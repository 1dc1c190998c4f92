"""SOURCE_DATE_EPOCH is read by libraries as they load, so these need processes of their own."""

import os
import subprocess
import sys

import pytest
from support import TIPS, run

import fitreport


def test_an_empty_value_is_no_value(tmp_path, pango):
    (tmp_path / "report.html").write_text("<title>t</title>Text, for a font to be embedded")
    options = ["--templates", ".", "--format", "pdf", "--sections", "summary"]
    done = run("demo", *options, cwd=tmp_path, env={"SOURCE_DATE_EPOCH": ""})
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("use", ["from fitreport import Report", "fitreport.analyze(sys.argv[1])"])
def test_python_takes_an_empty_value_too(use):
    command = [sys.executable, "-c", f"import sys, fitreport; {use}", TIPS]
    assert subprocess.run(command, env=os.environ | {"SOURCE_DATE_EPOCH": ""}).returncode == 0


def test_the_command_names_an_invalid_value(tmp_path):
    done = run("demo", cwd=tmp_path, env={"SOURCE_DATE_EPOCH": "today"})
    assert done.returncode == 2
    assert done.stderr.startswith("fitreport: SOURCE_DATE_EPOCH must be whole seconds")


@pytest.mark.parametrize("value", ["1.5", "-3000000000", "9" * 30, "2027-01-01"])
def test_python_names_an_invalid_value(monkeypatch, value):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", value)
    with pytest.raises(fitreport.InputError, match="SOURCE_DATE_EPOCH"):
        fitreport.analyze(TIPS)
