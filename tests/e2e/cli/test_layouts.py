"""For the families without weights to test: a known scene, encoded in each layout, comes back."""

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
from support.cli import box, refusal, run, vidette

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


SCORES = (0.1, 0, 0.8)
YX = np.array([24, 40, 88, 88]) / 128
SSD = [
    listed(YX, 10, 0) + listed(YX / 2, 10, 1),
    listed(2.0, 10, 0),
    listed(0.8, 10, 0) + listed(0.9, 10, 1),
    np.ones(1),
]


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


BODY = np.array([(30 + 4 * i, 20 + 5 * i) for i in range(17)], float)


def test_end_to_end_pose():
    row = (*CORNERS, 0.8, 0, *np.hstack([BODY, np.ones((17, 1))]).ravel())
    found = only(decode(None, [listed(row)]))
    assert places(found) == pytest.approx(BODY)
    assert (found["label"], found["keypoints"][0]["name"], len(found["links"])) == (
        "person",
        "nose",
        18,
    )


def test_movenet_for_several_people():
    row = (*np.hstack([BODY[:, ::-1] / 128, np.ones((17, 1))]).ravel(), *YX, 0.8)
    assert places(only(decode(None, [listed(row, 6, 2)]))) == pytest.approx(BODY)


def test_the_first_blazepose_detector():
    anchor = 16 * 16 * 2 + (3 * 8 + 4) * 6 + 1  # At 72, 56.
    row = (0, 0, 10, 10, -18, -10, 2, 10, -8, 0, -8, -4)
    found = only(
        decode(
            "mediapipe-pose",
            [listed(row, 896, anchor), listed([logit(0.8) + 20], 896, anchor) - 20],
        ),
        (49, 41, 30, 30),
    )
    assert places(found)[1] == pytest.approx((74, 66))


def test_palm_keypoints_take_their_names_from_the_settings():
    outputs = [listed((2, 4, 48, 64, *range(14)), 896, 0), listed([logit(0.8) + 20], 896, 0) - 20]
    settings = {
        "confidence": 70.0,
        "landmarks": [{"id": 0, "landmarks_names": [{"id": 1, "name": "knuckle"}]}],
    }
    found = decode("palmd", outputs, settings=settings)["objects"][0]
    assert [point["name"] for point in found["keypoints"][:2]] == ["wrist", "knuckle"]
    assert decode("palmd", outputs, settings={"confidence": 81})["objects"] == []
    assert decode("palmd", outputs, "--confidence", 0.5, settings={"confidence": 81})["objects"]


def maps(*cells):
    """A 16x16 map for each list of channels, set at column 8 and row 7."""
    return [sparse((1, 16, 16, len(cell)), ((0, 7, 8), cell)) for cell in cells]


@pytest.mark.parametrize("order", [(0, 0, 2, 1), (1, 2, 0), (0, 1, 2), (0, 2, 1)])
def test_qfd(order):
    outputs = maps([0.8], [3, 4, 3, 2], [-1, 1, 0, -1, 1, -1, -1, 0, 1, 1])
    found = only(decode("qfd", [outputs[index] for index in order]), (40, 24, 48, 48))
    assert places(found)[:2] == pytest.approx(np.array([(56, 48), (72, 48)]))


def test_qpd():
    outputs = maps([0, 0.8, 0], [9] * 4 + [3, 4, 3, 4] + [9] * 4, [1] * 17 + [-2] * 17, [0.6] * 17)
    assert places(only(decode("qpd", outputs), class_id=1))[16] == pytest.approx((72, 40))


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


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_hrnet_with_qualcomms_own_files(shared, order):
    heat = np.zeros((1, 32, 32, 17))
    for k in range(17):
        heat[0, k + 3, 20, k], heat[0, k + 3, 21, k], heat[0, k + 2, 20, k] = 0.8, 0.5, 0.1
    files = shared / "data/labels/qualcomm/json"
    arguments = ("--labels", files / "hrnet_pose.json", "--settings", files / "hrnet_settings.json")
    (found,) = decode("hrnet", [heat.transpose(order)], *arguments)["objects"]
    assert places(found) == pytest.approx(np.array([(81, 4 * k + 11) for k in range(17)]))
    assert (found["label"], found["keypoints"][1]["name"], found["links"][0]) == (
        "person",
        "left eye",
        [5, 6],
    )


