"""A reading in a scholar's hands: set in lines again from her corrections, and written as ATF or as boxes."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from classifier.data.datasets import token_of
from classifier.images import Box, digest_of, open_photo
from classifier.reading import tablet_sides
from classifier.reading.overlay import with_doubt
from classifier.reading.reader import Reader, whole_pixels
from indexer.core.errors import InputError
from indexer.core.hints import Hint, joined
from indexer.formats.atf.document import MACHINE_READ
from indexer.store.photographed import is_by_hand
from indexer.text.documents import ILLEGIBLE, Fragment, Guess, SignBox

SURFACES = {"obv": "obverse", "front": "obverse", "rev": "reverse", "back": "reverse"}
NEEDS_SIGN_TABLE = Hint("Readings need the sign table.", terminal="Readings need `gabari fetch`.")


class WholeSign(NamedTuple):
    """A sign as it was read. The language model may have preferred it to its box's first."""

    sign: str
    name: str
    p: float
    box: int | None
    """Its index in the reading's boxes; none for a missed sign."""


@dataclass(frozen=True, slots=True)
class Correcting:
    reader: Reader
    reading: Fragment
    views: tuple[str, ...] = ()
    """What each photo shows, such as "obv". By default its name says so."""

    def name(self, token: str) -> str:
        """A sign's usual name."""
        return "x" if token == ILLEGIBLE else self.reader.name(token)

    def lines(self) -> list[list[WholeSign]]:
        lines = self.reading.signs.split("\n") if self.reading.signs else []
        return [list(self._whole_signs(number, line.split())) for number, line in enumerate(lines)]

    def _whole_signs(self, line: int, parts: list[str]) -> Iterator[WholeSign]:
        spelling = self.reader.spelling
        for index, box in enumerate(self.reading.boxes):
            if box.line == line and not box.repeat:
                while parts[:1] == [ILLEGIBLE] and box.signs[0].sign != ILLEGIBLE:
                    yield WholeSign(parts.pop(0), "x", 0, None)
                length = len(spelling(box.signs[0].sign))
                read, parts = tuple(parts[:length]), parts[length:]
                guess = next((guess for guess in box.signs if spelling(guess.sign) == read), box.signs[0])
                yield WholeSign(guess.sign, self.name(guess.sign), guess.p, index)

    def with_boxes(self, boxes: Sequence[SignBox]) -> "Correcting":
        """The reading of these boxes on the same photos. Their lines are found anew.

        A box without signs is classified, and lies turned as the nearest old one does. One with a single sign
        of probability 1 is certain; that sign may be given by its name, a reading or its token.
        """
        reader, reading = self.reader, self.reading
        if any(not 0 <= box.photo < len(reading.photos) for box in boxes):
            raise InputError("a box lies on a photo that this reading lacks", "Count its photos from 0.")
        sides = []
        for number, path in enumerate(map(Path, reading.photos)):
            photo, digest = open_photo(path), digest_of(path)
            known = reading.photo_digests[number] if number < len(reading.photo_digests) else ""
            if known and known != digest:
                raise InputError(f"{path}: the photo has changed since it was read", "Read it again.")
            old = {box.box: box.turn for box in reading.boxes if box.photo == number}
            own = [self._completed(box, old) for box in boxes if box.photo == number]
            for box in own:
                Box(*box.box).check(photo.size, path.name)
            named = reader.classify(photo, own)
            view = self.views[number] if self.views else tablet_sides.view_of(path)
            side = reader.compose(photo, "", named, reverse=view in tablet_sides.REVERSE)
            sides.append(tablet_sides.as_view(replace(side, photo_digests=(digest,)), path, view))
        return Correcting(reader, tablet_sides.concatenate(reading, sides), self.views)

    def _completed(self, box: SignBox, turns: dict[tuple[int, int, int, int], int]) -> SignBox:
        """Give a new box its neighbour's turn, and a typed sign its token. `turns` has the old boxes'."""
        box = replace(box, box=whole_pixels(box.box), turn=box.turn % 360)
        if turns and box.box not in turns:
            nearest = min(turns, key=lambda old: abs(old[0] - box.box[0]) + abs(old[1] - box.box[1]))
            box = replace(box, turn=box.turn or turns[nearest], score=1.0)
        if is_by_hand(box):
            return replace(box, signs=(Guess(self._token(box.signs[0].sign.strip()), 1.0),), score=1.0)
        return box

    def _token(self, label: str) -> str:
        names, table = self.reader.names, self.reader.table
        if label in names:
            return label
        tokens = {one.casefold(): token for token, name in names.items() for one in (name, *name.split("/"))}
        tokens["x"] = ILLEGIBLE
        if label.casefold() in tokens:
            return tokens[label.casefold()]
        if table and (token := token_of(table, label)):
            return token
        hint = "Write a sign's name (AN), a reading (dingir) or its ABZ number; x if it is illegible."
        raise InputError(f'unknown sign "{label}"', hint if table else joined(hint, NEEDS_SIGN_TABLE))

    def atf(self) -> str:
        """The reading as ATF, sign by sign under the signs' names. `?` marks one that the machine doubts."""
        reading = self.reading
        rows, place = [f"&{reading.id}", MACHINE_READ, "@tablet"], ("", "")
        for signs, where, label in zip(self.lines(), reading.places, reading.labels, strict=True):
            side, _, column = where.partition(" col. ")
            if side != place[0]:
                face = re.fullmatch(r"(obv|front|rev|back)\w* side 1", side)
                rows.append(f"@{SURFACES[face[1]]}" if face else f"@surface {side}")
            if column and (side, column) != place:
                rows.append(f"@column {column}")
            place = side, column
            rows.append(f"{label}. {' '.join(map(self._in_atf, signs))}")
        return "\n".join(rows) + "\n"

    def _in_atf(self, one: WholeSign) -> str:
        """The usual name if that is read back as the same sign, or else the sign table's."""
        if one.sign == ILLEGIBLE:
            return "x"
        table, name = self.reader.table, one.name.split("/")[0]
        if table and token_of(table, name) != one.sign:
            name = table.name(one.sign)
        return with_doubt(name, one.p)

    def boxes_csv(self) -> str:
        """A dataset, to be saved beside the photos. Only certain boxes get a label, and not the guesses."""
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(["photo", *"xywh", "turn", "sign", "abz", "tablet"])
        for box in self.reading.boxes:
            token, photo = box.signs[0].sign, Path(self.reading.photos[box.photo]).name
            label = [self.name(token), token] if is_by_hand(box) else ["", ""]
            table.writerow([photo, *box.box, box.turn, *label, self.reading.id])
        return text.getvalue()
