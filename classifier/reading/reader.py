"""From a photo to a fragment: find the signs, classify them, and set them in lines."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from classifier.detector.detect import Detector, Floats, Found
from classifier.images import Box
from classifier.reading.beam_search import Candidate, Language, Slot, best_reading, positions
from classifier.reading.layout import arrange, missed_signs
from classifier.signs.model import Classifier
from indexer.core.errors import InputError
from indexer.text.documents import Fragment, Guess, SignBox

TOP = 5
LEAST = 0.005
"""A candidate below this probability stays out of the lattice."""
MAX_BOXES = 10_000


class Reader:
    """The two models. A folder that holds only one of them is made up with gabari's own."""

    def __init__(self, model: Path | None = None, language: Language | None = None) -> None:
        own = [name for name in ("classifier", "detector") if model and any(model.glob(f"{name}.*"))]
        self.classifier = Classifier.load(None if own == ["detector"] else model)
        self.detector = Detector.load(model if "detector" in own else None)
        self.language = language
        signs = self.classifier.settings.signs
        self.spellings = {sign.token: sign.spelling or (sign.token,) for sign in signs}
        self.names = {sign.token: sign.name for sign in signs}

    @property
    def version(self) -> str:
        return f"{self.classifier.settings.fingerprint} {self.detector.fingerprint}"

    def guesses(self, probabilities: Floats) -> tuple[Guess, ...]:
        """The likeliest whole signs of one box."""
        best = np.argsort(-probabilities)[:TOP]
        return tuple(Guess(self.classifier.signs[n], round(float(probabilities[n]), 4)) for n in best)

    def signs(self, photo: Image.Image) -> tuple[Found, Floats]:
        """A grey photo's boxes, each with the chance that it frames one sign, and their probabilities."""
        found = self.detector.find(photo)
        return found, self.classifier.probabilities(photo, found.boxes.tolist())

    def read(self, photo: Image.Image, id: str, drawn: Sequence[Box] | None = None) -> Fragment:
        """The reading of a grey photo, or of the boxes that a person drew on it. It may have no signs."""
        if drawn is None:
            return self.compose(photo, id, *self.signs(photo))
        if len(drawn) > MAX_BOXES:
            raise InputError(f"more than {MAX_BOXES:,} boxes on one photo", "Read one side at a time.")
        found = Found(np.array(drawn, np.float32).reshape(-1, 4), np.ones(len(drawn), np.float32))
        return self.compose(photo, id, found, self.classifier.probabilities(photo, drawn))

    def compose(self, photo: Image.Image, id: str, found: Found, probabilities: Floats) -> Fragment:
        lines: list[list[Slot]] = []
        boxes, places, labels = [], [], []
        for place, column in _columns(photo, found.boxes):
            for label, line in enumerate(column, 1):
                slots: list[Slot] = []
                for before, n in pairwise([line[0], *line]):
                    slots += [()] * missed_signs(photo, found.boxes[before], found.boxes[n])
                    guesses = self.guesses(probabilities[n])
                    likely = [g for g in guesses if g.p >= LEAST] or guesses[:1]
                    slots.append(
                        [Candidate(self.spellings[g.sign], g.p * float(found.scores[n])) for g in likely]
                    )
                    x, y, w, h = map(round, found.boxes[n].tolist())
                    boxes.append(SignBox((x, y, w, h), len(lines), guesses))
                lines.append(slots)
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


def _columns(photo: Image.Image, boxes: Floats) -> list[tuple[str, list[list[int]]]]:
    """A photo does not say which side is the obverse, so sides and columns are just counted."""
    return [
        (f"side {number}" + (f" col. {n}" if len(side) > 1 else ""), column)
        for number, side in enumerate(arrange(photo, boxes), 1)
        for n, column in enumerate(side, 1)
    ]
