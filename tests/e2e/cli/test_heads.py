"""Detectors that are data: a known box, in each layout or in one that the user describes."""

import json
import math

import numpy as np
import pytest
from PIL import Image
from support.cli import only_box, refusal, run, vidette
from support.tiny_models import fixed

BOX = (40, 24, 48, 64)
CORNERS, CENTRED = [40, 24, 88, 88], [64, 56, 48, 64]
FRACTIONS = list(np.divide(CORNERS, 128))
CELLS = 16 * 16 + 8 * 8 + 4 * 4


@pytest.fixture(autouse=True)
def _picture(_in_own_folder):
    Image.new("RGB", (128, 128), "gray").save("in.png")


def rows(count, *first):
    table = np.zeros((1, count, len(first[0])))
    table[0, : len(first)] = first
    return table


def column(count, value, kind=float):
    return rows(count, [value])[..., 0].astype(kind)


def model_of(outputs, metadata=None):
    named = outputs if isinstance(outputs, dict) else {f"o{i}": o for i, o in enumerate(outputs)}
    return fixed("m.onnx", named, (1, 3, 128, 128), metadata)


def family_of(model):
    lines = vidette("inspect", model).stdout.splitlines()
    return next(line.split()[1] for line in lines if line.startswith("family"))


def assert_finds_the_box(model, *arguments, class_id=2):
    (record,) = run("in.png", model, *arguments)
    only_box(record, BOX, 0.02)
    (found,) = record["objects"]
    assert (found["class_id"], found["confidence"]) == (class_id, pytest.approx(0.9, abs=0.001))
    return found


def bins(distances, count):
    """Logits whose softmax has these means."""
    logits = np.full((4, count), -30.0)
    for side, distance in enumerate(distances):
        low, share = int(distance), distance % 1
        logits[side, low : low + 2] = np.log([1 - share + 1e-9, share + 1e-9])
    return logits.ravel()


