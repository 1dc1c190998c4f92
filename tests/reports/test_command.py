"""The command as scripts see it: files, messages and exit statuses."""

import json
import os
import sys

import pytest
from pytest import approx
from support import SHARED, TIPS, run, shared_cases

from fitreport.cli import main
from fitreport.spec import OPTIONS, flag

TIP = ["-y", "tip", "-x", "total_bill"]


def listing(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_two_runs_write_the_same_bytes_and_nothing_else(tmp_path, pango):
    for folder, hash_seed in (("a", "1"), ("b", "2")):
        env = {"SOURCE_DATE_EPOCH": "1700000000", "PYTHONHASHSEED": hash_seed}
        done = run(TIPS, *TIP, "-o", folder, cwd=tmp_path, env=env)
        assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Higher total bill goes with higher tip.\n")
    files = listing(tmp_path / "a")
    assert files == listing(tmp_path / "b")
    assert {name for name in files if not name.startswith("tips_figures/")} == {
        "tips.html",
        "tips.pdf",
        "tips.json",
    }
    assert files["tips_figures/main.png"].startswith(b"\x89PNG")
    assert b"14 November 2023" in files["tips.html"]
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b"}


def test_standard_input_and_json_alone_load_no_drawing_code(tmp_path):
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run(
        "-", "--format", "json", "--name", "t", cwd=tmp_path, env=env, input=TIPS.read_text()
    )
    assert list(listing(tmp_path)) == ["reports/t.json"]
    assert "numpy" in done.stderr
    assert not any(name in done.stderr for name in ("matplotlib", "weasyprint", "jinja2"))


def test_help_lists_every_option_without_loading_numpy():
    done = run("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert all(flag(key) in done.stdout for key in OPTIONS)
    assert "Examples:" in done.stdout and "Appearance:" in done.stdout
    assert "click" in done.stderr and "numpy" not in done.stderr


def test_fail_on_warning_still_writes(tmp_path):
    assert main(["demo", "--fail-on-warning", "--format", "json", "-o", str(tmp_path)]) == 4
    assert (tmp_path / "tips.json").exists()


def test_values_that_start_with_a_minus(tmp_path):
    options = ["--line", "-0.5,1", "--missing", "-200", "--format", "json", "-o", str(tmp_path)]
    assert main([str(TIPS), *TIP, *options]) == 0
    assert json.loads((tmp_path / "tips.json").read_text())["lines"][0]["slope"] == -0.5


TABLE = "a,b,flat,void,word\n1,2,5,,p\n2,5,5,,q\n3,5,5,,r\n4,9,5,,p\n"


@pytest.mark.parametrize(
    ("content", "options", "phrase"),
    [
        (None, [], "tips.csv"),
        ("", [], "empty"),
        ("a,b\n1,2\n3,5\n", ["-y", "b", "-x", "a"], "Too few rows"),
        (TABLE, ["-y", "b", "-x", "wrod"], "Did you mean 'word'?"),
        (TABLE, ["-y", "b", "-x", "flat"], "constant"),
        (TABLE, ["-y", "flat", "-x", "a"], "constant"),
        (TABLE, ["-y", "b", "-x", "void"], "no values"),
        (TABLE, ["-y", "word", "-x", "a"], "exactly two values"),
        (TABLE, ["-y", "b", "-x", "b"], "both the response and a predictor"),
        (TABLE, ["-y", "__import__('os').getcwd()"], "not allowed"),
        (TABLE, ["-y", "b", "-x", "a", "-x", "word"], "cannot support 4 coefficients"),
        (TABLE, ["-y", "b", "-x", "a", "--where", "a > 9"], "No row meets"),
        (TABLE, ["-y", "b", "-x", "a", "--where", "a + 1"], "needs a condition"),
        (TABLE, ["-y", "b", "-x", "a", "--predict", "a=soon"], "takes numbers"),
        (TABLE, ["-y", "b", "-x", "a", "--predict", "flat=1"], "not a predictor"),
        (TABLE, ["-y", "b", "-x", "a", "--also", "a = b / 2"], "already a column"),
        (TABLE, ["-y", "b", "-x", "a", "--logo", "no.png"], "logo"),
        (TABLE, ["-y", "b", "-x", "a", "--templates", "no"], "no folder"),
        (TABLE, ["--confidence", "95"], "as in 0.95"),
        (TABLE, ["--line", "1"], "a slope and an intercept"),
        (TABLE, ["--name", "../up"], "plain file name"),
        (TABLE, ["--format", "odt"], "'html' or 'pdf' or 'json'"),
        (TABLE, ["--degre", "2"], "--degree"),
    ],
)
def test_bad_input_exits_2_and_leaves_the_earlier_report(
    tmp_path, capsys, content, options, phrase
):
    out = tmp_path / "out"
    out.mkdir()
    (out / "tips.html").write_text("earlier")
    if content is not None:
        (tmp_path / "tips.csv").write_text(content)
    assert main([str(tmp_path / "tips.csv"), "-o", str(out), "--format", "html", *options]) == 2
    message = capsys.readouterr().err
    assert phrase in message and "Traceback" not in message
    assert listing(out) == {"tips.html": b"earlier"}


@pytest.mark.parametrize(
    ("options", "phrase"),
    [(["-x", "id"], "the limit is 1,000"), (["-x", "x", "--by", "id"], "at most 1,000")],
)
def test_too_many_terms_or_groups_are_refused(tmp_path, capsys, options, phrase):
    rows = "".join(f"{i % 7},{i % 11},n{i // 2}\n" for i in range(4_000))
    (tmp_path / "t.csv").write_text(f"x,y,id\n{rows}")
    assert main([str(tmp_path / "t.csv"), "-y", "y", "--format", "json", *options]) == 2
    assert phrase in capsys.readouterr().err


def test_a_failed_write_changes_no_file(tmp_path, capsys):
    (tmp_path / "tips.html").touch()
    (tmp_path / "tips.json").mkdir()
    assert main([str(TIPS), *TIP, "--format", "html,json", "-o", str(tmp_path)]) == 2
    assert "Cannot write" in capsys.readouterr().err
    assert listing(tmp_path) == {"tips.html": b""}


def test_stale_figures_go_and_users_files_stay(tmp_path):
    base, figures = (
        [str(TIPS), *TIP, "--format", "html", "-o", str(tmp_path)],
        tmp_path / "tips_figures",
    )
    main([*base, "--by", "sex", "--by", "day"])
    (figures / "my_copy.png").write_bytes((figures / "groups_2.png").read_bytes())
    main([*base, "--by", "sex"])
    assert not (figures / "groups_2.png").exists()
    assert (figures / "my_copy.png").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="the install command differs by system")
def test_without_pango_the_html_is_still_written(tmp_path):
    # WeasyPrint loads Pango through cffi, so this fails where a missing library would.
    (tmp_path / "sitecustomize.py").write_text(
        "import cffi\n"
        "def dlopen(self, name, flags=0): raise OSError(f'cannot load library {name}')\n"
        "cffi.FFI.dlopen = dlopen\n"
    )
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = run("demo", "--sections", "summary", cwd=tmp_path, env={"PYTHONPATH": path})
    assert done.returncode == 2
    assert "apt install libpango" in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / "reports" / "tips.html").exists()


@pytest.mark.parametrize(
    ("folder", "case"),
    [
        pytest.param(folder, *case.values, id=f"{folder}-{index}", marks=case.marks)
        for folder in ("forms", "real")
        for index, case in enumerate(shared_cases(f"files/{folder}/expected.json", "file"))
    ],
)
def test_files_as_people_save_them(tmp_path, capsys, folder, case):
    options = ["-y", case["y"], "-x", case["x"], *case["args"], "--name", "r", "--format", "json"]
    status = main([str(SHARED / "files" / folder / case["file"]), *options, "-o", str(tmp_path)])
    if status == 2:
        message = capsys.readouterr().err.lower()
        assert case["accept"] != "result"
        assert any(word.lower() in message for word in case["cause"])
        return
    assert case["accept"] != "message"
    found = json.loads((tmp_path / "r.json").read_text())
    estimates = [coefficient["estimate"] for coefficient in found["model"]["coefficients"]]
    assert estimates == approx([case["intercept"], case["slope"]], rel=1e-8)
    data = found["data"]
    assert data["rows_used"] == case["n"]
    assert data["rows_read"] == case["n"] + sum(len(part["rows"]) for part in data["left_out"])
