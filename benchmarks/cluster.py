"""Pushing and sweeping on the cluster in GABARI_OPENSEARCH: python -m benchmarks.cluster FOLDER

FOLDER has chapters.jsonl and fragments.jsonl. The indices are named for this run, and deleted after it.
"""

import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from gabari import Filter, Overlap, Workspace
from indexer.cluster import push
from indexer.cluster.address import parse
from indexer.cluster.client import Client

RUNS, WARM_UP, TOP = 7, 20, 100


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(corpus: Path, server: str) -> Iterator[tuple[str, float]]:
    """What was timed, and its seconds."""
    name = f"benchmark-{secrets.token_hex(4)}"
    url = f"{server}{'&' if '?' in server else '?'}index={name}"
    client = Client(parse(url))
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield from _measure(corpus, url, Path(folder))
    finally:
        for index in client.ask("GET", f"{name}*/_alias"):
            client.ask("DELETE", index)


def _measure(corpus: Path, url: str, folder: Path) -> Iterator[tuple[str, float]]:
    ours, theirs = Workspace(folder / "owner"), Workspace(folder / "colleague", url)
    ours.add(chapters=corpus / "chapters.jsonl", fragments=corpus / "fragments.jsonl")
    yield "push", seconds(lambda: push(ours.embedded, url))
    ids = sorted(ours.ids("chapter"), key=lambda id: len(Overlap().spelled(ours.chapter(id))))
    median, largest = ids[len(ids) // 2], ids[-1]
    ours.sweep(median)  # compiles
    yield "a colleague's first sweep, with the downloads", seconds(lambda: theirs.sweep(ids[0]))

    def first_sweep(id: str, score: str) -> float:
        """By a client that is warm, but holds none of the candidates."""
        colleague = Workspace(theirs.folder, url)
        colleague.sweep(ids[0], score=score, only=Filter(min_signs=10**9))
        return seconds(lambda: colleague.sweep(id, score=score, top=TOP))

    for score in ("overlap", "evidence"):
        for id in ids[1 :: max(1, len(ids) // WARM_UP)]:
            theirs.sweep(id, score=score)
        for label, id in (("median", median), ("largest", largest)):
            runs = [first_sweep(id, score) for _ in range(RUNS)]
            yield f"{score} sweep, {label} chapter", statistics.median(runs)
            found, expected = (w.sweep(id, score=score, top=TOP) for w in (theirs, ours))
            assert all(abs(a.score - b.score) < 1e-5 for a, b in zip(found, expected, strict=True))
            assert score == "overlap" or found == expected
    command = [sys.executable, "-m", "gabari", "sweep", median, "-w", theirs.folder, "--opensearch", url]
    run = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
    yield "`gabari sweep`, median chapter, whole process", statistics.median(seconds(run) for _ in range(3))


if __name__ == "__main__":
    print("| On the cluster | Seconds |\n|---|---|", flush=True)
    for what, took in measure(Path(sys.argv[1]), os.environ["GABARI_OPENSEARCH"]):
        print(f"| {what} | {took:.3f} |", flush=True)
