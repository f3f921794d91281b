"""A finished network as an 8-bit ONNX graph, which a CPU runs three times as fast, and without torch."""

import logging
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import SimpleNamespace

import torch

from classifier.runtime import Bytes


def quantised(network: torch.nn.Module, samples: Iterable[Bytes], free: Mapping[int, object]) -> bytes:
    """`samples` set the range of each layer's values. `free` has the input's axes whose sizes vary."""
    import onnx
    from onnxruntime.quantization import QuantType, quantize_static

    first, *others = samples
    with tempfile.TemporaryDirectory() as folder:
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        program = torch.onnx.export(
            network.eval(),
            (torch.tensor(first),),
            input_names=["pixels"],
            dynamic_shapes=(free,),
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
        onnx.save(model, exact)
        layers = [n for n, node in enumerate(graph.node) if node.op_type == "Conv"]
        feed = ({"pixels": pixels} for pixels in (first, *others))
        logging.disable(logging.WARNING)  # advice to optimise the graph first, which the exporter has done
        quantize_static(
            exact,
            small,
            SimpleNamespace(get_next=lambda: next(feed, None)),
            per_channel=True,
            reduce_range=True,  # weights of 7 bits, since 8 overflow on processors without VNNI
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=[node.name for node in (*graph.node[: layers[0]], *graph.node[layers[-1] :])],
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
        )
        logging.disable(logging.NOTSET)
        return small.read_bytes()
