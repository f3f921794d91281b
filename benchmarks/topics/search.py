"""Searching the embedded back end."""

from benchmarks.cases import (
    DEMO,
    GROWTH,
    SHARED,
    TENFOLD,
    Call,
    Command,
    Input,
    Table,
    faster,
    megabytes,
    seconds,
    slower,
)
from benchmarks.corpora import CORPORA, SAMPLE, copy, shared
from benchmarks.harness import Run

ONE = ["build", "median"]
UNSTORED = 'text = Fragment(id="new", signs=workspace.fragment(fragment).signs)'
PAIR = "pair = workspace.fragment(fragment), workspace.chapter(largest)"

COMMANDS = [
    Command(
        "gabari sweep $median --score overlap",
        setup="gabari sweep $largest --score overlap",
        runs=3,
        baseline=ONE,
        targets=[faster(5), megabytes(400)],
    ),
    Command("gabari sweep $median", runs=3, baseline=ONE, targets=[faster(12), GROWTH]),
    Command("gabari sweep $largest", baseline=["build", "largest"], targets=[GROWTH]),
    Command(
        "gabari sweep --all --top 500 --format jsonl",
        skip=[TENFOLD],
        baseline=["build", "all"],
        targets=[faster(3), megabytes(1024)],
    ),
    Command(
        "NUMBA_CACHE_DIR=empty gabari sweep $median",
        "compiling all that it needs",
        once=True,
        skip=[SHARED, TENFOLD],
        targets=[seconds(6, DEMO)],
    ),
    Command(
        "NUMBA_CACHE_DIR=new gabari sweep -w first $median",
        "the first after installing and adding",
        setup="NUMBA_CACHE_DIR=new gabari add -w first --signs signs.json "
        "--chapters chapters --fragments fragments",
        once=True,
        skip=[SHARED, TENFOLD],
        targets=[seconds(6, DEMO)],
    ),
    Command("gabari identify $hit"),
    Command("gabari similar $hit"),
    Command("gabari similar $median"),
    Command("gabari show $largest"),
    Command("gabari show $hit $median"),
]
CALLS = [
    Call('workspace.sweep(median, score="overlap")', baseline=["median"], targets=[faster(50), GROWTH]),
    Call('workspace.sweep(largest, score="overlap")', baseline=["largest"], targets=[faster(50), GROWTH]),
    Call("workspace.sweep(median)", baseline=["median"], targets=[faster(3), GROWTH]),
    Call("workspace.sweep(largest)", baseline=["largest"], targets=[faster(5), GROWTH]),
    Call(
        "workspace.sweep_many(chapters)",
        setup="workspace.sweep(median)",
        once=True,
        skip=[TENFOLD],
        baseline=["all"],
    ),
    Call("workspace.identify(fragment)", runs=SAMPLE, targets=[seconds(0.05)]),
    Call("workspace.identify(text)", "not stored", before=UNSTORED, runs=SAMPLE),
    Call("workspace.similar(fragment)", runs=5),
    Call("workspace.align(fragment, largest)", runs=SAMPLE),
    Call("workspace.overlap(*pair, Overlap())", before=PAIR),
    Call("workspace.shared_shingles(*pair)", before=PAIR),
    Call('workspace.search("ABZ579 ABZ70 ABZ69", top=200)'),
]
WITH_EDITIONS = Command(
    "gabari sweep --all --format jsonl",
    setup="gabari add --quiet --chapters data/editions",
    once=True,
    baseline=["build"],
    targets=[slower(3)],
)


def for_editions(run: Run) -> Input:
    return copy(run, run.get(shared), "with-editions")


TABLES = [
    Table("Command", CORPORA, COMMANDS),
    Table("Warm call", CORPORA, CALLS),
    Table("With all the editions added", {SHARED: for_editions}, [WITH_EDITIONS]),
]
