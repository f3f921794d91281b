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
from classifier.detector.canvases import SIGN_HEIGHT, TrainingImage, training_images
from classifier.detector.network import DetectorInference, DetectorNetwork
from classifier.images import Box
from classifier.runtime import onnx_inference
from classifier.signs import model
from classifier.signs.networks import SignInference
from classifier.storage import ModelFiles, full_precision
from classifier.training.calibration import calibrate
from classifier.training.graphs import quantise, without_weights
from classifier.training.orientation import fit_orientation
from indexer.core.progress import silent

SAMPLES = 32


def release(folder: Path, output: Path, instances: Sequence[Instance]) -> None:
    """`instances` are the training data. The tablets that the classifier has not learnt from calibrate it."""
    tested = held_out_tablets(instances)
    instances = [one for one in instances if one.tablet not in tested]
    learnt = set(ModelFiles(folder, detect.NAME).settings(dict)["tablets"])
    images = training_images([one for one in instances if one.tablet in learnt], 2500, silent)
    release_detector(folder, output, images)
    release_classifier(folder, output, images, instances)


def release_detector(folder: Path, output: Path, images: Sequence[TrainingImage]) -> None:
    stored, rng = ModelFiles(folder, detect.NAME), random.Random(0)
    settings = stored.settings(detect.DetectorSettings)
    reach = 128 * SIGN_HEIGHT / settings.sign_height
    windows = []
    for image in rng.choices(images, k=SAMPLES):
        x, y, *_ = rng.choice(image.boxes.tolist())
        window = image.picture.crop((x - reach, y - reach, x + reach, y + reach)).resize((256, 256))
        windows.append(np.asarray(window)[None, None])
    voter = DetectorInference(stored.into(DetectorNetwork(settings.architecture)))
    graph = quantise(voter, windows, {2: 16 * Dim("rows", min=1), 3: 16 * Dim("columns", min=1)})
    ModelFiles(output, detect.NAME).save(stored.weights(), stored.settings(dict), {"onnx": graph})
    head = fit_orientation(detect.Detector.load(output), images)
    ModelFiles(output, orientation.NAME).save(head, {"detector": settings.fingerprint})


def release_classifier(
    folder: Path, output: Path, images: Sequence[TrainingImage], instances: Sequence[Instance]
) -> None:
    classifier, rng = model.Classifier.load(folder), random.Random(0)
    settings = classifier.settings
    signs = [
        (image.picture, Box(*rng.choice(image.boxes.tolist())))
        for image in rng.choices(images, k=4 * SAMPLES)
    ]
    crops = np.stack([settings.recipe.frame.cut(*sign) for sign in signs])
    graph = quantise(SignInference(classifier.network()), np.split(crops, SAMPLES), {0: "crops"})
    exact = without_weights(SignInference(classifier.network(), fused=False), crops[:2], {0: "crops"})
    weights = ModelFiles(folder, model.NAME).weights()
    finished = model.Classifier(
        settings, onnx_inference(graph), exact=cache(partial(full_precision, exact, weights))
    )
    validation = [one for one in instances if one.tablet not in settings.tablets and one.box]
    settings = calibrate(finished, images, validation, silent)
    ModelFiles(output, model.NAME).save(weights, settings, {"onnx": graph, "exact.onnx": exact})


if __name__ == "__main__":
    source, target, *data = map(Path, sys.argv[1:])
    release(source, target, read_dataset(data).instances)
