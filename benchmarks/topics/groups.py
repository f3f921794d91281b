"""All pairs, and groups."""

from functools import partial

from benchmarks import corpora
from benchmarks.cases import DEMO, SHARED, TENFOLD, Call, Command, Input, Table, Target, megabytes, slower
from benchmarks.corpora import CORPORA, SAMPLE
from benchmarks.harness import Run
from benchmarks.topics.documents import COPY_HIT

SWEEP, WARM_SWEEP = Command("gabari sweep $median", runs=3), Call("workspace.sweep(median)", runs=5)
FIRST = "name = workspace.groups()[0].id"


def uncompared(column: str, run: Run) -> Input:
    """A copy whose pairs are not worked out yet, with a duplicate of a hit in one.jsonl."""
    copy = corpora.copy(run, run.get(CORPORA[column]), "groups")
    run.time(Call("pass", setup=COPY_HIT, once=True), copy)
    return copy


def times(what: str, other: Command | Call, bound: float) -> Target:
    return Target(
        f"times {what}", lambda row: row.timing(SHARED).median / row.timing(SHARED, other).median, bound
    )


GROWTH = Target(
    f"times as long at {TENFOLD}", lambda row: row.timing(TENFOLD).median / row.timing(SHARED).median, 13
)
INPUTS = {column: partial(uncompared, column) for column in CORPORA}
COMMANDS = [
    Command(
        "gabari similar --all --top 20 --format jsonl && gabari groups --format jsonl",
        "the first time",
        once=True,
        baseline=["build"],
        targets=[slower(12), megabytes(2048), GROWTH, megabytes(8192, TENFOLD)],
    ),
    SWEEP,
    Command("gabari groups", "again", targets=[times("a sweep", SWEEP, 3)]),
    Command(
        "gabari groups",
        "after a fragment was added",
        before="gabari add --fragments one.jsonl",
        after="gabari remove Mine.1",
        skip=[TENFOLD],
        targets=[times("a sweep", SWEEP, 5)],
    ),
    Command(
        "gabari similar -w alone --all --format jsonl",
        "the first time",
        setup="gabari add -w alone --fragments data/ebl/fragments.jsonl",
        once=True,
        skip=[DEMO, TENFOLD],
        baseline=["build"],
        targets=[slower(6)],
    ),
    Command("gabari similar --all --format jsonl", "again", skip=[TENFOLD]),
    Command('gabari edit $median base "$siglum"', after="gabari edit $median undo"),
]
CALLS = [
    WARM_SWEEP,
    Call("workspace.similar(fragment)", runs=SAMPLE, targets=[times("a warm sweep", WARM_SWEEP, 2)]),
    Call("workspace.chains(median)"),
    Call("workspace.similar_all()", skip=[TENFOLD]),
    Call("workspace.groups()", skip=[TENFOLD]),
    Call("workspace.edit(median).base(siglum)", after="workspace.edit(median).undo()"),
    Call('workspace.edits(output="edits.csv")'),
    Call("workspace.moved_by(fragment, hit)", skip=[TENFOLD]),
    Call("workspace.links(name)", setup=FIRST, skip=[DEMO]),
    Call("workspace.sweep(name)", setup=FIRST, skip=[DEMO, TENFOLD]),
    Call('workspace.keep_group(name, "Kept")', setup=FIRST, once=True, skip=[DEMO]),
]
TABLES = [Table("Command", INPUTS, COMMANDS), Table("Warm call", INPUTS, CALLS)]
