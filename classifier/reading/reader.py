"""From a photo to a fragment: find the signs, classify them, and set them in lines."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image
from scipy.spatial import KDTree

from classifier.detector.detect import Detector, Writing
from classifier.detector.orientation import Orientation
from classifier.images import Box
from classifier.reading.beam_search import Candidate, Language, Slot, best_reading, positions
from classifier.reading.hand_copies import is_drawn, shaded
from classifier.reading.layout import missed_signs
from classifier.reading.remarks import expected_right
from classifier.reading.sides import arrange
from classifier.runtime import Floats
from classifier.signs.model import Classifier
from classifier.upright import Upright, centres
from indexer.core.errors import InputError
from indexer.core.files import PathName
from indexer.text.documents import ILLEGIBLE, Fragment, Guess, SignBox
from indexer.text.sign_table import SignTable
from indexer.text.usual_names import usual_name

TOP = 5
LEAST = 0.005
"""A candidate below this probability stays out of the lattice."""
MAX_BOXES = 10_000
BETTER = 1.5
"""By this factor a side must read better, turned another way, to be read so."""
SAME = 0.01
"""Two boxes show one sign if the chance that they are read alike is so high."""
LEGIBLE = 0.4
"""A flank adds to a line only if its first new sign is so likely to be right."""


@lru_cache(2)
def _models(
    folder: Path | None, files: tuple[tuple[str, int], ...]
) -> tuple[Classifier, Orientation, Detector]:
    """`files` has the names and dates of the folder's models, so that new ones are noticed."""
    own = {name for name, _ in files} & {"classifier", "detector"}
    classifier, orientation = Classifier.load(None if own == {"detector"} else folder), Orientation()
    return classifier, orientation, Detector.load(folder) if "detector" in own else orientation.detector


