"""A trained classifier: boxes in, calibrated probabilities out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Annotated, NamedTuple

import msgspec
import numpy as np
from PIL import Image

from classifier.images import Box
from classifier.runtime import Floats, Inference, dot, in_parallel, torch_inference
from classifier.signs.recipes import Recipe
from classifier.storage import ModelFiles
from indexer.text.usual_names import SHARED_NUMBERS, usual

if TYPE_CHECKING:
    from classifier.signs.networks import SignNetwork

NAME = "classifier"
HELD_OUT = "held-out.csv"
BATCH = 16
"""Small enough for the activations to stay in a CPU's cache."""
CLOSE = 0.65
"""An 8-bit graph may mistake the order of two signs whose probabilities have a ratio above this."""
LIKELY = 0.15
"""That matters only if the first is so likely."""

_LOADING = Lock()


class Sign(msgspec.Struct, frozen=True, array_like=True):
    token: str
    name: str
    instances: int
    """How many the model was trained or calibrated on."""
    spelling: tuple[str, ...] = ()
    """Its tokens in the corpus, which splits compound signs. Empty if no sign table was at hand."""

    @property
    def usual_name(self) -> str:
        return SHARED_NUMBERS.get(self.token) or usual(self.name)


class Scores(NamedTuple):
    """What the network makes of boxes, a row for each."""

    features: Floats
    signs: Floats


class ClassifierSettings(msgspec.Struct, frozen=True):
    recipe: Recipe
    signs: tuple[Sign, ...]
    tablets: tuple[str, ...]
    """Those that the model has learnt from, and so must not be tested on."""
    where: tuple[str, ...] = ()
    """The selection that its last stage was trained on."""
    fingerprint: str = ""
    temperature: Annotated[float, msgspec.Meta(gt=0)] = 1
    no_sign: tuple[float, ...] = ()
    """The features' weights, and then the bias, for the logit that a box holds no single sign."""

    def no_sign_chances(self, scores: Scores) -> Floats:
        if not self.no_sign:
            return np.zeros(len(scores.signs), np.float32)
        logits = dot(scores.features, np.array([self.no_sign[:-1]]))[:, 0] + self.no_sign[-1]
        return np.asarray((1 + np.tanh(logits / 2)) / 2, np.float32)

    def probabilities(self, scores: Scores) -> Floats:
        """Each box's probability of each sign. What a row lacks to 1 is the chance of no sign."""
        return softmax(scores.signs / self.temperature) * (1 - self.no_sign_chances(scores))[:, None]


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True), np.float32)


@dataclass
class Classifier:
    settings: ClassifierSettings
    run: Inference
    folder: Path | None = None
    exact: Callable[[], Inference] | None = None
    """If `run` is an 8-bit graph: this loads the network that settles its close calls."""

    @classmethod
    def load(cls, folder: Path | None = None, device: str = "cpu") -> "Classifier":
        """The model in `folder`, or the one that comes with gabari. One without a graph needs torch."""
        stored = ModelFiles(folder, NAME)
        settings = stored.settings(ClassifierSettings)
        if graph := stored.graph():
            return cls(settings, graph, folder, cache(stored.exact_graph))
        from classifier.signs.networks import SignInference, choose_device

        return cls(
            settings,
            torch_inference(SignInference(_network(stored, settings)), choose_device(device)),
            folder,
        )

    def network(self) -> "SignNetwork":
        """The stored weights, to go on training from."""
        return _network(ModelFiles(self.folder, NAME), self.settings)

    @cached_property
    def signs(self) -> list[str]:
        """Whole signs' tokens, in the order of the probabilities."""
        return [sign.token for sign in self.settings.signs]

    def probabilities(self, image: Image.Image, boxes: Sequence[Sequence[float]]) -> Floats:
        """A row for each box (x, y, w, h), a column for each of `signs`."""
        if not boxes:
            return np.empty((0, len(self.signs)), np.float32)
        for box in boxes:
            Box(*box).check(image.size, "the photo")
        return self.settings.probabilities(self.scores([(image, Box(*box)) for box in boxes]))

    def scores(self, signs: Sequence[tuple[Image.Image, Box]]) -> Scores:
        """Run the network on one or more signs, each a box on an image."""
        scores = self._scores(self.run, signs)
        second, first = np.sort(softmax(scores.signs))[:, -2:].T
        close = np.flatnonzero((second > CLOSE * first) & (first > LIKELY))
        if self.exact and len(close):
            with _LOADING:
                exact = self.exact()
            scores.features[close], scores.signs[close] = self._scores(
                exact, [signs[n] for n in close.tolist()]
            )
        return scores

    def _scores(self, run: Inference, signs: Sequence[tuple[Image.Image, Box]]) -> Scores:
        def batch(start: int) -> Sequence[Floats]:
            return run(
                np.stack([self.settings.recipe.frame.cut(*sign) for sign in signs[start : start + BATCH]])
            )

        batches = in_parallel(batch, range(0, len(signs), BATCH))
        return Scores(*map(np.concatenate, zip(*batches, strict=True)))


def _network(stored: ModelFiles, settings: ClassifierSettings) -> "SignNetwork":
    from classifier.signs.networks import SignNetwork

    return stored.into(SignNetwork(settings.recipe, len(settings.signs)))
