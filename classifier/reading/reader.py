"""From a photo to a fragment: find the signs, classify them, and set them in lines."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse, pairwise
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageFilter
from scipy import ndimage
from scipy.spatial import KDTree

from classifier.boxes import centres
from classifier.detector.detect import Detector, WrittenArea
from classifier.detector.orientation import Orientation, TurnHypothesis
from classifier.images import Box
from classifier.reading.beam_search import Language, Slot, SpelledGuess, best_reading, positions
from classifier.reading.layout import BoxLine, missed_signs
from classifier.reading.remarks import expected_right
from classifier.reading.sides import arrange
from classifier.runtime import Floats
from classifier.signs.model import Classifier
from classifier.upright import Upright
from indexer.core.errors import InputError
from indexer.core.files import PathName
from indexer.text.documents import ILLEGIBLE, Fragment, Guess, SignBox
from indexer.text.sign_table import SignTable
from indexer.text.usual_names import usual_name

TOP = 5
LEAST_P = 0.005
"""A candidate below this probability stays out of the lattice."""
MAX_BOXES = 10_000
BETTER = 1.5
"""By this factor a side must read better, turned another way, to be read so."""
SAME_SIGN = 0.01
"""Two boxes show one sign if the chance that they are read alike is so high."""
LEGIBLE = 0.4
"""A flank adds to a line only if its first new sign is so likely to be right."""


PAPER = 190
"""A drawing's signs are mostly lighter than this; clay is seldom so pale."""
HEAD = 0.05
"""The largest area of a wedge's hollow head, in square sign heights."""


@lru_cache(2)
def _models(
    folder: Path | None, files: tuple[tuple[str, int], ...]
) -> tuple[Classifier, Orientation, Detector]:
    """Load the models. `files` has the names and dates of the folder's, so that new ones are noticed."""
    present = {name for name, _ in files}
    only_detector = "detector" in present and "classifier" not in present
    classifier = Classifier.load(None if only_detector else folder)
    orientation = Orientation()
    detector = Detector.load(folder) if "detector" in present else orientation.detector
    return classifier, orientation, detector


class Reader:
    """Reads photos. Gabari's own classifier or detector stands in for one that the folder `model` lacks."""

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
        """The names of the signs that the classifier knows, by token."""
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
        users_detector = self.detector is not self.orientation.detector
        if turn is not None:
            return self._signs(Upright(photo, turn % 360), None)
        hypotheses = self.orientation.turns(photo)
        if not hypotheses:
            # A user's detector may see writing where gabari's sees none.
            return self._signs(Upright(photo, 0), None) if users_detector else []
        first, *others = hypotheses
        surveyed = first.writing if first.turn == 0 and not users_detector else None
        signs = self._signs(Upright(photo, first.turn), surveyed)
        for other in others:
            signs = self._reread_if_better(photo, signs, other)
        return signs

    def _reread_if_better(
        self, photo: Image.Image, signs: list[SignBox], other: TurnHypothesis
    ) -> list[SignBox]:
        """Read a side turned another way, and take that reading if the classifier clearly prefers it."""
        side = KDTree(other.side)

        def is_on_side(sign: SignBox) -> bool:
            distance, _ = side.query(centres(_array([sign])))
            return bool(distance < other.writing.cell)

        old = filter(is_on_side, signs)
        new = list(filter(is_on_side, self._signs(Upright(photo, other.turn), other.writing)))
        if expected_right(new) > BETTER * (expected_right(old) + 1):
            return [*filterfalse(is_on_side, signs), *new]
        return signs

    def _signs(self, view: Upright, writing: WrittenArea | None) -> list[SignBox]:
        """Detect and classify the signs that are upright in this view."""
        if writing is not None:
            writing = writing._replace(points=view.points(writing.points))
        boxes, scores = self.detector.find(view.picture, writing)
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
        if not _is_hand_copy(picture, boxes):
            return plain
        other = self.classifier.probabilities(_shaded(picture, float(np.median(boxes[:, 3]))), boxes.tolist())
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
                place = f"side {number} col. {count}" if len(side.columns) > 1 else f"side {number}"
                for label, line in enumerate(column, 1):
                    flank = side.ends.get(line[-1], [])
                    repeats = _repeated_signs([signs[n] for n in line], [signs[n] for n in flank])
                    for n in line + flank:
                        boxes.append(replace(signs[n], line=len(lines), repeat=n in flank[:repeats]))
                    on_face = self._slots(view.picture, signs, upright, line)
                    on_flank = self._slots(view.picture, signs, upright, flank[repeats:])
                    lines.append(on_face + on_flank)
                    places.append(place)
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

    def _slots(
        self, picture: Image.Image, signs: Sequence[SignBox], upright: Floats, line: BoxLine
    ) -> list[Slot]:
        """A slot for each of the line's boxes, and an empty one for each sign that was missed between two."""
        slots = [self._slot(signs[line[0]])] if line else []
        for before, after in pairwise(line):
            missed = missed_signs(picture, upright[before], upright[after])
            slots += [() for _ in range(missed)]
            slots.append(self._slot(signs[after]))
        return slots

    def _slot(self, box: SignBox) -> Slot:
        if box.signs[0].sign == ILLEGIBLE:
            return ()
        likely = [guess for guess in box.signs if guess.p >= LEAST_P] or [Guess(box.signs[0].sign, LEAST_P)]
        return [SpelledGuess(self.spelling(guess.sign), guess.p * box.score) for guess in likely]


def _is_hand_copy(picture: Image.Image, boxes: Floats) -> bool:
    signs = [picture.crop((x, y, x + w, y + h)) for x, y, w, h in boxes[:20].tolist()]
    return bool(signs) and bool(np.median([np.median(np.asarray(sign)) for sign in signs]) > PAPER)


def _shaded(picture: Image.Image, height: float) -> Image.Image:
    """Make a hand copy look more like a photo: fill in the wedges' heads, and soften the strokes."""
    grey = np.array(picture)
    hollows = ndimage.label(grey > 127)[0]
    small = np.bincount(hollows.ravel()) < HEAD * height**2
    small[0] = False
    grey[small[hollows]] = grey.min()
    return Image.fromarray(grey).filter(ImageFilter.GaussianBlur(height / 50))


def whole_pixels(box: Sequence[float]) -> tuple[int, int, int, int]:
    x, y, w, h = map(round, box)
    return x, y, max(w, 1), max(h, 1)


def _array(boxes: Sequence[SignBox]) -> Floats:
    return np.array([box.box for box in boxes], np.float32).reshape(-1, 4)


def _repeated_signs(line: Sequence[SignBox], end: Sequence[SignBox]) -> int:
    """How many of the flank's first signs are the line's last ones again. All, if the rest is illegible."""

    def alike(a: SignBox, b: SignBox) -> float:
        return sum(one.p * other.p for one in a.signs for other in b.signs if one.sign == other.sign)

    def agreement(count: int) -> float:
        return sum(map(alike, reversed(line), reversed(end[:count]))) if count else SAME_SIGN

    count = max(range(len(end) + 1), key=agreement)
    return count if expected_right(end[count : count + 1]) > LEGIBLE else len(end)
