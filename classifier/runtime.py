"""Running a network on bytes: an exported graph by ONNX Runtime, or any other by torch."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import torch

# The official builds of ONNX Runtime report their use to Microsoft, unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

CORES = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Inference = Callable[[Bytes], Sequence[Floats]]
"""A network: pictures × channels × height × width in, its outputs out. Any thread may call it."""

Item = TypeVar("Item")
Result = TypeVar("Result")


def onnx_inference(graph: bytes, weights: Mapping[str, Floats] | None = None) -> Inference:
    """`weights` are those that the graph has left out.

    A call keeps to one core: these networks are too small to be shared out well, so use `in_parallel`.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # its older builds for Windows ignore the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would be planned anew, and kept, for each size of picture
    options.log_severity_level = 3
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(value) for value in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    session.borrowed = values  # it does not own their memory
    return lambda pixels: session.run(None, {"pixels": pixels})


def torch_inference(network: "torch.nn.Module", device: "torch.device | str" = "cpu") -> Inference:
    import torch

    network.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    turn = Lock()  # a call takes all cores

    def run(pixels: Bytes) -> list[Floats]:
        with turn, torch.inference_mode():
            return [output.cpu().numpy() for output in network(torch.tensor(pixels, device=device))]

    return run


def dot(rows: NDArray[Any], others: NDArray[Any]) -> Floats:
    """Each row times each of the others. After `@`, BLAS's threads would spin on the networks' cores."""
    return np.asarray(np.einsum("...k,jk->...j", rows, others), np.float32)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    items = list(items)
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))
