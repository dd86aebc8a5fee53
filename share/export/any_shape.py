"""Rewrites a convolutional ONNX model so that it also takes pictures smaller than its own.

Usage: any_shape.py MODEL OUTPUT

Prints the input's own size as WxH, or nothing if the model is not of that kind.
The rewriting goes by the look of constants, so the caller must check the result.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

STRIDES = (4, 8, 16, 32, 64)
LEVELS = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32))
SHAPE_OPERANDS = {"Reshape": 1, "Resize": 3, "Expand": 1, "Split": 1}
ARITHMETIC = {"Add", "Sub", "Mul", "Div"}
VALUES_PER_CELL = 8  # More than this, and it is no table of anchors or strides.
LEAST_OPSET = 10

Array = npt.NDArray[Any]


def constants_of(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            tensors[node.output[0]] = node.attribute[0].t
    return tensors


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    return {field.name: helper.get_attribute_value(field) for field in node.attribute}


class Rewriter:
    """Replaces each constant that follows the input's size with nodes that compute it."""

    def __init__(self, graph: onnx.GraphProto, picture: str, height: int, width: int) -> None:
        self.graph, self.height, self.width = graph, height, width
        self.constants = constants_of(graph)
        self.nodes: list[onnx.NodeProto] = []
        self.made: dict[object, str] = {}
        self.sides = self.add("Slice", self.add("Shape", picture), self.ints(2), self.ints(4))

    def add(self, kind: str, *inputs: str, **attributes: Any) -> str:
        key = (kind, inputs, str(attributes))
        if key not in self.made:
            self.made[key] = f"any_shape_{len(self.made)}"
            self.nodes.append(helper.make_node(kind, inputs, [self.made[key]], **attributes))
        return self.made[key]

    def constant(self, values: Array) -> str:
        key = (values.shape, values.tobytes())
        if key not in self.made:
            self.made[key] = f"any_shape_{len(self.made)}"
            self.graph.initializer.append(numpy_helper.from_array(values, self.made[key]))
        return self.made[key]

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def own_grid(self, stride: int) -> tuple[int, int]:
        return self.height // stride, self.width // stride

    def own_cells(self, strides: Sequence[int]) -> int:
        return sum(rows * columns for rows, columns in map(self.own_grid, strides))

    def grid(self, stride: int) -> str:
        return self.add("Div", self.sides, self.ints(stride))

    def kept_cells(self, strides: Sequence[int]) -> str:
        """The indices of the top left cells of each level, as many as the picture has."""
        parts, first = [], 0
        for stride in strides:
            count = self.own_cells([stride])
            numbers = np.arange(first, first + count, dtype=np.int64).reshape(self.own_grid(stride))
            kept = self.add("Slice", self.constant(numbers), self.ints(0, 0), self.grid(stride))
            parts.append(self.add("Reshape", kept, self.ints(-1)))
            first += count
        return self.add("Concat", *parts, axis=0)

    def find_grid(self, extents: Sequence[int]) -> tuple[int, int] | None:
        """The last axis at which a level's rows and columns stand, and its stride."""
        for axis in reversed(range(len(extents) - 1)):
            for stride in STRIDES:
                if tuple(extents[axis : axis + 2]) == self.own_grid(stride):
                    return axis, stride
        return None

    def find_cells(self, extents: Sequence[int]) -> tuple[int, Sequence[int]] | None:
        for axis in reversed(range(len(extents))):
            for strides in (*LEVELS, *([stride] for stride in STRIDES)):
                if extents[axis] == self.own_cells(strides):
                    return axis, strides
        return None

    def computed_shape(self, extents: list[int]) -> str | None:
        if grid := self.find_grid(extents):
            axis, middle, rest = grid[0], self.grid(grid[1]), extents[grid[0] + 2 :]
        elif -1 not in extents and (cells := self.find_cells(extents)):
            axis, middle = cells[0], self.add("Shape", self.kept_cells(cells[1]))
            rest = extents[axis + 1 :]
        else:
            return None
        return self.add("Concat", self.ints(*extents[:axis]), middle, self.ints(*rest), axis=0)

    def computed_table(self, name: str, extents: list[int]) -> str | None:
        size = np.prod(extents)
        if (grid := self.find_grid(extents)) and size <= VALUES_PER_CELL * self.own_cells(grid[1:]):
            axes = self.ints(grid[0], grid[0] + 1)
            return self.add("Slice", name, self.ints(0, 0), self.grid(grid[1]), axes)
        # One level's count of cells could as well be a count of channels.
        cells = self.find_cells(extents)
        if cells and len(cells[1]) > 1 and size <= VALUES_PER_CELL * self.own_cells(cells[1]):
            return self.add("Gather", name, self.kept_cells(cells[1]), axis=cells[0])
        return None

    def rewrite(self) -> None:
        for node in self.graph.node:
            for index, name in enumerate(node.input):
                tensor = self.constants.get(name)
                if tensor is None:
                    continue
                if SHAPE_OPERANDS.get(node.op_type) == index:
                    computed = self.computed_shape(numpy_helper.to_array(tensor).tolist())
                else:
                    arithmetic = node.op_type in ARITHMETIC
                    computed = self.computed_table(name, list(tensor.dims)) if arithmetic else None
                node.input[index] = computed or name
            self.nodes.append(node)
        replace_nodes(self.graph, self.nodes)


