"""The formats that only OpenVINO reads, each as a model that passes its picture through a ReLU."""

from pathlib import Path

import pytest
from PIL import Image
from support.cli import run

SHAPE = (1, 2, 2, 3)


def field(number, *parts):
    """A protobuf field, from one small integer or from pieces of bytes."""
    if isinstance(parts[0], int):
        return bytes([number << 3, parts[0]])
    body = b"".join(parts)
    length = [len(body)] if len(body) < 128 else [len(body) & 127 | 128, len(body) >> 7]
    return bytes([number << 3 | 2, *length]) + body


def write_ir():
    def port(index):
        dims = "".join(f"<dim>{extent}</dim>" for extent in SHAPE)
        return f'<port id="{index}" precision="FP32">{dims}</port>'

    parts = {
        "Parameter": f'<data shape="1,2,2,3" element_type="f32"/><output>{port(0)}</output>',
        "ReLU": f"<input>{port(0)}</input><output>{port(1)}</output>",
        "Result": f"<input>{port(0)}</input>",
    }
    layers = "".join(
        f'<layer id="{index}" name="{kind}" type="{kind}" version="opset1">{body}</layer>'
        for index, (kind, body) in enumerate(parts.items())
    )
    edges = "".join(
        f'<edge from-layer="{i}" from-port="{i}" to-layer="{i + 1}" to-port="0"/>' for i in (0, 1)
    )
    Path("m.xml").write_text(
        f'<net name="m" version="11"><layers>{layers}</layers><edges>{edges}</edges></net>'
    )
    Path("m.bin").touch()
    return "m.xml"


def write_tensorflow():
    def attribute(name, value):
        return field(5, field(1, name), field(2, value))

    float32, shape = field(6, 1), field(7, *(field(2, field(1, extent)) for extent in SHAPE))
    source = field(
        1,
        field(1, b"x"),
        field(2, b"Placeholder"),
        attribute(b"dtype", float32),
        attribute(b"shape", shape),
    )
    relu = field(1, field(1, b"y"), field(2, b"Relu"), field(3, b"x"), attribute(b"T", float32))
    Path("m.pb").write_bytes(source + relu)
    return "m.pb"


def write_paddle():
    def variable(name):
        tensor = field(3, field(1, field(1, 5), *(field(2, extent) for extent in SHAPE)))
        return field(3, field(1, name), field(2, field(1, 7), tensor))

    def operator(kind, source, target, *rest):
        ends = (
            field(1, field(1, b"X"), field(2, source)),
            field(2, field(1, b"Out"), field(2, target)),
        )
        return field(4, *ends, field(3, kind), *rest)

    column = field(4, field(1, b"col"), field(2, 0), field(3, 0))
    steps = (
        operator(b"feed", b"feed", b"x", column),
        operator(b"relu", b"x", b"y"),
        operator(b"fetch", b"y", b"fetch", column),
    )
    block = field(
        1, field(1, 0), field(2, 0), *map(variable, (b"feed", b"x", b"y", b"fetch")), *steps
    )
    Path("m.pdmodel").write_bytes(block + field(4, field(1, 0)))
    return "m.pdmodel"


@pytest.mark.parametrize("write", [write_ir, write_tensorflow, write_paddle])
def test_it_loads_and_runs(write):
    Image.new("RGB", (2, 2), (0, 51, 255)).save("in.png")
    info = '{"family": "raw", "input": {"normalization": "-1..1"}}'
    (tensor,) = run("in.png", write(), "--model-info", info, "--bulk")[0]["tensors"]
    assert tensor["values"] == pytest.approx([0, 0, 1] * 4)
