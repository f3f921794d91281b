"""Filling a workspace, changing it, and asking what it holds."""

from functools import partial

from benchmarks import corpora
from benchmarks.cases import DEMO, SHARED, TENFOLD, Call, Command, Input, Table, Target, seconds
from benchmarks.corpora import ADD, CORPORA, FILES
from benchmarks.harness import Run

ADD_ALL = 'workspace.add(chapters="chapters", fragments="fragments", signs="signs.json")'
COPY_HIT = """import msgspec
one = msgspec.structs.replace(workspace.fragment(hit), id="Mine.1")
Path("one.jsonl").write_bytes(msgspec.json.encode(one))"""
SWEEP = Command("gabari sweep $median", runs=3)


def changing(column: str, run: Run) -> Input:
    """A copy, with a duplicate of a hit in one.jsonl."""
    copy = corpora.copy(run, run.get(CORPORA[column]), "changing")
    run.time(Call("pass", setup=COPY_HIT, once=True), copy)
    return copy


def times_a_sweep(column: str) -> Target:
    def ratio(row) -> float:
        return row.timing(column).median / row.timing(column, SWEEP).median

    return Target(f"times the sweep alone ({column})", ratio, 3)


CHEAP = [times_a_sweep(SHARED), times_a_sweep(TENFOLD)]

TABLES = [
    Table(
        "A new workspace",
        FILES,
        [
            ADD,
            Call(
                ADD_ALL, setup='workspace = Workspace("new")', once=True, skip=[TENFOLD], baseline=["build"]
            ),
        ],
    ),
    Table(
        "A full workspace",
        CORPORA,
        [
            Command("gabari --help", runs=5, targets=[seconds(0.3, DEMO)]),
            Command("gabari demo", after="rm -r gabari-demo"),
            Command("gabari status"),
            Command("gabari status --chapters"),
            Call("workspace.status()"),
            Call('workspace.ids("fragment")'),
            Call("workspace.titles()"),
            Call("workspace.signs()"),
            Call("workspace.fragment(fragment)"),
            Call("workspace.chapter(largest)"),
            Call("workspace.document(largest)"),
            Call("workspace.fragments([fragment, hit])"),
            Call("workspace.chapters(chapters)"),
            Call("workspace.exists()"),
            Call("workspace.close()", before="workspace.status()"),
        ],
    ),
    Table(
        "A small change",
        {column: partial(changing, column) for column in CORPORA},
        [
            SWEEP,
            Call("workspace.sweep(median)"),
            Command(
                "gabari add --fragments one.jsonl && gabari sweep $median",
                after="gabari remove Mine.1",
                runs=3,
                targets=CHEAP,
            ),
            Command(
                "gabari remove $hit && gabari sweep $median",
                after="gabari restore $hit",
                runs=3,
                targets=CHEAP,
            ),
            Call("workspace.put([one])", setup=COPY_HIT, after='workspace.remove("Mine.1")'),
            Call('workspace.keep(one, "Mine.1")', setup=COPY_HIT, after='workspace.remove("Mine.1")'),
            Call('workspace.remove("Mine.1")', setup=COPY_HIT, before="workspace.put([one])"),
            Call(
                "workspace.sweep(median)",
                "the first after a change",
                setup=COPY_HIT,
                before="workspace.put([one])",
                after='workspace.remove("Mine.1")',
            ),
        ],
    ),
]
