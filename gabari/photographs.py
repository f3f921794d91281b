"""The tablets whose photos a workspace keeps: taking photos in, reading, correcting and keeping them.

A tablet is one thing however its photos came. Once it is kept as a fragment, that fragment follows each
correction. A change names the revision that it was made on, and is refused if the tablet has changed since.
"""

import hashlib
import io
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from classifier.images import open_photo
from classifier.reading import tablet_sides
from classifier.reading.remarks import remarks
from gabari.storage import Storage
from indexer.core.errors import InputError, OutOfDate, Problem, UnknownName
from indexer.core.progress import Progress, silent
from indexer.formats.checks import checked
from indexer.store import uploads
from indexer.store.database import Database
from indexer.store.photographed import PhotographedTablet, Spot, tablet_of
from indexer.text import names
from indexer.text.documents import Fragment, SignBox

# The models need an extra, without which the workbench still has to start.
if TYPE_CHECKING:
    from classifier.reading.correcting import Correcting
    from classifier.reading.ingest import Added
    from classifier.reading.reader import Reader

VIEWS = ("obv", "rev", "bottom", "top", "left", "right")
_SYNONYMS = dict.fromkeys(("obverse", "front", "vs", "recto"), "obv") | dict.fromkeys(
    ("reverse", "back", "rs", "verso"), "rev"
)
_SIDE_AFTER_NUMBER = re.compile(r"(.*[0-9][a-z]?)[ _-]?(vs|rs|recto|verso|obv|rev)\.?", re.IGNORECASE)
SAME_SIGN = 0.5
"""Two boxes frame one sign if they share this much of the smaller."""


class Photo(NamedTuple):
    """A file's own name, without a folder, and its content."""

    name: str
    data: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def tablet_and_view(name: str) -> tuple[str, str]:
    """What a file's name says: `K.1_rev.jpg` and `K.1Rs.jpg` are the "rev" of "K.1"."""
    tablet, view = tablet_sides.tablet_of(Path(name)), tablet_sides.view_of(Path(name))
    if not view and (found := _SIDE_AFTER_NUMBER.fullmatch(tablet)):
        tablet, view = found[1], found[2].lower()
    return tablet, _SYNONYMS.get(view, view)


def by_tablet(photos: Iterable[Photo]) -> dict[str, list[Photo]]:
    """The photos by the tablet that their names give."""
    tablets: dict[str, list[Photo]] = {}
    for photo in photos:
        tablets.setdefault(tablet_and_view(photo.name)[0], []).append(photo)
    return tablets


def views_of(tablet: PhotographedTablet) -> tuple[str, ...]:
    return tablet.views or tuple(tablet_and_view(Path(photo).name)[1] for photo in tablet.reading.photos)


