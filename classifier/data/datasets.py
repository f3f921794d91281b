"""Labelled signs from folders and annotation files, with their images found and their labels made tokens."""

import csv
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from classifier import images
from classifier.data import annotations
from classifier.data.annotations import Annotation, read_annotations
from classifier.data.instances import Instance
from classifier.images import as_problem, open_photo, visible_files
from classifier.reading.tablet_sides import VIEW
from indexer.core.errors import InputError, Problem
from indexer.core.hints import Hint
from indexer.core.outputs import output_file
from indexer.formats.atf.graphemes import Graphemes
from indexer.text.sign_table import SignTable

TOKEN = re.compile(r"ABZ\d\S*")


class Dataset(NamedTuple):
    instances: list[Instance]
    problems: list[Problem]


def read_dataset(
    paths: Iterable[Path], table: SignTable | None = None, photos: Path | None = None
) -> Dataset:
    """Read annotation files, folders of them, and folders with a folder of crops for each sign.

    Images are looked for in `photos`, beside the file, and in the usual folders next to it.
    """
    instances: list[Instance] = []
    problems: list[Problem] = []
    for path in dict.fromkeys(paths):
        before, told = len(instances), len(problems)
        for source, marks, faults in _sources(path):
            problems += faults
            signs = _tokens(source, marks, table, problems)
            instances += _instances(source, marks, signs, photos, problems)
        if len(instances) == before:
            hint = "Give annotation files, or a folder that has a folder of crops for each sign."
            raise InputError(f"{path}: no signs found", str(next(iter(problems[told:]), hint)))
    return Dataset(instances, problems)


def _sources(path: Path) -> Iterator[tuple[Path, list[Annotation], list[Problem]]]:
    if not path.is_dir():
        yield path, *read_annotations(path)
        return
    files = visible_files(path)
    marked = [f for f in files if f.suffix.lower() in annotations.SUFFIXES]
    marked = [f for f in marked if f.suffix.lower() != ".txt" or f.name.startswith("gt_")]
    for file in marked:
        yield file, *read_annotations(file)
    if not marked:  # SIGN/crop.png, or SIGN/TABLET/crop.png
        crops = [
            f.relative_to(path) for f in files if f.suffix.lower() in images.SUFFIXES and f.parent != path
        ]
        tablets = [{"tablet": crop.parts[1] if crop.parts[2:] else crop.as_posix()} for crop in crops]
        marks = [Annotation(str(c), None, c.parts[0], None, t) for c, t in zip(crops, tablets, strict=True)]
        yield path, marks, []


def _tokens(
    source: Path, marks: Sequence[Annotation], table: SignTable | None, problems: list[Problem]
) -> list[str]:
    tokens = []
    unknown = defaultdict(list)
    lookup = cache(partial(_token, Graphemes(table, oracc=True))) if table else None
    for mark in marks:
        token: str | None
        if "abz" in mark.columns:
            token = mark.columns["abz"]
        elif mark.label.upper() in ("", "X") or TOKEN.fullmatch(mark.label):
            token = mark.label
        elif lookup:
            token = lookup(mark.label)
        else:
            raise InputError(
                f'{source}: the label "{mark.label}" cannot be read without a sign table',
                Hint(
                    "Add a sign table to the workspace.",
                    terminal="Give one with --signs FILE, or fill the workspace with `gabari fetch`.",
                ),
            )
        if token is None:
            unknown[mark.label].append(mark.line)
        tokens.append(token if token and token.upper() != "X" else "")
    for label, lines in unknown.items():
        message = f'unknown label "{label}": {len(lines)} of the signs stay unlabelled'
        hint = "Write a sign's name (AN), a reading (dingir), or its ABZ or MZL number."
        problems.append(Problem("warning", str(source), lines[0], message, hint))
    return tokens


def token_of(table: SignTable, label: str) -> str | None:
    return _token(Graphemes(table, oracc=True), label)


def _token(graphemes: Graphemes, label: str) -> str | None:
    """A label may be typed as in a transliteration: `šeš#`, `3(disz)`."""
    typed = label.strip("#?!*[]⸢⸣{}")
    if token := graphemes.table.token(label) or graphemes.table.token(typed):
        return token
    qualified = re.fullmatch(r"([^|(]+)\((.+)\)", typed)
    tokens = graphemes.tokens(qualified[1], qualified[2], False) if qualified else None
    return tokens[0] if tokens else None


def _instances(
    source: Path, marks: Sequence[Annotation], signs: list[str], photos: Path | None, problems: list[Problem]
) -> Iterator[Instance]:
    """Find each annotation's image, and put its box in pixels."""
    home = source if source.is_dir() else source.parent
    folders = [photos] if photos else []
    folders += [home, home / source.stem, home / "photos", home.parent / "photos", home.parent / "imgs"]
    size = cache(lambda image: open_photo(image).size)
    found: dict[str, Path | None] = {}
    for mark, sign in zip(marks, signs, strict=True):
        if mark.image not in found:
            found[mark.image] = _find(mark.image, folders)
            if not found[mark.image]:
                hint = Hint(
                    "Put it beside this file.",
                    terminal="Put it beside this file, or give its folder with --photos.",
                )
                problems.append(Problem("error", str(source), mark.line, f"no image {mark.image}", hint))
        if not (image := found[mark.image]):
            continue
        try:
            box = mark.in_pixels(size(image)) if mark.in_percent else mark.box
        except InputError as error:
            problems.append(as_problem(error, image))
            found[mark.image] = None
            continue
        tablet = mark.columns.get("object") or mark.columns.get("tablet") or image.stem
        yield Instance(image, box, sign, VIEW.sub("", tablet), mark.columns)


def _find(name: str, folders: Sequence[Path]) -> Path | None:
    suffixes = ["", *images.SUFFIXES, *map(str.upper, images.SUFFIXES)]
    candidates = (folder / f"{name}{suffix}" for suffix in suffixes for folder in folders)
    return next(filter(os.path.isfile, candidates), None)


def write_dataset(path: Path, instances: Sequence[Instance]) -> None:
    """A table that `read_dataset` reads back."""
    names = ["file", *"xywh", "abz", "tablet"]
    others = sorted({name for one in instances for name in one.columns} - {*names, "object"})
    with output_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(names + others)
        for one in instances:
            place = one.image.resolve(), *(one.box or [""] * 4)
            writer.writerow([*place, one.sign, one.tablet, *map(one.get, others)])
