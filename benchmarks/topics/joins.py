"""Join suggestions."""

from benchmarks.cases import DEMO, SHARED, Call, Command, Table, seconds, slower
from benchmarks.corpora import SAMPLE, demo, shared

CORPORA = {DEMO: demo, SHARED: shared}
COMMANDS = [
    Command(
        "gabari joins $hit",
        "the first time, once the pairs are known",
        setup="gabari groups --quiet",
        once=True,
    ),
    Command("gabari joins $hit"),
    Command("gabari joins $median", once=True),
    Command("gabari joins --all", once=True, baseline=["build"], targets=[slower(40)]),
]
CALLS = [
    Call("workspace.joins(fragment, top=15)", runs=SAMPLE, targets=[seconds(0.1)]),
    Call("workspace.side_by_side(fragment, hit)", runs=SAMPLE),
]
TABLES = [Table("Command", CORPORA, COMMANDS), Table("Warm call", CORPORA, CALLS)]