class Photographs:
    """`Workspace.photographs` gives one."""

    def __init__(self, storage: Storage, reader: "Callable[[], Reader]") -> None:
        self._storage, self._reader = storage, reader

    @property
    def _record(self) -> Database:
        return self._storage.created()

    def tablets(self) -> list[PhotographedTablet]:
        """The last that was worked on comes first."""
        tablets = self._record.tablets() if self._storage.exists() else []
        return sorted(tablets, key=lambda tablet: tablet.changed, reverse=True)

    def tablet(self, id: str) -> PhotographedTablet:
        for tablet in self._record.tablets(id) if self._storage.exists() else []:
            return tablet
        raise UnknownName("there is no such photo in this workspace", "Drop it on the workbench again.")

    def kept(self, tablet: PhotographedTablet) -> Fragment | None:
        """The fragment that the tablet is kept as."""
        stored = self._machine_reading(tablet.reading.id)
        return stored if stored and set(stored.photos) == set(tablet.reading.photos) else None

    def _machine_reading(self, id: str) -> Fragment | None:
        if not self._storage.exists():
            return None
        return next(self._record.fragments([id], source="user", machine_read=True), None)

    def of_fragment(self, id: str) -> PhotographedTablet | None:
        """The tablet that is kept as this fragment."""
        if self._machine_reading(id) is None:
            return None
        return next((one for one in self.tablets() if one.reading.id == id and self.kept(one)), None)

    def correcting(self, tablet: PhotographedTablet) -> "Correcting":
        """Its reading, to look at sign by sign, or to write as ATF or as boxes."""
        from classifier.reading.correcting import Correcting

        return Correcting(self._reader(), tablet.reading, views_of(tablet))

    # Taking photos in

    def receive(self, photos: Sequence[Photo], *, into: str | None = None) -> PhotographedTablet:
        """Take in photos of one tablet. They join the tablet that has one of them, or that their names mean.

        A photo that is here already changes nothing. New ones wait for `read`.
        """
        self._reader()  # fails now, before anything is stored, if photos cannot be read here
        for photo in photos:
            open_photo(io.BytesIO(photo.data), name=photo.name)
        photos = sorted({one.digest: one for one in photos}.values(), key=lambda one: names.loose(one.name))
        while True:
            tablet = self.tablet(into) if into else self._tablet_for(photos)
            new = [photo for photo in photos if photo.digest not in tablet.reading.photo_digests]
            if not new:
                return self._save(tablet, tablet) if not self._record.tablets(tablet.id) else tablet
            larger = self._with_photos(tablet, new)
            if (stored := self.kept(larger)) and not self.kept(tablet):
                # These photos were discarded once, and their fragment still has the corrections.
                larger = tablet_of(tablet.id, stored)
            with suppress(OutOfDate):
                return self._save(tablet, larger)

    def _tablet_for(self, photos: Sequence[Photo]) -> PhotographedTablet:
        tablets, digests = self.tablets(), {photo.digest for photo in photos}
        for tablet in tablets:
            if digests.intersection(tablet.reading.photo_digests):
                return tablet
        name = tablet_and_view(photos[0].name)[0]
        views = {tablet_and_view(photo.name)[1] for photo in photos}
        if (added := self._machine_reading(name)) and not self.of_fragment(name):
            tablets += self._from_files(added)
        for tablet in tablets:
            called = [tablet.reading.id, *(tablet_and_view(Path(p).name)[0] for p in tablet.reading.photos)]
            # A camera gives the same name to many photos, so a name counts only if it says which side.
            is_further_side = "" not in views and views.isdisjoint(views_of(tablet))
            is_same = digests.intersection(tablet.reading.photo_digests)
            if is_same or (is_further_side and names.loose(name) in map(names.loose, called)):
                return tablet
        return PhotographedTablet(id=secrets.token_hex(8), reading=Fragment(id=name, signs=""))

    @staticmethod
    def _from_files(fragment: Fragment) -> list[PhotographedTablet]:
        """A tablet for a fragment that was read from photos elsewhere, if they are still there."""
        if fragment.photos and all(Path(photo).is_file() for photo in fragment.photos):
            return [tablet_of(secrets.token_hex(8), fragment)]
        return []

    def open_fragment(self, id: str) -> PhotographedTablet:
        """The tablet of a machine-read fragment. One that was read from files elsewhere gets one now."""
        if tablet := self.of_fragment(id):
            return tablet
        fragment = self._machine_reading(id)
        for tablet in self._from_files(fragment) if fragment else []:
            return self._save(tablet, tablet)
        raise UnknownName(f"the photos of {id} are not at hand", "Drop them on the workbench.")

    def _with_photos(self, tablet: PhotographedTablet, new: Sequence[Photo]) -> PhotographedTablet:
        reading = tablet.reading
        views = _distinct([*views_of(tablet), *(tablet_and_view(photo.name)[1] for photo in new)])
        paths = [Path(photo) for photo in reading.photos]
        for photo, view in zip(new, views[len(paths) :], strict=True):
            # The table of boxes knows a photo by its name alone.
            is_taken = photo.name in (path.name for path in paths)
            name = f"{Path(photo.name).stem} {view}{Path(photo.name).suffix}" if is_taken else photo.name
            paths.append(uploads.stored(self._record.folder, name, photo.data))
        digests = tuple(photo.digest for photo in new)
        known = reading.photo_digests or ("",) * len(reading.photos)
        reading = replace(reading, photos=tuple(map(str, paths)), photo_digests=known + digests)
        return self._arranged(replace(tablet, reading=reading, unread=tablet.unread + digests), views)

    def arrange(self, id: str, revision: int, views: Sequence[str]) -> PhotographedTablet:
        """Say anew which side each photo shows."""
        tablet = self._at(id, revision)
        allowed = {*VIEWS, *views_of(tablet), ""}
        if len(views) != len(tablet.reading.photos) or len(allowed.intersection(views)) != len(views):
            raise InputError("each photo needs a side of its own", f"Choose among {', '.join(VIEWS)}.")
        return self._save(tablet, self._arranged(tablet, views))

    def _arranged(self, tablet: PhotographedTablet, views: Sequence[str]) -> PhotographedTablet:
        """The tablet with these views, and its photos in the order in which a tablet is read."""
        order = sorted(range(len(views)), key=lambda number: tablet_sides.rank(views[number]))
        old = tablet.reading
        reading = replace(
            old,
            photos=tuple(old.photos[number] for number in order),
            photo_digests=tuple(old.photo_digests[number] for number in order if old.photo_digests),
            boxes=tuple(replace(box, photo=order.index(box.photo)) for box in old.boxes),
        )
        corrected = tuple(Spot(order.index(spot.photo), spot.box) for spot in tablet.corrected)
        tablet = replace(tablet, reading=reading, views=tuple(views[n] for n in order), corrected=corrected)
        return self._with_boxes(tablet, reading.boxes) if reading.boxes else tablet

    # Reading and correcting

    def read(self, id: str, *, again: bool = False, progress: Progress = silent) -> PhotographedTablet:
        """Have the new photos read, or all of them `again`. What a person has corrected stays as it is."""
        tablet = self.tablet(id)
        reading, found = tablet.reading, dict[str, Sequence[SignBox]]()
        problems = [] if again else list(tablet.problems)
        for done, (photo, view) in enumerate(zip(reading.photos, views_of(tablet), strict=True)):
            if again or set(reading.photo_digests[done : done + 1]).intersection(tablet.unread):
                progress("Reading photos", done, len(reading.photos))
                seen = self._reader().read(open_photo(Path(photo)), reading.id, reverse=view == "rev")
                found[Path(photo).name] = seen.boxes
                problems += remarks(seen, Path(Path(photo).name), drawn=False)
        progress("Reading photos", len(reading.photos), len(reading.photos))
        while found:
            # The tablet may have been corrected meanwhile, and may be again before this is saved.
            tablet = self.tablet(id)
            with suppress(OutOfDate):
                return self._save(tablet, replace(self._with_found(tablet, found), problems=tuple(problems)))
        return tablet

    def _with_found(
        self, tablet: PhotographedTablet, found: dict[str, Sequence[SignBox]]
    ) -> PhotographedTablet:
        reading, boxes, unread = tablet.reading, list[SignBox](), set(tablet.unread)
        for number, photo in enumerate(reading.photos):
            own = [box for box in reading.boxes if box.photo == number]
            if (fresh := found.get(Path(photo).name)) is None:
                boxes += own
                continue
            corrected = [spot.box for spot in tablet.corrected if spot.photo == number]
            boxes += [box for box in own if box.box in corrected]
            for box in fresh:
                if not any(_frame_one_sign(box.box, spot) for spot in corrected):
                    boxes.append(replace(box, photo=number))
            unread.difference_update(reading.photo_digests[number : number + 1])
        # The new boxes are put in first, so that they keep the turn and the score that were found for them.
        tablet = replace(tablet, reading=replace(reading, boxes=tuple(boxes)), unread=tuple(sorted(unread)))
        return self._with_boxes(tablet, boxes)

    def correct(self, id: str, revision: int, old: SignBox | None, new: SignBox | None) -> PhotographedTablet:
        """Take a box away, add one, or put one in another's place. A box without signs is classified."""
        tablet = self._at(id, revision)
        spots = [Spot(box.photo, box.box) for box in (old, new) if box]
        boxes = [box for box in tablet.reading.boxes if Spot(box.photo, box.box) not in spots]
        changed = self._with_boxes(tablet, [*boxes, new] if new else boxes)
        corrected = tuple(dict.fromkeys([*tablet.corrected, *spots]))
        return self._save(tablet, replace(changed, corrected=corrected))

    def _with_boxes(self, tablet: PhotographedTablet, boxes: Sequence[SignBox]) -> PhotographedTablet:
        return replace(tablet, reading=self.correcting(tablet).with_boxes(boxes).reading)

    # Keeping and discarding

    def keep(self, id: str, name: str | None = None) -> PhotographedTablet:
        """Make the reading a fragment. If one of that name has a transliteration, searches go on using it."""
        with self._storage.writing():
            tablet = self.tablet(id)
            if (name := (name or tablet.reading.id).strip()) != tablet.reading.id and self.kept(tablet):
                raise OutOfDate(f"this photo is kept as {tablet.reading.id} already", "Rename that fragment.")
            ids = names.in_order(self._record.ids("fragment"))
            name = next((ids[place] for place in names.cited(name, ids)), name)
            if not tablet.reading.boxes:
                raise InputError("there is no sign to keep yet", "Wait for the reading, or draw some boxes.")
            named = replace(
                tablet, reading=replace(tablet.reading, id=checked(Fragment(id=name, signs="X")).id)
            )
            if self._machine_reading(name) and not self.kept(named):
                raise InputError(
                    f"there is a fragment {name} already, read from another photo",
                    "Add this photo to it as a further side, or keep it under another name.",
                )
            self._record.put([named.reading])
            return self._save(tablet, named)

    def add(self, photos: Sequence[Photo], *, progress: Progress = silent) -> "Added":
        """Read and keep the photos of several tablets, which their names tell apart."""
        from classifier.reading.ingest import Added

        done, batches = Added([], [], []), by_tablet(photos)
        for number, (name, own) in enumerate(batches.items()):
            progress("Reading photos", number, len(batches))
            try:
                tablet = self.receive(own)
                if self.kept(tablet) and not tablet.unread:
                    done.unchanged.append(tablet.reading.id)
                    continue
                tablet = self.read(tablet.id)
                done.problems.extend(tablet.problems)
                if tablet.reading.boxes:
                    done.added.append(self.keep(tablet.id).reading.id)
            except InputError as error:
                done.problems.append(Problem("error", name, None, error.message, error.hint))
        return done

    def discard(self, id: str, revision: int) -> None:
        """Delete the photos and their corrections. A fragment that was kept stays."""
        with self._record.transaction():
            tablet = self._at(id, revision)
            self._record.delete_tablet(id)
            in_use = {Path(photo).parent for other in self.tablets() for photo in other.reading.photos}
        for folder in {Path(photo).parent for photo in tablet.reading.photos} - in_use:
            if uploads.holds(self._record.folder, folder):
                shutil.rmtree(folder, ignore_errors=True)

    def _at(self, id: str, revision: int) -> PhotographedTablet:
        tablet = self.tablet(id)
        if tablet.revision != revision:
            raise OutOfDate(
                "the reading has changed since you saw it, so this was not applied",
                "Look at it as it is now, and do it again if it is still needed.",
            )
        return tablet

    def _save(self, old: PhotographedTablet, new: PhotographedTablet) -> PhotographedTablet:
        """Store the tablet's next revision, and its fragment if it is kept."""
        folder = self._record.folder
        photos = tuple(str(uploads.copied_in(folder, Path(photo))) for photo in new.reading.photos)
        new = replace(
            new,
            reading=replace(new.reading, photos=photos),
            revision=old.revision + 1,
            changed=datetime.now(UTC).isoformat(),
        )
        with self._storage.writing() if self.kept(old) else self._record.transaction():
            if old.revision or self._record.tablets(old.id):
                self._at(old.id, old.revision)
            if stored := self.kept(old):
                if not new.reading.boxes:
                    raise InputError(f"{stored.id} would have no sign left", "Remove that fragment first.")
                # Corrections have an undo of their own; a version for each would fill the record.
                self._record.put([new.reading], versioned=stored != old.reading)
            self._record.put_tablet(new)
        return new


def _distinct(views: Sequence[str]) -> list[str]:
    """The views, with the first free side for each that is unnamed or named twice."""
    if len(views) == 1:
        return list(views)
    free = [view for view in VIEWS if view not in views]
    distinct: list[str] = []
    for view in views:
        if view and view not in distinct:
            distinct.append(view)
        elif free:
            distinct.append(free.pop(0))
        else:
            raise InputError(f"a tablet has at most {len(VIEWS)} sides", "Add these as several tablets.")
    return distinct


def _frame_one_sign(one: tuple[int, int, int, int], other: tuple[int, int, int, int]) -> bool:
    (x, y, width, height), (other_x, other_y, other_width, other_height) = one, other
    shared_width = min(x + width, other_x + other_width) - max(x, other_x)
    shared_height = min(y + height, other_y + other_height) - max(y, other_y)
    smaller = min(width * height, other_width * other_height)
    return max(shared_width, 0) * max(shared_height, 0) >= SAME_SIGN * smaller
