"""The photos of one tablet (`K.123_obv`, `K.123_rev`) as one fragment."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from indexer.text.documents import Fragment

ORDER = ("", "obv", "obverse", "front", "bottom", "rev", "reverse", "back", "top", "left", "right", "seal")
VIEW = re.compile(f"([_ -]({'|'.join(ORDER[1:])}))+$", re.IGNORECASE)


def tablet_of(photo: Path) -> str:
    """The file's name without its view. A `/` or the like is written `%2F` there."""
    name = unquote(photo.stem.strip())
    return VIEW.sub("", name) or name


def view_of(photo: Path) -> str:
    return unquote(photo.stem.strip()).removeprefix(tablet_of(photo))[1:].lower()


def as_view(reading: Fragment, photo: Path) -> Fragment:
    """One photo's reading under its tablet's id, with the view's name in its places."""
    places = tuple(f"{view_of(photo)} {place}".lstrip() for place in reading.places)
    return replace(reading, id=tablet_of(photo), places=places, photos=(str(photo.absolute()),))


def join(fragments: Iterable[Fragment]) -> Fragment:
    """Readings of one tablet in the order of its sides. A later photo of a view replaces an earlier."""
    by_view = {view_of(Path(view.photos[0])): view for fragment in fragments for view in _views(fragment)}
    order = sorted(by_view, key=lambda view: (ORDER.index(view) if view in ORDER else len(ORDER), view))
    whole, *others = map(by_view.__getitem__, order)
    for view in others:
        moved = (replace(b, line=b.line + len(whole.places), photo=len(whole.photos)) for b in view.boxes)
        whole = replace(
            whole,
            signs=f"{whole.signs}\n{view.signs}",
            lattice=whole.lattice + view.lattice,
            labels=whole.labels + view.labels,
            places=whole.places + view.places,
            photos=whole.photos + view.photos,
            boxes=(*whole.boxes, *moved),
        )
    return whole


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
                boxes=tuple(replace(box, line=box.line - first, photo=0) for box in boxes),
            )
