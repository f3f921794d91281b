"""Nothing is lost and no wrong queue is shown, whatever happens to the workspace."""

import os
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path
from random import Random

import pytest
from scribes import compose, fragment, patch, save

from gabari import Fragment, InputError, UnknownName, Workspace, WorkspaceError


def queues(folder):
    workspace = Workspace(folder)
    ids = workspace.ids("chapter")
    return [workspace.sweep_many(ids, score=score, top=50) for score in ("evidence", "overlap")]


def bulk(folder, name, count=4000):
    random = Random(name)
    return save(
        folder / f"{name}.jsonl", [fragment(f"{name}.{n}", compose(random, 10)) for n in range(count)]
    )


@pytest.mark.parametrize("seed", range(3))
def test_scores_do_not_depend_on_the_order_of_adding(stocked, library, tmp_path, seed):
    random, workspace = Random(seed), Workspace(tmp_path / "stepwise")
    random.shuffle(library.fragments)
    random.shuffle(library.chapters)
    steps = [("fragments", library.fragments[n::3]) for n in range(3)] + [
        ("chapters", library.chapters[n::2]) for n in range(2)
    ]
    random.shuffle(steps)
    workspace.put([Fragment(id="K.1", signs="ABZ1 ABZ2"), Fragment(id="Gone.1", signs="ABZ1 ABZ2 ABZ3")])
    for kind, records in steps:
        workspace.add(**{kind: save(tmp_path / "step.jsonl", records)})
    assert workspace.remove("gone 1") == ["Gone.1"]
    assert queues(workspace.folder) == queues(stocked.workspace)


def test_an_open_workspace_sees_another_commands_changes(stocked, library):
    workspace = Workspace(stocked.workspace)
    assert workspace.sweep("C1")[0].fragment == "K.1"
    stocked("add", "--fragments", save(stocked.folder / "new.jsonl", [fragment("N.1", library.texts["C1"])]))
    assert workspace.sweep("C1")[0].fragment == "N.1"
    stocked("remove", "N.1", "C2")
    assert workspace.sweep("C1")[0].fragment == "K.1" and workspace.ids("chapter") == ["C1", "C3", "C4"]


def test_changing_chapters_leaves_the_fragments_arrays_alone(stocked):
    def arrays():
        return {
            path.name: path.stat().st_mtime_ns for path in (stocked.workspace / "derived").glob("fragment*")
        }

    before = arrays()
    Workspace(stocked.workspace).remove("C2")
    assert arrays() == before != {}


def test_only_a_bulk_load_prepares_overlap_ahead(stocked):
    workspace = Workspace(stocked.workspace)

    def prepared():
        return any((stocked.workspace / "derived").glob("fragment-shingles-3.*"))

    assert not prepared()
    workspace.add(fragments=bulk(stocked.folder, "N", 1000))
    assert prepared()
    workspace.put([Fragment(id="Mine.1", signs=workspace.fragment("K.1").signs)])
    assert workspace.similar("K.1", score="overlap")[0].match == "Mine.1" and prepared()


def test_remove_is_all_or_nothing_and_put_checks_its_documents(stocked):
    workspace = Workspace(stocked.workspace)
    with pytest.raises(UnknownName):
        workspace.remove("K.1", "K.99")
    with pytest.raises(InputError):
        workspace.put([Fragment(id="N.1", signs="A"), Fragment(id="N.2", signs="A B", states="p")])
    assert workspace.status().fragments == 304


def test_a_newer_format_is_refused_untouched(stocked):
    path = stocked.workspace / "workspace.sqlite"
    db = sqlite3.connect(path)
    db.execute("PRAGMA user_version = 99")
    db.close()
    before = path.read_bytes()
    for words in (["status"], ["add", "--fragments", "fragments.jsonl"]):
        assert "Upgrade gabari" in stocked(*words, code=1).stderr
    assert path.read_bytes() == before


def test_a_damaged_record_is_named(stocked):
    shutil.rmtree(stocked.workspace)
    stocked.workspace.mkdir()
    (stocked.workspace / "workspace.sqlite").write_bytes(b"not a database" * 99)
    with pytest.raises(WorkspaceError, match=r"workspace\.sqlite"):
        Workspace(stocked.workspace).status()


@pytest.mark.parametrize("left", [None, 0, 0.001, 0.5, 0.9999])
def test_lost_or_cut_arrays_are_rebuilt(stocked, left):
    before = queues(stocked.workspace)
    for path in list((stocked.workspace / "derived").iterdir()):
        path.unlink() if left is None else os.truncate(path, int(path.stat().st_size * left))
    assert queues(stocked.workspace) == before