@pytest.mark.parametrize("split", [False, True])
def test_posenet_finds_two_people(split):
    tree = [
        (0, 1),
        (1, 3),
        (0, 2),
        (2, 4),
        (0, 5),
        (5, 7),
        (7, 9),
        (5, 11),
        (11, 13),
        (13, 15),
        (0, 6),
        (6, 8),
        (8, 10),
        (6, 12),
        (12, 14),
        (14, 16),
    ]
    people = [BODY * (0.3, 1), BODY * (0.3, 1) + (80, 7)]
    heat, offsets, moves = (
        np.full((1, 17, 17, 17), -9.0),
        np.zeros((1, 17, 17, 34)),
        np.zeros((1, 17, 17, 64)),
    )
    for person in people:
        cells = (person / 8 + 0.5).astype(int)
        for k, (x, y) in enumerate(cells):
            heat[0, y, x, k] = logit(0.9 if k == 13 else 0.8)  # So that the walk goes both ways.
            offsets[0, y, x, [k + 17, k]] = person[k] - cells[k] * 8
        for edge, (a, b) in enumerate(tree):
            moves[0, cells[a][1], cells[a][0], [edge + 16, edge]] = person[b] - person[a]
            moves[0, cells[b][1], cells[b][0], [edge + 48, edge + 32]] = person[a] - person[b]
    outputs = [heat, offsets, moves]
    if split:
        outputs = [
            o.transpose(0, 3, 1, 2) for o in (heat, offsets, moves[..., :32], moves[..., 32:], heat)
        ]
    children = [{"id": a, "links": [b for parent, b in tree if parent == a]} for a in range(17)]
    objects = decode(
        "posenet", outputs, size=(129, 129), settings={"posenet": children} if split else None
    )["objects"]
    assert np.array([places(found) for found in objects]) == pytest.approx(
        np.array(people), abs=0.01
    )


def test_upper_body_landmarks():
    rows = np.array([[(i / 32, 0.5, 0, 0.7) for i in range(25)]])
    (found,) = decode("mediapipe-pose-landmark", [[0.8], rows])["objects"]
    assert places(found)[24] == pytest.approx((96, 64))
    assert max(map(max, found["links"])) == 24


def test_lite_3dmm():
    for name, count, value in (
        ("mean-face", 1, 10),
        ("shape-basis", 219, 1),
        ("blend-shape", 39, 2),
    ):
        sparse((3448, 3, count), ((662, 0, 0), value)).astype("f").tofile(name)
    settings = {
        "databases": [
            {"name": n, "location": n} for n in ("mean-face", "shape-basis", "blend-shape")
        ]
    }
    # The first point is at x = 10 + 3 + 2, and a quarter turn of roll puts that on the y axis.
    values = sparse((1, 265), ((0, [0, 219, 260, 261, 263, 264]), (1, 1, 1, 0.1, 1 / 3, 0.8)))
    (face,) = decode("lite-3dmm", [np.zeros((1, 512)), values], settings=settings)["objects"]
    assert places(face)[:2] == pytest.approx(np.array([(70, 79), (70, 64)]), abs=0.01)
    assert (len(face["keypoints"]), face["extra"]["roll"]) == (53, pytest.approx(math.pi / 2))
    start = ("run", "in.png", "--model", "m.onnx", "--module", "lite-3dmm")
    assert "needs settings" in refusal(*start)
    Path("blend-shape").write_bytes(bytes(400))
    assert "has 400 bytes" in refusal(*start, "--settings", json.dumps(settings))


@pytest.mark.parametrize(
    ("module", "yes", "no"),
    [("qfr", (0.1, 0.9), (0.9, 0.1)), ("qfr-softmax", (-9.0, -2.0), (5.0, 2.0))],
)
def test_qfr(module, yes, no):
    for index, name in enumerate((b"Ada", b"Grace")):
        vectors = np.eye(512, dtype="f")[[9, index]].tobytes()
        Path(f"{index}.bin").write_bytes(
            struct.pack("<3I20s32fI", 4, 512, 32, name, *[1] * 32, 1) + vectors
        )
    settings = {"confidence": 51, "databases": [{"database": f"{index}.bin"} for index in (0, 1)]}
    outputs = [sparse((1, 512), ((0, [1, 5]), (4, 3))), np.ones((1, 32)), [yes], [no], [no], [yes]]
    (who,) = decode(module, outputs, settings=settings)["classifications"]
    assert (who["label"], who["confidence"]) == ("Grace", 0.8)
    assert [who["extra"][key] for key in ("eyes_open", "glasses", "sunglasses")] == [
        True,
        False,
        True,
    ]
    assert (
        decode(module, outputs, settings={"databases": []})["classifications"][0]["label"]
        == "UNKNOWN"
    )
    Path("1.bin").write_bytes(Path("1.bin").read_bytes()[:-1])
    assert "cut short" in refusal(
        "run", "in.png", "--model", "m.onnx", "--settings", json.dumps(settings)
    )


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
