"""From photo to text on the test photos: detection, sign errors, retrieval and false alarms.

GABARI_DATA=... python benchmarks/photos.py [--model DIR] [--tablet NAME ...] [--turn N ...] [--against DIR]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import Image
from scipy.optimize import linear_sum_assignment

from classifier.boxes import Detections, average_precision, matches
from classifier.data.datasets import read_dataset
from classifier.images import open_photo
from classifier.reading.reader import Reader
from classifier.reading.remarks import is_doubted
from classifier.training.weak_labels import read_transliterations, visible_lines
from gabari.workspace import Workspace
from indexer.arrays.lattice import flatten
from indexer.background import ngram_model
from indexer.text.documents import SignBox

DATA = Path(os.environ["GABARI_DATA"])
IMAGES = DATA / "images"


def rows(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def edit_distance(a, b):
    above = list(range(len(b) + 1))
    for i, sign in enumerate(a, 1):
        row = [i]
        for j, other in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (sign != other)))
        above = row
    return above[-1]


def sign_errors(reading, text):
    """Count a reading's wrong signs, its signs in lines that the text lacks, and the text's signs.

    Lines are paired one to one at the fewest edits. A read line without a partner is counted apart, since
    editions leave out flanks and whole sides. A line of the text without one is all errors.
    """
    read, text = legible_lines(visible_lines(reading)), legible_lines(text)
    right = np.array([[len(line) - edit_distance(own, line) for line in text] for own in read])
    right = right.reshape(-1, len(text))
    assigned = zip(*linear_sum_assignment(right.clip(0), maximize=True), strict=True)
    pairs = [pair for pair in assigned if right[pair] > 0]
    signs = sum(map(len, text))
    unpaired = sum(map(len, read)) - sum(len(read[own]) for own, _ in pairs)
    return signs - sum(right[pair] for pair in pairs), unpaired, signs


def legible_lines(lines):
    legible = ([sign for sign in line if sign not in ("X", "?")] for line in lines)
    return [line for line in legible if line]


class Trial(NamedTuple):
    """One photo, read from the boxes that were found and from those that people drew."""

    name: str
    fragment: str
    found: Detections
    named: np.ndarray
    """Each found box's likeliest sign."""
    p: np.ndarray
    drawn: np.ndarray
    labels: np.ndarray
    readings: dict
    """By the source of the boxes, and "with" or "without" the language model."""
    answers: list
    """For each drawn box: its first answer's probability, and whether that is right."""


def trial(row, instances, reader, plain):
    photo = open_photo(IMAGES / "photos" / row["photo"])
    own = [one for one in instances if one.image.name == row["photo"]]
    signs = {
        "found": reader.find(photo),
        "drawn": reader.classify(photo, [SignBox(tuple(map(round, one.box)), 0, ()) for one in own]),
    }
    readings = {
        (source, language): one.compose(photo, "photo", signs[source])
        for source in signs
        for language, one in (("with", reader), ("without", plain))
    }
    boxes = np.array([sign.box for sign in signs["found"]])
    scores = np.array([sign.score for sign in signs["found"]])
    named = np.array([sign.signs[0].sign for sign in signs["found"]])
    p = np.array([sign.signs[0].p for sign in signs["found"]])
    drawn, labels = np.array([one.box for one in own], np.float32), np.array([one.sign for one in own])
    answers = [
        (sign.signs[0].p, sign.signs[0].sign == one.sign)
        for sign, one in zip(signs["drawn"], own, strict=True)
    ]
    found = Detections(boxes.reshape(-1, 4), scores)
    return Trial(row["photo"], row["fragment"], found, named, p, drawn, labels, readings, answers)


def print_calibration(trials):
    p, right = np.array([answer for t in trials for answer in t.answers]).T
    error = abs(np.bincount((p * 10).astype(int), p - right)).sum() / len(p)
    print(f"Top-1 {right.mean():.1%}, mean p {p.mean():.1%}, calibration error {error:.1%} (target 3%)")
    print("Doubted readings:", [t.name for t in trials if is_doubted(t.readings["found", "with"])])


