"""Pictures and labels for retraining."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from support.cli import refusal, vidette
from support.media import RED, clip, moving, picture, red_at


def test_pycocotools_reads_boxes_that_lie_on_their_objects(finder):
    vidette("run", moving("walk.mkv", 40, rate=4), "--model", finder, "--export", "coco:set")
    dataset = COCO("set/annotations.json")
    assert len(dataset.imgs) == 5  # Of ten seconds, in each of which it moves by a quarter.
    for image in dataset.imgs.values():
        (label,) = dataset.imgToAnns[image["id"]]
        assert dataset.cats[label["category_id"]]["name"] == "red"
        assert label["bbox"] == pytest.approx(red_at(image["frame"]), abs=2)
        red = np.asarray(Image.open(Path("set/images", image["file_name"])), int)[..., 0] > 200
        assert np.flatnonzero(red.any(0))[0] == pytest.approx(label["bbox"][0], abs=3)


def test_yolo_labels_are_shares_and_duplicates_are_left_out(finder):
    Path("in").mkdir()
    for name in "abc":
        picture().save(f"in/{name}.png")
    picture(red=(0, 0, 0, 0)).save("in/empty.png")
    clip("in/still.mp4", frames=100)
    vidette("run", "in", "--model", finder, "--classes", "blue,red", "--export", "yolo:set")
    rows = sorted(path.read_text() for path in Path("set/labels").rglob("*.txt"))
    assert len(rows) == len(list(Path("set/images").rglob("*.jpg"))) == 2
    x, y, width, height = RED
    expected = [0, (x + width / 2) / 320, (y + height / 2) / 200, width / 320, height / 200]
    assert [float(cell) for cell in rows[1].split()] == pytest.approx(expected, abs=0.01)
    assert Path("set/data.yaml").read_text().endswith('names:\n  0: "red"\n  1: "blue"\n')


def test_an_export_never_replaces_labels(finder):
    picture().save("a.png")
    Path("job.json").write_text(
        json.dumps({"sources": "a.png", "stages": str(finder), "outputs": {"export": "coco:set"}})
    )
    vidette("run", "job.json")
    assert "not empty" in refusal("run", "job.json", status=2)
    assert "coco:DIR or yolo:DIR" in refusal("run", "a.png", "--export", "voc:set", status=2)
