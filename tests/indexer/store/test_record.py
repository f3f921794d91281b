"""The record among threads and processes, when read-only or damaged, and as version 0.2.0 left it."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from queues import EPIC, workspace

from gabari import Fragment, InputError, Workspace, WorkspaceError
from indexer.store import database
from indexer.store.database import Database

FIXTURES = Path(__file__).parents[2] / "fixtures"


def opened_copy(file, folder):
    folder.mkdir(exist_ok=True)
    shutil.copy(file, folder / "workspace.sqlite")
    return Workspace(folder)


def dump(folder):
    with closing(sqlite3.connect(folder / "workspace.sqlite")) as db:
        tables = [db.execute(f"SELECT * FROM {name}").fetchall() for name in ("documents", "state", "events")]
        return db.execute("PRAGMA user_version").fetchone()[0], tables


def test_a_thread_never_joins_anothers_transaction(tmp_path):
    ws = workspace(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        with pytest.raises(KeyboardInterrupt), ws._storage.record.transaction():
            ws._storage.record.put([Fragment(id="N.1", signs="ABZ1")])
            assert "N.1" not in pool.submit(ws._storage.record.ids, "fragment").result()
            decided = pool.submit(ws.review, EPIC, "K.4", "reject")
            time.sleep(0.2)
            raise KeyboardInterrupt
        assert [decided.result()] == ws.standing(EPIC, "K.4") and "N.1" not in ws.ids("fragment")

        def work(n):
            ws.review(EPIC, f"BM.{100 + n}", "reject")
            ws.put([Fragment(id=f"N.{n}", signs="ABZ1 ABZ2")] if n % 4 == 0 else [])
            return ws.sweep(EPIC)[0].fragment

        assert set(pool.map(work, range(16))) == {ws.sweep(EPIC)[0].fragment}
    assert len(ws.finds(everything=True)) == 17


def test_a_backup_has_all_that_was_committed_whoever_has_it_open(gabari, tmp_path):
    ws = workspace(gabari.workspace)
    ws.review(EPIC, "K.3", "reject")
    assert (ws.folder / "workspace.sqlite-wal").stat().st_size == 0
    assert len(opened_copy(ws.folder / "workspace.sqlite", tmp_path / "plain").finds(everything=True)) == 1
    with Database(ws.folder).transaction(write=False), Workspace(ws.folder)._storage.reading():
        ws.review(EPIC, "K.4", "reject")
        with ws._storage.record.transaction():
            ws._storage.record.delete("chapter", [EPIC])
            gabari("backup", "weekly.sqlite")
    restored = opened_copy(tmp_path / "weekly.sqlite", tmp_path / "restored")
    assert len(restored.finds(everything=True)) == 2 and EPIC in restored.ids("chapter")
    assert ws.backup(tmp_path / "plain").name.startswith("gabari-20")


@pytest.mark.posix("signals")
def test_waiting_for_a_writer_is_told_and_can_be_interrupted(gabari):
    ws = workspace(gabari.workspace)
    with (
        ws._storage.record.transaction(),
        gabari.start("remove", "K.4", stderr=subprocess.PIPE, text=True) as process,
    ):
        assert process.stderr.readline().startswith("Waiting for another command")
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130 and "Traceback" not in process.stderr.read()
    assert "K.4" in ws.ids("fragment")


INTERRUPTED = """
import os, runpy, signal, sys
name, pid = sys.argv.pop(1), os.getpid()
sys.addaudithook(lambda event, on: event == "import" and on[0] == name and os.kill(pid, signal.SIGINT))
runpy.run_module("gabari", run_name="__main__")
"""


@pytest.mark.parametrize("module", ["typer", "indexer.core.errors", "numpy._core._multiarray_umath"])
@pytest.mark.posix("signals")
def test_ctrl_c_while_the_command_loads_is_quiet(gabari, module):
    command = [sys.executable, "-c", INTERRUPTED, module, "status"]
    done = subprocess.run(command, env=gabari.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")


@pytest.mark.posix("arguments as bytes")
def test_an_argument_that_is_not_utf_8_gets_a_message(gabari):
    ws, latin = workspace(gabari.workspace), os.fsdecode("café".encode("latin-1"))
    with pytest.raises(InputError, match="not UTF-8"):
        ws.review(EPIC, "K.4", "reject", note=latin)
    assert "not UTF-8" in gabari("remove", latin, code=1).stderr


def test_any_zeroed_page_is_harmless_or_named_and_never_backed_up(tmp_path):
    whole = opened_copy(FIXTURES / "format-1.sqlite", tmp_path / "whole").backup(tmp_path / "whole.sqlite")

    def read(folder):
        with closing(Database(folder)) as record:
            return [*record.fragments(), *record.chapters(), record.get("signs"), record.log("decisions")]

    data, expected, named = whole.read_bytes(), read(tmp_path / "whole"), 0
    for start in range(0, len(data), 4096):
        (folder := tmp_path / str(start)).mkdir()
        (folder / "workspace.sqlite").write_bytes(data[:start] + bytes(4096) + data[start + 4096 :])
        try:
            assert read(folder) == expected
        except WorkspaceError as error:
            named += "restore it from a backup" in error.hint
            with pytest.raises(WorkspaceError):
                Workspace(folder).backup(whole)
    assert named > 5 and whole.read_bytes() == data


READER = """
import os, sys
from pathlib import Path
from indexer.store.database import Database, WorkspaceError
if os.geteuid() == 0:
    os.setuid(65534)