def replace_nodes(graph: onnx.GraphProto, nodes: Sequence[onnx.NodeProto]) -> None:
    """Leaves out what no output needs."""
    needed = {output.name for output in graph.output}
    kept = []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(onnx.NodeProto.FromString(node.SerializeToString()))
    del graph.node[:]
    graph.node.extend(reversed(kept))


def fold_focus(graph: onnx.GraphProto, picture: str) -> None:
    """YOLOX and early YOLOv5 stack every other pixel into channels, and then convolve.

    One convolution of twice the size and stride gives the same, and spares eight slow copies.
    """
    constants = constants_of(graph)
    makers = {name: node for node in graph.node for name in node.output}

    def phase_of(name: str) -> tuple[int, int] | None:
        starts = {}
        while name != picture:
            node = makers.get(name)
            operands = list(node.input[1:]) if node and node.op_type == "Slice" else []
            if not node or len(operands) != 4 or not constants.keys() >= set(operands):
                return None
            values = (numpy_helper.to_array(constants[operand]).tolist() for operand in operands)
            for start, end, axis, step in zip(*values, strict=True):
                if step != 2 or start not in (0, 1) or end < 2**31 - 1 or axis in starts:
                    return None
                starts[axis] = start
            name = node.input[0]
        return (starts[2], starts[3]) if starts.keys() == {2, 3} else None

    conv = next(node for node in graph.node if node.op_type.startswith("Conv"))
    stack, settings = makers.get(conv.input[0]), attributes_of(conv)
    if conv.op_type != "Conv" or not stack or stack.op_type != "Concat":
        return
    phases = [phase for name in stack.input if (phase := phase_of(name))]
    plain = all(
        set(np.ravel(settings.get(key, 1))) == {1} for key in ("strides", "dilations", "group")
    )
    if (
        len(set(phases)) != 4
        or len(stack.input) != 4
        or not plain
        or conv.input[1] not in constants
    ):
        return
    weights = numpy_helper.to_array(constants[conv.input[1]])
    count, channels, rows, columns = weights.shape
    folded = np.zeros((count, channels // 4, 2 * rows, 2 * columns), weights.dtype)
    for part, (row, column) in zip(np.split(weights, 4, axis=1), phases, strict=True):
        folded[:, :, row::2, column::2] = part
    graph.initializer.append(numpy_helper.from_array(folded, "any_shape_focus"))
    pads = [2 * pad for pad in settings.get("pads", [0] * 4)]
    inputs = [picture, "any_shape_focus", *conv.input[2:]]
    shape = {"kernel_shape": folded.shape[2:], "strides": [2, 2], "pads": pads}
    conv.CopyFrom(helper.make_node("Conv", inputs, conv.output, **shape))


def main(source: str, target: str) -> None:
    model = onnx.load(source, format="protobuf", load_external_data=False)
    graph = model.graph
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in weights]
    opset = max(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    kinds = {node.op_type for node in graph.node}
    if (
        len(inputs) != 1
        or opset < LEAST_OPSET
        or not kinds & {"Conv", "ConvInteger"}
        or kinds & {"If", "Loop"}
        or any(tensor.external_data for tensor in graph.initializer)
    ):
        return
    dimensions = inputs[0].type.tensor_type.shape.dim
    shape = [dimension.dim_value for dimension in dimensions]
    if len(shape) != 4 or shape[1] != 3 or min(shape[2:]) < max(STRIDES):
        return

    fold_focus(graph, inputs[0].name)
    Rewriter(graph, inputs[0].name, shape[2], shape[3]).rewrite()
    dimensions[2].dim_param, dimensions[3].dim_param = "any_shape_height", "any_shape_width"
    del graph.value_info[:]
    for number, output in enumerate(graph.output):
        for axis, dimension in list(enumerate(output.type.tensor_type.shape.dim))[1:]:
            dimension.dim_param = f"any_shape_{number}_{axis}"
    onnx.save(model, target, format="protobuf")
    print(f"{shape[3]}x{shape[2]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
