"""Results that make no sense are settled by evidence, refused or warned of."""

import json
import re
import shlex

import numpy as np
import pytest
import vidette as package
from onnx import TensorProto
from PIL import Image
from support.cli import box, command, iou, notes, only_box, refusal, run, vidette
from support.pipelines import split
from support.tiny_models import Builder, fixed

CENTRED, BOX = (175, 350, 150, 300), (100, 200, 150, 300)


@pytest.fixture(autouse=True)
def _picture(_in_own_folder):
    Image.new("RGB", (640, 640), "lime").save("in.png")


def table(scores, rest=0.0, anchors=8400):
    """YOLOv8's layout, with one box."""
    values = np.full((1, 4 + len(scores), anchors), rest)
    values[0, :, 0] = (*CENTRED, *scores)
    return values


@pytest.mark.parametrize(
    ("output", "said"),
    [
        (table((0, 0, 80.5)), "assuming percentages"),
        (table((-9, -9, np.log(0.805 / 0.195)), rest=-9.0), ""),
    ],
)
def test_percentages_and_logits_are_not_cut_to_one(output, said):
    model = fixed("m.onnx", {"output0": output})
    (record,) = run("in.png", model)
    only_box(record, BOX, 0.01)
    assert record["objects"][0]["confidence"] == pytest.approx(0.805, abs=0.001)
    assert said in notes("in.png", model)


def test_a_model_info_says_what_the_scores_are():
    model = fixed("m.onnx", {"output0": table((0, 0, 80))})
    assert "scores up to 80.0" in refusal("run", "in.png", "--model", model)
    (record,) = run("in.png", model, "--model-info", '{"output": {"scores": "percentages"}}')
    assert record["objects"][0]["confidence"] == 0.8


def crowd():
    values = np.ones((1, 5, 8400))
    values[0, :2] = np.random.default_rng(0).uniform(0, 640, (2, 8400))
    values[0, 2:4] = 9
    return values


@pytest.mark.parametrize(
    ("output", "doubt"),
    [
        (table((0, 0, 248)), "scores up to 248"),
        (np.full((1, 84, 8400), np.nan), "not numbers"),
        (crowd(), "boxes with a score of 1"),
        (table((0, 0, 0.9)) * np.reshape([640] * 4 + [1] * 3, (7, 1)), "outside the picture"),
    ],
)
def test_nonsense_is_refused_and_warned_of_if_the_user_insists(output, doubt):
    model = fixed("m.onnx", {"output0": output})
    refused = refusal("run", "in.png", "--model", model)
    assert doubt in refused
    assert "could be yolov8 " not in refused
    assert doubt in notes("in.png", model, "--module", "yolov8")


def wild_on_green():
    """Its score is 0.9, or 500 for a picture that is green all over."""
    op = Builder()
    middle = op("Slice", "images", [1, 300, 0], [2, 340, 640], [1, 2, 3])
    green = op("Cast", op("Greater", op("ReduceMin", middle, keepdims=0), 0.99), to=1)
    op("Add", table((0, 0.9)), op("Mul", green, table((0, 499.1)) - table((0, 0))), name="output0")
    inputs = {"images": (TensorProto.FLOAT, [1, 3, 640, 640])}
    return op.save("m.onnx", inputs, {"output0": (TensorProto.FLOAT, [1, 6, 8400])})


def test_nonsense_on_a_real_frame_is_warned_of_once(caplog):
    model = wild_on_green()
    Image.new("RGB", (640, 640), "gray").save("gray.png")
    assert "may be wrong" not in notes("gray.png", model)
    told = vidette("run", "in.png", "in.png", "--model", model).stderr
    assert told.count("gives scores up to 500.0 when it is decoded as yolov8") == 1
    for elements in (split(model), f"vdtinfer model={model}"):
        words = shlex.split(f"vdtsource location=in.png ! {elements} ! fakesink")
        done = command("gst-launch-1.0", *words)
        assert "scores up to 500.0" in done.stdout + done.stderr
    package.Model(model)(Image.open("in.png"))
    assert "scores up to 500.0" in caplog.text


def test_a_class_beyond_the_labels_is_warned_of():
    rows = np.zeros((1, 300, 6))
    rows[0, 0] = (100, 200, 250, 500, 0.9, 7)
    info = json.dumps({"labels": ["a", "b"]})
    told = notes("in.png", fixed("m.onnx", {"output0": rows}), "--model-info", info)
    assert "the class 7, beyond its 2 labels" in told


def test_independent_probabilities_get_no_softmax():
    model = fixed("m.onnx", {"scores": np.array([[0.9, 0.8, 0.01, 0.02, 0.1]])})
    info = json.dumps({"labels": list("abcde"), "input": {"normalization": "0..1"}})
    found = run("in.png", model, "--model-info", info)[0]["classifications"]
    assert [(own["label"], own["confidence"]) for own in found] == [("a", 0.9), ("b", 0.8)]
    told = notes("in.png", model, "--model-info", info, "--module", "classification")
    assert "does not state its channel order; assuming RGB" in told


def test_a_wrong_family_is_refused_with_the_right_one(shared, yolox):
    bus = shared / "data/images/bus.jpg"
    refused = refusal("run", bus, "--model", yolox, "--module", "yolov8")
    (advised,) = re.findall(r"It looks like (\S+)\.", refused)
    assert run(bus, yolox, "--module", advised)[0]["objects"][0]["label"] == "bus"
    assert "looks like yolox; assuming BGR, 0..255, letterbox-top-left" in notes(bus, yolox)


def test_a_backend_that_disagrees_is_not_chosen(shared):
    """OpenVINO 2026.2 computes this model wrongly, and faster than ONNX Runtime does rightly."""
    bus, model = shared / "data/images/bus.jpg", shared / "models/zoo/st_yolo26_person_qdq.onnx"
    for _first_and_remembered in range(2):
        found = run(bus, model)[0]["objects"]
        assert found == run(bus, model, "--backend", "onnxruntime")[0]["objects"]
        assert max(iou(box(own), (46, 390, 167, 492)) for own in found) > 0.9
        told = notes(bus, model, "--backend", "openvino")
        assert "different results on openvino (cpu) than on onnxruntime" in told
