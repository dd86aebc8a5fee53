"""Known text, classes, maps and raw outputs, encoded in each family's layout, come back."""

import json
import math
import struct
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image
from pycocotools import mask as rle
from support import tiny_models
from support.cli import refusal, run, vidette
from support.layouts import SSD, decode, maps, only, sparse


@pytest.mark.parametrize("module", ["east-textdt", "easy-textdt", None])
def test_east(module):
    found = only(
        decode(module, maps([8, 30, 8, 10, math.pi / 6], [0.8])),
        (44 + 10 * math.cos(math.pi / 6), 43, 40, 16),
    )
    assert found["angle"] == pytest.approx(-math.pi / 6, abs=0.001)


def test_craft_joins_linked_letters():
    scores = np.zeros((1, 64, 64, 2))
    scores[0, 20:25, 10:15, 0] = scores[0, 20:25, 20:25, 0] = 0.8
    scores[0, 21:24, 15:20, 1] = 0.5
    scores[0, 40:45, 40:45, 0] = 0.6  # Too faint for a word.
    only(decode("easy-ocr-detector", [scores]), (13, 33, 44, 24))
    assert (
        len(
            decode(
                "easy-ocr-detector",
                [scores],
                settings={"link_threshold": 0.6, "text_threshold": 0.5},
            )["objects"]
        )
        == 3
    )


def steps(tokens, count, length):
    return sparse(
        (1, length, count),
        *(((0, i, token), 12) for i, token in enumerate(tokens + [0] * (length - len(tokens)))),
    )


@pytest.mark.parametrize(
    ("module", "scores", "text"),
    [
        ("ocr", steps([12, 25, 25, 0, 25, 21, 0, 8], 37, 26), "book7"),
        ("rosetta", steps([12, 25, 0, 25, 21], 37, 26).transpose(1, 0, 2), "book"),
        ("ocr-recognizer", steps([45, 11, 12, 43, 44, 96], 97, 250).transpose(1, 0, 2), 'A!" €z'),
    ],
)
def test_text(module, scores, text):
    assert decode(module, [scores], size=(100, 32))["text"] == text


def test_text_is_held_to_an_alphabet_or_a_pattern():
    scores = steps([12, 25, 0, 25], 37, 8)  # "boo", where each o may be a 0.
    scores[0, [1, 3], 1] = 11
    assert decode("ocr", [scores], "--alphabet", "b0123456789")["text"] == "b00"
    assert decode("ocr", [scores], "--pattern", r"[a-z]{2}\d")["text"] == "bo0"
    assert "text" not in decode("ocr", [scores], "--pattern", "x{20}")
    start = ("run", "in.png", "--model", "m.onnx", "--module", "ocr")
    assert "'Q'" in refusal(*start, "--alphabet", "Q", status=2)
    assert "regular expression" in refusal(*start, "--pattern", "a)(b", status=2)


def test_wave2vec_of_fixed_length():
    op = tiny_models.Builder()
    op("Identity", steps([11, 5, 15, 0, 15, 8, 4, 18, 5], 32, 124), name="logits")
    op.save(
        "m.onnx",
        {"x": (TensorProto.FLOAT, [1, 40000])},
        {"logits": (TensorProto.FLOAT, [1, 124, 32])},
    )
    Path("a.wav").write_bytes(
        struct.pack(
            "<4sI4s4sIHHIIHH4sI",
            b"RIFF",
            32036,
            b"WAVE",
            b"fmt ",
            16,
            1,
            1,
            16000,
            32000,
            2,
            16,
            b"data",
            32000,
        )
        + bytes(32000)
    )
    (record,) = run("a.wav", "m.onnx", "--module", "wave2vec")
    assert record["text"] == "HELLO WE"
    assert record["events"][1]["start_ns"] == pytest.approx(7 * 2.5e9 / 124, rel=0.01)


@pytest.mark.parametrize(
    ("module", "score"), [("mobilenet", 0.7), ("mobilenet-softmax", 1 / (1 + math.exp(-0.4)))]
)
def test_scores_are_what_the_module_says(module, score):
    found = decode(module, [[[0.3, 0.7]]])["classifications"][0]
    assert (found["class_id"], found["confidence"]) == (1, pytest.approx(score, abs=0.001))


