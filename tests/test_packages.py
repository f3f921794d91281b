"""The packages depend on one another in one direction only."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BARRED = {
    "gabari": {"torch", "torchvision"},
    "searcher": {"gabari", "classifier", "torch", "torchvision"},
    "classifier": {"gabari", "searcher"},
    "indexer": {"gabari", "searcher", "classifier", "torch", "torchvision"},
}


@pytest.mark.parametrize("package", BARRED)
def test_imports_follow_the_dependency_rule(package):
    imported = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    assert "indexer" in imported and not imported & BARRED[package]
