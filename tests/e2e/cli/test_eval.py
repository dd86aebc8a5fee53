"""What eval says beside COCO's twelve figures."""

import json
from pathlib import Path

import pytest
from support.cli import refusal, vidette
from support.media import RED, picture


def annotate(size=(320, 200), bbox=RED, category=1):
    picture().save("a.png")
    boxes = [(category, bbox), (2, (200, 20, 60, 70))]
    data = {
        "images": [{"id": 1, "file_name": "a.png", "width": size[0], "height": size[1]}],
        "categories": [{"id": i + 1, "name": name} for i, name in enumerate(("Red", "otter", "x"))],
        "annotations": [{"image_id": 1, "category_id": own, "bbox": box} for own, box in boxes],
    }
    Path("a.json").write_text(json.dumps(data))
    return "a.json"


def test_each_annotated_class_has_its_own_ap(finder):
    done = vidette("eval", annotate(), "--model", finder)
    lines = [line.split() for line in done.stdout.splitlines()]
    assert lines[0] == ["mAP", "50.00"]
    assert lines[12:] == [["AP", "of", "Red", "100.00"], ["AP", "of", "otter", "0.00"]]
    assert done.stderr.splitlines() == [
        "note: the model gave none of 1 annotated classes, which count as 0: otter"
    ]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"size": (640, 400)}, "a.png is 320x200 and not 640x400"),
        ({"size": (200, 320)}, "once it is turned"),
        ({"bbox": (300, 190, 310, 195)}, "1 of 2 ground-truth boxes lie mostly outside"),
    ],
)
def test_pictures_and_annotations_that_disagree_are_mentioned(finder, changes, said):
    assert said in vidette("eval", annotate(**changes), "--model", finder).stderr


def test_a_box_of_no_category_is_refused(finder):
    assert "the id of a category" in refusal("eval", annotate(category=9), "--model", finder)