class Reader:
    """The models. A folder that holds only a classifier or only a detector is made up with gabari's own."""

    def __init__(
        self, model: PathName | None = None, language: Language | None = None, table: SignTable | None = None
    ) -> None:
        folder = Path(model).absolute() if model else None
        files = sorted((file.stem, file.stat().st_mtime_ns) for file in folder.glob("*.*")) if folder else ()
        self.classifier, self.orientation, self.detector = _models(folder, tuple(files))
        self.language = language
        self.table = table
        self.spellings = {
            sign.token: sign.spelling or (sign.token,) for sign in self.classifier.settings.signs
        }

    @property
    def version(self) -> str:
        settings = self.classifier.settings
        return f"{settings.fingerprint} {settings.temperature} {self.detector.fingerprint}"

    @cached_property
    def names(self) -> dict[str, str]:
        """Of the signs that the classifier knows, by token."""
        return {sign.token: sign.usual_name for sign in self.classifier.settings.signs}

    def name(self, token: str) -> str:
        return self.names.get(token) or usual_name(token, self.table)

    def spelling(self, token: str) -> tuple[str, ...]:
        return self.spellings.get(token) or tuple(self.table.spell(token) if self.table else [token])

    def guesses(self, probabilities: Floats) -> tuple[Guess, ...]:
        """The likeliest whole signs of one box."""
        best = np.argsort(-probabilities)[:TOP]
        return tuple(Guess(self.classifier.signs[n], round(float(probabilities[n]), 4)) for n in best)

    def read(
        self,
        photo: Image.Image,
        id: str,
        drawn: Mapping[Box, int] | None = None,
        *,
        turn: int | None = None,
        reverse: bool = False,
    ) -> Fragment:
        """The reading of a grey photo, or of the boxes that a person drew on it. It may have no signs.

        `turn` says how all the writing lies, in degrees clockwise. Else that is found out, or `drawn` has it.
        """
        if drawn is None:
            return self.compose(photo, id, self.find(photo, turn), reverse=reverse)
        boxes = [
            SignBox(whole_pixels(box), 0, (), turn=(own if turn is None else turn) % 360)
            for box, own in drawn.items()
        ]
        return self.compose(photo, id, self.classify(photo, boxes), reverse=reverse)

    def find(self, photo: Image.Image, turn: int | None = None) -> list[SignBox]:
        """A grey photo's signs, classified, in no order."""
        own = self.detector is not self.orientation.detector
        ways = self.orientation.turns(photo) if turn is None else []
        if not ways:
            # A user's detector may see writing where gabari's sees none.
            return self._signs(Upright(photo, (turn or 0) % 360), None) if own or turn is not None else []
        first, *others = ways
        signs = self._signs(Upright(photo, first.turn), None if own or first.turn else first.writing)
        # The classifier has the last word: another way must read clearly better.
        for other in others:
            side = KDTree(other.side)

            def is_on(sign: SignBox, side: KDTree = side, reach: float = other.writing.cell) -> bool:
                return bool(side.query(centres(_array([sign])))[0] < reach)

            rivals = list(filter(is_on, self._signs(Upright(photo, other.turn), other.writing)))
            if expected_right(rivals) > BETTER * (expected_right(filter(is_on, signs)) + 1):
                signs = [*filterfalse(is_on, signs), *rivals]
        return signs

    def _signs(self, view: Upright, writing: Writing | None) -> list[SignBox]:
        boxes, scores = self.detector.find(
            view.picture, writing and writing._replace(points=view.points(writing.points))
        )
        probabilities = self._probabilities(view.picture, boxes)
        return [
            SignBox(whole_pixels(box), 0, self.guesses(row), turn=view.turn, score=round(score, 3))
            for box, row, score in zip(
                view.on_photo(boxes).tolist(), probabilities, scores.tolist(), strict=True
            )
        ]

    def _probabilities(self, picture: Image.Image, boxes: Floats) -> Floats:
        """A hand copy is also tried shaded, and the surer reading is kept."""
        plain = self.classifier.probabilities(picture, boxes.tolist())
        if not is_drawn(picture, boxes):
            return plain
        other = self.classifier.probabilities(shaded(picture, float(np.median(boxes[:, 3]))), boxes.tolist())
        return max(plain, other, key=lambda rows: rows.max(1).sum())

    def classify(self, photo: Image.Image, boxes: Sequence[SignBox]) -> list[SignBox]:
        """The boxes, with signs for those that have none."""
        if len(boxes) > MAX_BOXES:
            raise InputError(f"more than {MAX_BOXES:,} boxes on one photo", "Read one side at a time.")
        named = [box for box in boxes if box.signs]
        for turn in sorted({box.turn for box in boxes if not box.signs}):
            view, own = Upright(photo, turn), [box for box in boxes if not box.signs and box.turn == turn]
            rows = self._probabilities(view.picture, view.boxes(_array(own)))
            named += [replace(box, signs=self.guesses(row)) for box, row in zip(own, rows, strict=True)]
        return named

    def compose(
        self, photo: Image.Image, id: str, signs: Sequence[SignBox], *, reverse: bool = False
    ) -> Fragment:
        """Set classified boxes in lines. A photo does not name its sides, so they are just counted."""
        signs = sorted(signs, key=lambda sign: sign.box)
        on_photo, turns = _array(signs), np.array([sign.turn for sign in signs], np.intp)
        views = {turn: Upright(photo, turn) for turn in set(turns.tolist())}
        lines: list[list[Slot]] = []
        boxes, places, labels = [], [], []
        for number, side in enumerate(arrange(photo, on_photo, turns, reverse=reverse), 1):
            view = views[side.turn]
            upright = view.boxes(on_photo)
            for count, column in enumerate(side.columns, 1):
                for label, line in enumerate(column, 1):
                    end = side.ends.get(line[-1], [])
                    repeated = end[: _overlap([signs[n] for n in line], [signs[n] for n in end])]
                    slots: list[Slot] = []
                    for part in (line, end[len(repeated) :]):
                        for before, n in zip(part[:1] + part, part, strict=False):
                            slots += [()] * missed_signs(view.picture, upright[before], upright[n])
                            slots.append(self._slot(signs[n]))
                    boxes += [replace(signs[n], line=len(lines), repeat=n in repeated) for n in line + end]
                    lines.append(slots)
                    places.append(f"side {number}" + (f" col. {count}" if len(side.columns) > 1 else ""))
                    labels.append(str(label))
        return Fragment(
            id=id,
            signs="\n".join(map(" ".join, best_reading(lines, self.language))),
            lattice=tuple(position for line in lines for slot in line for position in positions(slot)),
            labels=tuple(labels),
            places=tuple(places),
            boxes=tuple(boxes),
            machine_read=True,
        )

    def _slot(self, box: SignBox) -> Slot:
        if box.signs[0].sign == ILLEGIBLE:
            return ()
        likely = [guess for guess in box.signs if guess.p >= LEAST] or [Guess(box.signs[0].sign, LEAST)]
        return [Candidate(self.spelling(guess.sign), guess.p * box.score) for guess in likely]


def whole_pixels(box: Sequence[float]) -> tuple[int, int, int, int]:
    x, y, w, h = map(round, box)
    return x, y, max(w, 1), max(h, 1)


def _array(boxes: Sequence[SignBox]) -> Floats:
    return np.array([box.box for box in boxes], np.float32).reshape(-1, 4)


def _overlap(line: Sequence[SignBox], end: Sequence[SignBox]) -> int:
    """How many of the flank's first signs are the line's last ones again. All, if the rest is illegible."""

    def alike(a: SignBox, b: SignBox) -> float:
        return sum(one.p * other.p for one in a.signs for other in b.signs if one.sign == other.sign)

    def merit(count: int) -> float:
        return sum(map(alike, reversed(line), reversed(end[:count]))) if count else SAME

    count = max(range(len(end) + 1), key=merit)
    return count if expected_right(end[count : count + 1]) > LEGIBLE else len(end)
