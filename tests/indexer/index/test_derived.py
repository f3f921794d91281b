"""Derived arrays: damage is noticed, a read-only folder is no obstacle, and shared ones travel."""

import errno
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from msgspec.structs import replace

from gabari import Fragment, Workspace
from indexer.arrays.ragged import Ints
from indexer.backends.derived import Derived
from indexer.backends.opensearch import push
from indexer.core import parameters
from indexer.store import array_files
from searcher.evidence import chapter_index


class Numbers(NamedTuple):
    values: Ints


def queues(folder):
    with Workspace(folder) as workspace:
        return [workspace.sweep("C1", score=score, top=50) for score in ("evidence", "overlap")]


@pytest.mark.parametrize("mapped_from", [0, array_files.MAPPED_FROM])
@pytest.mark.parametrize("damage", ["second half", "one bit"])
def test_damage_is_noticed_and_mended(stocked, monkeypatch, mapped_from, damage):
    monkeypatch.setattr(array_files, "MAPPED_FROM", mapped_from)
    Workspace(stocked.workspace).put([Fragment(id="A.1", signs="ABZ1 ABZ2")])
    before = queues(stocked.workspace)
    whole = {path: path.read_bytes() for path in (stocked.workspace / "derived").glob("*.arrays")}
    for path, data in whole.items():
        state, half = path.stat(), len(data) // 2
        with path.open("r+b") as file:
            file.seek(half)
            file.write(bytes([data[half] ^ 1]) if damage == "one bit" else bytes(len(data) - half))
        os.utime(path, ns=(state.st_atime_ns, state.st_mtime_ns))
    damaged = {path.read_bytes() for path in whole}
    assert queues(stocked.workspace) == before
    assert not any(
        path.read_bytes() in damaged for path in (stocked.workspace / "derived").glob("fragments.*")
    )


def test_a_large_file_is_checked_again_only_when_touched_or_a_day_later(tmp_path, monkeypatch):
    path, checks, crc32 = tmp_path / "numbers", [], array_files.zlib.crc32
    array_files.save(path, Numbers(np.arange(1 << 20, dtype=np.int32)))
    monkeypatch.setattr(array_files.zlib, "crc32", lambda *given: checks.append(1) or crc32(*given))

    def checked():
        checks.clear()
        assert array_files.load(path, Numbers).values[-1] == (1 << 20) - 1
        return bool(checks)

    assert not checked()
    os.utime(path, (1, 1))
    assert checked() and not checked()
    monkeypatch.setattr(array_files, "RECHECK_SECONDS", 0)
    assert checked()


