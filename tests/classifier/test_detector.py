"""Training a detector, and the figures that judge one."""

import json
from dataclasses import replace

import numpy as np
import pytest
import wedges

from classifier.boxes import Detections, average_precision, matches
from classifier.data.datasets import read_dataset
from classifier.detector.detect import Detector
from classifier.detector.training import train_detector
from indexer.core.errors import InputError

TINY = {"architecture": "resnet18", "pretrained": False, "sign_height": 12, "batch": 8, "device": "cpu"}


def dataset(folder, photos, lines):
    """Photos on which every fourth sign is not boxed, and a few single signs."""
    rows, crops = ["photo,x,y,w,h,abz"], ["file,abz"]
    for number in range(photos):
        picture, text = wedges.photo(number, lines)
        picture.save(folder / f"K.{number}.jpg")
        boxes = [box for line in text for box in line]
        rows += [f"K.{number}.jpg,{x},{y},{w},{h},ABZ{w}" for n, (x, y, w, h) in enumerate(boxes) if n % 4]
    for n, (x, y, w, h) in enumerate(boxes):
        picture.crop((x, y, x + w, y + h)).save(folder / f"{n}.jpg")
        crops.append(f"{n}.jpg,ABZ{w}")
    for name, table in (("boxes.csv", rows), ("crops.csv", crops)):
        (folder / name).write_text("\n".join(table))
    return read_dataset([folder / "boxes.csv", folder / "crops.csv"]).instances


def test_a_tiny_detector_learns_from_partial_boxes(tmp_path):
    train_detector(dataset(tmp_path, 4, 6), tmp_path / "model", epochs=8, rate=3e-3, **TINY)
    picture, text = wedges.photo(99, 6)
    found = Detector.load(tmp_path / "model").find_at(
        picture.convert("L"), wedges.HEIGHT, [(0, 0, *picture.size)], 0.1
    )
    assert average_precision([(found, np.array([box for line in text for box in line], np.float32))]) > 0.4


def test_an_interrupted_training_gives_the_same_detector(tmp_path):
    instances = dataset(tmp_path, 1, 2)

    def interrupt(task, done, total):
        if "Training" in task and done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_detector(instances, tmp_path / "a", epochs=2, progress=interrupt, **TINY)
    with pytest.raises(InputError, match="other data or settings"):
        train_detector(instances, tmp_path / "a", epochs=3, **TINY)
    steps = []
    train_detector(instances, tmp_path / "a", epochs=2, progress=lambda *step: steps.append(step), **TINY)
    train_detector(instances, tmp_path / "b", epochs=2, **TINY)
    assert [done for task, done, _ in steps if "Training" in task] == [3, 4]
    assert (tmp_path / "a/detector.json").read_text() == (tmp_path / "b/detector.json").read_text()


def test_the_command_trains_and_validates(gabari, tmp_path):
    dataset(tmp_path, 2, 1)
    words = ["model", "train", "--detector", "--no-pretrained", "--architecture", "resnet18", "--epochs", 1]
    (figures,) = gabari.rows(*words, "boxes.csv", "--batch", 2, "--validation", "K.1", "--output", "model")
    assert (
        figures["boxes"] + figures["validation boxes"]
        == len((tmp_path / "boxes.csv").read_text().split()) - 1
    )
    assert Detector.load(tmp_path / "model").fingerprint


def test_a_tablet_with_a_test_row_is_not_learnt_from(tmp_path):
    first, *others = (one for one in dataset(tmp_path, 2, 1) if one.box)
    instances = [replace(first, columns={"split": "test"}), *others]
    train_detector(instances, tmp_path / "model", where=["split!=test"], epochs=1, **TINY)
    assert json.loads((tmp_path / "model/detector.json").read_text())["tablets"] == ["K.1"]


def test_crops_alone_and_unknown_networks_are_refused(tmp_path):
    instances = dataset(tmp_path, 1, 1)
    with pytest.raises(InputError, match="no boxes"):
        train_detector([one for one in instances if not one.box], tmp_path / "model", **TINY)
    with pytest.raises(InputError, match="resnet18 or resnet34"):
        train_detector(instances, tmp_path / "model", architecture="convnext")


def test_a_drawn_box_is_found_once_and_precision_is_averaged_over_recall():
    drawn = np.array([(0, 0, 10, 10), (20, 0, 10, 10), (40, 0, 10, 10)], np.float32)
    boxes = np.array([(0, 0, 10, 9), (1, 0, 10, 10), (24, 0, 10, 10), (43, 0, 10, 10)], np.float32)
    found = Detections(boxes, np.array([0.9, 0.8, 0.7, 0.6], np.float32))
    assert matches(found, drawn).tolist() == [True, False, False, True]
    assert average_precision([(found, drawn)]) == pytest.approx((1 + 2 / 4) / 3)
