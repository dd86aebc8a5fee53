"""Known keypoints and faces, encoded in each family's layout, come back."""

import json
import math
import struct
from pathlib import Path

import numpy as np
import pytest
from support.cli import refusal
from support.layouts import (
    CORNERS,
    YX,
    decode,
    listed,
    logit,
    maps,
    only,
    places,
    sparse,
)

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


@pytest.mark.parametrize("order", [(0, 0, 2, 1), (1, 2, 0), (0, 1, 2), (0, 2, 1)])
def test_qfd(order):
    outputs = maps([0.8], [3, 4, 3, 2], [-1, 1, 0, -1, 1, -1, -1, 0, 1, 1])
    found = only(decode("qfd", [outputs[index] for index in order]), (40, 24, 48, 48))
    assert places(found)[:2] == pytest.approx(np.array([(56, 48), (72, 48)]))


def test_qpd():
    outputs = maps([0, 0.8, 0], [9] * 4 + [3, 4, 3, 4] + [9] * 4, [1] * 17 + [-2] * 17, [0.6] * 17)
    assert places(only(decode("qpd", outputs), class_id=1))[16] == pytest.approx((72, 40))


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
