"""Inputs on which time or memory could grow with the square: very long tablets, and very many copies."""

import json
from functools import partial
from pathlib import Path
from random import Random

from benchmarks import corpora
from benchmarks.cases import Command, Input, Table, Target
from benchmarks.harness import Run

LINES, TABLETS = 8_000, 400
SIGNS = [f"ABZ{number}" for number in range(1, 500)]
SMALLEST, LARGEST = "1×", "4×"


def write_copies(path: Path, lines: int, copies: int) -> None:
    """Copies of one random text, each with another sign in one line out of ten."""
    random = Random(1)
    text = [random.choices(SIGNS, k=8) for _ in range(lines)]

    def copied(line: list[str]) -> str:
        other = random.randrange(10 * len(line))
        return " ".join(random.choice(SIGNS) if n == other else sign for n, sign in enumerate(line))

    rows = ({"id": f"T.{n}", "signs": "\n".join(map(copied, text))} for n in range(copies))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def enlarged(times: int, run: Run) -> Input:
    run.get(corpora.compiled)
    folder = run.folder(f"scaling-{times}")
    write_copies(folder / "long.jsonl", times * LINES, 2)
    write_copies(folder / "many.jsonl", 12, times * TABLETS)
    return Input(folder)


def growth(what: str, figure: str) -> Target:
    return Target(
        f"times {what} at {LARGEST}",
        lambda row: getattr(row.timing(LARGEST), figure) / getattr(row.timing(SMALLEST), figure),
        5,
    )


LINEAR = [growth("as long", "median"), growth("the memory", "megabytes")]
CASES = [
    Command(
        "gabari joins -w long T.0",
        f"two duplicates of {LINES:,} lines",
        setup="gabari add -w long --fragments long.jsonl",
        once=True,
        targets=LINEAR,
    ),
    Command(
        "gabari groups -w many",
        f"{TABLETS} nearly identical tablets",
        setup="gabari add -w many --fragments many.jsonl",
        once=True,
        targets=LINEAR,
    ),
]
TABLES = [Table("Command", {f"{times}×": partial(enlarged, times) for times in (1, 2, 4)}, CASES)]
