"""inspect --sample tries what a model leaves open, and writes the choice that the user picks."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image
from support.cli import box, iou, refusal, run, vidette
from support.media import picture


def choices(model, sample, *arguments):
    """From each choice's name to its number and its results."""
    lines = vidette("inspect", model, "--sample", sample, *arguments).stdout
    found = re.findall(r"^choice (\d+) +(.*?) +\((.*)\)$", lines, re.MULTILINE)
    return {name: (number, results) for number, name, results in found}


def test_the_choice_that_finds_the_road_is_kept(shared):
    bus, model = shared / "data/images/bus.jpg", shared / "models/zoo/road_seg_adas.onnx"
    refused = refusal("run", bus, "--model", model)
    assert "0..255 with a channel_order of BGR" in refused
    assert "vidette inspect MODEL --sample PICTURE" in refused
    tried = choices(model, bus)
    assert len(tried) == 16
    assert Image.open("road_seg_adas-choices.jpg").width > 6 * 320
    number, results = tried["semantic-segmentation, BGR, stretch, 0..255"]
    assert "1 8%" in results
    vidette("inspect", model, "--sample", bus, "--pick", number, "--write-info", "info.json")
    classes = run(bus, model, "--model-info", "info.json")[0]["segmentation"]["classes"]
    areas = {own["class_id"]: own["mask"]["area"] for own in classes}
    assert areas[1] == pytest.approx(72_346, rel=0.03)


def test_each_family_that_is_advised_is_tried(shared):
    bus = shared / "data/images/bus.jpg"
    model = shared / "models/zoo/seeed_yolov5_person_3heads.onnx"
    tried = choices(model, bus, "--out", "sheet.jpg")
    assert {name.split(",")[0] for name in tried} == {"yolov5", "yolov7"}
    vidette("inspect", model, "--sample", bus, "--pick", 1, "--write-info", "info.json")
    best = run(bus, model, "--model-info", "info.json")[0]["objects"][0]
    assert iou(box(best), (41, 397, 178, 495)) > 0.97


def test_what_is_stated_is_not_open(finder):
    picture().save("in.png")
    stated = json.dumps({"input": {"normalization": "0..1"}})
    assert choices(finder, "in.png", "--model-info", stated) == {
        "yolov8, RGB, letterbox, 0..1": ("1", "red 90%"),
        "yolov8, RGB, stretch, 0..1": ("2", "red 90%"),
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--pick", 1), "give both --pick"),
        (("--pick", 99, "--write-info", "i.json"), "there is no choice 99"),
        (("--out", "in.jpg"), "would overwrite the input"),
        (("--out", "a.png"), "ends in .jpg"),
    ],
)
def test_wrong_uses_are_refused(finder, arguments, cause):
    picture().save("in.jpg")
    assert cause in refusal("inspect", finder, "--sample", "in.jpg", *arguments, status=2)
    assert [path.name for path in Path().iterdir()] == ["in.jpg"]
