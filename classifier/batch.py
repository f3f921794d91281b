"""Reading files of photos, one after another, whatever is wrong with some of them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from classifier import views
from classifier.annotations import Annotation, read_annotations
from classifier.crops import as_problem
from classifier.images import SUFFIXES, Box, open_photo
from classifier.reading import Reader
from indexer.documents import Fragment
from indexer.errors import InputError, Problem
from indexer.progress import Progress, silent
from indexer.record import Record

TASK = "Reading photos"


class Added(NamedTuple):
    added: list[str]
    """The ids of the fragments that are new or were read again."""
    unchanged: list[str]
    problems: list[Problem]


def photos_in(paths: Iterable[Path], problems: list[Problem]) -> list[Path]:
    """The files, and the photos in the folders. An id has one photo a view, so a namesake is refused."""
    found: dict[str, Path] = {}
    for path in paths:
        inside = (f for f in path.rglob("*") if not any(part[0] == "." for part in f.relative_to(path).parts))
        photos = sorted(f for f in inside if f.suffix.lower() in SUFFIXES) if path.is_dir() else [path]
        if not photos:
            hint = f"Photos end in {', '.join(SUFFIXES)}."
            problems.append(Problem("error", str(path), None, "no photos in this folder", hint))
        for photo in photos:
            if not photo.is_file():
                problems.append(Problem("error", str(photo), None, "no such file", "Check the path."))
            elif not (id := views.tablet_of(photo)) or not f"{id} {photo.absolute()}".isprintable():
                problems.append(Problem("error", str(photo), None, "this name cannot be an id", "Rename it."))
            elif not (first := found.setdefault(photo.stem, photo)).samefile(photo):
                hint = "Rename one; the views of one tablet end in _obv and _rev."
                problems.append(Problem("error", str(photo), None, f"left out: {first} has its name", hint))
    return list(found.values())


def read_each(
    reader: Reader,
    photos: Sequence[Path],
    problems: list[Problem],
    boxes: Path | None = None,
    progress: Progress = silent,
) -> Iterator[tuple[Path, Fragment]]:
    """Each readable photo with its reading, whose id is the file's name. What goes wrong joins `problems`."""
    marks, faults = read_annotations(boxes) if boxes else ([], [])
    problems += faults
    if not boxes:
        reader.detector  # noqa: B018  # a damaged model is no fault of any photo
    for done, path in enumerate(photos):
        progress(TASK, done, len(photos))
        try:
            photo = open_photo(path)
            drawn = None
            if boxes:
                own = _marks_of(path, marks, boxes, alone=len(photos) == 1)
                drawn = list(dict.fromkeys(_checked(own, photo.size, path, boxes, problems)))
            reading = reader.read(photo, path.stem, drawn)
        except InputError as error:
            problems.append(as_problem(error, str(path)))
        except OSError as error:
            problems.append(
                Problem("error", str(path), None, error.strerror or str(error), "Check the file.")
            )
        else:
            if not reading.boxes and not boxes:
                hint = "If there are some, turn the photo so that its lines run from left to right."
                problems.append(Problem("warning", str(path), None, "no signs found", hint))
            yield path, reading
    progress(TASK, len(photos), len(photos))


def _marks_of(photo: Path, marks: Sequence[Annotation], file: Path, *, alone: bool) -> list[Annotation]:
    names = {photo.name.casefold(), photo.stem.casefold()}
    if alone:  # a file that names no photo goes by its own name
        names.add(file.stem.removeprefix("gt_").casefold())
    if own := [mark for mark in marks if mark.box and Path(mark.image).name.casefold() in names]:
        return own
    others = ", ".join(list(dict.fromkeys(mark.image for mark in marks if mark.box))[:3])
    hint = (
        f"It has boxes for {others}; name the photo in its column photo." if others else "It has none at all."
    )
    raise InputError(f"{file} has no boxes for this photo", hint)


def _checked(
    marks: Iterable[Annotation], size: tuple[int, int], photo: Path, file: Path, problems: list[Problem]
) -> Iterator[Box]:
    for mark in marks:
        assert mark.box
        units = [side / 100 if mark.in_percent else 1 for side in size * 2]
        box = Box(*(value * unit for value, unit in zip(mark.box, units, strict=True)))
        try:
            box.check(size, photo.name)
            yield box
        except InputError as error:
            problems.append(Problem("error", str(file), mark.line, error.message, error.hint))


def read_tablets(
    reader: Reader, paths: Iterable[Path], boxes: Path | None, progress: Progress
) -> tuple[list[Fragment], list[Problem]]:
    """A fragment for each tablet that shows signs."""
    problems: list[Problem] = []
    tablets: dict[str, list[Fragment]] = {}
    for photo, reading in read_each(reader, photos_in(paths, problems), problems, boxes, progress):
        if reading.boxes:
            tablets.setdefault(views.tablet_of(photo), []).append(views.as_view(reading, photo))
    return list(map(views.join, tablets.values())), problems


def add(record: Record, reader: Reader, paths: Iterable[Path], progress: Progress) -> Added:
    """Store each reading at once, so that an interrupted batch goes on where it stopped."""
    problems: list[Problem] = []
    photos = photos_in(paths, problems)
    stamps = {}
    known = []
    for done, photo in enumerate(photos, 1):
        stamps[photo] = _stamp(photo, reader)
        stored = record.fragments([views.tablet_of(photo)], machine_read=True)
        if record.get(_key(photo)) == stamps[photo] and any(
            str(photo.absolute()) in f.photos for f in stored
        ):
            known.append(views.tablet_of(photo))
            del stamps[photo]
        progress("Looking for new photos", done, len(photos))
    added: dict[str, None] = {}
    for photo, reading in read_each(reader, list(stamps), problems, progress=progress):
        if reading.boxes:
            view = views.as_view(reading, photo)
            with record.transaction():
                record.put([views.join([*record.fragments([view.id], machine_read=True), view])])
                record.set(_key(photo), stamps[photo])
            added[view.id] = None
    for human in record.fragments(added, machine_read=False):
        message = "it has a transliteration, which searches go on using"
        hint = "To search by the photo, run `gabari identify --file PHOTO`, or add it under another name."
        problems.append(Problem("note", human.id, None, message, hint))
    return Added(list(added), [id for id in dict.fromkeys(known) if id not in added], problems)


def _key(photo: Path) -> str:
    return f"photo {photo.stem}"


def _stamp(photo: Path, reader: Reader) -> bytes:
    """What a reading was made from. Hashing a collection of photos again would take as long as copying it."""
    status = photo.stat()
    return f"{status.st_size} {status.st_mtime_ns} {reader.version}".encode()
