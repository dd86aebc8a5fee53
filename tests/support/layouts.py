"""Runs a model whose outputs are fixed, so that a known scene can be encoded in any layout."""

import json
import math

import numpy as np
import pytest
from PIL import Image
from support import tiny_models
from support.cli import box, run

BOX = (40, 24, 48, 64)
CORNERS, CENTRED = (40, 24, 88, 88), (64, 56, 48, 64)


def decode(module, outputs, *arguments, size=(128, 128), settings=None):
    """The picture is twice the input's size. Coordinates come back halved, in the input's."""
    Image.new("RGB", (2 * size[0], 2 * size[1]), "gray").save("in.png")
    named = outputs if isinstance(outputs, dict) else {f"o{i}": o for i, o in enumerate(outputs)}
    model = tiny_models.fixed(
        "m.onnx", {k: np.asarray(v) for k, v in named.items()}, (1, 3, size[1], size[0])
    )
    arguments += ("--module", module) if module else ()
    arguments += ("--settings", json.dumps(settings)) if settings else ()
    return run("in.png", model, "--bulk", *arguments)[0]


def only(record, expected=BOX, class_id=None, confidence=0.8):
    (found,) = record["objects"]
    assert np.array(box(found)) / 2 == pytest.approx(expected, abs=0.51)
    assert found["confidence"] == pytest.approx(confidence, abs=0.01)
    assert class_id is None or found["class_id"] == class_id
    return found


def places(found):
    return np.array([(point["x"] / 2, point["y"] / 2) for point in found["keypoints"]])


def logit(probability):
    return math.log(probability / (1 - probability))


def sparse(shape, *entries, rest=0.0):
    array = np.full(shape, rest)
    for index, value in entries:
        array[index] = value
    return array


def listed(value, rows=30, row=7):
    """One box's value among rows of nothing."""
    return sparse((1, rows, *np.shape(value)), ((0, row), value))


def maps(*cells):
    """A 16x16 map for each list of channels, set at column 8 and row 7."""
    return [sparse((1, 16, 16, len(cell)), ((0, 7, 8), cell)) for cell in cells]


SCORES = (0.1, 0, 0.8)


YX = np.array([24, 40, 88, 88]) / 128


SSD = [
    listed(YX, 10, 0) + listed(YX / 2, 10, 1),
    listed(2.0, 10, 0),
    listed(0.8, 10, 0) + listed(0.9, 10, 1),
    np.ones(1),
]