@pytest.mark.parametrize(
    ("module", "side", "expected"),
    [
        *((name, 224, (-0.5, 0, 0.5)) for name in ("inceptionv1", "inceptionv2", "mobilenetv2")),
        *((name, 299, (-0.5, 0, 0.5)) for name in ("inceptionv3", "inceptionv4")),
        ("resnet50v1", 224, (64 - 123.68, 128 - 116.78, 192 - 103.94)),
        ("tinyyolov2", 416, (64 / 255, 128 / 255, 192 / 255)),
        ("tinyyolov3", 416, (64, 128, 192)),
        ("mobilenetv2ssd", 300, (64 / 127.5 - 1, 128 / 127.5 - 1, 192 / 127.5 - 1)),
    ],
)
def test_gstinference_preprocessing(module, side, expected):
    """The model is one of the family's shape. What it would be given is read through another."""
    outputs = {
        "tinyyolov2": [np.zeros((1, 13, 13, 125))],
        "tinyyolov3": [np.zeros((1, 2535, 85))],
        "mobilenetv2ssd": SSD,
    }
    named = {f"o{i}": o for i, o in enumerate(outputs.get(module, [np.zeros((1, 1001))]))}
    tiny_models.fixed("m.onnx", named, (1, "h", "w", 3))
    vidette("inspect", "m.onnx", "--module", module, "--write-info", "info.txt")
    given = json.loads(Path("info.txt").read_text())["input"]
    assert (given["shape"], given["channel_order"], given["resize"]) == (
        [1, side, side, 3],
        "RGB",
        "stretch",
    )
    values = (np.array([64, 128, 192]) * given["scale"] - given["mean"]) / given["std"]
    assert values == pytest.approx(expected, abs=1e-4)


IDS = sparse((32, 32), ((slice(8, 16), slice(4, 28)), 2)).astype(int)


@pytest.mark.parametrize(
    "output",
    [
        IDS[None],
        IDS[None, ..., None].astype(float),
        np.eye(3)[IDS][None],
        np.eye(3)[IDS].transpose(2, 0, 1)[None],
    ],
)
def test_semantic_masks(output):
    amd = {
        "task_type": "semantic-segmentation",
        "adapter": "yolov8",
        "input": {"shape": [1, 3, 128, 128]},
    }
    Path("labels.json").write_text('[{"id": 2, "label": "road", "color": "0x0000FFFF"}]')
    for module, info in (("deeplab-argmax", ()), (None, ("--model-info", json.dumps(amd)))):
        record = decode(module, [output], *info, "--labels", "labels.json", "--out", "out.png")
        (road,) = record["segmentation"]["classes"]
        assert (road["label"], road["mask"]["area"]) == ("road", 64 * 192)
        assert (rle.decode(road["mask"]) == np.kron(IDS == 2, np.ones((8, 8)))).all()
    drawn = np.array(Image.open("out.png"))
    assert [tuple(drawn[y, 100]) for y in (127, 128)] == [(70, 70, 185), (128, 128, 128)]


@pytest.mark.parametrize(
    ("module", "name", "shape"),
    [("midas-v2", "o", (1, 32, 32, 1)), (None, "predicted_depth", (1, 32, 32))],
)
def test_depth(module, name, shape):
    ramp = np.tile(np.arange(32.0) - 5, (32, 1))
    depth = decode(module, {name: ramp.reshape(shape)}, "--out", "out.png")["depth"]
    assert (depth["min"], depth["max"], depth["right"], depth["values"]) == (
        -5,
        26,
        [8, 0],
        list(ramp.ravel()),
    )
    brightness = np.array(Image.open("out.png").convert("L"))[100, ::32].astype(int)
    assert (np.diff(brightness) > 0).all()
    assert decode(module, {name: np.ones(shape)}, "--out", "flat.png")["depth"]["min"] == 1


@pytest.mark.parametrize("nhwc", [False, True])
def test_super_resolution_is_tiled_at_the_pictures_own_scale(nhwc):
    op = tiny_models.Builder()
    op("Resize", "x", "", [1.0, 2, 2, 1] if nhwc else [1.0, 1, 2, 2], name="y")
    small, large = ([1, side, side, 3] if nhwc else [1, 3, side, side] for side in (48, 96))
    op.save("m.onnx", {"x": (TensorProto.FLOAT, small)}, {"y": (TensorProto.FLOAT, large)})
    noise = np.random.default_rng(0).integers(0, 256, (37, 131, 3), np.uint8)
    Image.fromarray(noise).save("in.png")
    vidette(
        "run",
        "in.png",
        "--model",
        "m.onnx",
        *(("--module", "srnet") if nhwc else ()),
        "--out",
        "out.png",
    )
    assert (np.array(Image.open("out.png")) == noise.repeat(2, 0).repeat(2, 1)).all()


def test_raw_and_tensor_pass_numbers_on():
    hand = [np.arange(63.0)[None], [[0.5]], [[0.25]], np.ones((1, 63))]
    tensors = decode("tensor", hand)["tensors"]
    assert [(t["shape"], t["values"][-1]) for t in tensors] == [
        ([1, 21, 3], 62),
        ([1, 1], 0.25),
        ([1, 21, 3], 1),
    ]
    assert len(decode(None, hand, "--model-info", '{"task_type": "raw"}')["tensors"]) == 4
    assert run("in.png", "m.onnx", "--module", "raw")[0]["tensors"][1] == {
        "name": "o1",
        "storage": "cpu",
        "dtype": "float32",
        "shape": [1, 1],
    }


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('{"confidense": 50}', "confidense"),
        ('{"confidence": 500}', "confidence"),
        ('{"posenet": [{"id": 0, "links": [1]}, {"id": 1, "links": [0]}]}', "a tree"),
        ("missing.json", "missing.json"),
    ],
)
def test_bad_settings_are_refused(finder, settings, cause):
    assert cause in refusal("run", "in.png", "--model", finder, "--settings", settings)
