"""The photos of one tablet (`K.123_obv`, `K.123_rev`) as one fragment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from indexer.text.documents import Fragment

ORDER = ("", "obv", "obverse", "front", "bottom", "rev", "reverse", "back", "top", "left", "right", "seal")
REVERSE = ("rev", "reverse", "back")
VIEW = re.compile(f"([_ -]({'|'.join(ORDER[1:])}))+$", re.IGNORECASE)


def tablet_of(photo: Path) -> str:
    """The file's name without its view. A `/` or the like is written `%2F` there."""
    name = unquote(photo.stem.strip())
    return VIEW.sub("", name) or name


def view_of(photo: Path) -> str:
    return unquote(photo.stem.strip()).removeprefix(tablet_of(photo))[1:].lower()


def is_reverse(photo: Path) -> bool:
    return view_of(photo) in REVERSE


def rank(view: str) -> tuple[int, str]:
    """Sorts views in the order in which a tablet is read."""
    return ORDER.index(view) if view in ORDER else len(ORDER), view


def as_view(reading: Fragment, photo: Path, view: str | None = None) -> Fragment:
    """One photo's reading under its tablet's id, with the view's name in its places."""
    view = view_of(photo) if view is None else view
    places = tuple(f"{view} {place}".lstrip() for place in reading.places)
    return replace(reading, id=tablet_of(photo), places=places, photos=(str(photo.absolute()),))


def join(fragments: Iterable[Fragment]) -> Fragment:
    """Readings of one tablet in the order of its sides. A later photo of a view replaces an earlier."""
    by_view = {view_of(Path(view.photos[0])): view for fragment in fragments for view in _views(fragment)}
    order = sorted(by_view, key=rank)
    return concatenate(by_view[order[0]], [by_view[view] for view in order])


def concatenate(tablet: Fragment, views: Sequence[Fragment]) -> Fragment:
    """The tablet with these readings, each of one photo, in place of its own."""
    firsts = accumulate((len(view.places) for view in views), initial=0)
    return replace(
        tablet,
        signs="\n".join(view.signs for view in views if view.signs),
        boxes=tuple(
            replace(box, line=first + box.line, photo=number)
            for number, (view, first) in enumerate(zip(views, firsts, strict=False))
            for box in view.boxes
        ),
        machine_read=True,
        **{
            field: tuple(value for view in views for value in getattr(view, field))
            for field in ("lattice", "labels", "places", "photos", "photo_digests")
        },
    )


def _views(fragment: Fragment) -> Iterator[Fragment]:
    lines = fragment.signs.split("\n")
    for number, photo in enumerate(fragment.photos):
        if boxes := [box for box in fragment.boxes if box.photo == number]:
            first, end = boxes[0].line, boxes[-1].line + 1
            start, stop = (sum(len(line.split()) for line in lines[:n]) for n in (first, end))
            yield replace(
                fragment,
                signs="\n".join(lines[first:end]),
                lattice=fragment.lattice[start:stop],
                labels=fragment.labels[first:end],
                places=fragment.places[first:end],
                photos=(photo,),
                photo_digests=fragment.photo_digests[number : number + 1] or ("",),
                boxes=tuple(replace(box, line=box.line - first, photo=0) for box in boxes),
            )
