"""Help with one tablet."""

from benchmarks.cases import DEMO, SHARED, Call, Command, Table, seconds
from benchmarks.corpora import SAMPLE, demo, shared

CORPORA = {DEMO: demo, SHARED: shared}
COMMANDS = [
    Command("gabari parallels $hit", runs=3),
    Command("gabari gaps $hit", runs=3),
    Command("gabari transliterate $hit", runs=3),
    Command("gabari genre $hit", runs=3),
]
CALLS = [
    Call("workspace.parallels(fragment)", runs=SAMPLE, targets=[seconds(0.2)]),
    Call("workspace.gaps(fragment)", runs=SAMPLE, targets=[seconds(0.2)]),
    Call("workspace.transliterate(fragment)", runs=SAMPLE, targets=[seconds(0.2)]),
    Call("workspace.genre(fragment)", runs=SAMPLE, targets=[seconds(0.2)]),
    Call("workspace.with_readings(workspace.fragment(fragment))", runs=SAMPLE),
    Call("gabari.proposed_atf(workspace.transliterate(fragment))", runs=SAMPLE),
]
TABLES = [Table("Command", CORPORA, COMMANDS), Table("Warm call", CORPORA, CALLS)]
