"""What differs on Windows. `.ci/windows` runs these under Wine; elsewhere, Windows is imitated."""

import os
import re
import secrets
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import httpx
import pytest
from queues import DOCUMENTS, EPIC, workspace

from gabari import InputError, Workspace
from indexer.backends.embedded import temporary
from indexer.core import outputs, shell
from indexer.store import array_files, connection

ON_WINDOWS = sys.platform == "win32"


@pytest.fixture
def windows(monkeypatch):
    class Windows:
        platform = "win32"

    monkeypatch.setattr(shell, "sys", Windows)
    monkeypatch.setattr(outputs, "sys", Windows)


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("K.1", "K.1"),
        (r"C:\Tablets\K.1", r"C:\Tablets\K.1"),
        ("L/1/4/SB/Tablet I", '"L/1/4/SB/Tablet I"'),
        ("1881,0204.10", '"1881,0204.10"'),
        ("A&B", '"A&B"'),
        ("My tablets\\", '"My tablets\\\\"'),
        ('K" & $(del) %PATH%', '"K? & ?(del) ?PATH?"'),
    ],
)
def test_a_hint_quotes_as_both_shells_of_windows_need(windows, word, typed):
    assert shell.quoted(word) == typed


def test_a_name_that_windows_cannot_store_is_refused(windows, tmp_path):
    with pytest.raises(InputError, match="allows no :"), outputs.output_file(tmp_path / "group:K.1.csv"):
        pass
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("edited", [False, True])
def test_a_file_that_is_open_stays_and_the_hint_is_to_close_it(windows, tmp_path, monkeypatch, edited):
    def refuse(source, target):
        raise PermissionError(13, "Access is denied", str(source), None, str(target))

    path = tmp_path / "queue.csv"
    with outputs.output_file(path) as draft:
        draft.write_text("first")
    if edited:
        path.write_text("filled in")
    before = path.read_text()
    if not ON_WINDOWS:
        monkeypatch.setattr(Path, "replace", refuse)
        monkeypatch.setattr(Path, "rename", refuse)
    with path.open(), pytest.raises(InputError, match="Close it"), outputs.output_file(path) as draft:
        draft.write_text("second")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == before


def test_a_temporary_corpus_maps_no_file_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(array_files, "MAPPED_FROM", 1)
    with temporary(DOCUMENTS) as backend:
        assert "K.1" in backend.index.fragment_ids()
        assert list(tmp_path.rglob("*.arrays")) == []
    assert list(tmp_path.iterdir()) == []


def test_a_workspace_on_a_share_opens_and_keeps_no_write_ahead_log():
    path = PureWindowsPath(r"\\server\share\my tablets\workspace.sqlite")
    assert connection._uri(path) == "file:////server/share/my%20tablets/workspace.sqlite"
    assert connection._on_share(path) and not connection._on_share(PureWindowsPath(r"\\?\C:\tablets"))
    if share := os.environ.get("GABARI_TEST_SHARE"):
        folder = Path(share, f"tablets {secrets.token_hex(4)}")
        with workspace(folder) as made:
            made.review(EPIC, "K.4", "reject", reviewer="Ann")
        with Workspace(folder) as opened:
            assert [find.fragment for find in opened.finds(everything=True)] == ["K.4"]
        with closing(sqlite3.connect(folder / "workspace.sqlite")) as record:
            assert record.execute("PRAGMA journal_mode").fetchone() == ("delete",)


WITH_A_BAD_REGISTRY = """
import mimetypes, runpy
mimetypes.add_type("text/plain", ".js")
runpy.run_module("gabari", run_name="__main__")
"""


def test_scripts_are_served_as_scripts_whatever_the_registry_says(gabari):
    command = [sys.executable, "-c", WITH_A_BAD_REGISTRY, "serve", "--port", "0"]
    with subprocess.Popen(command, env=gabari.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = httpx.URL(server.stdout.readline().strip())
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
                scripts = re.findall(r'<script[^>]* src="([^"]+)"', client.get(url).text)
                types = {client.get(url.join(script)).headers["Content-Type"] for script in scripts}
        finally:
            server.terminate()
    assert types == {"text/javascript; charset=utf-8"}