def print_uprightness(trials):
    sides = set()
    for t in trials:
        reading = t.readings["found", "with"]
        sides |= {(t.name, reading.places[box.line].split(" col.")[0], box.turn) for box in reading.boxes}
    turned = sorted(side for side in sides if side[2])
    print(f"Sides that were turned: {len(turned)} of {len(sides)} (target 3%) {turned}")


def rank(workspace, reading, fragment):
    queue = workspace.similar(reading, top=100) if reading.boxes else []
    return next((match.rank for match in queue if match.match == fragment), 101)


def print_turned_retrieval(listed, turn, reader, workspace):
    ranks = {}
    for row in listed:
        photo = open_photo(IMAGES / "photos" / row["photo"]).rotate(
            -turn, Image.Resampling.BILINEAR, expand=True
        )
        ranks[row["fragment"]] = rank(workspace, reader.read(photo, "photo"), row["fragment"])
    print_ranks(f"turned by {turn} degrees", ranks)


def print_ranks(what, ranks):
    top, first = (sum(rank <= n for rank in ranks.values()) for n in (10, 1))
    print(f"Own text, {what}: top 10 {top} of {len(ranks)}, first {first}")
    print("  not first:", {name: rank for name, rank in ranks.items() if rank > 1}, flush=True)


def print_speed(listed, other):
    """Whole commands, in turn with another checkout's."""
    photos = [
        IMAGES / "photos" / row["photo"]
        for row in sorted(listed, key=lambda row: int(row["width"]) * int(row["height"]))
    ]
    for what, some, runs in (
        ("A folder", photos[1::2], 1),
        ("The median photo", [photos[len(photos) // 2]], 3),
    ):
        seconds = {checkout: [] for checkout in (Path(__file__).parent.parent, other)}
        for checkout in [*seconds] * runs:
            start = np.array([time.perf_counter(), sum(os.times()[2:4])])
            command = [sys.executable, "-m", "gabari", "read", "--no-language", "--format", "jsonl", *some]
            subprocess.run(
                command, cwd=checkout, env=os.environ | {"PYTHONPATH": "."}, check=True, capture_output=True
            )
            seconds[checkout].append((time.perf_counter(), sum(os.times()[2:4])) - start)
        ours, theirs = (np.median(times, 0).round(2) for times in seconds.values())
        print(f"{what}, wall and CPU seconds: {ours} against {theirs}, ratio {(theirs / ours).round(2)}")


def print_detection(trials):
    recalls = [(matches(t.found, t.drawn).sum(), len(t.drawn)) for t in trials]
    hit, total = np.sum(recalls, 0)
    print(f"Recall at IoU 0.5: {hit / total:.1%} of {total} boxes (target 80%)")
    worst = sorted((n / drawn, t.name) for (n, drawn), t in zip(recalls, trials, strict=True))[:4]
    print("  lowest:", ", ".join(f"{name} {recall:.0%}" for recall, name in worst))
    print(f"AP50 of any sign: {average_precision([(t.found, t.drawn) for t in trials]):.3f}")

    def only(t, sign):
        own = t.named == sign
        return Detections(t.found.boxes[own], (t.found.scores * t.p)[own]), t.drawn[t.labels == sign]

    counts = Counter(label for t in trials for label in t.labels if label)
    by_class = [average_precision([only(t, sign) for t in trials]) for sign in counts]
    weighted = np.average(by_class, weights=list(counts.values()))
    print(f"Class-aware AP50: {np.mean(by_class):.3f} over {len(counts)} classes, {weighted:.3f} over boxes")


def print_errors(trials, texts):
    trials = [t for t in trials if t.name in texts]
    for source, language in trials[0].readings:
        each = [sign_errors(t.readings[source, language], texts[t.name]) for t in trials]
        wrong, extra, signs = np.sum(each, 0)
        print(f"Sign errors, {source} boxes, {language} the language model: {wrong / signs:.1%} of {signs}")
        print(f"  unpaired lines add {extra / signs:.1%}")
    ratios = [len(t.found.boxes) / legible for t, (*_, legible) in zip(trials, each, strict=True)]
    overall, over = sum(len(t.found.boxes) for t in trials) / signs, sum(ratio > 2 for ratio in ratios)
    print(f"Boxes for each legible sign: {overall:.2f} (target 2); over 2 on {over} of {len(trials)} photos")


def print_retrieval(trials, workspace):
    for source in ("found", "drawn"):
        ranks = {t.fragment: rank(workspace, t.readings[source, "with"], t.fragment) for t in trials}
        print_ranks(f"{source} boxes", ranks)


def print_alarms(trials, workspace, stored):
    """A strong hit is false unless the tablet's own transliteration makes the same."""
    false = {}
    for t in trials:
        text = replace(workspace.fragment(t.fragment), id="text") if t.fragment in stored else None
        agreed = (
            {hit.chapter for hit in workspace.identify(text) if hit.confidence == "strong"} if text else ()
        )
        hits = workspace.identify(t.readings["found", "with"])
        false[t.name] = next((hit for hit in hits if hit.chapter not in agreed), None)
    strong = [name for name, hit in false.items() if hit and hit.confidence == "strong"]
    highest = max((hit.score for hit in false.values() if hit), default=0)
    print(f"False strong hits: {len(strong)} of {len(trials)} photos {strong}; highest {highest:.1f} bits")


def chosen_photos(tablets):
    """The rows of these tablets' photos, or else of the test photos."""
    listed = rows(IMAGES / "photos.csv")
    if tablets:
        return [row for row in listed if row["object"] in tablets]
    return [row for row in listed if row["split"] == "test"]


def print_quality(folder, listed, model, turns):
    workspace = Workspace(folder)
    workspace.add(chapters=DATA / "ebl/chapters.jsonl", fragments=DATA / "ebl/fragments.jsonl")
    stored = set(workspace.ids("fragment")) & {row["fragment"] for row in listed}
    # The language model must not have learnt the very texts that it is to read.
    own = [workspace.fragment(id) for id in stored]
    with workspace._storage.reading() as corpus:
        counts = ngram_model.without(corpus.backend.index.background(), flatten(own))
    reader, plain = Reader(model, partial(ngram_model.language_odds, counts)), Reader(model)
    for turn in turns:
        print_turned_retrieval([row for row in listed if row["fragment"] in stored], turn, reader, workspace)
    if turns:
        return
    texts = {row["photo"]: visible_lines(f) for row in listed for f in own if f.id == row["fragment"]}
    texts |= read_transliterations(IMAGES / "heidelberg-transliterations.csv", reader.spellings)

    instances = read_dataset([IMAGES / "boxes.csv"]).instances
    trials = [trial(row, instances, reader, plain) for row in listed]
    print_calibration(trials)
    print_uprightness(trials)
    print_detection(trials)
    print_errors(trials, texts)
    print_retrieval([t for t in trials if t.fragment in stored], workspace)
    known = {row["fragment"] for row in rows(DATA / "ebl/known.tsv", "\t")}
    print_alarms([t for t in trials if t.fragment not in known and len(t.named)], workspace, stored)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument(
        "--tablet", nargs="+", default=[], help="validation tablets, in place of the test photos"
    )
    parser.add_argument(
        "--turn", nargs="+", type=int, default=[], help="only search with the photos turned so"
    )
    parser.add_argument("--against", type=Path, help="only time `gabari read` beside this checkout's")
    arguments = parser.parse_args()
    if arguments.against:
        print_speed(chosen_photos(arguments.tablet), arguments.against)
    else:
        with tempfile.TemporaryDirectory() as folder:
            print_quality(folder, chosen_photos(arguments.tablet), arguments.model, arguments.turn)
