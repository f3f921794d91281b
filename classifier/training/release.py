"""Finishing trained models as gabari ships them: as 8-bit graphs, calibrated, and with orientation.

python -m classifier.training.release MODEL OUTPUT DATA...
"""

import random
import sys
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from torch.export import Dim

from classifier.data.datasets import read_dataset
from classifier.data.instances import Instance, held_out_tablets
from classifier.detector import detect, orientation
from classifier.detector.canvases import SIGN_HEIGHT, Sheet, sheets_of
from classifier.detector.network import Network, Voter
from classifier.images import Box
from classifier.runtime import by_graph
from classifier.signs import model
from classifier.signs.networks import Scorer
from classifier.storage import Stored, exactly
from classifier.training.calibration import calibrated
from classifier.training.graphs import quantised, without_weights
from classifier.training.orientation import fit_orientation
from indexer.core.progress import silent

SAMPLES = 32


def release(folder: Path, output: Path, instances: Sequence[Instance]) -> None:
    """`instances` are the training data. The tablets that the classifier has not learnt from calibrate it."""
    tested = held_out_tablets(instances)
    instances = [one for one in instances if one.tablet not in tested]
    learnt = set(Stored(folder, detect.NAME).settings(dict)["tablets"])
    sheets = sheets_of([one for one in instances if one.tablet in learnt], 2500, silent)
    release_detector(folder, output, sheets)
    release_classifier(folder, output, sheets, instances)


def release_detector(folder: Path, output: Path, sheets: Sequence[Sheet]) -> None:
    stored, rng = Stored(folder, detect.NAME), random.Random(0)
    settings = stored.settings(detect.Settings)
    reach = 128 * SIGN_HEIGHT / settings.sign_height
    windows = []
    for sheet in rng.choices(sheets, k=SAMPLES):
        x, y, *_ = rng.choice(sheet.boxes.tolist())
        window = sheet.picture.crop((x - reach, y - reach, x + reach, y + reach)).resize((256, 256))
        windows.append(np.asarray(window)[None, None])
    voter = Voter(stored.into(Network(settings.architecture)))
    graph = quantised(voter, windows, {2: 16 * Dim("rows", min=1), 3: 16 * Dim("columns", min=1)})
    Stored(output, detect.NAME).save(stored.weights(), stored.settings(dict), {"onnx": graph})
    head = fit_orientation(detect.Detector.load(output), sheets)
    Stored(output, orientation.NAME).save(head, {"detector": settings.fingerprint})


def release_classifier(
    folder: Path, output: Path, sheets: Sequence[Sheet], instances: Sequence[Instance]
) -> None:
    classifier, rng = model.Classifier.load(folder), random.Random(0)
    settings = classifier.settings
    signs = [
        (sheet.picture, Box(*rng.choice(sheet.boxes.tolist())))
        for sheet in rng.choices(sheets, k=4 * SAMPLES)
    ]
    crops = np.stack([settings.recipe.frame.cut(*sign) for sign in signs])
    graph = quantised(Scorer(classifier.network()), np.split(crops, SAMPLES), {0: "crops"})
    exact = without_weights(Scorer(classifier.network(), fused=False), crops[:2], {0: "crops"})
    weights = Stored(folder, model.NAME).weights()
    finished = model.Classifier(settings, by_graph(graph), exact=cache(partial(exactly, exact, weights)))
    validation = [one for one in instances if one.tablet not in settings.tablets and one.box]
    settings = calibrated(finished, sheets, validation, silent)
    Stored(output, model.NAME).save(weights, settings, {"onnx": graph, "exact.onnx": exact})


if __name__ == "__main__":
    source, target, *data = map(Path, sys.argv[1:])
    release(source, target, read_dataset(data).instances)
