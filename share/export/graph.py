"""Assembles ONNX graphs from safetensors weights, so that the catalog's exports need no PyTorch."""

import json
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = dict[str, NDArray[np.float32]]
Shape = list[int | str]
# The names of a convolution and its normalisation, from the stage, the block and the place in it.
# Place 3 is the shortcut.
Namer = Callable[[int, int, int], tuple[str, str]]
PICTURE: dict[str, Shape] = {"pixel_values": [3, "height", "width"]}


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
        scale = gain / np.sqrt(self.weights[f"{norm}.running_var"] + 1e-5)
        kernel = self.weights[f"{conv}.weight"] * scale[:, None, None, None]
        offset = bias - self.weights[f"{norm}.running_mean"] * scale
        pads = [kernel.shape[-1] // 2] * 4
        return self.op("Conv", x, kernel, offset, strides=[stride] * 2, pads=pads)

    def linear(self, x: str, layer: str, name: str = "") -> str:
        matrix, bias = self.parameters(layer)
        return self.op("Add", self.op("MatMul", x, matrix.T), bias, name=name)

    def norm(self, x: str, layer: str, epsilon: float = 1e-5) -> str:
        return self.op("LayerNormalization", x, *self.parameters(layer), epsilon=epsilon)

    def gelu(self, x: str) -> str:
        share = self.op("Add", self.op("Erf", self.op("Div", x, np.sqrt(2))), 1.0)
        return self.op("Mul", self.op("Mul", x, share), 0.5)

    def attention(
        self, layer: str, inputs: tuple[str, str, str], heads: int, width: int, mask: Any = None
    ) -> str:
        """`inputs` make the queries, the keys and the values. `mask` is added to the scores."""

        def split(x: str, projection: str, order: list[int]) -> str:
            projected = self.linear(x, f"{layer}.{projection}")
            return self.op(
                "Transpose", self.op("Reshape", projected, [0, 0, heads, -1]), perm=order
            )

        query = self.op("Mul", split(inputs[0], "q_proj", [0, 2, 1, 3]), (width // heads) ** -0.5)
        scores = self.op("MatMul", query, split(inputs[1], "k_proj", [0, 2, 3, 1]))
        scores = scores if mask is None else self.op("Add", scores, mask)
        values = split(inputs[2], "v_proj", [0, 2, 1, 3])
        mixed = self.op("MatMul", self.op("Softmax", scores), values)
        joined = self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, width])
        return self.linear(joined, f"{layer}.out_proj")

    def resnet50(self, x: str, stem: tuple[str, str], name: Namer) -> str:
        x = self.op("Relu", self.conv(x, *stem, 2))
        x = self.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, blocks in enumerate((3, 4, 6, 3)):
            for block in range(blocks):
                stride = 2 if block == 0 and stage > 0 else 1
                y = self.op("Relu", self.conv(x, *name(stage, block, 0)))
                y = self.op("Relu", self.conv(y, *name(stage, block, 1), stride))
                y = self.conv(y, *name(stage, block, 2))
                if block == 0:
                    x = self.conv(x, *name(stage, block, 3), stride)
                x = self.op("Relu", self.op("Add", x, y))
        return x

    def save(
        self, path: Path, outputs: dict[str, Shape], inputs: dict[str, Shape] = PICTURE
    ) -> None:
        """The shapes leave out the batch, which is dynamic."""

        def tensor(name: str, shape: Shape) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])

        given = [tensor(*entry) for entry in inputs.items()]
        results = [tensor(*output) for output in outputs.items()]
        graph = helper.make_graph(self.nodes, "model", given, results, self.constants)
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        path.write_bytes(model.SerializeToString())
