"""Known boxes and instance masks, encoded in each family's layout, come back."""

import math

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle
from support.layouts import (
    CENTRED,
    CORNERS,
    SCORES,
    SSD,
    decode,
    listed,
    logit,
    only,
    sparse,
)


@pytest.mark.parametrize(
    ("module", "outputs"),
    [
        ("yolov8", [listed(CENTRED + SCORES).transpose(0, 2, 1)]),
        ("yolov8", [listed(CENTRED).transpose(0, 2, 1), listed(SCORES).transpose(0, 2, 1)]),
        (
            "yolov8",
            [
                listed(CORNERS) + listed(CORNERS, row=8),
                listed(0.8) + listed(0.7, row=8),
                listed(2) + listed(2, row=8),
            ],
        ),
        ("yolo-nas", [listed(CORNERS), listed(0.8), listed(2)]),
        ("yolo-nas", [listed(CORNERS), listed(SCORES)]),
        ("yolo-nas", [listed((*SCORES, 0)), listed(CORNERS)]),
        (None, [listed(SCORES), listed(CORNERS)]),
        ("yolov5", [listed((*np.divide(CENTRED, 128), 1, *SCORES))]),
        ("tinyyolov3", [listed((*CORNERS, 1, *SCORES), 240).ravel()]),
        (None, SSD),
        ("ssd-mobilenet", [SSD[1], SSD[3], SSD[0], SSD[2]]),
        ("ssd-mobilenet", [SSD[2], SSD[0], np.zeros((1, 3, 2)), SSD[3], SSD[1]]),
        ("mobilenetv2ssd", [SSD[2], SSD[0], SSD[3], SSD[1]]),
    ],
)
def test_boxes(module, outputs):
    only(decode(module, outputs), class_id=2)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_tinyyolov2(order):
    sizes = math.log(48 / 32 / 3.42), math.log(64 / 32 / 4.41)
    cell = (logit(0.25), logit(0.75), *sizes, 20, 0, -20, math.log(4))
    grid = sparse((1, 4, 4, 40), ((0, 1, 2, slice(8, 16)), cell), rest=-20.0)
    only(decode("tinyyolov2", [grid.transpose(order)]), (48, 24, 48, 64), 2)


def test_yolov3_heads():
    heads = [np.full((1, 3, 128 // stride, 128 // stride, 7), -20.0) for stride in (8, 16, 32)]
    heads[1][0, 1, 3, 4] = (-20, 0, math.log(48 / 62), math.log(64 / 45), 20, -5, logit(0.8))
    only(decode("yolov3", heads), class_id=1)


def prototypes():
    """The second is positive left of x = 64."""
    planes = np.zeros((1, 32, 32, 2))
    planes[..., 1] = np.where(np.arange(32) < 16, 5, -5)
    return planes


@pytest.mark.parametrize(
    ("module", "outputs"),
    [
        (
            None,
            [
                listed((*CENTRED, 0.8, 0, 1), 336).transpose(0, 2, 1),
                prototypes().transpose(0, 3, 1, 2),
            ],
        ),
        (None, [listed((*CORNERS, 0.8, 0, 0, 1)), prototypes().transpose(0, 3, 1, 2)]),
        ("yolov8-seg", [listed(CORNERS), listed(0.8), listed((0, 1)), listed(3), prototypes()]),
        ("yolov8-seg", [listed(CORNERS), listed(0.8), listed((0, 1)), prototypes()]),
    ],
)
def test_an_instance_mask_is_exact_to_the_pixel_and_drawn(module, outputs):
    found = only(decode(module, outputs, "--out", "out.png"))
    expected = sparse((256, 256), ((slice(48, 176), slice(80, 128)), 1))
    assert (rle.decode(found["mask"]) == expected).all()
    drawn = np.array(Image.open("out.png"))
    assert tuple(drawn[100, 140]) == (128, 128, 128) != tuple(drawn[100, 120])


@pytest.mark.parametrize(
    "table",
    [listed((*CENTRED, 0, 0.8, 0.5), 336).transpose(0, 2, 1), listed((*CENTRED, 0.8, 1, 0.5))],
)
def test_oriented_boxes(table):
    assert only(decode("yolov8-obb", [table]), class_id=1)["angle"] == 0.5


def test_crossed_oriented_boxes_both_stay():
    rows = [
        listed((64, 64, 80, 10, 0.8 - row / 100, angle), 336, row)
        for row, angle in enumerate((0.1, 0.12, 1.6))
    ]
    objects = decode("yolov8-obb", [sum(rows).transpose(0, 2, 1)])["objects"]
    assert [found["angle"] for found in objects] == [0.1, 1.6]