def maps(at_stride_16, rest, strides=(8, 16, 32)):
    """[1,C,H,W] for each stride. The values are at column 3 and row 2."""
    found = [np.tile(np.reshape(rest, (1, -1, 1, 1)), (1, 1, 128 // s, 128 // s)) for s in strides]
    found[strides.index(16)][0, :, 2, 3] = at_stride_16
    return found


def flat(planes):
    return [plane.reshape(1, plane.shape[1], -1).transpose(0, 2, 1) for plane in planes]


LOGIT = math.log(9)
FROM_CENTRE = (1, 1, 2, 3)  # In cells, from (56, 40).
FROM_CORNER = (0.5, 0.5, 2.5, 3.5)  # From (48, 32).
V8_HEADS = maps([*bins(FROM_CENTRE, 16), -9, -9, LOGIT], [0.0] * 64 + [-9] * 3)
TWIN = [42, 25, 89, 87, 0.8, 2]  # The same object, from another anchor.
NMS = [np.ones((1, 1), np.int32), rows(9, CORNERS), column(9, 0.9), column(9, 2, np.int32)]
SSD_SCORES = np.vstack([[0.1, 0, 0.9, 0], np.tile([1.0, 0, 0, 0], (29, 1))])[None]
FOUR = (8, 16, 32, 64)

LAYOUTS = [
    ("deepstream-yolo", [rows(CELLS, [*CORNERS, 0.9, 2], TWIN)]),
    ("deepstream-yolo", [rows(3 * CELLS, [*CORNERS, 0.9, 2], TWIN)]),
    ("deepstream-yolo", [rows(CELLS, CENTRED), rows(CELLS, [0.9]), rows(CELLS, [2])]),
    ("efficient-nms", NMS),
    ("efficient-nms", NMS[::-1]),
    ("yolo-nas", {f"graph2_{i}": output for i, output in enumerate(NMS)}),
    ("yolo-nas", {"graph2_flat_predictions": rows(1, [0, *CORNERS, 0.9, 2])[0]}),
    ("yolov7", [rows(3, [0, *CORNERS, 0.9, 2])[0]]),
    (
        "openvino-detection",
        [rows(9, [0, 2, 0.9, *FRACTIONS], [-1] * 7, [0, 1, 1, 0, 0, 1, 1])[None]],
    ),
    ("openvino-detection", [rows(9, [*CORNERS, 0.9])[0], column(9, 2, int)[0]]),
    ("mmdeploy", [rows(9, [*CORNERS, 0.9]), column(9, 2, int)]),
    ("torchvision", [rows(1, CORNERS)[0], np.array([2]), np.array([0.9])]),
    ("torchvision", [rows(4, CORNERS)[0], column(4, 0.9)[0], column(4, 2, int)[0]]),
    ("pytorch-ssd", [SSD_SCORES, rows(30, FRACTIONS)]),
    ("pytorch-ssd", [rows(30, FRACTIONS), SSD_SCORES]),
    ("rt-detr", [rows(300, [*np.divide(CENTRED, 128), 0.9, 2])]),
    ("yolov8", V8_HEADS),
    ("yolov8", [head.transpose(0, 2, 3, 1) for head in V8_HEADS[::-1]]),
    ("yolov8", [part for head in V8_HEADS for part in (head[:, :64], head[:, 64:])]),
    ("nanodet", [np.hstack(flat(maps([0, 0, 0.9, *bins(FROM_CORNER, 8)], [0.0] * 35, FOUR)))]),
    (
        "picodet",
        flat(maps([0, 0, 0.9], [0.0] * 3, FOUR) + maps(bins(FROM_CENTRE, 8), [0.0] * 32, FOUR)),
    ),
]


@pytest.mark.parametrize(("family", "outputs"), LAYOUTS)
def test_a_layout_is_recognised(family, outputs):
    model = model_of(outputs)
    assert_finds_the_box(model)
    assert family_of(model) == family


def test_six_columns_for_each_anchor_are_told_apart():
    assert_finds_the_box(model_of([rows(3 * CELLS, [*CENTRED, 0.9, 1])]), class_id=0)
    assert_finds_the_box(model_of([rows(3 * CELLS, [*CORNERS, 0.9, 0])]), class_id=0)
    assert_finds_the_box(model_of([rows(CELLS, [*CORNERS, 0.9, 1])]), class_id=1)


def test_a_list_without_rows_gives_nothing():
    model = model_of([np.zeros((0, 4)), np.zeros(0, int), np.zeros(0)])
    assert (run("in.png", model)[0]["objects"], family_of(model)) == ([], "torchvision")


def test_yolov5_with_keypoints():
    model = model_of([rows(3 * CELLS, [*CENTRED, 0.9, *range(50, 60), 1])])
    nose = assert_finds_the_box(model, class_id=0)["keypoints"][2]
    assert (nose["name"], nose["x"], nose["y"]) == ("nose", 54, 55)


def described(head):
    return json.dumps({"input": {"normalization": "0..1"}, "output": {"head": head}})


def one_map(values):
    return maps(values, [0.0] * len(values), (16,))


GRID = {"strides": [16], "outputs": ["box,classes"]}
SCORES = [0, 0, 0.9]


@pytest.mark.parametrize(
    ("head", "outputs"),
    [
        (
            {"box": "corner-size", "outputs": ["class,unused,box,score"]},
            [rows(5, [2, 7, *BOX, 0.9])],
        ),
        (
            {"box": "corners-yx", "outputs": ["box", "classes"], "scores": "percentages"},
            [rows(5, [24, 40, 88, 88]), rows(5, [0, 0, 90])],
        ),
        ({**GRID, "box": "distances"}, one_map([*FROM_CORNER, *SCORES])),
        ({**GRID, "box": "distances", "cell_offset": 0.5}, one_map([*FROM_CENTRE, *SCORES])),
        ({**GRID, "box": "offsets"}, one_map([1, 1.5, math.log(3), math.log(4), *SCORES])),
        (
            {**GRID, "box": "priors", "anchors": [[[16, 32]]], "variances": [0.5, 1]},
            one_map([1, 1, math.log(3), math.log(2), *SCORES]),
        ),
        (
            {**GRID, "box": "sizes", "outputs": ["classes", "size", "center"], "peaks": True},
            [
                one_map(SCORES)[0] + np.roll(one_map([0, 0, 0.8])[0], 1, 3),
                one_map([3, 4])[0] + np.roll(one_map([0.1, 0.1])[0], 1, 3),
                *one_map([1, 1.5]),
            ],
        ),
    ],
)
def test_a_model_info_describes_a_head(head, outputs):
    model = model_of(outputs)
    assert_finds_the_box(model, "--model-info", described(head))
    vidette("inspect", model, "--model-info", described(head), "--write-info", "info.json")
    assert_finds_the_box(model, "--model-info", "info.json")


def test_a_model_info_changes_a_familys_head():
    heads = maps([*bins(FROM_CORNER, 8), -9, -9, LOGIT], [0.0] * 32 + [-9] * 3)
    info = {"family": "yolov8", "output": {"head": {"bins": 8, "cell_offset": 0}}}
    assert_finds_the_box(model_of(heads), "--model-info", json.dumps(info))


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ({"box": "corners", "outputs": ["box,scor"]}, "expected some of box, center"),
        ({"box": "corners", "outputs": ["score"]}, "expected the column box"),
        ({"box": "corners", "outputs": ["box,box,score"]}, "each column at most once"),
        ({"box": "priors", "outputs": ["box,classes"], "strides": [8]}, "sizes for each stride"),
        ({"box": "offsets", "outputs": ["box,classes"]}, "such as [8, 16, 32]"),
        ({"box": "offsets", "outputs": ["box,classes"], "strides": [0]}, "from 1 to 1024"),
        ({"box": "offsets", "outputs": ["box,classes"], "stride": 8}, "has the key 'stride'"),
        ({**GRID, "box": "offsets"}, "does not fit output.head"),
    ],
)
def test_a_wrong_head_names_its_fault(head, cause):
    model = model_of([np.zeros((1, 9, 5, 5))])
    assert cause in refusal("run", "in.png", "--model", model, "--model-info", described(head))