def test_a_killed_add_changes_all_or_nothing(stocked):
    before, file, random = queues(stocked.workspace), bulk(stocked.folder, "N"), Random(1)
    for attempt in range(4):
        process = stocked.start("add", "--fragments", file, stderr=subprocess.DEVNULL)
        # The first new arrays appear when the documents are written but not yet committed.
        arrays = set((stocked.workspace / "derived").iterdir())
        while process.poll() is None and set((stocked.workspace / "derived").iterdir()) <= arrays:
            time.sleep(0.001)
        time.sleep(random.random() * 0.05 * attempt)
        process.kill()
        process.wait()
        count = Workspace(stocked.workspace).status().fragments
        assert count == 4304 if attempt and count != 304 else queues(stocked.workspace) == before
    stocked("add", "--fragments", file)
    assert Workspace(stocked.workspace).status().fragments == 4304
    assert len(list((stocked.workspace / "derived").glob("fragments.*.arrays"))) == 1


@pytest.mark.parametrize("room", [300_000, 6_000_000])
@pytest.mark.posix("limits on a file's size")
def test_a_full_disk_changes_nothing(stocked, room):
    import resource

    before = queues(stocked.workspace)

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    process = stocked.start(
        "add", "--fragments", bulk(stocked.folder, "N"), preexec_fn=fill, stderr=subprocess.PIPE, text=True
    )
    message = process.stderr.read()
    assert process.wait() == 1 and "room" in message and "Traceback" not in message
    assert queues(stocked.workspace) == before


def test_writers_and_a_reader_at_once(gabari, library):
    files = library.files(gabari.folder)
    adds = [["--chapters", files["chapters"]], ["--fragments", files["fragments"]]]
    adds += [["--fragments", bulk(gabari.folder, name, 1000)] for name in "AB"]
    assert [process.wait() for process in [gabari.start("add", *words) for words in adds[:2]]] == [0, 0]
    writers, reader = [gabari.start("add", *words) for words in adds[2:]], Workspace(gabari.workspace)
    while any(process.poll() is None for process in writers):
        assert reader.sweep("C1")[0].fragment == "K.1"
        time.sleep(0.02)
    assert [process.returncode for process in writers] == [0, 0] and reader.status().fragments == 2304


def test_huge_and_monotonous_tablets_are_searched(stocked, library):
    workspace, text = Workspace(stocked.workspace), compose(Random(2), 5000)
    huge = fragment("Huge.1", text[:2500] + patch(library.texts["C1"], 0, 12) + text[2500:])
    drone = fragment("Drone.1", [["ABZ1"] * 50_000])
    chapters = [
        {"id": f"C{n}", "manuscripts": [{"siglum": s, "signs": one["signs"]} for s in "AB"]}
        for n, one in ((8, huge), (9, drone))
    ]
    workspace.add(
        fragments=save(stocked.folder / "f.jsonl", [huge, drone]),
        chapters=save(stocked.folder / "c.jsonl", chapters),
    )
    assert workspace.align("Huge.1", "C1").hit.fragment_lines == "2501–2512"
    assert workspace.sweep("C8")[0].fragment == "Huge.1"
    assert workspace.align("Drone.1", "C9").hit.confidence != "strong"


def test_a_workspace_of_format_1_opens_whole(gabari):
    gabari.workspace.mkdir()
    shutil.copy(
        Path(__file__).parents[2] / "fixtures" / "format-1.sqlite", gabari.workspace / "workspace.sqlite"
    )
    (status,) = gabari.rows("status")
    assert (status["chapters"], status["manuscripts"], status["fragments"], status["sign_table"]) == (
        3,
        6,
        12,
        True,
    )
    assert "za-ma-ar-ki" in gabari("show", "Demo.1").stdout
    assert [(row["fragment"], row["note"]) for row in gabari.rows("review", "--list")] == [
        ("Demo.1", "fills lines 4–6")
    ]
    assert {row["fragment"] for row in gabari.rows("sweep", "river", "--top", "2")} == {"Demo.2", "Demo.4"}


def test_the_record_alone_is_a_backup(stocked):
    stocked("review", "C1", "K.1", "reject")
    (stocked.folder / "copy").mkdir()
    shutil.copy(stocked.workspace / "workspace.sqlite", stocked.folder / "copy")
    assert [decision.fragment for decision in Workspace(stocked.folder / "copy").standing("C1", "K.1")] == [
        "K.1"
    ]
