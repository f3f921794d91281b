"""Reading files of photos, whatever is wrong with some of them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from classifier.data.annotations import Annotation, photo_of, read_annotations
from classifier.images import Box, as_problem, digest_of, images_in, open_photo
from classifier.reading import tablet_sides
from classifier.reading.reader import Reader
from classifier.reading.remarks import remarks
from indexer.core.errors import InputError, Problem
from indexer.core.progress import Progress, silent
from indexer.text.documents import Fragment

TASK = "Reading photos"
AT_ONCE = 3


def photos_in(paths: Iterable[Path], problems: list[Problem]) -> list[Path]:
    """The files, and the photos in the folders. An id has one photo a view, so a namesake is refused."""
    found: dict[str, Path] = {}
    for photo in images_in(paths, problems):
        id = tablet_sides.tablet_of(photo)
        if not photo.is_file():
            problems.append(Problem("error", str(photo), None, "no such file", "Check the path."))
        elif not id or not f"{id} {photo.absolute()}".isprintable():
            problems.append(Problem("error", str(photo), None, "this name cannot be an id", "Rename it."))
        else:
            first = found.setdefault(photo.stem, photo)
            if not first.samefile(photo):
                hint = "Rename one; the views of one tablet end in _obv and _rev."
                problems.append(Problem("error", str(photo), None, f"left out: {first} has its name", hint))
    return list(found.values())


def read_each(
    reader: Reader,
    photos: Sequence[Path],
    problems: list[Problem],
    boxes: Path | None = None,
    progress: Progress = silent,
    turn: int | None = None,
) -> Iterator[tuple[Path, Fragment]]:
    """Each readable photo with its reading, whose id is the file's name. What goes wrong joins `problems`."""
    marks, faults = read_annotations(boxes) if boxes else ([], [])
    problems += faults

    def read(path: Path) -> tuple[Fragment | None, list[Problem]]:
        own: list[Problem] = []
        try:
            photo, digest = open_photo(path), digest_of(path)
            drawn = None
            if boxes:
                marked = _marks_of(path, marks, boxes, alone=len(photos) == 1)
                drawn = dict(_boxes_on_photo(marked, photo.size, path, boxes, own))
            reading = reader.read(photo, path.stem, drawn, turn=turn, reverse=tablet_sides.is_reverse(path))
        except InputError as error:
            return None, [*own, as_problem(error, path)]
        own += remarks(reading, path, drawn=bool(boxes))
        return replace(reading, photo_digests=(digest,)), own

    # While the networks work on one photo, another is decoded or set in lines.
    with ThreadPoolExecutor(AT_ONCE) as pool:
        started = (pool.submit(read, path) for path in photos)
        waiting = deque(islice(started, AT_ONCE - 1))
        for done, path in enumerate(photos):
            progress(TASK, done, len(photos))
            waiting.extend(islice(started, 1))
            reading, own = waiting.popleft().result()
            problems += own
            if reading:
                yield path, reading
    progress(TASK, len(photos), len(photos))


def _marks_of(photo: Path, marks: Sequence[Annotation], file: Path, *, alone: bool) -> list[Annotation]:
    names = {photo.name.casefold(), photo.stem.casefold()}
    if alone:  # a file that names no photo goes by its own name
        names.add(photo_of(file).casefold())
    if own := [mark for mark in marks if mark.box and Path(mark.image).name.casefold() in names]:
        return own
    others = ", ".join(list(dict.fromkeys(mark.image for mark in marks if mark.box))[:3])
    hint = (
        f"It has boxes for {others}; name the photo in its column photo." if others else "It has none at all."
    )
    raise InputError(f"{file} has no boxes for this photo", hint)


def _boxes_on_photo(
    marks: Iterable[Annotation], size: tuple[int, int], photo: Path, file: Path, problems: list[Problem]
) -> Iterator[tuple[Box, int]]:
    """Each box with its turn. One that lies outside the photo joins `problems`."""
    for mark in marks:
        box = mark.in_pixels(size)
        try:
            box.check(size, photo.name)
            yield box, mark.turn
        except InputError as error:
            problems.append(Problem("error", str(file), mark.line, error.message, error.hint))


def read_tablets(
    reader: Reader, paths: Iterable[Path], boxes: Path | None, progress: Progress, turn: int | None = None
) -> tuple[list[Fragment], list[Problem]]:
    """A fragment for each tablet that shows signs."""
    problems: list[Problem] = []
    tablets: dict[str, list[Fragment]] = {}
    for photo, reading in read_each(reader, photos_in(paths, problems), problems, boxes, progress, turn):
        if reading.boxes:
            tablets.setdefault(tablet_sides.tablet_of(photo), []).append(tablet_sides.as_view(reading, photo))
    return list(map(tablet_sides.join, tablets.values())), problems
