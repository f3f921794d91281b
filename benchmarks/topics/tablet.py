"""Help with one tablet."""

from benchmarks.cases import DEMO, SHARED, Call, Command, Input, Table, seconds
from benchmarks.corpora import SAMPLE, copy, demo, shared
from benchmarks.harness import Run


def with_transliterations(run: Run) -> Input:
    """The real corpus is bare signs, which teach neither readings nor genres."""
    corpus = copy(run, run.get(shared), "tablet")
    run.time(Command("gabari add --fragments data/ebl/transliterated.jsonl", once=True), corpus)
    return corpus


CORPORA = {DEMO: demo, SHARED: with_transliterations}
LEARNING = "the first time, which learns"
COMMANDS = [
    Command("gabari transliterate $hit", LEARNING, once=True),
    Command("gabari gaps $hit", LEARNING, once=True),
    Command("gabari genre $hit", LEARNING, once=True),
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
