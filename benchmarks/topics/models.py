"""Training and analysing sign models: one epoch, on the CPU, from random weights where there is a choice."""

import csv
from functools import partial

from benchmarks.cases import Command, Input, Table
from benchmarks.corpora import WORKSPACE
from benchmarks.harness import Run
from benchmarks.topics.photos import rows
from gabari import Workspace


def boxes(count: int, run: Run) -> Input:
    """The first training boxes, and as many test boxes. Their photos lie beside them."""
    folder = run.folder(f"boxes-{count}", photos=run.data / "images" / "photos")
    with Workspace(folder / WORKSPACE) as workspace:
        workspace.add(signs=run.data / "signs" / "ebl-signs.json")
    every = rows(run.data / "images" / "boxes.csv")
    for split in ("train", "test"):
        with (folder / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.DictWriter(file, every[0])
            table.writeheader()
            table.writerows([row for row in every if row["split"] == split][:count])
    texts = "data/images/heidelberg-transliterations.csv"
    return Input(folder, {"epoch": "--epochs 1 --test-share 0 --device cpu", "texts": texts})


TABLES = [
    Table(
        "Models",
        {f"{count} boxes": partial(boxes, count) for count in (100, 500)},
        [
            Command(
                "gabari model train train.csv $epoch --preset quick --no-pretrained -o trained", once=True
            ),
            Command("gabari model finetune train.csv $epoch -o tuned", once=True),
            Command("gabari model evaluate test.csv --device cpu", once=True),
            Command("gabari model plot test.csv --device cpu", once=True),
            Command(
                "gabari label train.csv --transliterations $texts -o more.csv",
                once=True,
            ),
        ],
    )
]
