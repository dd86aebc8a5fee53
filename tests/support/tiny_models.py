"""Tiny ONNX models whose right answers are known without running them.

Run as a program, it writes the ones that the C++ tests use into a folder.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

COLOURS = {"names": "{0: 'red', 1: 'green', 2: 'blue'}", "task": "detect"}


class Builder:
    def __init__(self):
        self.nodes, self.constants = [], []

    def __call__(self, kind, *inputs, name=None, **attributes):
        name = name or f"{kind}{len(self.nodes)}"
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def constant(self, value):
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def save(self, path, inputs, outputs, metadata=None):
        """`inputs` and `outputs` map names to a type and a shape."""
        inputs, outputs = (
            [helper.make_tensor_value_info(name, *form) for name, form in group.items()]
            for group in (inputs, outputs)
        )
        graph = helper.make_graph(self.nodes, "tiny", inputs, outputs, self.constants)
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        helper.set_model_props(model, metadata or {})
        onnx.save(model, path)
        return path


def finder(path, size=(128, 128), batch="batch", kind=TensorProto.FLOAT, nhwc=False, delay=0):
    """Boxes the red, the green and the blue pixels of its input, in YOLOv8's layout.

    `delay` adds that many large matrix products, to make a slow model.
    """
    width, height = size
    op = Builder()
    x = op("Cast", "images", to=TensorProto.FLOAT)
    if kind == TensorProto.INT8:
        x = op("Add", x, 128.0)
    if kind in (TensorProto.UINT8, TensorProto.INT8):
        x = op("Div", x, 255.0)
    if nhwc:
        x = op("Transpose", x, perm=[0, 3, 1, 2])
    others = op("Max", op("Gather", x, [1, 2, 0], axis=1), op("Gather", x, [2, 0, 1], axis=1))
    mask = op("Cast", op("Greater", op("Sub", x, others), 0.5), to=TensorProto.FLOAT)
    centres, sizes = [], []
    for axis, length in ((2, width), (3, height)):
        present = op("ReduceMax", mask, axes=[axis], keepdims=0)
        end = op("ReduceMax", op("Mul", present, np.arange(1.0, length + 1)), axes=[2])
        rest = op("ReduceMax", op("Mul", present, np.arange(length, 0.0, -1)), axes=[2])
        start = op("Sub", float(length), rest)
        centres.append(op("Mul", op("Add", start, end), 0.5))
        sizes.append(op("Relu", op("Sub", end, start)))
    scores = op("Mul", op("ReduceMax", present, axes=[2]), np.eye(3) * 0.9)
    if delay:
        work = op("Expand", op("ReduceMin", mask, keepdims=0), [768, 768])
        for _ in range(delay):
            work = op("MatMul", work, work)
        scores = op("Add", scores, op("ReduceMin", work, keepdims=0))
    op("Transpose", op("Concat", *centres, *sizes, scores, axis=2), perm=[0, 2, 1], name="output0")
    shape = [batch, height, width, 3] if nhwc else [batch, 3, height, width]
    outputs = {"output0": (TensorProto.FLOAT, [batch, 7, 3])}
    return op.save(path, {"images": (kind, shape)}, outputs, COLOURS)


def hanging_finder(path):
    """A finder that never answers for a picture with green in it."""
    model = onnx.load(finder(path))
    op = Builder()
    green = op("ReduceMax", op("Gather", "output0", [5], axis=1), keepdims=0, name="green")
    rounds = op("Cast", op("Mul", green, 1e15, name="many"), to=TensorProto.INT64, name="rounds")
    kinds = {"round": TensorProto.INT64, "go": TensorProto.BOOL, "sum": TensorProto.FLOAT}
    given = [helper.make_tensor_value_info(name, kind, []) for name, kind in kinds.items()]
    kept = [helper.make_tensor_value_info(f"{name}_on", kinds[name], []) for name in ("go", "sum")]
    nodes = [helper.make_node("Identity", [name], [f"{name}_on"]) for name in ("go", "sum")]
    body = helper.make_graph(nodes, "idle", given, kept)
    op("Add", "output0", op("Loop", rounds, True, 0.0, body=body, name="nothing"), name="late")
    model.graph.node.extend(op.nodes)
    for constant in op.constants:
        for node in model.graph.node[-len(op.nodes) :]:
            node.input[:] = [f"own_{n}" if n == constant.name else n for n in node.input]
        constant.name = f"own_{constant.name}"
    model.graph.initializer.extend(op.constants)
    model.graph.output[0].name = "late"
    onnx.save(model, path)
    return path


def mask_finder(path):
    """A finder in YOLOv8-seg's layout, whose masks are where the picture is red."""
    model = onnx.load(finder(path, batch=1))
    op = Builder()
    op.nodes, op.constants = list(model.graph.node), list(model.graph.initializer)
    table = op("Concat", "output0", np.full((1, 32, 3), 1 / 32), axis=1)
    op("Concat", table, np.zeros((1, 39, 333)), axis=2, name="boxes")
    red = op("Sub", op("Gather", "images", [0], axis=1), op("Gather", "images", [1], axis=1))
    small = op("AveragePool", op("Sub", red, 0.4), kernel_shape=[4, 4], strides=[4, 4])
    op("Tile", small, [1, 32, 1, 1], name="prototypes")
    shapes = {"boxes": [1, 39, 336], "prototypes": [1, 32, 32, 32]}
    outputs = {name: (TensorProto.FLOAT, shape) for name, shape in shapes.items()}
    inputs = {"images": (TensorProto.FLOAT, [1, 3, 128, 128])}
    return op.save(path, inputs, outputs, {**COLOURS, "task": "segment"})


