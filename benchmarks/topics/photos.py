"""Classifying signs and reading photos, beside the real corpus."""

import csv
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks import corpora
from benchmarks.cases import Call, Command, Input, Table, megabytes, seconds
from benchmarks.harness import Run

MEDIAN, LARGEST = "Median photo", "Largest photo"
BOXES, SAMPLE = 1000, 7


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def photo(column: str, run: Run) -> Input:
    """Of the test photos, by their pixels."""
    tests = [row for row in rows(run.data / "images" / "photos.csv") if row["split"] == "test"]
    tests.sort(key=lambda row: int(row["width"]) * int(row["height"]))
    name = tests[len(tests) // 2 if column == MEDIAN else -1]["photo"]
    drawn = (row for row in rows(run.data / "images" / "boxes.csv") if row["photo"] == name)
    boxes = list(islice(cycle(",".join(row[key] for key in "xywh") for row in drawn), BOXES))
    names = {"photo": f"data/images/photos/{name}", "boxes": [f"--box={box}" for box in boxes]}
    turns = {
        "box": boxes[:20],
        "sample": [f"data/images/photos/{row['photo']}" for row in tests[2::5][:SAMPLE]],
    }
    return replace(corpora.copy(run, run.get(corpora.shared), column), names=names, turns=turns)


PARSE = 'boxes_1000 = [[float(n) for n in box.removeprefix("--box=").split(",")] for box in boxes]'
CROP = f"""{PARSE}
from PIL import Image
(x, y, w, h), crop = boxes_1000[0], "crop.png"
Image.open(photo).crop((x, y, x + w, y + h)).save(crop)
"""
SERVE = 'from benchmarks.pages import Served; page = enter(Served("gabari serve --port 0"))'
OPEN = f"{SERVE}; page.open(photo)"

PHOTOS = {column: partial(photo, column) for column in (MEDIAN, LARGEST)}
TABLES = [
    Table(
        "Commands and calls",
        PHOTOS,
        [
            Command("gabari classify $photo --box $box"),
            Command(
                "gabari classify $photo $boxes --format jsonl",
                "1,000 boxes",
                skip=[MEDIAN],
                targets=[seconds(8, LARGEST)],
            ),
            Call("gabari.classify([Path(photo)], boxes_1000[:1])", setup=PARSE),
            Call(
                "gabari.classify(crop)", "a ready crop", setup=CROP, runs=9, targets=[seconds(0.02, LARGEST)]
            ),
            Command("gabari read $photo", targets=[megabytes(2048, LARGEST)]),
            Command("gabari identify --file $photo", skip=[LARGEST]),
            Command("gabari add --photos $photo", once=True),
            Call("gabari.read_photos(photo)", "with loading the models", once=True),
            Call(
                "gabari.read_photos(sample)",
                "warm",
                runs=SAMPLE,
                skip=[LARGEST],
                targets=[seconds(4, MEDIAN)],
            ),
            Call(
                "workspace.correcting(reading).with_boxes(reading.boxes[1:]).atf()",
                setup="(reading,), _ = workspace.read(photo)",
            ),
            Call("workspace.add_photos(photo)", setup='workspace = Workspace("new")', once=True),
        ],
    ),
    Table(
        "The local page",
        PHOTOS,
        [
            Call(
                'enter(Served("gabari serve --port 0")).open(photo)',
                setup="from benchmarks.pages import Served",
                once=True,
            ),
            Call("page.classify(box)", setup=OPEN, runs=20),
            Call("page.read()", setup=OPEN, once=True, skip=[LARGEST]),
        ],
    ),
]