record = Database(Path(sys.argv[1]))
for _ in sys.stdin:
    print(len(record.ids("fragment")), record.earlier_ids("fragment"), flush=True)
try:
    record.set("key", b"value")
except WorkspaceError as error:
    print(error.message)
"""


@pytest.mark.posix("permissions")
def test_a_read_only_workspace_is_read_in_either_format_and_follows_its_owner():
    def permit(write):
        folder.chmod(0o755 if write else 0o555)
        (folder / "workspace.sqlite").chmod(0o644 if write else 0o444)

    def seen():
        permit(False)
        print(file=reader.stdin, flush=True)
        return reader.stdout.readline().strip()

    with tempfile.TemporaryDirectory() as name:
        owner = opened_copy(FIXTURES / "format-1.sqlite", folder := Path(name))
        permit(False)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", READER, folder], **pipes) as reader:
            assert seen() == "12 []"
            permit(True)
            owner._storage.record.delete("fragment", ["Demo.2"])
            assert seen() == "11 ['Demo.2']"
            permit(True)
            owner._storage.record.delete("fragment", ["Demo.3"])
            owner.close()
            assert seen() == "10 ['Demo.2', 'Demo.3']"
            assert "is read-only" in reader.communicate()[0]


def test_format_1_migrates_whole_or_not_at_all(tmp_path, monkeypatch):
    ws = opened_copy(FIXTURES / "format-1.sqlite", tmp_path)
    _, before = dump(tmp_path)
    with monkeypatch.context() as failing, pytest.raises(WorkspaceError):
        failing.setattr(database, "MIGRATIONS", (*database.MIGRATIONS[:1], f"{database.MIGRATIONS[1]}; fail"))
        ws.status()
    assert dump(tmp_path) == (1, before)
    version = ws._storage.record.version("fragment")
    assert dump(tmp_path) == (database.FORMAT, before)
    ws.remove("Demo.2")
    assert ws._storage.record.changed_since("fragment", version) == {"Demo.2"} and len(ws.history()) == 1


@pytest.mark.parametrize("on_cluster", [False, True])
def test_decisions_and_sheets_of_version_0_2_0_keep_their_identity(tmp_path, request, on_cluster):
    """Ann's sheet was imported and then corrected, and Bo took back a decision."""
    ws = opened_copy(FIXTURES / "format-1-reviewed.sqlite", tmp_path / "workspace")
    if on_cluster:
        Workspace(ws.folder, url := request.getfixturevalue("cluster")).index()
        ws = Workspace(tmp_path / "colleague", url)
    assert ws.import_decisions(FIXTURES / "queue-0.2.0.csv").already_known == 1
    said = [(find.fragment, find.decision) for find in ws.finds(everything=True)]
    assert said == [("Demo.1", "accept"), ("Demo.2", "reject")]
    assert [hit.fragment for hit in ws.sweep("river", top=1)] == ["Demo.4"]
    assert ws.undo("river", "Demo.2", reviewer="Ann").action == "reject"
    assert [find.note for find in ws.finds()] == ["fills lines 4–6", "first lines"]
    (fresh,) = (
        opened_copy(FIXTURES / "format-1.sqlite", tmp_path / "other")
        .import_decisions(FIXTURES / "queue-0.2.0.csv")
        .decisions
    )
    assert (fresh.fragment, fresh.action, fresh.reviewer) == ("Demo.2", "accept", "Ann")
