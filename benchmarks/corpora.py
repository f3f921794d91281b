"""The three workspaces that most cases run on, and the questions that they are asked."""

import shutil
from dataclasses import replace
from pathlib import Path

from benchmarks import large
from benchmarks.cases import DEMO, GROWTH, SHARED, TENFOLD, Command, Input, megabytes, slower
from benchmarks.harness import ROOT, Run
from gabari import Overlap, Workspace

WORKSPACE = "gabari-workspace"
SAMPLE = 21

ADD = Command(
    "gabari add --chapters chapters && gabari add --fragments fragments",
    setup="gabari add --signs signs.json",
    once=True,
    baseline=["build"],
    targets=[slower(2), GROWTH, megabytes(4096, TENFOLD)],
)


def _files(run: Run, name: str, chapters: Path, fragments: Path, signs: Path) -> Input:
    folder = run.folder(name, **{"signs.json": signs})
    for link, source in (("chapters", chapters), ("fragments", fragments)):
        (folder / link).mkdir()
        for file in source.iterdir() if source.is_dir() else [source]:
            (folder / link / file.name).symlink_to(file)
    return Input(folder)


def _demo_files(run: Run, name: str) -> Input:
    return _files(run, name, *(ROOT / "demo" / part for part in ("chapters", "fragments", "signs.json")))


def _jsonl_files(run: Run, name: str, corpus: Path) -> Input:
    signs = run.data / "signs" / "ebl-signs.json"
    return _files(run, name, corpus / "chapters.jsonl", corpus / "fragments.jsonl", signs)


def compiled(run: Run) -> None:
    """Run every compiled loop, so that no case waits for the compiler."""
    folder = _demo_files(run, "compiling").folder
    with Workspace(folder / WORKSPACE) as workspace:
        workspace.add(
            chapters=folder / "chapters", fragments=folder / "fragments", signs=folder / "signs.json"
        )
        for score in ("evidence", "overlap"):
            workspace.export("river", folder / f"{score}.html", score=score)
            workspace.identify("Demo.1", score=score)
            workspace.similar("Demo.1", score=score)
        workspace.groups()
        workspace.joins()
        workspace.find("el-lu-tu")
        workspace.gaps("Demo.2")
        workspace.evaluate()


def generated(run: Run) -> Path:
    if not run.large:
        large.generate(run.data / "ebl", run.scratch / "generated")
    return run.large or run.scratch / "generated"


def demo_files(run: Run) -> Input:
    run.get(compiled)
    return _demo_files(run, "demo")


def shared_files(run: Run) -> Input:
    run.get(compiled)
    return _jsonl_files(run, "real", run.data / "ebl")


def tenfold_files(run: Run) -> Input:
    run.get(compiled)
    return _jsonl_files(run, "tenfold", run.get(generated))


def _with_questions(files: Input) -> Input:
    with Workspace(files.folder / WORKSPACE) as workspace:
        chapters = workspace.ids("chapter")
        chapters.sort(key=lambda id: len(Overlap().spelled(workspace.chapter(id))))
        names = {"median": chapters[len(chapters) // 2], "largest": chapters[-1], "chapters": chapters}
        fragments = workspace.ids("fragment")
        turns = {"fragment": fragments[:: max(1, len(fragments) // SAMPLE)][:SAMPLE]}
        for size in ("median", "largest"):
            turns[f"{size}_hit"] = [hit.fragment for hit in workspace.sweep(names[size], top=10)]
        names["siglum"] = workspace.chapter(names["median"]).manuscripts[-1].siglum
        names["hit"] = turns["median_hit"][0]
    return Input(files.folder, names, turns)


def demo(run: Run) -> Input:
    run.time(ADD, files := run.get(demo_files))
    return _with_questions(files)


def shared(run: Run) -> Input:
    run.time(ADD, files := run.get(shared_files))
    return _with_questions(files)


def tenfold(run: Run) -> Input:
    """It holds the real documents too, and is asked the same questions."""
    run.time(ADD, files := run.get(tenfold_files))
    return replace(run.get(shared), folder=files.folder)


def copy(run: Run, corpus: Input, purpose: str) -> Input:
    """For cases whose traces would change later ones."""
    folder = run.folder(f"{corpus.folder.name}-{purpose}")
    shutil.copytree(corpus.folder / WORKSPACE, folder / WORKSPACE)
    return replace(corpus, folder=folder)


FILES = {DEMO: demo_files, SHARED: shared_files, TENFOLD: tenfold_files}
CORPORA = {DEMO: demo, SHARED: shared, TENFOLD: tenfold}
