"""A corpus of about eBL's size: the real transliterations, and a machine reading of every other tablet."""

from benchmarks import corpora, large
from benchmarks.cases import Command, Input, Table, Target, megabytes
from benchmarks.harness import Run

READINGS = 100_000
COLUMN = f"Real and {READINGS:,} more"


def with_readings(run: Run) -> Input:
    """The first case adds them."""
    copy = corpora.copy(run, run.get(corpora.shared), "readings")
    large.readings(run.data / "ebl", copy.folder / "readings", READINGS)
    return copy


GROUPS = Command(
    "gabari similar --all --format jsonl && gabari groups --format jsonl",
    once=True,
    targets=[megabytes(8192, COLUMN)],
)
WITH_GROUPS = Target(
    "minutes, with pairs and groups",
    lambda row: (row.timing(COLUMN).median + row.timing(COLUMN, GROUPS).median) / 60,
    15,
)
CASES = [
    Command("gabari add --fragments readings", once=True, targets=[megabytes(4096, COLUMN)]),
    Command("gabari sweep $median", runs=3),
    GROUPS,
    Command("gabari joins --all", once=True, targets=[WITH_GROUPS, megabytes(8192, COLUMN)]),
]
TABLES = [Table("With machine readings", {COLUMN: with_readings}, CASES)]
