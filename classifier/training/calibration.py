"""Making a classifier's probabilities true on unseen tablets, and teaching it what is no sign."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageFilter
from scipy import ndimage

from classifier.data.instances import Instance
from classifier.detector.canvases import SIGN_HEIGHT, Sheet, clutter, sheets_of
from classifier.detector.detect import FAINT, Detector, overlaps
from classifier.images import Box
from classifier.signs.crops import by_image, opened
from classifier.signs.model import Classifier, Settings, softmax
from classifier.upright import centres
from indexer.core.progress import Progress, silent

FEWEST = 30
"""Fewer validation signs tell nothing."""
PHOTOS = 50
EXAMPLES = 1500
"""The most signs, and as many boxes without one, that teach the difference."""
NO_SIGN_ODDS = 0.05
"""Of a box that somebody asks about, before it is looked at."""
LOOSE = 0.12
"""The deviation, in sign heights, between the edges of two people's boxes."""

Example = tuple[Image.Image, Box]


def calibrated(
    classifier: Classifier, sheets: Sequence[Sheet], validation: Sequence[Instance], progress: Progress
) -> Settings:
    """The classifier's settings, fitted to sheets of its training signs and to signs that it has not seen."""
    progress("Calibrating", 0, 2)
    no_sign = _no_sign_weights(classifier, sheets)
    progress("Calibrating", 1, 2)
    temperature = _temperature(classifier, [one for one in validation if one.sign])
    progress("Calibrating", 2, 2)
    return replace(classifier.settings, no_sign=no_sign, temperature=temperature)


def sample_sheets(instances: Sequence[Instance]) -> list[Sheet]:
    """Enough of a dataset to learn from what is no sign."""
    photos = sorted({one.image for one in instances if one.box})
    chosen = set(random.Random(0).sample(photos, min(PHOTOS, len(photos))))
    return sheets_of([one for one in instances if not one.box or one.image in chosen], EXAMPLES, silent)


def _temperature(classifier: Classifier, validation: Sequence[Instance]) -> float:
    """The divisor of the scores with which the first answer's probability best foretells that it is right.

    Signs that the model lacks count as wrong. A few validation tablets show too little of the wear that
    others have, so each sign is taken loosely boxed and blurred, several times over.
    """
    rng, parts, signs = random.Random(0), [], []
    copies = max(1, min(4, EXAMPLES // len(validation)))
    for group in opened(by_image(validation), classifier.settings.recipe.frame.mode, []):
        parts.append(classifier.scores([_worn(image, box, rng) for _, image, box in group * copies]).signs)
        signs += [shown.instance.sign for shown in group * copies]
    if not parts:
        return 1
    scores = np.concatenate(parts)
    right = np.array(classifier.signs)[scores.argmax(1)] == signs

    def surprise(temperature: float) -> float:
        first = softmax(scores / temperature).max(1)
        return float(-np.log(np.where(right, first, 1 - first).clip(1e-6)).sum())

    return min((round(2 ** (step / 40), 3) for step in range(-40, 81)), key=surprise)


def _no_sign_weights(classifier: Classifier, sheets: Sequence[Sheet]) -> tuple[float, ...]:
    """A logistic regression on the classifier's features."""
    from sklearn.linear_model import LogisticRegression

    signs, others = examples(sheets, random.Random(0))
    features = classifier.scores([*signs, *others]).features
    mean, deviation = features.mean(0), features.std(0).mean()
    model = LogisticRegression(C=0.1, max_iter=300, class_weight="balanced")
    model.fit((features - mean) / deviation, [0] * len(signs) + [1] * len(others))
    weights = model.coef_[0] / deviation
    bias = model.intercept_[0] - weights @ mean + np.log(NO_SIGN_ODDS)
    return tuple(round(float(weight), 5) for weight in (*weights, bias))


def examples(sheets: Sequence[Sheet], rng: random.Random) -> tuple[list[Example], list[Example]]:
    """Signs; and boxes round several lines, on ground or bare clay, and on other things."""
    signs = [(sheet.picture, Box(*box)) for sheet in sheets for box in sheet.boxes.tolist()]
    signs = rng.sample(signs, count := min(EXAMPLES, len(signs)))
    signs[::2] = [_worn(*sign, rng) for sign in signs[::2]]
    others = [(sheet.picture, Box(0, 0, *sheet.picture.size)) for sheet in sheets]
    for sheet in rng.choices(sheets, k=count // 3):
        x, y, w, h = rng.choice(sheet.boxes.tolist())
        height = SIGN_HEIGHT * 3 * 5 ** rng.random()
        others.append(
            _about(sheet.picture, x + w / 2, y + h / 2, height * rng.lognormvariate(0, 0.4), height)
        )
    detector = Detector.load()
    bare = [example for sheet in sheets if not sheet.complete for example in _bare(sheet, detector, rng)]
    others += rng.sample(bare, min(len(bare), count // 2))
    for picture in (clutter(rng).picture for _ in range(count // 50 + 1)):
        others += [_anywhere(picture, [rng.uniform(0, side) for side in picture.size], rng) for _ in range(8)]
    return signs, others


def _bare(sheet: Sheet, detector: Detector, rng: random.Random) -> Iterator[Example]:
    """An unboxed place may hold a sign all the same, so the detector must see no writing there either."""
    for glance in detector.glances(sheet.picture, [0]):
        if (
            glance.writing[tuple((centres(sheet.boxes) // glance.cell).astype(int).T[::-1])] > 0.5
        ).mean() < 0.5:
            return  # it cannot judge such pictures
        near = ndimage.maximum_filter(glance.writing, 2 * int(SIGN_HEIGHT / glance.cell / 2 + 1) + 1)
        points = [
            point
            for point in glance.points(near < FAINT).tolist()
            if np.less(point, sheet.picture.size).all()
        ]
        # Most such places are the ground, which is soon learnt.
        grey = np.asarray(sheet.picture, np.int16)
        weights = [abs(int(grey[int(y), int(x)] - grey[0, 0])) + 10 for x, y in points]
        for point in rng.choices(points, weights, k=20) if points else ():
            picture, box = _anywhere(sheet.picture, point, rng)
            if not overlaps(np.array([box], np.float32), sheet.boxes).any():
                yield picture, box


def _anywhere(picture: Image.Image, point: Sequence[float], rng: random.Random) -> Example:
    x, y = point
    return _about(picture, x, y, SIGN_HEIGHT * rng.uniform(0.7, 2), SIGN_HEIGHT * rng.uniform(0.8, 1.3))


def _about(picture: Image.Image, x: float, y: float, w: float, h: float) -> Example:
    left, top = max(0, x - w / 2), max(0, y - h / 2)
    return picture, Box(left, top, min(x + w / 2, picture.width) - left, min(y + h / 2, picture.height) - top)


def _worn(image: Image.Image, box: Box, rng: random.Random) -> Example:
    x, y, w, h = box
    left, top = max(0, int(x - h)), max(0, int(y - h))
    part = image.crop((left, top, min(image.width, x + w + h), min(image.height, y + h + h)))
    dx, dy, dw, dh = (min(w, h) * max(-0.3, min(rng.gauss(0, LOOSE), 0.3)) for _ in range(4))
    part = part.filter(ImageFilter.GaussianBlur(h * rng.uniform(0, 0.025)))
    return _about(
        part, min(x - left + w / 2 + dx, part.width), min(y - top + h / 2 + dy, part.height), w + dw, h + dh
    )
