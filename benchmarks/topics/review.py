"""Exporting queues, deciding on them, and searching with accepted pieces."""

import csv
from functools import partial

from benchmarks import corpora
from benchmarks.cases import DEMO, SHARED, TENFOLD, Call, Command, Input, Table, Target, seconds
from benchmarks.corpora import CORPORA, WORKSPACE
from benchmarks.harness import Run
from gabari import Workspace

ACCEPTED = 5
"""Of each chapter's hits."""


def _best_hits(run: Run, column: str) -> list[tuple[str, str]]:
    corpus = run.get(CORPORA[column])
    with Workspace(corpus.folder / WORKSPACE) as workspace:
        queues = workspace.sweep_many(corpus.names["chapters"], top=ACCEPTED)
    return [(hit.chapter, hit.fragment) for queue in queues for hit in queue]


def desk(column: str, run: Run) -> Input:
    """A copy of the workspace, and two sheets that decide on each real chapter's best hits."""
    copy = corpora.copy(run, run.get(CORPORA[column]), "review")
    hits = run.get(_best_hits, DEMO if column == DEMO else SHARED)
    for decision in ("accept", "unsure"):
        with (copy.folder / f"{decision}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("chapter", "fragment", "decision"), *((*h, decision) for h in hits)])
    return copy


def exports(size: str, skips: dict[str, list[str]]) -> list[Command]:
    """The sweep, and its export in each format, which skips these columns."""
    sweep = Command(f"gabari sweep ${size} --top 100", runs=2, skip=[DEMO])
    beyond = Target(
        f"seconds more than the sweep ({SHARED})",
        lambda row: row.timing(SHARED).median - row.timing(SHARED, sweep).median,
        1,
    )
    return [
        sweep,
        *(
            Command(
                f"gabari export ${size} --top 100 -o queue.{suffix}",
                runs=2,
                skip=skip,
                targets=[beyond],
            )
            for suffix, skip in skips.items()
        ),
    ]


def accepting(size: str) -> list[Command | Call]:
    """Each run accepts another hit, so that none finds its work done."""
    return [
        Command(
            f"gabari review ${size} ${size}_hit accept && gabari sweep ${size}",
            after=f"gabari review ${size} ${size}_hit undo",
            runs=3,
            skip=[] if size == "median" else [DEMO],
            targets=[seconds(2), seconds(6, TENFOLD)],
        ),
        Call(
            f'workspace.review({size}, {size}_hit, "accept"); workspace.sweep({size})',
            after=f"workspace.undo({size}, {size}_hit)",
        ),
    ]


DESKS = {column: partial(desk, column) for column in CORPORA}
OPEN_PAGE = 'from benchmarks.pages import browser, press; page = enter(browser("all.html"))'
SLOWEST_KEY = Target(f"seconds, the slowest ({SHARED})", lambda row: max(row.timing(SHARED).seconds), 0.1)

TABLES = [
    Table(
        "Exporting",
        DESKS,
        [
            *exports("median", {"html": []}),
            *exports("largest", {"html": [DEMO], "xlsx": [DEMO, TENFOLD], "csv": [DEMO, TENFOLD]}),
            Call('workspace.export(median, "queue.html", top=100)'),
            Command("gabari export --all --top 11 -o all.html", "about 1,000 hits", skip=[TENFOLD]),
            Call("page.reload()", "that page in Chromium", setup=OPEN_PAGE, once=True, skip=[TENFOLD]),
            Call(
                "seconds = press(page, next(keys))",
                "until it is drawn",
                setup=f'{OPEN_PAGE}; import itertools; keys = itertools.cycle("jajrkpzujj")',
                runs=100,
                skip=[DEMO, TENFOLD],
                targets=[SLOWEST_KEY],
            ),
        ],
    ),
    Table(
        "Deciding",
        DESKS,
        [
            *accepting("median"),
            *accepting("largest"),
            Call("workspace.undo(median, hit)", before='workspace.review(median, hit, "reject")'),
            Call('workspace.import_decisions("unsure.csv")', once=True),
            Command("gabari review --import accept.csv", once=True),
        ],
    ),
    Table(
        "Earlier versions and backups",
        DESKS,
        [
            Command("gabari restore $hit", before="gabari remove $hit", runs=2),
            Command("gabari history"),
            Command("gabari backup backup.sqlite", runs=2),
            Call("workspace.restore(hit)", before="workspace.remove(hit)", runs=3),
            Call("workspace.history()"),
            Call('workspace.backup("backup.sqlite")', runs=3),
            Call(
                'workspace.restore_backup("again.sqlite")',
                setup='workspace.backup("again.sqlite")',
                once=True,
            ),
        ],
    ),
    Table(
        "With those pieces accepted",
        DESKS,
        [
            Command("gabari identify $hit", "the first time", once=True),
            Command("gabari identify $hit", "again"),
            Command("gabari review --list"),
            Call("workspace.identify(fragment)"),
            Call("workspace.finds()"),
            Call("workspace.standing(median, hit)"),
        ],
    ),
]
