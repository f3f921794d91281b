"""What the page can ask for: open a photo, name the sign in a box, read it all."""

import io
import secrets
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from PIL import Image

from classifier.images import Box, open_photo
from classifier.reading.reader import Reader
from gabari.workspace import Workspace
from indexer.core.errors import GabariError, InputError
from indexer.text.documents import Fragment, Guess

OPEN_PHOTOS = 4
"""Kept in memory, for several tabs. Nothing is written to disk."""
PREVIEW_SIDE = 6000
CHAPTERS = 5

Answer = dict[str, Any]


class Photo(NamedTuple):
    name: str
    grey: Image.Image
    preview: bytes
    """Upright and as a JPEG, since browsers show no TIFF."""


class PhotoApi:
    def __init__(self, workspace: Workspace, model: Path | None) -> None:
        self.workspace = workspace
        self.reader = Reader(model)
        self.photos: dict[str, Photo] = {}
        # One large picture or one reading at a time bounds the memory. A single box never waits for them.
        self.busy = Lock()
        self.reader.classifier.probabilities(Image.new("L", (8, 8)), [(0, 0, 8, 8)])  # the first box is slow

    def open(self, data: bytes, name: str) -> Answer:
        id, preview = secrets.token_hex(16), io.BytesIO()
        with self.busy:
            grey, colour = (open_photo(io.BytesIO(data), mode, name=name) for mode in ("L", "RGB"))
            colour.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE), Image.Resampling.BILINEAR)
            colour.save(preview, "JPEG", quality=90)
            kept = list(self.photos.items())[1 - OPEN_PHOTOS :]
            self.photos = dict(kept) | {id: Photo(name, grey, preview.getvalue())}
        return {"id": id, "width": grey.width, "height": grey.height}

    def _photo(self, id: str) -> Photo:
        if photo := self.photos.get(id):
            return photo
        raise InputError("this photo is no longer open", "Open it again.")

    def preview(self, id: str) -> bytes:
        return self._photo(id).preview

    def classify(self, id: str, corners: str) -> Answer:
        box = Box.parse(corners)
        (probabilities,) = self.reader.classifier.probabilities(self._photo(id).grey, [box])
        return self._box(box, self.reader.guesses(probabilities))

    def _box(self, box: tuple[float, ...], guesses: tuple[Guess, ...]) -> Answer:
        return {
            "box": box,
            "signs": [{"sign": g.sign, "name": self.reader.names[g.sign], "p": g.p} for g in guesses],
        }

    def read(self, id: str) -> Answer:
        photo = self._photo(id)
        with self.busy:
            reading = self.reader.read(photo.grey, Path(photo.name).stem)
            chapters = self._chapters(reading) if reading.boxes else {"chapters": [], "note": ""}
        lines = [
            {
                "place": reading.places[n],
                "label": reading.labels[n],
                "boxes": [self._box(b.box, b.signs) for b in boxes],
            }
            for n, boxes in groupby(reading.boxes, lambda box: box.line)
        ]
        return {"lines": lines, **chapters}

    def _chapters(self, reading: Fragment) -> Answer:
        try:
            queue, titles = self.workspace.identify(reading, top=CHAPTERS), self.workspace.titles()
        except GabariError as error:
            return {"chapters": [], "note": f"{error.message}. {error.hint}"}
        chapters = [
            {
                "chapter": hit.chapter,
                "name": titles[hit.chapter],
                "score": hit.score,
                "confidence": hit.confidence,
            }
            for hit in queue
        ]
        note = " ".join(queue.notes)
        if not note and all(hit.confidence == "weak" for hit in queue):
            note = "No chapter matches better than by chance."
        return {"chapters": chapters, "note": note}
