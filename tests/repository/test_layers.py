"""Data moves one way, so imports point one way."""

import ast
import re

import pytest
from support import ROOT

PACKAGE = ROOT / "src" / "fitreport"
LAYERS = (
    "version errors limits resources shell threads",
    "clock spec",
    "numerics",
    "read",
    "columns",
    "model",
    "scoring",
    "text",
    "checks",
    "analysis",
    "summary",
    "results_json results_tables",
    "results",
    "document",
    "output",
    "pipeline",
    "api",
    "build",
    "cli",
    "__init__ __main__",
)
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("fitreport"):
            yield from node.module.split(".")[1:2] or [alias.name for alias in node.names]


@pytest.mark.parametrize("part", RANK)
def test_imports_point_up(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    used = {name for path in files for name in imported_parts(path)}
    assert files
    assert {name for name in used if RANK[name] > RANK[part]} == set()
    assert part != "numerics" or used == {"numerics"}


def test_every_part_has_a_place():
    parts = {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    }
    assert parts == set(RANK)


def test_only_the_model_and_its_phrases_know_a_family_by_name():
    named = re.compile(r"families\.(COUNTS|POISSON|TRIALS)|family\.(name|key) *(==|!=|in )")
    files = [path for path in PACKAGE.rglob("*.py") if path.name != "families.py"]
    assert [path.name for path in files if named.search(path.read_text(encoding="utf-8"))] == []
