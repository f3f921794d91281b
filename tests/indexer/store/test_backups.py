"""A backup holds all of a user's work, one command brings it back, and nothing replaces it."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from gabari import Fragment, InputError, Workspace
from indexer.store import backups, uploads
from indexer.store.database import FORMAT, Database

FIXTURES = Path(__file__).parents[2] / "fixtures"


def of_version_0_3_0(folder):
    """Mine.1 was corrected, kept and corrected again; N.7 has two sides; N.8 came in a batch."""
    shutil.unpack_archive(FIXTURES / "format-2.zip", folder)
    return folder


def tables(folder, names=("documents", "earlier", "events")):
    with closing(sqlite3.connect(folder / "workspace.sqlite")) as db:
        return [sorted(db.execute(f"SELECT * FROM {name}")) for name in names]


def work(folder):
    with closing(Database(folder)) as record:
        photos = [
            photo
            for one in (*record.fragments(), *(t.reading for t in record.tablets()))
            for photo in one.photos
        ]
        assert all(Path(photo).is_relative_to(folder) for photo in photos)
    names = "documents", "earlier", "events", "photographed"
    return tables(folder, names), [Path(photo).read_bytes() for photo in photos]


def test_format_2_migrates_whole_with_its_photos(tmp_path):
    before = tables(of_version_0_3_0(tmp_path))
    with closing(Database(tmp_path)) as record:
        tablets = {tablet.reading.id: tablet for tablet in record.tablets()}
    assert tables(tmp_path) == before
    counts = {id: (len(one.reading.photos), len(one.corrected)) for id, one in tablets.items()}
    assert counts == {"Mine.1": (1, 2), "N.7": (2, 1), "N.8": (1, 0)}
    assert len(work(tmp_path)[1]) == 6
    with Workspace(tmp_path) as ws:
        assert [(find.fragment, find.decision) for find in ws.finds(everything=True)] == [
            ("Demo.1", "accept")
        ]
        assert ws.restore("Demo.12").fate == "removed"


def test_one_command_brings_back_texts_decisions_and_photos(gabari, tmp_path):
    with closing(Database(of_version_0_3_0(tmp_path / "old"))) as record:
        record.append("editing", {"1": b'{"kind": "title"}'})
    expected = work(tmp_path / "old")
    gabari("backup", "b.sqlite", "-w", "old")
    shutil.rmtree(tmp_path / "old")
    assert "kept as" not in gabari("restore", "b.sqlite").stderr
    assert work(gabari.workspace) == expected
    (tmp_path / "by hand").mkdir()
    shutil.copy(tmp_path / "b.sqlite", tmp_path / "by hand/workspace.sqlite")
    assert work(tmp_path / "by hand") == expected


def test_what_a_restore_displaces_is_kept_and_an_open_workspace_follows(tmp_path):
    with Workspace(tmp_path) as ws:
        ws.put([Fragment(id="N.1", signs="ABZ1 ABZ2")])
        earlier = backups.restore(FIXTURES / "format-1.sqlite", tmp_path)
        assert len(ws.ids("fragment")) == 12
        backups.restore(earlier, tmp_path)
        assert ws.ids("fragment") == ["N.1"]


def test_a_damaged_record_is_moved_aside(tmp_path):
    (tmp_path / "workspace.sqlite").write_bytes(b"rubbish" * 1000)
    assert backups.restore(FIXTURES / "format-1.sqlite", tmp_path).read_bytes() == b"rubbish" * 1000
    with Workspace(tmp_path) as ws:
        assert len(ws.ids("fragment")) == 12


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (f"UPDATE {uploads.TABLE} SET data = x'00'", "is damaged"),
        (f"UPDATE {uploads.TABLE} SET folder = '..' WHERE name = 'N.8.jpg'", "is damaged"),
        (f"PRAGMA user_version = {FORMAT + 1}", "a newer gabari"),
        ("PRAGMA user_version = 0", "no workspace"),
    ],
)
def test_a_bad_backup_changes_nothing(tmp_path, change, message):
    folder = of_version_0_3_0(tmp_path / "workspace")
    with closing(Database(folder)) as record:
        backup = record.backup(tmp_path)
    before = work(folder), sorted(folder.rglob("*"))
    with closing(sqlite3.connect(backup)) as db, db:
        db.execute(change)
    with pytest.raises(InputError, match=message):
        backups.restore(backup, folder)
    assert (work(folder), sorted(folder.rglob("*"))) == before


@pytest.mark.parametrize(
    "name", ["", pytest.param("b.sqlite", marks=pytest.mark.posix("a way to rename open files"))]
)
def test_no_backup_replaces_another(tmp_path, name):
    def back_up(number):
        with closing(Database(tmp_path / str(number), create=True)) as record:
            record.backup(tmp_path / "backups" / name)
            return record.identity

    def identity(file):
        with closing(sqlite3.connect(file)) as db:
            return db.execute("SELECT value FROM state").fetchone()[0].decode()

    (tmp_path / "backups").mkdir()
    with ThreadPoolExecutor(4) as pool:
        made = sorted(pool.map(back_up, range(8)))
    assert sorted(map(identity, (tmp_path / "backups").iterdir())) == made


def test_no_other_output_goes_onto_a_backup(stocked):
    stocked("backup", "b.sqlite")
    before = (stocked.folder / "b.sqlite").read_bytes()
    assert "this is a backup" in stocked("status", "-o", "b.sqlite", code=1).stderr
    assert (stocked.folder / "b.sqlite").read_bytes() == before
