"""Making a classifier's probabilities true on unseen tablets, and teaching it what is no sign."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageFilter
from scipy import ndimage

from classifier.boxes import cells_at, centres, overlaps
from classifier.data.instances import Instance
from classifier.detector.canvases import SIGN_HEIGHT, TrainingImage, clutter, training_images
from classifier.detector.detect import FAINT, Detector
from classifier.images import Box
from classifier.signs.crops import by_image, open_instances
from classifier.signs.model import Classifier, ClassifierSettings, softmax
from indexer.core.progress import Progress, silent

FEWEST = 30
"""The validation signs that a calibration needs."""
PHOTOS = 50
"""The most photos from which examples are taken."""
EXAMPLES = 1500
"""The most signs, and as many boxes without one, that teach the difference."""
NO_SIGN_ODDS = 0.05
"""The prior odds that a box which is to be classified holds no sign."""
LOOSE = 0.12
"""The deviation, in sign heights, between the edges of two people's boxes."""

Example = tuple[Image.Image, Box]


def calibrate(
    classifier: Classifier,
    images: Sequence[TrainingImage],
    validation: Sequence[Instance],
    progress: Progress,
) -> ClassifierSettings:
    """The classifier's settings, fitted to images of its training signs and to signs that it has not seen."""
    progress("Calibrating", 0, 2)
    no_sign = _no_sign_weights(classifier, images)
    progress("Calibrating", 1, 2)
    temperature = _temperature(classifier, [one for one in validation if one.sign])
    progress("Calibrating", 2, 2)
    return replace(classifier.settings, no_sign=no_sign, temperature=temperature)


def sample_images(instances: Sequence[Instance]) -> list[TrainingImage]:
    """Enough of a dataset to learn from what is no sign."""
    photos = sorted({one.image for one in instances if one.box})
    chosen = set(random.Random(0).sample(photos, min(PHOTOS, len(photos))))
    return training_images([one for one in instances if not one.box or one.image in chosen], EXAMPLES, silent)


def _temperature(classifier: Classifier, validation: Sequence[Instance]) -> float:
    """The divisor of the scores with which the first answer's probability best foretells that it is right.

    Signs that the model lacks count as wrong. A few validation tablets show too little of the wear that
    others have, so each sign is taken loosely boxed and blurred, several times over.
    """
    rng, parts, signs = random.Random(0), [], []
    copies = max(1, min(4, EXAMPLES // len(validation)))
    for group in open_instances(by_image(validation), classifier.settings.recipe.frame.mode, []):
        parts.append(
            classifier.scores([_loose_and_blurred(image, box, rng) for _, image, box in group * copies]).signs
        )
        signs += [shown.instance.sign for shown in group * copies]
    if not parts:
        return 1
    scores = np.concatenate(parts)
    right = np.array(classifier.signs)[scores.argmax(1)] == signs

    def log_loss(temperature: float) -> float:
        first = softmax(scores / temperature).max(1)
        return float(-np.log(np.where(right, first, 1 - first).clip(1e-6)).sum())

    return min((round(2 ** (step / 40), 3) for step in range(-40, 81)), key=log_loss)


def _no_sign_weights(classifier: Classifier, images: Sequence[TrainingImage]) -> tuple[float, ...]:
    """The weights, then the bias, of a logistic regression from a box's features to its being no sign."""
    from sklearn.linear_model import LogisticRegression

    signs, others = examples(images, random.Random(0))
    features = classifier.scores([*signs, *others]).features
    mean, deviation = features.mean(0), features.std(0).mean()
    model = LogisticRegression(C=0.1, max_iter=300, class_weight="balanced")
    model.fit((features - mean) / deviation, [0] * len(signs) + [1] * len(others))
    weights = model.coef_[0] / deviation
    bias = model.intercept_[0] - weights @ mean + np.log(NO_SIGN_ODDS)
    return tuple(round(float(weight), 5) for weight in (*weights, bias))


def examples(images: Sequence[TrainingImage], rng: random.Random) -> tuple[list[Example], list[Example]]:
    """Boxes with a sign, and boxes without: round several lines, on ground or bare clay, on other things."""
    signs = [(image.picture, Box(*box)) for image in images for box in image.boxes.tolist()]
    count = min(EXAMPLES, len(signs))
    signs = rng.sample(signs, count)
    signs[::2] = [_loose_and_blurred(*sign, rng) for sign in signs[::2]]
    others = [(image.picture, Box(0, 0, *image.picture.size)) for image in images]
    for image in rng.choices(images, k=count // 3):
        x, y, w, h = rng.choice(image.boxes.tolist())
        height = SIGN_HEIGHT * 3 * 5 ** rng.random()
        others.append(
            _box_around(image.picture, x + w / 2, y + h / 2, height * rng.lognormvariate(0, 0.4), height)
        )
    detector = Detector.load()
    bare = [
        example for image in images if not image.complete for example in _bare_boxes(image, detector, rng)
    ]
    others += rng.sample(bare, min(len(bare), count // 2))
    for picture in (clutter(rng).picture for _ in range(count // 50 + 1)):
        others += [
            _sign_sized_box(picture, [rng.uniform(0, side) for side in picture.size], rng) for _ in range(8)
        ]
    return signs, others


def _bare_boxes(image: TrainingImage, detector: Detector, rng: random.Random) -> Iterator[Example]:
    """Boxes on ground or bare clay. An unboxed place may hold a sign, so the detector must see none."""
    for survey in detector.surveys(image.picture, [0]):
        on_signs = survey.writing[cells_at(centres(image.boxes), survey.cell, survey.writing.shape)]
        if (on_signs > 0.5).mean() < 0.5:
            return  # it cannot judge such pictures
        near = ndimage.maximum_filter(survey.writing, 2 * int(SIGN_HEIGHT / survey.cell / 2 + 1) + 1)
        points = [
            point
            for point in survey.points(near < FAINT).tolist()
            if np.less(point, image.picture.size).all()
        ]
        # Most such places are the ground, which is soon learnt.
        grey = np.asarray(image.picture, np.int16)
        weights = [abs(int(grey[int(y), int(x)] - grey[0, 0])) + 10 for x, y in points]
        for point in rng.choices(points, weights, k=20) if points else ():
            picture, box = _sign_sized_box(image.picture, point, rng)
            if not overlaps(np.array([box], np.float32), image.boxes).any():
                yield picture, box


def _sign_sized_box(picture: Image.Image, point: Sequence[float], rng: random.Random) -> Example:
    x, y = point
    return _box_around(picture, x, y, SIGN_HEIGHT * rng.uniform(0.7, 2), SIGN_HEIGHT * rng.uniform(0.8, 1.3))


def _box_around(picture: Image.Image, x: float, y: float, w: float, h: float) -> Example:
    left, top = max(0, x - w / 2), max(0, y - h / 2)
    return picture, Box(left, top, min(x + w / 2, picture.width) - left, min(y + h / 2, picture.height) - top)


def _loose_and_blurred(image: Image.Image, box: Box, rng: random.Random) -> Example:
    x, y, w, h = box
    left, top = max(0, int(x - h)), max(0, int(y - h))
    part = image.crop((left, top, min(image.width, x + w + h), min(image.height, y + h + h)))
    dx, dy, dw, dh = (min(w, h) * max(-0.3, min(rng.gauss(0, LOOSE), 0.3)) for _ in range(4))
    part = part.filter(ImageFilter.GaussianBlur(h * rng.uniform(0, 0.025)))
    return _box_around(
        part, min(x - left + w / 2 + dx, part.width), min(y - top + h / 2 + dy, part.height), w + dw, h + dh
    )