@pytest.mark.parametrize("code", [errno.EACCES, errno.EROFS])
def test_arrays_that_cannot_be_stored_stay_in_memory(stocked, monkeypatch, code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    before = queues(stocked.workspace)
    (stocked.workspace / "derived").rename(stocked.folder / "elsewhere")
    monkeypatch.setattr(Path, "mkdir", refuse)
    assert queues(stocked.workspace) == before and not (stocked.workspace / "derived").exists()


def test_a_shared_bundle_is_updated_from_the_last_and_travels(stocked, cluster, tmp_path):
    numbers = Derived("numbers", list[int], ("chapter",), shared=True)

    def history(workspace, version):
        with workspace._storage.reading() as corpus:
            return numbers.get(
                corpus.backend, lambda: [*(numbers.last(corpus.backend) or ()), version], version
            )

    ours, theirs = Workspace(stocked.workspace), Workspace(tmp_path / "colleague", cluster)
    assert history(ours, 1) == [1]
    ours.remove(*(f"BM.{n}" for n in range(1, 100)))
    assert history(Workspace(stocked.workspace), 2) == history(ours, 2) == [1, 2]
    push(ours._storage.embedded, cluster)
    assert history(theirs, 2) == [1, 2] and history(theirs, 9) == [1, 2, 9]
    assert history(ours, 3) == [1, 2, 3]
    push(ours._storage.embedded, cluster)
    assert history(theirs, 3) == [1, 2, 3]
    assert len(list((stocked.workspace / "derived").glob("shared-*"))) == 1


@pytest.mark.parametrize("shared", [False, True])
def test_derived_data_is_built_again_when_a_number_that_it_depends_on_changes(stocked, monkeypatch, shared):
    numbers = Derived("numbers", Numbers, ("fragment",), before_stage="grouping", shared=shared)

    def value(otherwise):
        with Workspace(stocked.workspace)._storage.reading() as corpus:
            return numbers.get(corpus.backend, lambda: Numbers(np.array([otherwise], np.int32))).values[0]

    def change(stage):
        own = getattr(parameters.TUNED, stage)
        changed = own._replace(**{own._fields[0]: own[0] * 2})
        monkeypatch.setattr(parameters, "TUNED", parameters.TUNED._replace(**{stage: changed}))

    assert value(1) == 1
    change("grouping")
    assert value(2) == 1
    change("prefilter")
    assert value(3) == 3
    assert len(list((stocked.workspace / "derived").glob("*numbers.*"))) == 1


def test_only_a_changed_chapter_is_collated_again_or_all_with_other_numbers(stocked, monkeypatch):
    collated, collate = [], chapter_index.collate
    monkeypatch.setattr(chapter_index, "collate", lambda one: collated.append(one.id) or collate(one))
    with Workspace(stocked.workspace) as workspace:
        first = workspace.chapter("C1")
        workspace.put([replace(first, id="A0"), replace(first, manuscripts=first.manuscripts[1:])])
        assert collated == ["A0", "C1"]
        updated = workspace.sweep_many(top=20)
    shutil.rmtree(stocked.workspace / "derived")
    with Workspace(stocked.workspace) as workspace:
        assert workspace.sweep_many(top=20) == updated
    for stage in ("collating", "copying"):
        collated.clear()
        own = getattr(parameters.TUNED, stage)
        changed = own._replace(**{own._fields[-1]: own[-1] * 2})
        monkeypatch.setattr(parameters, "TUNED", parameters.TUNED._replace(**{stage: changed}))
        with Workspace(stocked.workspace) as workspace:
            workspace.sweep("C2")
        assert collated == ["A0", "C1", "C2", "C3", "C4"]


def test_the_index_reads_only_the_numbers_that_its_files_are_named_by():
    stages = parameters.Parameters._fields
    sources = Path(parameters.__file__).parents[1].rglob("*.py")
    read = {stage for path in sources for stage in re.findall(r"TUNED\.(\w+)", path.read_text("utf-8"))}
    assert read == set(stages[: stages.index("profile")])


def test_an_update_gets_the_value_as_it_was_built_and_all_changes_since(stocked):
    ids, builds = Derived("ids", list[str], ("fragment",)), []

    def update(earlier, changes):
        now = {new: id for id, new in zip(earlier, changes.new_ordinal, strict=True) if new >= 0}
        now |= dict.fromkeys(changes.fresh, "fresh")
        return [now[n] for n in range(len(now))]

    def current():
        with Workspace(stocked.workspace)._storage.reading() as corpus:
            stored = corpus.backend.index.fragment_ids()
            return ids.updated(corpus.backend, lambda: builds.append(1) or stored, update), stored

    workspace = Workspace(stocked.workspace)
    workspace.put([Fragment(id="A.1", signs="ABZ1 ABZ2")])
    current()
    workspace.remove("A.1", "BM.5")
    workspace.put([Fragment(id=id, signs="ABZ1 ABZ3") for id in ("A.2", "BM.7")])
    found, stored = current()
    assert found == ["fresh" if id in ("A.2", "BM.7") else id for id in stored] and builds == [1]


def test_loading_a_compiled_loop_does_not_load_linear_algebra():
    code = (
        "import sys, numpy; from indexer.arrays.postings import distinct; distinct(numpy.ones(2, 'u8')); "
        "print('scipy.linalg' in sys.modules); import scipy.linalg.cython_blas"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
