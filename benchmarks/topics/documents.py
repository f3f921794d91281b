"""Filling a workspace, changing it, and asking what it holds."""

from benchmarks import corpora, large
from benchmarks.cases import DEMO, TENFOLD, Call, Command, Input, Table, seconds
from benchmarks.corpora import ADD, CORPORA, FILES, WORKSPACE
from benchmarks.harness import Run
from gabari import Workspace

SIGNS = "ABZ579 ABZ70 ABZ342"
ADD_ALL = 'workspace.add(chapters="chapters", fragments="fragments", signs="signs.json")'
ADD_ONE = f"""echo '{{"id": "Mine.1", "signs": "{SIGNS}"}}' > one.jsonl"""
PUT_ONE = f'one = Fragment(id="Mine.1", signs="{SIGNS}")'
READINGS = 10_000


def with_readings(run: Run) -> Input:
    """Their arrays are left for the first case to build."""
    copy = corpora.copy(run, run.get(corpora.shared), "readings")
    real = large.records(run.data / "ebl" / "fragments.jsonl")
    scribe = large.Scribe(real)
    with Workspace(copy.folder / WORKSPACE) as workspace:
        workspace.record.put(scribe.reading(f"Photo.{n}", real[2 * n]) for n in range(READINGS))
    return copy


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
            Command("gabari status"),
            Command("gabari status --chapters"),
            Command("gabari add --fragments one.jsonl", setup=ADD_ONE, once=True),
            Command("gabari sweep $median --score overlap", "the first after that", once=True),
            Command("gabari remove Mine.1", once=True),
            Call("workspace.put([one])", setup=PUT_ONE, once=True, skip=[TENFOLD]),
            Call('workspace.remove("Mine.1")', once=True, skip=[TENFOLD]),
            Call("workspace.status()"),
            Call('workspace.ids("fragment")'),
            Call("workspace.titles()"),
            Call("workspace.signs()"),
            Call("workspace.fragment(fragment)"),
            Call("workspace.chapter(largest)"),
            Call("workspace.document(largest)"),
            Call("workspace.close()", before="workspace.status()"),
        ],
    ),
    Table(
        "With machine readings",
        {f"Real and {READINGS:,} more": with_readings},
        [
            Command("gabari add --fragments one.jsonl", setup=ADD_ONE, once=True),
            Command("gabari sweep $median"),
        ],
    ),
]
