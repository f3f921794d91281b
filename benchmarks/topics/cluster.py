"""Pushing to a throw-away OpenSearch node, and searching it as a colleague with an empty workspace."""

from dataclasses import replace
from functools import partial

from benchmarks.cases import (
    GROWTH,
    SHARED,
    TENFOLD,
    Call,
    Case,
    Command,
    Input,
    Table,
    Target,
    faster,
    slower,
)
from benchmarks.corpora import CORPORA, WORKSPACE
from benchmarks.harness import Run
from deploy import node
from gabari import Workspace

PUSH = Command("gabari index --replace", once=True, baseline=["build"], targets=[slower(4), GROWTH])


def _node(run: Run) -> str:
    return run.servers.enter_context(node.single())


def owner(column: str, run: Run) -> Input:
    corpus = run.get(CORPORA[column])
    url = f"{run.get(_node)}?index={corpus.folder.name}"
    return replace(corpus, names=corpus.names | {"GABARI_OPENSEARCH": url})


def colleague(column: str, run: Run) -> Input:
    run.time(PUSH, theirs := run.get(OWNERS[column]))
    url, chapter = theirs.names["GABARI_OPENSEARCH"], theirs.names["median"]
    with Workspace(theirs.folder / WORKSPACE) as embedded, Workspace(run.scratch / column, url) as cluster:
        if cluster.sweep(chapter, top=100) != embedded.sweep(chapter, top=100):
            raise run.fail(f"the cluster's queue for {chapter} is not the embedded one")
    return replace(theirs, folder=run.folder(f"{theirs.folder.name}-colleague"))


def sweep(size: str, score: str, *targets: Target) -> Case:
    """By a client that is warm but holds none of the candidates."""
    return Call(
        f'workspace.sweep({size}, score="{score}", top=100)',
        setup=f'for chapter in chapters[1:30:5]: workspace.sweep(chapter, score="{score}")',
        before=f"""
workspace = Workspace(opensearch=GABARI_OPENSEARCH)
workspace.sweep(chapters[0], score="{score}", only=Filter(min_signs=10**9))
""",
        baseline=[size],
        targets=[*targets, GROWTH],
    )


OWNERS = {column: partial(owner, column) for column in CORPORA}
COLLEAGUES = {column: partial(colleague, column) for column in (SHARED, TENFOLD)}

TABLES = [
    Table(
        "The owner",
        OWNERS,
        [
            Call("workspace.index()", once=True, skip=[TENFOLD], baseline=["build"]),
            PUSH,
            Call("workspace.push_changes()", before="workspace.put([workspace.fragment(hit)])", runs=3),
            Call("workspace.pull_decisions()"),
        ],
    ),
    Table(
        "A colleague",
        COLLEAGUES,
        [
            Command("gabari sweep $median", "with the first downloads", once=True),
            Command("gabari sweep $median", baseline=["build", "median"], targets=[GROWTH]),
            Command("gabari status"),
            Command("gabari identify $hit"),
            Command("gabari similar $hit"),
            Command("gabari show $hit $median"),
            Command("gabari export $median --top 100"),
            sweep("median", "overlap", faster(3)),
            sweep("largest", "overlap"),
            sweep("median", "evidence", slower(2)),
            sweep("largest", "evidence", faster(2)),
            Call("workspace.sweep(largest, top=100)", "with its candidates at hand", baseline=["largest"]),
            Call("workspace.identify(fragment)"),
            Command(
                "gabari review $median $median_hit accept && gabari sweep $median",
                after="gabari review $median $median_hit undo",
            ),
        ],
    ),
    Table(
        "A small change, with its push",
        {column: OWNERS[column] for column in COLLEAGUES},
        [Command("gabari remove $hit", after="gabari restore $hit", once=True)],
    ),
]
