"""How fast and how faithfully the readers take real files: python benchmarks/readers.py [DATA]"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from indexer import formats
from indexer.documents import CONTINUED, Text

RUNS = 5
INPUTS = ("atf/oracc", "atf/cdli", "oracc-json", "atf/ebl-fragments.jsonl", "ebl/fragments.jsonl")


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def measure(name: str, paths: list[Path], signs: Path) -> None:
    table = formats.read_signs(signs)
    batch = formats.read(paths, "fragment", signs=table)
    texts = [document for document in batch.documents if isinstance(document, Text)]
    lines = sum(text.signs.count("\n") + 1 for text in texts)
    readings = sum(reading != CONTINUED for text in texts for reading in text.readings.split())
    unknown = sum("unknown reading" in problem.message for problem in batch.problems)
    # A JSON record's own signs stand, so the readings of its ATF are not reported on.
    resolved = "" if name.endswith(".jsonl") else f"{1 - unknown / readings:.2%}"
    api = seconds(lambda: formats.read(paths, "fragment", signs=table))
    command = [sys.executable, "-m", "gabari", "convert", "--fragments", "--signs", signs, *paths]
    process = seconds(lambda: subprocess.run(command, capture_output=True, check=True))
    print(
        f"| {name} | {len(texts):,} | {lines:,} | {resolved} | {api:.2f} | {lines / api:,.0f} "
        f"| {process:.2f} | {lines / process:,.0f} |"
    )


def agreement(data: Path, signs: Path) -> None:
    table = formats.read_signs(signs)
    same = []
    for row in map(json.loads, (data / "atf/ebl-fragments.jsonl").read_bytes().splitlines()):
        (fragment,) = formats.parse(row["atf"] + "\n", row["id"], "fragment", signs=table).documents
        assert isinstance(fragment, Text)
        pairs = zip(fragment.signs.split("\n"), row["signs"].split("\n"), strict=True)
        same += [ours == theirs for ours, theirs in pairs]
    print(f"\n{sum(same):,} of {len(same):,} lines ({sum(same) / len(same):.2%}) equal eBL's own string.")


def main() -> None:
    data = Path(sys.argv[1] if len(sys.argv) > 1 else os.environ["GABARI_DATA"])
    signs = data / "signs/ebl-signs.json"
    print("| Input | Documents | Lines | Readings resolved | API, s | lines/s | `convert`, s | lines/s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    measure("the next three together", [data / name for name in INPUTS[:3]], signs)
    for name in INPUTS:
        measure(name, [data / name], signs)
    agreement(data, signs)


if __name__ == "__main__":
    main()
