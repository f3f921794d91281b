"""Reading photos into a workspace's record, each only once."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from classifier.reading import tablet_sides
from classifier.reading.batch import photos_in, read_each
from classifier.reading.reader import Reader
from indexer.core.errors import Problem
from indexer.core.hints import Hint
from indexer.core.progress import Progress
from indexer.core.shell import quoted
from indexer.store.database import Database


class Added(NamedTuple):
    added: list[str]
    """The ids of the fragments that are new or were read again."""
    unchanged: list[str]
    problems: list[Problem]


def add(record: Database, reader: Reader, paths: Iterable[Path], progress: Progress) -> Added:
    """Read the new and changed photos.

    Each reading is stored at once, so that an interrupted batch goes on where it stopped.
    """
    problems: list[Problem] = []
    photos = photos_in(paths, problems)
    stamps: dict[Path, bytes] = {}
    unchanged = []
    for done, photo in enumerate(photos, 1):
        stamp, tablet = _stamp(photo, reader), tablet_sides.tablet_of(photo)
        stored = [path for one in record.fragments([tablet], machine_read=True) for path in one.photos]
        if record.get(_stamp_key(photo)) == stamp and str(photo.absolute()) in stored:
            unchanged.append(tablet)
        elif record.is_corrected(tablet):
            message = f"left out: the reading of {tablet} has been corrected by hand"
            hint = "Drop the photo on the workbench, which keeps the corrections, or give it another name."
            problems.append(Problem("warning", str(photo), None, message, hint))
        else:
            stamps[photo] = stamp
        progress("Looking for new photos", done, len(photos))
    added: dict[str, None] = {}
    for photo, reading in read_each(reader, list(stamps), problems, progress=progress):
        if reading.boxes:
            view = tablet_sides.as_view(reading, photo)
            with record.transaction():
                before = list(record.fragments([view.id], machine_read=True))
                whole = tablet_sides.join([*before, view])
                record.put([whole])
                record.set(_stamp_key(photo), stamps[photo])
            added[view.id] = None
            if any(set(old.photo_digests) - {"", *whole.photo_digests} for old in before):
                message = f"{view.id} was read from another photo before, and that reading is replaced"
                hint = Hint(
                    "It is kept as an earlier version.",
                    terminal=f"`gabari history {quoted(view.id)}` lists it, "
                    f"and `gabari restore {quoted(view.id)}` brings it back.",
                )
                problems.append(Problem("warning", str(photo), None, message, hint))
    for human in record.fragments(added, machine_read=False):
        message = "it has a transliteration, which searches go on using"
        hint = Hint(
            "To search by the photo, add it under another name.",
            terminal="To search by the photo, run `gabari identify --file PHOTO`, "
            "or add it under another name.",
        )
        problems.append(Problem("note", human.id, None, message, hint))
    return Added(list(added), [id for id in dict.fromkeys(unchanged) if id not in added], problems)


def _stamp_key(photo: Path) -> str:
    return f"photo {photo.stem}"


def _stamp(photo: Path, reader: Reader) -> bytes:
    """What tells that a photo must be read again. It is no hash, which would mean opening every photo."""
    status = photo.stat()
    return f"{status.st_size} {status.st_mtime_ns} {reader.version}".encode()
