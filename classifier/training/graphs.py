"""A finished network as an ONNX graph, which a CPU runs faster than torch does, and without it."""

import logging
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

from classifier.runtime import Bytes

Free = Mapping[int, object]
"""The input's axes whose sizes vary."""


def quantise(network: torch.nn.Module, samples: Iterable[Bytes], free: Free) -> bytes:
    """The network as a graph of 8-bit numbers. `samples` set the range of each layer's values."""
    from onnxruntime.quantization import QuantType, quantize_static

    first, *others = samples
    model = _exported(network, first, free, optimise=True)
    nodes = model.graph.node
    layers = [n for n, node in enumerate(nodes) if node.op_type == "Conv"]
    feed = ({"pixels": pixels} for pixels in (first, *others))
    with tempfile.TemporaryDirectory() as folder:
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        exact.write_bytes(model.SerializeToString())
        logging.disable(logging.WARNING)  # advice to optimise the graph first, which the exporter has done
        quantize_static(
            exact,
            small,
            SimpleNamespace(get_next=lambda: next(feed, None)),
            per_channel=True,
            reduce_range=True,  # weights of 7 bits, since 8 overflow on processors without VNNI
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=[node.name for node in (*nodes[: layers[0]], *nodes[layers[-1] :])],
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
        )
        logging.disable(logging.NOTSET)
        return small.read_bytes()


def without_weights(network: torch.nn.Module, sample: Bytes, free: Free) -> bytes:
    """A graph in full precision that refers to the network's stored weights, so they are shipped once."""
    from onnxscript.optimizer import remove_unused_nodes

    model, stored = _exported(network, sample, free, optimise=False), network.state_dict()
    for node in model.graph.node:
        if node.op_type == "Conv" and node.input[-1] not in stored:
            del node.input[2:]  # a bias of zeros, which would keep the normalisation from being fused
    remove_unused_nodes(model)
    for tensor in model.graph.initializer:
        if tensor.name in stored:
            tensor.ClearField("raw_data")
            tensor.data_location = tensor.EXTERNAL
            tensor.external_data.add(key="location", value="weights")
    return bytes(model.SerializeToString())


def _exported(network: torch.nn.Module, sample: Bytes, free: Free, *, optimise: bool) -> Any:
    program = torch.onnx.export(
        network.eval(),
        (torch.tensor(sample),),
        input_names=["pixels"],
        dynamic_shapes=(free,),
        optimize=optimise,
        verbose=False,
    )
    assert program
    model = program.model_proto
    graph = model.graph
    # The exporter notes the source file of every part.
    for part in (
        model,
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    return model
