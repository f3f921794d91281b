"""How faithfully the readers take real files: GABARI_DATA=... python benchmarks/readers.py"""

import json
import os
import tempfile
from pathlib import Path

from gabari import Workspace
from indexer.text.documents import CONTINUED

SOURCES = ["atf/oracc", "atf/cdli", "oracc-json"]


def resolved(workspace: Workspace, data: Path) -> None:
    print("| Input | Documents | Lines | Readings resolved |\n|---|--:|--:|--:|")
    for names in [*([name] for name in SOURCES), SOURCES]:
        texts, problems = workspace.read([data / name for name in names])
        lines = sum(text.signs.count("\n") + 1 for text in texts)
        readings = sum(reading != CONTINUED for text in texts for reading in text.readings.split())
        unknown = sum("unknown reading" in problem.message for problem in problems)
        print(f"| {', '.join(names)} | {len(texts):,} | {lines:,} | {1 - unknown / readings:.2%} |")


def agreement(workspace: Workspace, data: Path) -> None:
    same = []
    for row in map(json.loads, (data / "atf/ebl-fragments.jsonl").read_bytes().splitlines()):
        (fragment,), _ = workspace.read(text=row["atf"] + "\n")
        pairs = zip(fragment.signs.split("\n"), row["signs"].split("\n"), strict=True)
        same += [ours == theirs for ours, theirs in pairs]
    print(f"\n{sum(same):,} of {len(same):,} lines ({sum(same) / len(same):.2%}) equal eBL's own string.")


if __name__ == "__main__":
    data = Path(os.environ["GABARI_DATA"])
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.add(signs=data / "signs/ebl-signs.json")
        resolved(workspace, data)
        agreement(workspace, data)
