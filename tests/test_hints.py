"""A message names commands and options only in its wording for the terminal."""

import ast
import re
from pathlib import Path

import pytest
from queues import EPIC, workspace

from gabari import GabariError, UnknownName
from indexer.core.hints import Hint, joined, worded

ROOT = Path(__file__).parent.parent
FOR_THE_TERMINAL = re.compile(r"(?:`|: |Run |run )gabari [a-z]|(?<![\w-])--[a-z]{2,}(?![\w-]*[:)])")
ONLY_IN_A_TERMINAL = (
    "gabari/cli/",
    "searcher/render/terminal/",
)
NO_MESSAGES = {"gabari read --overlay"}
"""It signs a picture, in its metadata."""


def shown_strings(node):
    """The strings in a syntax tree, but for docstrings and what is given as `terminal`."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.keyword) and node.arg == "terminal":
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value not in NO_MESSAGES:
        yield node
    for child in ast.iter_child_nodes(node):
        yield from shown_strings(child)


@pytest.mark.parametrize("package", ["gabari", "searcher", "indexer", "classifier"])
def test_the_library_sends_nobody_to_a_terminal(package):
    found = []
    for path in sorted((ROOT / package).rglob("*.py")):
        name = path.relative_to(ROOT).as_posix()
        if not name.startswith(ONLY_IN_A_TERMINAL):
            strings = shown_strings(ast.parse(path.read_text("utf-8")))
            found += [f"{name}:{one.lineno}" for one in strings if FOR_THE_TERMINAL.search(one.value)]
    assert not found, "\n".join(found)


def test_a_slip_is_answered_in_the_terms_of_the_place(gabari):
    with workspace(gabari.workspace) as ws, pytest.raises(UnknownName) as raised:
        ws.sweep("K.4")
    assert 'identify("K.4")' in str(raised.value) and "gabari" not in str(raised.value)
    assert worded(raised.value.hint, "browser").startswith("Name a chapter.")
    assert "`gabari identify K.4`" in gabari("sweep", "K.4", code=1).stderr
    assert EPIC in gabari("identify", "K.4").stdout


def test_joined_hints_keep_their_wordings():
    hint = joined(Hint("Push.", terminal="Run it.", python="Call it."), "", "Then wait.")
    assert GabariError("failed", hint).hint == "Call it. Then wait."
    assert worded(hint, "terminal") == "Run it. Then wait."
    assert worded(hint, "browser") == "Push. Then wait."
