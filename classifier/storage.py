"""A model on disk: NAME.safetensors, perhaps its ONNX graphs, and NAME.json with the rest."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from classifier.runtime import Inference, onnx_inference
from indexer.core.errors import InputError
from indexer.core.hints import Hint
from indexer.core.outputs import output_file

if TYPE_CHECKING:
    from torch import nn

SHIPPED = Path(__file__).parent / "weights"
CHECKSUMS = {"safetensors": "sha256", "onnx": "graph_sha256", "exact.onnx": "exact_graph_sha256"}

Module = TypeVar("Module", bound="nn.Module")
Decoded = TypeVar("Decoded")
Arrays = Mapping[str, NDArray[Any]]


def arrays_of(network: "nn.Module") -> Arrays:
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


def full_precision(graph: bytes, weights: Arrays) -> Inference:
    """A graph without weights of its own, in full precision, whose `network` has these."""
    named = {f"network.{name}": value for name, value in weights.items() if value.dtype.kind == "f"}
    return onnx_inference(graph, {name: value.astype(np.float32) for name, value in named.items()})


@dataclass(frozen=True, slots=True)
class ModelFiles:
    """The files of one model. Without a folder, they are gabari's own."""

    folder: Path | None
    name: str

    def path(self, suffix: str) -> Path:
        return (self.folder or SHIPPED) / f"{self.name}.{suffix}"

    def save(self, weights: Arrays, settings: object, graphs: Mapping[str, bytes] | None = None) -> None:
        """Weights are stored in half precision. `graphs` are by their files' endings."""
        halved = {
            k: np.array(v, np.float16 if v.dtype.kind == "f" else None, order="C") for k, v in weights.items()
        }
        files = {"safetensors": safetensors.numpy.save(halved)} | dict(graphs or {})
        sums = {CHECKSUMS[suffix]: hashlib.sha256(data).hexdigest() for suffix, data in files.items()}
        described = json.dumps(msgspec.to_builtins(settings) | sums, ensure_ascii=False, indent=1)
        self.path("json").parent.mkdir(parents=True, exist_ok=True)
        for suffix, data in (*files.items(), ("json", f"{described}\n".encode())):
            with output_file(self.path(suffix)) as draft:
                draft.write_bytes(data)

    def settings(self, kind: type[Decoded]) -> Decoded:
        with self._understood():
            return msgspec.json.decode(self._read("json"), type=kind)

    def weights(self) -> Arrays:
        with self._understood():
            return safetensors.numpy.load(self._checked("safetensors"))

    def into(self, network: Module) -> Module:
        """The network, with these weights."""
        import torch

        with self._understood():
            network.load_state_dict({name: torch.tensor(value) for name, value in self.weights().items()})
        return network.eval()

    def graph(self) -> Inference | None:
        return onnx_inference(self._checked("onnx")) if CHECKSUMS["onnx"] in self.settings(dict) else None

    def exact_graph(self) -> Inference:
        return full_precision(self._checked("exact.onnx"), self.weights())

    def _checked(self, suffix: str) -> bytes:
        data = self._read(suffix)
        if self.settings(dict)[CHECKSUMS[suffix]] != hashlib.sha256(data).hexdigest():
            raise self._error(f"{self.path(suffix)}: the model file is damaged, its checksum is wrong")
        return data

    def _read(self, suffix: str) -> bytes:
        path = self.path(suffix)
        if not path.is_file():
            raise self._error(f"{path.parent}: no {self.name} here, {path.name} is missing")
        return path.read_bytes()

    @contextmanager
    def _understood(self) -> Iterator[None]:
        try:
            yield
        except (msgspec.DecodeError, ValueError, LookupError, RuntimeError, safetensors.SafetensorError):
            raise self._error(
                f"{self.path('json')}: damaged, or not the settings of this {self.name}"
            ) from None

    def _error(self, message: str) -> InputError:
        if self.folder:
            hint = Hint(
                "Name a folder that a training wrote, or none for gabari's own model.",
                terminal="Give a folder that `gabari model train` wrote, "
                "or leave out --model for gabari's own.",
            )
            return InputError(message, hint)
        return InputError(message, "Install gabari again.")
