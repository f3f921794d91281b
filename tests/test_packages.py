"""Imports lead in one direction only: between packages, between their folders, and between files."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BARRED = {
    "gabari": {"torch", "torchvision"},
    "searcher": {"gabari", "classifier", "torch", "torchvision"},
    "classifier": {"gabari", "searcher"},
    "indexer": {"gabari", "searcher", "classifier", "torch", "torchvision"},
}
STAGES = {
    "indexer": "core text arrays background index store backends formats ebl",
    "searcher": "profile aligner collation evidence corpus status alignment render.html results "
    "search review tablet groups joins render.credit edition exchange render evaluation",
}
"""A folder imports only from those before it. Results call `render.html` to show themselves in a notebook."""


def imports(package):
    """By file: the modules that it imports, anywhere in it."""
    found = {}
    for path in (ROOT / package).rglob("*.py"):
        own = found[".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")] = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                own |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                own |= {name if is_module(name) else node.module for name in names}
    return found


def is_module(name):
    path = ROOT.joinpath(*name.split("."))
    return path.is_dir() or path.with_suffix(".py").exists()


@pytest.mark.parametrize("package", BARRED)
def test_imports_follow_the_dependency_rule(package):
    imported = {name.partition(".")[0] for own in imports(package).values() for name in own}
    assert "indexer" in imported and not imported & BARRED[package]


@pytest.mark.parametrize("package", STAGES)
def test_a_stage_imports_only_earlier_stages(package):
    def stage(module):
        stages, inner = STAGES[package].split(), module.partition(".")[2]
        return stages.index(inner if inner in stages else inner.partition(".")[0])

    pairs = [(a, b) for a, own in imports(package).items() for b in own if b.startswith(f"{package}.")]
    assert pairs and [(a, b) for a, b in pairs if stage(a) < stage(b)] == []


@pytest.mark.parametrize("package", [*BARRED, "benchmarks"])
def test_no_files_import_one_another(package):
    graph = imports(package)
    assert set(TopologicalSorter(graph).static_order()) >= graph.keys()


def test_the_architecture_gives_each_concept_one_place_and_each_stage_a_concept():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    table = page.partition("## Where each concept lives")[2].partition("\n## ")[0]
    places = re.findall(r"(?m)\| `([^`]+)` \|$", table)
    assert len(places) == len(set(places)) and [one for one in places if not (ROOT / one).exists()] == []
    stages = {path.parent for package in STAGES for path in (ROOT / package).glob("*/__init__.py")}
    assert stages <= {ROOT.joinpath(*one.split("/")[:2]) for one in places}
