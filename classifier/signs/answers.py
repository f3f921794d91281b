"""The likeliest signs for boxes on photos, or for ready crops."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from classifier.images import Box, as_problem, images_in, open_photo
from classifier.signs.model import Classifier
from indexer.core.errors import InputError, Problem
from indexer.core.files import Paths, as_paths
from indexer.core.hints import Hint
from indexer.core.progress import Progress, silent

LARGEST_CROP = 1500


class Candidate(NamedTuple):
    sign: str
    p: float
    name: str


class Answer(NamedTuple):
    file: Path
    box: Box
    signs: list[Candidate]
    no_sign: float = 0
    """The chance that the box holds no single sign: ground, bare clay, or several lines."""


class Answers(NamedTuple):
    answers: list[Answer]
    problems: list[Problem]


@cache
def _shipped() -> Classifier:
    return Classifier.load()


def classify(
    paths: Paths,
    boxes: Sequence[Sequence[float]] = (),
    *,
    classifier: Classifier | None = None,
    top: int = 5,
    progress: Progress = silent,
) -> Answers:
    """An answer for each box on each image, in order. Without boxes, each image is one sign."""
    classifier = classifier or _shipped()
    found = Answers([], [])
    files = list(images_in(as_paths(paths), found.problems))
    for done, file in enumerate(files, 1):
        try:
            image = open_photo(file, classifier.settings.recipe.frame.mode)
        except InputError as error:
            found.problems.append(as_problem(error, file))
            continue
        if not boxes and max(image.size) > LARGEST_CROP:
            hint = Hint(
                "For a whole tablet, give the boxes of its signs, or have the photo read.",
                terminal="For a whole tablet, mark a sign with --box X,Y,W,H, or use `gabari read`.",
            )
            found.problems.append(
                Problem("warning", str(file), None, "taken as one sign, though large", hint)
            )
        inside = []
        for box in [Box(*box) for box in boxes] or [Box(0, 0, *image.size)]:
            try:
                box.check(image.size, str(file))
                inside.append(box)
            except InputError as error:
                found.problems.append(as_problem(error, file))
        if inside:
            settings, scores = classifier.settings, classifier.scores([(image, box) for box in inside])
            rows = zip(inside, settings.probabilities(scores), settings.no_sign_chances(scores), strict=True)
            for box, row, no_sign in rows:
                best = [(settings.signs[at], float(row[at])) for at in (-row).argsort(kind="stable")[:top]]
                candidates = [Candidate(sign.token, p, sign.usual_name) for sign, p in best]
                found.answers.append(Answer(file, box, candidates, float(no_sign)))
        progress("Classifying", done, len(files))
    return found
