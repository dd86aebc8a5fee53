"""Writes facebook/detr-resnet-50's safetensors weights as an ONNX graph of any input size.

The graph is assembled directly, so the export needs numpy and onnx but not PyTorch.

Usage: detr.py WEIGHTS.safetensors OUTPUT.onnx
"""

import json
import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = dict[str, NDArray[np.float32]]

BLOCKS_PER_STAGE = (3, 4, 6, 3)
LAYERS = 6
WIDTH = 256
HEADS = 8
BACKBONE = "model.backbone.conv_encoder.model"


def read_safetensors(path: Path) -> Weights:
    data = path.read_bytes()
    (length,) = struct.unpack_from("<Q", data)
    weights = {}
    for name, entry in json.loads(data[8 : 8 + length]).items():
        if entry.get("dtype") == "F32":
            start, end = entry["data_offsets"]
            values = np.frombuffer(data, np.float32, (end - start) // 4, 8 + length + start)
            weights[name] = values.reshape(entry["shape"])
    return weights


class Graph:
    """Collects nodes. Values are their names, or arrays, which become constants."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        name = name or f"{kind}{len(self.nodes)}"
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        name = f"constant{len(self.constants)}"
        narrowed = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(narrowed, name))
        return name

    def parameters(self, layer: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]

    def conv(self, x: str, conv: str, norm: str, stride: int = 1) -> str:
        """A convolution with the batch normalisation after it folded in."""
        gain, bias = self.parameters(norm)
        gain = gain / np.sqrt(self.weights[f"{norm}.running_var"] + 1e-5)
        kernel = self.weights[f"{conv}.weight"] * gain[:, None, None, None]
        bias = bias - self.weights[f"{norm}.running_mean"] * gain
        pads = [kernel.shape[-1] // 2] * 4
        return self.op("Conv", x, kernel, bias, strides=[stride] * 2, pads=pads)

    def linear(self, x: str, layer: str, name: str = "") -> str:
        matrix, bias = self.parameters(layer)
        return self.op("Add", self.op("MatMul", x, matrix.T), bias, name=name)

    def norm(self, x: str, layer: str) -> str:
        return self.op("LayerNormalization", x, *self.parameters(layer), epsilon=1e-5)


def backbone(g: Graph, x: str) -> str:
    x = g.op("Relu", g.conv(x, f"{BACKBONE}.conv1", f"{BACKBONE}.bn1", 2))
    x = g.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate(BLOCKS_PER_STAGE, 1):
        for index in range(blocks):
            block = f"{BACKBONE}.layer{stage}.{index}"
            stride = 2 if index == 0 and stage > 1 else 1
            y = g.op("Relu", g.conv(x, f"{block}.conv1", f"{block}.bn1"))
            y = g.op("Relu", g.conv(y, f"{block}.conv2", f"{block}.bn2", stride))
            y = g.conv(y, f"{block}.conv3", f"{block}.bn3")
            if index == 0:
                x = g.conv(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = g.op("Relu", g.op("Add", x, y))
    return g.op("Conv", x, *g.parameters("model.input_projection"))


def as_sequence(g: Graph, features: str) -> str:
    return g.op("Transpose", g.op("Reshape", features, [0, 0, -1]), perm=[0, 2, 1])


def positions(g: Graph, features: str) -> str:
    """Sines of each cell's row and then of its column, both scaled to a full turn."""
    grid = g.op("Concat", [1, 1], g.op("Shape", features, start=2), axis=0)
    ones = g.op("Expand", 1.0, grid)
    channel = np.arange(WIDTH // 2).reshape(1, -1, 1, 1)
    frequency = 2 * np.pi / 10000 ** (2 * (channel // 2) / (WIDTH // 2))
    waves = []
    for axis in (2, 3):
        count = g.op("Add", g.op("ReduceSum", ones, [axis]), 1e-6)
        angle = g.op("Mul", g.op("Div", g.op("CumSum", ones, axis), count), frequency)
        waves.append(g.op("Sin", g.op("Add", angle, channel % 2 * np.pi / 2)))
    return as_sequence(g, g.op("Concat", *waves, axis=1))


def attend(g: Graph, layer: str, x: str, x_position: str, memory: str, position: str) -> str:
    def heads(value: str, projection: str, order: list[int]) -> str:
        projected = g.linear(value, f"{layer}.{projection}")
        return g.op("Transpose", g.op("Reshape", projected, [0, 0, HEADS, -1]), perm=order)

    query = heads(g.op("Add", x, x_position), "q_proj", [0, 2, 1, 3])
    key = heads(g.op("Add", memory, position), "k_proj", [0, 2, 3, 1])
    scores = g.op("MatMul", g.op("Mul", query, (WIDTH // HEADS) ** -0.5), key)
    mixed = g.op("MatMul", g.op("Softmax", scores), heads(memory, "v_proj", [0, 2, 1, 3]))
    joined = g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, WIDTH])
    return g.norm(g.op("Add", x, g.linear(joined, f"{layer}.out_proj")), f"{layer}_layer_norm")


def feed_forward(g: Graph, layer: str, x: str) -> str:
    y = g.linear(g.op("Relu", g.linear(x, f"{layer}.fc1")), f"{layer}.fc2")
    return g.norm(g.op("Add", x, y), f"{layer}.final_layer_norm")


def transformer(g: Graph, features: str) -> str:
    memory, position = as_sequence(g, features), positions(g, features)
    for index in range(LAYERS):
        layer = f"model.encoder.layers.{index}"
        memory = attend(g, f"{layer}.self_attn", memory, position, memory, position)
        memory = feed_forward(g, layer, memory)

    embeddings = g.weights["model.query_position_embeddings.weight"]
    query = g.constant(embeddings)
    shape = g.op("Concat", g.op("Shape", features, end=1), list(embeddings.shape), axis=0)
    x = g.op("Expand", 0.0, shape)
    for index in range(LAYERS):
        layer = f"model.decoder.layers.{index}"
        x = attend(g, f"{layer}.self_attn", x, query, x, query)
        x = attend(g, f"{layer}.encoder_attn", x, query, memory, position)
        x = feed_forward(g, layer, x)
    return g.norm(x, "model.decoder.layernorm")


def export(weights: Weights) -> onnx.ModelProto:
    g = Graph(weights)
    x = transformer(g, backbone(g, "pixel_values"))
    g.linear(x, "class_labels_classifier", name="logits")
    for index in range(2):
        x = g.op("Relu", g.linear(x, f"bbox_predictor.layers.{index}"))
    g.op("Sigmoid", g.linear(x, "bbox_predictor.layers.2"), name="pred_boxes")

    def tensor(name: str, *shape: int | str) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])

    inputs = [tensor("pixel_values", 3, "height", "width")]
    outputs = [tensor("logits", 100, 92), tensor("pred_boxes", 100, 4)]
    graph = helper.make_graph(g.nodes, "detr", inputs, outputs, g.constants)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(export(read_safetensors(Path(sys.argv[1]))).SerializeToString())
