"""Lists of names are fitted to the ids that a model gives."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.cli import notes, parse_records, run, vidette
from support.tiny_models import fixed

BOX = np.array([[[0.1, 0.1, 0.5, 0.5]] * 2])


@pytest.fixture(autouse=True)
def _picture(_in_own_folder):
    Image.new("RGB", (64, 64), "gray").save("in.png")


def ssd(class_id, classes="classes"):
    lists = {classes: np.array([[class_id, 0.0]]), "scores": np.array([[0.9, 0]])}
    return {"boxes": BOX, **lists, "count": np.ones(1)}


def table(classes, class_id):
    values = np.zeros((1, 4 + classes, 336))
    values[0, :4, 0], values[0, 4 + class_id, 0] = (30, 30, 20, 20), 0.9
    return {"output0": values}


def label_of(outputs, *arguments):
    model = fixed("m.onnx", outputs, (1, 3, 128, 128))
    return run("in.png", model, *arguments)[0]["objects"][0]["label"]


@pytest.mark.parametrize(
    "outputs",
    [
        {"output0": np.array([[[10, 10, 40, 40, 0.9, 16], [0] * 6]])},
        ssd(17),
        ssd(18, "detection_classes"),
        {"boxes": 64 * BOX[0, :1], "labels": np.array([18]), "scores": np.array([0.9])},
        table(80, 16),
        table(81, 17),
        table(90, 17),
        table(91, 18),
    ],
)
def test_coco_is_numbered_as_the_model_numbers_it(outputs):
    assert label_of(outputs, "--labels", "coco") == "dog"


def test_a_file_goes_before_a_built_in_list_also_in_a_job_file():
    Path("jobs").mkdir()
    fixed("jobs/m.onnx", table(80, 16), (1, 3, 128, 128))
    job = {
        "sources": "../in.png",
        "stages": [{"model": "m.onnx", "labels": "coco"}],
        "outputs": {"json": "-"},
    }
    Path("jobs/job.yaml").write_text(json.dumps(job))

    def label():
        (record,) = parse_records(vidette("run", "jobs/job.yaml").stdout)
        return record["objects"][0]["label"]

    assert label() == "dog"
    Path("jobs/coco").write_text("".join(f"own {i}\n" for i in range(80)))
    assert label() == "own 16"


def test_lists_for_tflites_detection_operator(shared):
    bus, model = shared / "data/images/bus.jpg", shared / "models/zoo/ssd_mobilenet_v1_meta.tflite"
    ids = {1: "person", 8: "truck", 90: "toothbrush"}
    Path("map.pbtxt").write_text("".join(f"item {{ id: {i} name: '{ids[i]}' }}\n" for i in ids))
    for arguments in ((), ("--labels", "coco"), ("--labels", "map.pbtxt")):
        found = run(bus, model, "--confidence", 0.5, *arguments)[0]["objects"]
        assert {(own["class_id"], own["label"]) for own in found} == {(0, "person"), (7, "truck")}
    vidette("inspect", model, "--write-info", "info.json")
    assert run(bus, model, "--model-info", "info.json") == run(bus, model)


@pytest.mark.parametrize(("labels", "name"), [(["road"], "road"), (None, "foreground")])
def test_a_mask_of_one_channel_names_its_foreground(labels, name):
    mask = np.full((1, 1, 64, 64), 0.1)
    mask[..., :16] = 0.9
    info = {"family": "semantic-segmentation", "input": {"normalization": "0..1"}, "labels": labels}
    model = fixed("m.onnx", {"mask": mask}, (1, 3, 64, 64))
    classes = run("in.png", model, "--model-info", json.dumps(info))[0]["segmentation"]["classes"]
    areas = {own["label"]: own["mask"]["area"] for own in classes}
    assert areas == {"background": 48 * 64, name: 16 * 64}


def test_labels_that_nothing_uses_are_mentioned():
    model = fixed("m.onnx", {"vector": np.ones((1, 128))}, (1, 3, 112, 112))
    assert "its labels are not used" in notes(
        "in.png", model, "--module", "mobilefacenet", "--labels", "coco"
    )
