"""The docs' commands and code run, their links lead somewhere, and they name every option."""

import os
import re
import shlex
import shutil
import tomllib
from dataclasses import replace

import pandas as pd
import pytest
from mail.server import configure, serve  # noqa: F401
from support import ROOT, TIPS, line_table, results

import fitreport
from fitreport import pipeline
from fitreport.cli import main
from fitreport.spec import OPTIONS, flag

PAGES = [
    ROOT / "README.md",
    ROOT / "example_reports" / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    found = (re.search(r"(?:^|/)fitreport (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def by_name(pages):
    return pytest.mark.parametrize(
        "page", list(pages), ids=lambda page: f"{page.parent.name}/{page.name}"
    )


@pytest.fixture
def sales(tmp_path, monkeypatch, serve, pango):  # noqa: F811
    """A folder with the files that the docs mention, and a mail server."""
    shutil.copytree(TIPS.parent, tmp_path, dirs_exist_ok=True)
    shutil.copytree(TIPS.parent, tmp_path / "example_reports" / "data")
    shutil.copy(ROOT / "example_reports" / "reports.toml", tmp_path / "example_reports")
    table, random = line_table(60)
    table = pd.DataFrame(
        {"ads": table["x"], "profit": table["y"], "revenue": 3 * table["y"] + table["x"] ** 2}
    )
    table["season"], table["region"] = random.choice(["Dry", "Wet"], 60), ["North", "South"] * 30
    (tmp_path / "data" / "stores").mkdir(parents=True)
    for path in ("sales.csv", "data/sales.csv", "data/stores/one.csv"):
        table.to_csv(tmp_path / path, index=False)
        os.utime(tmp_path / path, (0, 1_700_000_000))  # or a build waits for it to be still
    (tmp_path / "brand").mkdir()
    for language, name in (("css", "theme.css"), ("html", "report.html")):
        (tmp_path / "brand" / name).write_text(blocks(ROOT / "docs" / "templates.md", language)[0])
    monkeypatch.chdir(tmp_path)
    serve()
    return table


@by_name(page for page in PAGES if commands(page))
def test_commands_run(page, sales, monkeypatch):
    """Every section is composed, but drawing and layout are left to the build of the examples."""
    make_report = pipeline.make_report

    def quickly(data, spec, progress):
        report = make_report(data, replace(spec, format=("json",)), progress)
        assert report.document.sections
        kinds = tuple(kind for kind in spec.format if kind != "pdf")
        short = replace(spec, sections=("summary",), format=kinds)
        return fitreport.Report(replace(report.analysis, spec=short))

    monkeypatch.setattr(pipeline, "make_report", quickly)
    for arguments in commands(page):
        assert main(arguments) == 0, arguments


@by_name(page for page in PAGES if blocks(page, "python"))
def test_python_runs(page, sales):
    names = {"fitreport": fitreport, "table": sales}
    for block in blocks(page, "python"):
        exec(block, names)
    assert names["report"].pdf.startswith(b"%PDF")


def test_the_build_file_in_the_docs_builds(sales, tmp_path):
    (text,) = blocks(ROOT / "docs" / "builds.md", "toml")
    (tmp_path / "reports.toml").write_text(text.replace("]\n", ']\nsections = "summary"\n', 1))
    assert main(["build", "reports.toml", "--jobs", "1"]) == 0
    output = tmp_path / tomllib.loads(text)["defaults"]["output"]
    assert {path.stem for path in output.glob("*.pdf")} == {
        "sales",
        "sales-North",
        "sales-South",
        "one",
        "stores",
    }


@by_name(PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(
        r'\]\(([^)]+)\)|(?:src|href)="([^"]+)"', page.read_text(encoding="utf-8")
    ):
        name, _, anchor = "".join(target).partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().rstrip("?").replace(" ", "-") for heading in headings]


def test_every_option_and_json_key_is_documented():
    options, python = (
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("options.md", "python.md")
    )
    assert [key for key in OPTIONS if f"`{flag(key)}" not in options] == []
    found = results(TIPS, y="tip", x="total_bill")
    assert [
        key for key in (*found, *found["model"], *found["data"]) if f"`{key}" not in python
    ] == []
