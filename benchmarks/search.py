"""Every search command and API call on one corpus: python -m benchmarks.search FOLDER [BASELINE]

FOLDER has chapters.jsonl and fragments.jsonl. BASELINE is a script whose `time FOLDER` prints the seconds
that the paper's score takes in plain Python sets; it runs first, so that both see the same machine.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gabari import Fragment, Overlap, Workspace

RUNS = 5
LONG = 3.0
"""Seconds. What takes longer is timed once."""


class Timing(NamedTuple):
    what: str
    seconds: float
    megabytes: float | None = None
    baseline: float | None = None


def repeated(once: Callable[[], tuple[float, ...]]) -> tuple[float, ...]:
    runs = [once()]
    runs += [once() for _ in range(RUNS - 1) if runs[0][0] < LONG]
    return tuple(map(statistics.median, zip(*runs, strict=True)))


def process(folder: Path, *words: object) -> tuple[float, float]:
    """A command's seconds and peak megabytes. A small shell starts it, since a child inherits its peak."""
    env = os.environ | {"GABARI_WORKSPACE": str(folder / "workspace"), "GABARI_OPENSEARCH": ""}
    report = folder / "time.txt"
    command = ["time", "-f", "%M", "-o", report, sys.executable, "-m", "gabari", *map(str, words)]
    started = time.perf_counter()
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started, int(report.read_text()) / 1024


def call(work: Callable[[], object]) -> tuple[float]:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started,)


def baseline_seconds(script: str, corpus: Path) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, script, "time", corpus]))


def commands(corpus: Path, folder: Path, baseline: dict[str, float]) -> Iterator[Timing]:
    run, build = partial(process, folder), baseline.get("build_s")
    adds = [run("add", f"--{kind}", corpus / f"{kind}.jsonl") for kind in ("chapters", "fragments")]
    yield Timing(
        "`add --chapters`, then `--fragments`", sum(s for s, _ in adds), max(m for _, m in adds), build
    )
    chapter, fragment = "C031", "BM.34423"
    one = build and build + baseline["median_sweep_s"]
    every = build and build + baseline["all_sweeps_estimate_s"]
    for words, theirs in (
        ("--help", None),
        ("status", None),
        (f"sweep {chapter} --score overlap", one),
        (f"sweep {chapter}", one),
        *([("sweep --all --top 500 --format jsonl", every)] if baseline else []),
        (f"identify {fragment}", None),
        (f"similar {fragment}", None),
        (f"similar {chapter}", None),
        (f"show {fragment} {chapter}", None),
    ):
        yield Timing(f"`{words}`", *repeated(partial(run, *words.split())), theirs)
    yield Timing(
        f"`export {chapter} --top 100`", *run("export", chapter, "--top", 100, "-o", folder / "q.html")
    )
    both = run("review", chapter, fragment, "accept"), run("sweep", chapter)
    yield Timing("`review ... accept`, then `sweep`", sum(s for s, _ in both), max(m for _, m in both))
    yield Timing("`remove` a chapter", *run("remove", "C001"))


def calls(workspace: Workspace, baseline: dict[str, float]) -> Iterator[Timing]:
    # Of the real chapters, so that a generated corpus is asked the same questions.
    real = [id for id in workspace.ids("chapter") if not id.startswith("New")]
    ids = sorted(real, key=lambda id: len(Overlap().spelled(workspace.chapter(id))))
    for score in ("overlap", "evidence"):
        workspace.sweep(ids[0], score=score)
        for label, id in (("median", ids[len(ids) // 2]), ("largest", ids[-1])):
            (took,) = repeated(partial(call, partial(workspace.sweep, id, score=score)))
            yield Timing(f"`sweep`, {score}, {label} chapter", took, None, baseline.get(f"{label}_sweep_s"))
    fragments = [id for id in workspace.ids("fragment") if not id.startswith("New")]
    sample = fragments[:: len(fragments) // 40]
    pasted = [Fragment(id="new", signs=workspace.fragment(id).signs) for id in sample]
    for label, work, queries in (
        ("`identify`", workspace.identify, sample),
        ("`identify`, a text that is not stored", workspace.identify, pasted),
        ("`similar`", workspace.similar, sample[::4]),
        ("`align`", partial(workspace.align, chapter=ids[-1]), sample),
    ):
        work(queries[0])
        runs = [call(partial(work, query))[0] for query in queries]
        yield Timing(f"{label}, median of {len(runs)} fragments", statistics.median(runs))
        yield Timing(f"{label}, the slowest of them", max(runs))


def largest_sweep_seconds(script: str, corpus: Path) -> float:
    """The baseline reports only its median sweep."""
    code = (
        "import sys, time, pathlib, paper_baseline as b; folder = pathlib.Path(sys.argv[1]);"
        "m = b.Overlap(*(b.read_jsonl(folder / f'{k}.jsonl') for k in ('chapters', 'fragments')));"
        "c = max(m.chapters, key=len); t = time.perf_counter(); m.sweep(c); print(time.perf_counter() - t)"
    )
    return float(subprocess.check_output([sys.executable, "-B", "-c", code, corpus], cwd=Path(script).parent))


def print_table(title: str, timings: Iterator[Timing]) -> None:
    print(f"\n| {title} | Seconds | Peak MB | Baseline | Times faster |\n|---|--:|--:|--:|--:|")
    for what, took, megabytes, theirs in timings:
        beside = f"{theirs:.3g} | {theirs / took:.1f}" if theirs else " | "
        print(f"| {what} | {took:.3g} | {f'{megabytes:.0f}' if megabytes else ''} | {beside} |", flush=True)


def main(corpus: Path, script: str | None) -> None:
    baseline = {}
    if script:
        baseline = baseline_seconds(script, corpus) | {
            "largest_sweep_s": largest_sweep_seconds(script, corpus)
        }
    with tempfile.TemporaryDirectory() as scratch:
        warm_up, demo = Workspace(Path(scratch, "demo")), Path(__file__).parent.parent / "demo"
        warm_up.add(signs=demo / "signs.json", chapters=demo / "chapters", fragments=demo / "fragments")
        warm_up.align("Demo.1", "river"), warm_up.sweep("river"), warm_up.sweep("river", score="overlap")
        print_table("Whole process", commands(corpus, Path(scratch), baseline))
        print_table("Warm API call", calls(Workspace(Path(scratch, "workspace")), baseline))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), next(iter(sys.argv[2:]), None))
