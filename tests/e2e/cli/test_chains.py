"""Models that run on objects: their crops, their places in the tree, and results kept per track."""

import csv
import json
import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import tiny_models
from support.cli import box, command, edges, parse_records, refusal, run, vidette
from support.media import clip, ffmpeg, picture

CAR, PLATE, LETTER = (100, 60, 400, 240), (200, 200, 160, 60), (230, 215, 40, 30)


@pytest.fixture
def nested():
    """Blue in green in red."""
    image = picture((640, 360), CAR)
    image.paste((0, 255, 0), edges(PLATE))
    image.paste((0, 0, 255), edges(LETTER))
    image.save("in.png")
    return image


@pytest.fixture
def three(finder):
    car, plate, letter = (
        shutil.copy(finder, f"{name}.onnx") for name in ("car", "plate", "letter")
    )
    return (
        car,
        "--classes",
        "red",
        "--then",
        plate,
        "--classes",
        "green",
        "--then",
        letter,
        "--classes",
        "blue",
    )


def assert_nested(record, tolerance=2):
    (car,) = record["objects"]
    (plate,) = car["objects"]
    (letter,) = plate["objects"]
    assert [found["stage"] for found in (car, plate, letter)] == ["car", "plate", "letter"]
    assert len({found["id"] for found in (car, plate, letter)}) == 3
    for found, expected in ((car, CAR), (plate, PLATE), (letter, LETTER)):
        assert edges(box(found)) == pytest.approx(edges(expected), abs=tolerance)
    return car, plate, letter


def test_a_chain_goes_three_deep_in_frame_coordinates(nested, three):
    (record,) = run("in.png", *three, "--csv", "out.csv")
    car, plate, _ = assert_nested(record)
    assert [crop["stage"] for crop in car["crops"] + plate["crops"]] == ["plate", "letter"]
    assert box(car["crops"][0]) == pytest.approx(box(car), abs=1)
    with open("out.csv") as file:
        rows = [(row["id"], row["parent_id"], row["label"]) for row in csv.DictReader(file)]
    assert rows == [("0", "", "red"), ("1", "0", "green"), ("2", "1", "blue")]


def test_a_chain_sees_a_rotated_video_upright(nested, three):
    clip("side.mp4", image=nested.transpose(Image.ROTATE_270), frames=2)
    ffmpeg("-display_rotation", 90, "-i", "side.mp4", "-c", "copy", "in.mp4")
    assert_nested(run("in.mp4", *three)[1], 3)


def test_the_elements_give_the_same_chain(nested, three):
    pipeline = (
        "vdtsource location=in.png ! vdtdetect model=car.onnx classes=red"
        " ! vdtdetect model=plate.onnx classes=green inference-region=roi-list"
        " ! vdtclassify model=letter.onnx classes=blue ! vdtpublish method=file ! fakesink"
    )
    done = command("gst-launch-1.0", "-q", *pipeline.split())
    assert parse_records(done.stdout) == run("in.png", *three)


def test_each_stage_has_its_own_labels_threshold_and_parents(nested, finder):
    Path("names.txt").write_text("rot\ngrün\nblau\n")
    chain = ("--then", finder, "--on", "Green", "--labels", "names.txt", "--classes", "blau")
    objects = run("in.png", finder, *chain, "--then", finder, "--confidence", 0.95)[0]["objects"]
    assert [[child["label"] for child in found.get("objects", [])] for found in objects] == [
        [],
        ["blau"],
        [],
    ]
    assert "objects" not in objects[1]["objects"][0]
    assert "'gren'" in refusal(
        "run", "in.png", "--model", finder, "--then", finder, "--on", "gren", status=2
    )
    assert "chained" in refusal("run", "in.png", "--model", finder, "--refresh", 5, status=2)


def runs_of(stage, done):
    return int(re.search(rf"infer {stage} .*% +(\d+)", done.stderr)[1])


@pytest.mark.parametrize(
    ("options", "runs"),
    [((), 20), (("--refresh", 8), 3), (("--refresh", 0), 1), (("--interval", 5), 4)],
)
def test_a_tracks_result_is_kept_between_runs(nested, three, options, runs):
    clip("in.mp4", image=nested, frames=20)
    done = vidette(
        "run", "in.mp4", "--model", *three[:7], *options, *three[7:], "--json", "-", "--profile"
    )
    assert runs_of("plate", done) == runs_of("letter", done) == runs
    records = parse_records(done.stdout)
    for record in records:
        assert_nested(record, 3)
    assert sum("crops" in record["objects"][0] for record in records) == runs


def test_at_most_300_objects_are_shown_to_a_chained_model(nested, finder):
    rows = np.array([[[2 * i, 200, 2 * i + 1, 210, 0.3 + i / 1000, 0] for i in range(310)]])
    crowd = tiny_models.fixed("crowd.onnx", {"output0": rows})
    tiny = tiny_models.finder("tiny.onnx", (16, 16))
    done = vidette("run", "in.png", "--model", crowd, "--then", tiny, "--json", "-")
    assert ["crops" in found for found in json.loads(done.stdout)["objects"]] == [True] * 300 + [
        False
    ] * 10
    assert "310 objects" in done.stderr


def test_a_crop_is_turned_and_enlarged_by_the_parents_keypoints(finder):
    """A bar that leans by 30 degrees is found with a box that leans with it."""
    image = picture((640, 640), (300, 240, 40, 160)).rotate(
        -30, Image.BICUBIC, fillcolor=(90, 90, 90)
    )
    image.save("in.png")
    pose = np.array([[[220, 220, 420, 420, 0.9, 0, 320, 320, 1, 370, 320 - 50 * math.sqrt(3), 1]]])
    parent = tiny_models.fixed("pose.onnx", {"output0": pose})
    rule = '{"input": {"crop": {"up": [0, 1], "scale": 1.5}}}'
    (record,) = run(
        "in.png", parent, "--module", "yolov8-pose", "--then", finder, "--model-info", rule
    )
    (crop,), (bar,) = record["objects"][0]["crops"], record["objects"][0]["objects"]
    assert [*box(crop), crop["angle"]] == pytest.approx([170, 170, 300, 300, math.pi / 6], abs=0.01)
    assert box(bar) == pytest.approx([300, 240, 40, 160], abs=2)
    assert bar["angle"] == pytest.approx(math.pi / 6, abs=0.001)


def test_what_cannot_be_chained_is_refused(nested, finder):
    classifier = tiny_models.fixed("c.onnx", {"scores": np.array([[0.2, 0.8]])})
    start = ("run", "in.png", "--model")
    assert "no model before it detects" in refusal(
        *start, classifier, "--module", "mobilenet", "--then", finder, status=2
    )
    assert "gives embeddings" in refusal(*start, finder, "--gallery", ".", status=2)
    assert "reads text" in refusal(*start, finder, "--alphabet", "abc", status=2)
    assert "not a folder" in refusal(*start, classifier, "--module", "osnet", "--gallery", "none")
