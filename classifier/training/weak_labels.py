"""Weak supervision: box the signs that nobody boxed, and label those that align with a known text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import dropwhile
from pathlib import Path

import numpy as np

from classifier.boxes import overlaps
from classifier.data.datasets import Dataset, read_dataset
from classifier.data.instances import Instance, held_out_tablets
from classifier.images import Box, as_problem, open_photo
from classifier.reading.reader import Reader
from classifier.reading.sides import arrange
from classifier.runtime import Floats
from indexer.core.errors import InputError
from indexer.core.progress import Progress
from indexer.formats.spreadsheets import tables
from indexer.store.database import Database
from indexer.text.documents import ILLEGIBLE, RESTORED, Text
from indexer.text.sign_table import SignTable

BROKEN_AWAY = ("0", "0.0", "0,0")
SURE = 0.5
"""A box that no text confirms is kept, unlabelled, if the detector is so sure of it."""

SignLines = list[list[str]]


CHANCE = 0.02
"""About how often a box bears a given sign by accident."""
MISREAD = 0.1
"""The share of signs that the classifier misses altogether."""
SKIP = 2.0
"""Bits lost for a box without a sign in the text, or a sign without a box."""
LEAST_BITS = 11
"""A stretch needs three clear signs, or more doubtful ones."""
LEAST_P = 0.03


def read_transliterations(path: Path, spellings: Mapping[str, Sequence[str]]) -> dict[str, SignLines]:
    """Each photo's visible signs in the corpus's spelling, from a table with a row a sign (Heidelberg's)."""
    lines: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for _, rows in tables(path, _is_header):
        header, *below = dropwhile(lambda cells: not _is_header(cells), rows)
        for cells in filter(any, below):
            row = defaultdict(str, zip(map(str.lower, header), cells, strict=False))
            if row["status"] not in BROKEN_AWAY:
                sign = row["abz"] or ILLEGIBLE
                lines[row["photo"], row["segment"], row["line"]] += spellings.get(sign, [sign])
    if not lines:
        raise InputError(
            f"{path}: no transliterations", "Give a row a sign, with the columns photo, line and abz."
        )
    texts = defaultdict(list)
    for (photo, _, _), signs in lines.items():
        texts[photo].append(signs)
    return dict(texts)


def _is_header(cells: Sequence[str]) -> bool:
    return {"photo", "line", "abz"} <= set(map(str.lower, cells))


def visible_lines(text: Text) -> SignLines:
    return [[at.sign for at in line.positions if at.state != RESTORED] for line in text.stored_lines()]


def label_dataset(
    reader: Reader, data: Sequence[Path], transliterations: Path | None, workspace: Path, progress: Progress
) -> Dataset:
    """New boxes on the data's photos, except those of tablets that are held out for testing.

    A photo's text is in `transliterations`, or else it is the workspace's fragment of the tablet's name.
    """
    texts = read_transliterations(transliterations, reader.spellings) if transliterations else {}
    stored: dict[str, SignLines] = {}
    if Database.exists(workspace):
        with closing(Database(workspace)) as record:
            instances, problems = read_dataset(data, SignTable.stored(record))
            fragments = record.fragments({one.tablet for one in instances}, machine_read=False)
            stored = {fragment.id: visible_lines(fragment) for fragment in fragments}
    else:
        instances, problems = read_dataset(data)
    held_out = held_out_tablets(instances)
    photos = defaultdict(list)
    for one in instances:
        if one.box and one.tablet not in held_out:
            photos[one.image].append(one)
    labelled: list[Instance] = []
    for done, (path, drawn) in enumerate(photos.items(), 1):
        text = texts.get(path.name) or texts.get(path.stem) or stored.get(drawn[0].tablet, [])
        try:
            labelled += _new_boxes(reader, drawn, text)
        except InputError as error:
            problems.append(as_problem(error, path))
        progress("Labelling photos", done, len(photos))
    return Dataset(labelled, problems)


def _new_boxes(reader: Reader, drawn: Sequence[Instance], text: SignLines) -> Iterator[Instance]:
    photo = open_photo(drawn[0].image)
    old = np.array([one.box for one in drawn], np.float32)
    found = reader.detector.find(photo)
    free = overlaps(found.boxes, old, of_smaller=True).max(1) < 0.5
    new, scores = found.boxes[free].round(), found.scores[free]
    signs = reader.classifier.signs
    labels: dict[int, int] = {}
    if text:
        # People's labels anchor the alignment.
        certain = np.array([one.sign for one in drawn])[:, None] == np.array(signs)
        probabilities = np.concatenate([reader.classifier.probabilities(photo, new.tolist()), certain])
        spellings = [reader.spellings[sign] for sign in signs]
        for side in arrange(photo, np.concatenate([new, old])):
            for line in (line for column in side.columns for line in column):
                agreed = confirmed(probabilities[line], spellings, text)
                labels |= {line[box]: sign for box, sign in agreed.items()}
    for n, box in enumerate(new.astype(int).tolist()):
        if n in labels or scores[n] >= SURE:
            columns = {"split": drawn[0].split, "labelled_by": "model"}
            yield Instance(
                drawn[0].image, Box(*box), signs[labels[n]] if n in labels else "", drawn[0].tablet, columns
            )


def confirmed(
    probabilities: Floats, spellings: Sequence[tuple[str, ...]], text: Sequence[Sequence[str]]
) -> dict[int, int]:
    """For one line of boxes: the class of each box that the best matching line of the text confirms.

    `probabilities` has a row a box and a column for each of `spellings`. The text is spelled likewise.
    """
    classes = {spelling: number for number, spelling in enumerate(spellings)}
    bits = np.log2(MISREAD + (1 - MISREAD) * probabilities / CHANCE)
    score, pairs = max((_align(bits, classes, line) for line in text), default=(0, ()))
    if score < LEAST_BITS:
        return {}
    return {box: sign for box, sign in pairs if probabilities[box, sign] >= LEAST_P}


LocalAlignment = tuple[float, tuple[tuple[int, int], ...]]
"""A local alignment's bits, and its pairs of a box and a class."""


def _signs_ending_at(
    end: int, line: Sequence[str], classes: dict[tuple[str, ...], int]
) -> list[tuple[int, int]]:
    """The start and the class of each sign, of up to four tokens, that the line spells just before `end`."""
    spellings = {start: tuple(line[start:end]) for start in range(max(0, end - 4), end)}
    return [(start, classes[spelling]) for start, spelling in spellings.items() if spelling in classes]


def _align(bits: Floats, classes: dict[tuple[str, ...], int], line: Sequence[str]) -> LocalAlignment:
    """The best local alignment, by Smith-Waterman. One box can take the several tokens of a compound sign."""
    endings = [_signs_ending_at(end, line, classes) for end in range(len(line) + 1)]
    best: LocalAlignment = 0, ()
    above = [best] * (len(line) + 1)
    for box, odds in enumerate(bits.tolist()):
        row: list[LocalAlignment] = [(0, ())]
        for end in range(1, len(line) + 1):
            score, pairs = max(above[end], above[end - 1], row[-1])
            matched = [
                (above[start][0] + odds[sign], (*above[start][1], (box, sign)))
                for start, sign in endings[end]
            ]
            row.append(max([(0, ()), (score - SKIP, pairs), *matched]))
        best, above = max(best, *row), row
    return best
