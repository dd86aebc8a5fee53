"""Gives an ONNX model 8-bit weights and activations, with ONNX Runtime's tools.

Usage: quantize.py MODEL OUTPUT SAMPLES BATCH D1 D2 D3

SAMPLES holds float32 inputs of that shape, one after another.
"""

import logging
import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt
import onnx
import onnxruntime
from onnxruntime import quantization

WEIGHTED = {"Conv", "Gemm", "MatMul"}
PER_CHANNEL_OPSET = 13


class Samples:
    def __init__(self, name: str, inputs: npt.NDArray[np.float32], batch: int) -> None:
        self.feeds = ({name: np.repeat(one[None], batch, 0)} for one in inputs)

    def get_next(self) -> dict[str, npt.NDArray[np.float32]] | None:
        return next(self.feeds, None)


def heads_of(graph: onnx.GraphProto) -> list[str]:
    """The last layers and what follows them. Pixels and scores cannot share one range."""
    weights = {tensor.name for tensor in graph.initializer}
    wanted = {output.name for output in graph.output}
    names = []
    for node in reversed(graph.node):
        if not wanted.intersection(node.output):
            continue
        names.append(node.name)
        # YOLOv8 turns distributions into distances with a convolution that has no bias.
        is_layer = node.op_type in WEIGHTED and weights.intersection(node.input)
        if not is_layer or (node.op_type == "Conv" and len(node.input) < 3):
            wanted.update(node.input)
    return names


def main(source: str, target: str, samples: str, batch: str, *shape: str) -> None:
    logging.disable(logging.WARNING)
    onnxruntime.set_default_logger_severity(3)
    model = onnx.load(source, format="protobuf")
    if any("Quantize" in node.op_type for node in model.graph.node):
        sys.exit("the model is quantised already")
    if max(entry.version for entry in model.opset_import if not entry.domain) < PER_CHANNEL_OPSET:
        metadata = {entry.key: entry.value for entry in model.metadata_props}
        model = onnx.version_converter.convert_version(model, PER_CHANNEL_OPSET)
        onnx.helper.set_model_props(model, metadata)
    for number, node in enumerate(model.graph.node):
        node.name = f"node{number}"
    weights = {tensor.name for tensor in model.graph.initializer}
    (name,) = (value.name for value in model.graph.input if value.name not in weights)
    inputs = np.memmap(samples, np.float32, "r").reshape(-1, *map(int, shape))
    # Without VNNI, x86 adds products in 16 bits, which full-range weights overflow.
    flags = Path("/proc/cpuinfo").read_text()
    quantization.quantize_static(
        model,
        target,
        Samples(name, inputs, int(batch)),
        per_channel=True,
        reduce_range="avx2" in flags and "vnni" not in flags,
        activation_type=quantization.QuantType.QUInt8,
        nodes_to_exclude=heads_of(model.graph),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
