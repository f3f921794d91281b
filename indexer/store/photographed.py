"""A tablet whose photos a workspace keeps, with its reading as corrected so far."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from indexer.core.errors import Problem
from indexer.core.outputs import UPLOADS
from indexer.store import uploads
from indexer.text.documents import Fragment, SignBox

FORMAT_2_FILE = "reading.json"


class Spot(Struct, frozen=True):
    """A rectangle on a photo, which is known by its index in the reading."""

    photo: int
    box: tuple[int, int, int, int]


class PhotographedTablet(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    reading: Fragment
    """Its id is the tablet's name, and its `photos` are the sides."""
    views: tuple[str, ...] = ()
    """What each photo shows, such as "obv". Where this is left out, the files' names say it."""
    corrected: tuple[Spot, ...] = ()
    """Where a person has named, drawn, moved or deleted a box. No machine reading changes these."""
    unread: tuple[str, ...] = ()
    """The digests of the photos that the machine has still to read."""
    problems: tuple[Problem, ...] = ()
    """What the last machine reading had to remark."""
    revision: int = 0
    """Counts its changes. Each change names the revision that it was made on."""
    changed: str = ""
    """The time of the last one."""


def is_by_hand(box: SignBox) -> bool:
    """Whether a person has said which sign it is."""
    return len(box.signs) == 1 and box.signs[0].p == 1


class _Format2Tablet(Struct):
    """A file `uploads/ID/reading.json`."""

    reading: Fragment
    problems: tuple[Problem, ...] = ()


def of_format_2(workspace: Path, machine_read: Iterable[Fragment]) -> Iterator[PhotographedTablet]:
    """The tablets in the `uploads/` of a workspace of format 2, whose user has these machine readings."""
    home = (workspace / UPLOADS).absolute()
    fragments = [one for one in machine_read if any(home in Path(photo).parents for photo in one.photos)]
    for file in sorted(home.glob(f"*/{FORMAT_2_FILE}")):
        try:
            old = msgspec.json.decode(file.read_bytes(), type=_Format2Tablet)
        except msgspec.DecodeError:
            continue  # the file stays, and its photos can be dropped again
        reading = uploads.located(workspace, old.reading)
        # It could be kept under any name, and the file was not told.
        kept = [one for one in fragments if set(one.photos) == set(reading.photos)]
        if kept:
            fragments.remove(kept[0])
            reading = replace(reading, id=kept[0].id)
        changed = datetime.fromtimestamp(file.stat().st_mtime, UTC).isoformat()
        yield replace(tablet_of(file.parent.name, reading), problems=old.problems, changed=changed)
    for number, fragment in enumerate(fragments, 1):
        yield tablet_of(f"added{number}", fragment)


def tablet_of(id: str, reading: Fragment) -> PhotographedTablet:
    """A tablet for a reading that was made elsewhere. Its named and drawn boxes count as corrections."""
    by_hand = [box for box in reading.boxes if is_by_hand(box) or box.score == 1]
    return PhotographedTablet(id=id, reading=reading, corrected=tuple(Spot(b.photo, b.box) for b in by_hand))