def segmenter(path, side=160):
    """Semantic segmentation: class 0 is the background, and class 1 is whatever is red."""
    op = Builder()
    red = op("Sub", op("Gather", "images", [0], axis=1), op("Gather", "images", [1], axis=1))
    op("Concat", op("Sub", 0.4, red), red, axis=1, name="scores")
    metadata = {"names": "{0: 'background', 1: 'red'}"}
    inputs = {"images": (TensorProto.FLOAT, [1, 3, side, side])}
    return op.save(path, inputs, {"scores": (TensorProto.FLOAT, [1, 2, side, side])}, metadata)


def cell_finder(path, side=256, fractions=False):
    """A convolutional detector in YOLOv8's layout, with its anchors and their count built in.

    Each cell of 32 pixels that is mostly red gives its own square.
    """
    op = Builder()
    scores, boxes = [], []
    for stride in (8, 16, 32):
        weights = np.ones((1, 3, stride, stride)) * np.reshape([1, -1, 0], (1, 3, 1, 1)) / stride**2
        redness = op("Conv", "images", weights * (stride == 32), strides=[stride, stride])
        scores.append(
            op("Reshape", op("Relu", op("Sub", op("Mul", redness, 2.0), 1.1)), [1, 1, -1])
        )
        rows, columns = np.mgrid[: side // stride, : side // stride].reshape(2, -1)
        boxes.append(np.stack([columns + 0.5, rows + 0.5, 1 + 0 * rows, 1 + 0 * rows]) * stride)
    anchors = np.concatenate(boxes, axis=1)[None] / (side if fractions else 1)
    count = anchors.shape[2]
    score = op("Reshape", op("Concat", *scores, axis=2), [1, 1, count])
    op("Concat", op("Add", op("Mul", score, 0.0), anchors), score, axis=1, name="output0")
    inputs = {"images": (TensorProto.FLOAT, [1, 3, side, side])}
    outputs = {"output0": (TensorProto.FLOAT, [1, 5, count])}
    return op.save(path, inputs, outputs, {"names": "{0: 'red'}", "task": "detect"})


def meter(path):
    """Reports its input's middle pixel: each colour's score is 0.3 + level / 510."""
    op = Builder()
    pixel = op("Reshape", op("Slice", "images", [32, 32], [33, 33], [2, 3]), [1, 1, 3])
    scores = op("Mul", op("Add", op("Mul", pixel, 0.5), 0.3), np.eye(3))
    op("Concat", np.tile([[[32.0], [32], [8], [8]]], 3), scores, axis=1, name="output0")
    inputs = {"images": (TensorProto.FLOAT, [1, 3, 64, 64])}
    return op.save(path, inputs, {"output0": (TensorProto.FLOAT, [1, 7, 3])}, COLOURS)


def colour_embedder(path):
    """Embeds a picture as its mean colour."""
    op = Builder()
    mean = op("Flatten", op("GlobalAveragePool", "images"))
    op("Concat", *[mean] * 64, axis=1, name="embedding")
    inputs = {"images": (TensorProto.FLOAT, [1, 3, 256, 128])}
    return op.save(path, inputs, {"embedding": (TensorProto.FLOAT, [1, 192])})


def fixed(path, outputs, shape=(1, 3, 640, 640), metadata=None, more_inputs=None):
    """Gives the same arrays whatever it is shown."""
    op = Builder()
    forms = {}
    for name, values in outputs.items():
        op("Identity", values, name=name)
        forms[name] = (op.constants[-1].data_type, values.shape)
    inputs = {"images": (TensorProto.FLOAT, shape), **(more_inputs or {})}
    return op.save(path, inputs, forms, metadata)


def reshaper(path, kind):
    """Reshapes first [?,2,3] into flat [?,6], and second [1,4] into square [2,2]."""
    op = Builder()
    op("Reshape", "first", [-1, 6], name="flat")
    op("Reshape", "second", [2, 2], name="square")
    inputs = {"first": (kind, ["n", 2, 3]), "second": (kind, [1, 4])}
    return op.save(path, inputs, {"flat": (kind, ["n", 6]), "square": (kind, [2, 2])})


def affine(path, factor, offset, shape=("n", 4), names=("x", "y")):
    """Gives its input times `factor`, plus `offset`."""
    op = Builder()
    op("Add", op("Mul", names[0], float(factor)), float(offset), name=names[1])
    return op.save(path, *({name: (TensorProto.FLOAT, shape)} for name in names))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    finder(folder / "finder.onnx")
    finder(folder / "finder_batch4.onnx", batch=4)
    finder(folder / "finder_slow.onnx", delay=8)
    affine(folder / "affine.onnx", 2, 1)
    meter(folder / "meter.onnx")
    integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
    for name in [*integers, "float16", "float32"]:
        reshaper(folder / f"reshaper_{name}.onnx", helper.np_dtype_to_tensor_dtype(np.dtype(name)))
