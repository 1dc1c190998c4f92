"""Data moves one way, so imports point one way."""

import ast
import graphlib
import re
from functools import cache

import pytest
from support import ROOT

PACKAGE = ROOT / "src" / "fitreport"
LAYERS = (
    "version errors limits resources shell interpreter threads child",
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


MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


@cache
def imported(path):
    """Our modules that a file imports anywhere: at its top, inside a function, or for a type."""
    found = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in names}
    return found & MODULES.keys()


def imported_parts(path):
    return {(*name.split("."), "__init__")[1] for name in imported(path)}


def test_no_imports_form_a_circle():
    graph = {name: imported(path) for name, path in MODULES.items()}
    # A check measures a part of the Diagnosis, and names its type to judge the whole.
    for name in graph:
        if name.startswith("fitreport.checks."):
            graph[name] = graph[name] - {"fitreport.checks.diagnosis"}
    assert len([*graphlib.TopologicalSorter(graph).static_order()]) == len(MODULES)


@pytest.mark.parametrize("part", RANK)
def test_imports_point_up(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    used = {name for path in files for name in imported_parts(path)}
    assert files
    assert {name for name in used if RANK[name] > RANK[part]} == set()
    assert part != "numerics" or used <= {"numerics", "threads"}


def test_every_part_has_a_place():
    parts = {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    }
    assert parts == set(RANK)


def test_only_the_model_and_its_phrases_know_a_family_by_name():
    named = re.compile(r"families\.(COUNTS|POISSON|TRIALS)|family\.(name|key) *(==|!=|in )")
    files = [path for path in PACKAGE.rglob("*.py") if path.name != "families.py"]
    assert [path.name for path in files if named.search(path.read_text(encoding="utf-8"))] == []


def test_presenting_computes_no_statistic():
    """It asks analysis/ for them. Of the numerics and the model it takes only types and helpers."""
    statistic = re.compile(
        r"\.(std|var|sum|mean)\((axis.*)?\)|scipy"
        r"|np\.(nan)?(mean|average|median|std|var|quantile|percentile|cov|corrcoef|linalg|polyfit)"
    )
    helpers = {"ratio", "few_distinct", "verdict_level"}
    for part in ("summary", "document", "output"):
        for path in PACKAGE.glob(f"{part}/**/*.py"):
            source = path.read_text(encoding="utf-8")
            functions = {
                alias.name
                for node in ast.walk(ast.parse(source))
                if isinstance(node, ast.ImportFrom)
                and re.match(r"fitreport\.(numerics|model)", node.module or "")
                for alias in node.names
                if alias.name.islower()
            }
            assert (path.name, functions - helpers, statistic.search(source)) == (
                path.name,
                set(),
                None,
            )
