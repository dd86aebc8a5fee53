"""A known box, written in each family's layout into a real ONNX file, comes back."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto
from support.cli import only_box, refusal, run, vidette
from support.media import picture
from support.tiny_models import Builder, fixed

# In a 640x640 picture, for a 640x640 model.
BOX = (100, 200, 64, 128)
CENTRED = np.array([132, 264, 64, 128])
CORNERS = [100, 200, 164, 328]
CAR, SCORE = 2, 0.8


@pytest.fixture(autouse=True)
def _picture(_in_own_folder):
    picture((640, 640)).save("in.png")


def rows(count, width, first, at=0, fill=0):
    table = np.full((1, count, width), fill, np.float32)
    table[0, at, : len(first)] = first
    return table


def dense(classes=80, box=CENTRED, count=8400):
    return rows(count, 4 + classes, [*box, *np.eye(classes)[min(CAR, classes - 1)] * SCORE])


def yolox_raw(classes=80):
    cell = 80 * 80 + 16 * 40 + 8  # Stride 16, row 16, column 8.
    scores = np.eye(classes)[min(CAR, classes - 1)]
    return rows(8400, 5 + classes, [0.25, 0.5, np.log(4), np.log(8), SCORE, *scores], cell)


def queries(classes, label=CAR, softmax=False, names=("logits", "pred_boxes")):
    logits = np.full((1, 100, classes), -20, np.float32)
    logits[0, :, -1] = 0 if softmax else -20
    logits[0, 0, label] = np.log(SCORE / (1 - SCORE))
    return dict(zip(names, (logits, rows(100, 4, CENTRED / 640)), strict=True))


def transposed(table):
    return table.transpose(0, 2, 1)


LAYOUTS = {
    "yolov8": {"output0": transposed(dense())},
    "yolov8 transposed": {"output0": dense()},
    "yolov8 in fractions": {"output0": transposed(dense(box=CENTRED / 640))},
    "yolov8 in float16": {"output0": transposed(dense()).astype(np.float16)},
    "yolov5": {"output": rows(25200, 85, [*CENTRED, 1, 0, 0, SCORE])},
    "yolov7 end to end": {"output": np.float32([[0, *CORNERS, CAR, SCORE], [0] * 7])},
    "yolox": {"output": yolox_raw()},
    "yolox decoded": {"output": rows(8400, 85, [*CENTRED, SCORE, 0, 0, 1])},
    "end to end": {"output0": rows(300, 6, [*CORNERS, SCORE, CAR])},
    "end to end in fractions": {"output0": rows(300, 6, [*np.divide(CORNERS, 640), SCORE, CAR])},
    "detr": queries(92, 3, softmax=True),
    "deformable detr": queries(91, 3),
    "rt-detr": queries(80),
    "rf-detr": queries(91, 3, names=("labels", "dets")),
    "ultralytics rt-detr": {"output0": dense(box=CENTRED / 640, count=300)},
}


def assert_finds_the_car(model, *arguments, labels=("car", str(CAR))):
    (record,) = run("in.png", model, *arguments)
    only_box(record, BOX, 0.01)
    assert record["objects"][0]["label"] in labels
    assert record["objects"][0]["confidence"] == pytest.approx(SCORE, abs=1e-3)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_recognised_from_its_outputs(name):
    assert_finds_the_car(fixed("m.onnx", LAYOUTS[name]))


@pytest.mark.parametrize("output", [transposed(dense(1)), dense(1), yolox_raw(1)])
def test_one_class(output):
    assert_finds_the_car(fixed("m.onnx", {"output0": output}), labels=["0"])


@pytest.mark.parametrize(("family", "anchor"), [("yolov5", (62, 45)), ("yolov7", (76, 55))])
@pytest.mark.parametrize("layout", ["anchors first", "nhwc", "nchw"])
@pytest.mark.parametrize("logits", [True, False])
def test_three_heads(family, anchor, layout, logits):
    heads = [np.full((3, side, side, 8), 1e-4, np.float32) for side in (20, 40, 80)]
    heads[1][1, 16, 8] = [
        0.375,
        0.5,
        *np.sqrt(CENTRED[2:] / anchor) / 2,
        0.9,
        0.1,
        0.1,
        SCORE / 0.9,
    ]
    outputs = {}
    for head in heads:
        values = np.log(head / (1 - head)) if logits else head
        side = head.shape[1]
        if layout != "anchors first":
            values = values.transpose(1, 2, 0, 3).reshape(side, side, 24)
        outputs[f"head{side}"] = (values.transpose(2, 0, 1) if layout == "nchw" else values)[None]
    model = fixed("m.onnx", outputs)
    assert "could be yolov5 or yolov7" in refusal("run", "in.png", "--model", model)
    assert_finds_the_car(model, "--model-info", json.dumps({"family": family}))


def test_rt_detr_is_given_the_size_to_scale_to():
    op = Builder()
    size = op("Cast", op("Concat", *["orig_target_sizes"] * 2, axis=1), to=TensorProto.FLOAT)
    op("Mul", rows(300, 4, np.divide(CORNERS, 640)), size, name="boxes")
    op("Identity", np.full((1, 300), CAR), name="labels")
    op("Identity", rows(1, 300, [SCORE])[0], name="scores")
    inputs = {
        "images": (TensorProto.FLOAT, ["n", 3, 320, 480]),
        "orig_target_sizes": (TensorProto.INT64, ["n", 2]),
    }
    outputs = {
        "labels": (TensorProto.INT64, ["n", 300]),
        "boxes": (TensorProto.FLOAT, ["n", 300, 4]),
        "scores": (TensorProto.FLOAT, ["n", 300]),
    }
    assert_finds_the_car(op.save("m.onnx", inputs, outputs))


def test_hugging_face_configs_settle_a_fine_tuned_model():
    Path("onnx").mkdir()
    mask = {"pixel_mask": (TensorProto.INT64, ["n", 64, 64])}
    model = fixed("onnx/m.onnx", queries(4), ("n", 3, "h", "w"), more_inputs=mask)
    assert "deformable-detr or rf-detr or rt-detr. Say which" in refusal(
        "run", "in.png", "--model", model
    )
    names = dict(enumerate(["a", "b", "car", "d"]))
    Path("config.json").write_text(json.dumps({"model_type": "d_fine", "id2label": names}))
    assert_finds_the_car(model, labels=["car"])


def test_dynamic_axes_take_the_size_in_the_metadata():
    names = repr({0: "it's", 1: "a \"b\" \\ 'c'", 2: "车\u200b"})
    metadata = {"imgsz": "[640, 640]", "names": names, "task": "detect"}
    model = fixed("m.onnx", {"output0": transposed(dense(3))}, ("n", 3, "h", "w"), metadata)
    assert_finds_the_car(model, labels=["车\u200b"])


def test_no_rows_give_no_objects():
    assert run("in.png", fixed("m.onnx", {"output0": np.zeros((1, 0, 6))}))[0]["objects"] == []


def test_an_ambiguous_model_is_refused_until_it_is_described():
    model = fixed("m.onnx", {"output": dense(7)})
    assert 'could be yolov8 or yolox. Say which in a model-info file, such as {"family"' in refusal(
        "run", "in.png", "--model", model
    )
    Path("info.json").write_text('{"family": "yolov8"}')
    assert_finds_the_car(model, "--model-info", "info.json")


def test_an_assumption_is_said_once():
    model = fixed("m.onnx", LAYOUTS["yolox"])
    assert vidette("run", "in.png", "in.png", "--model", model).stderr.count("assuming COCO") == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.onnx", None, "cut short"),
        ("empty.onnx", "", "is an empty file"),
        ("lfs.onnx", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("page.onnx", "\n<!DOCTYPE html>", "is a web page"),
        ("best.pt", "PK", "vidette models export"),
        ("net.caffemodel", "x", "a Caffe model"),
        ("net.engine", "x", "a TensorRT engine"),
    ],
)
def test_files_that_are_not_models(finder, name, content, cause):
    Path(name).write_bytes(finder.read_bytes()[:2000] if content is None else content.encode())
    assert cause in refusal("run", "in.png", "--model", name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"family": "yolo99"}', "one of yolov8"),
        ('{"family": "detr"}', "which gives logits"),
        ('{"input": {"std": [1, 0, 1]}}', "input.std is [1,0,1]; expected numbers above 0"),
        ('{"input": {"channel_order": "GBR"}}', "expected one of RGB, BGR"),
        ('{"labels": ["a", "b"]}', "has 3 classes, but info.json names 2"),
        ('{"family": ', "not valid JSON: parse error at line 1"),
        ("[" * 100000, "nested more than 32 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_model_info_names_its_fault(finder, text, cause):
    Path("info.json").write_text(text)
    assert cause in refusal("run", "in.png", "--model", finder, "--model-info", "info.json")


def test_an_absent_device_is_an_error(finder):
    assert "no device 'npu'" in refusal("run", "in.png", "--model", finder, "--device", "npu")


def test_a_custom_operator_is_named():
    op = Builder()
    op("EfficientNMS_TRT", "images", name="boxes", domain="TRT")
    tensor = (TensorProto.FLOAT, [1, 3, 64, 64])
    model = onnx.load(op.save("m.onnx", {"images": tensor}, {"boxes": tensor}))
    model.opset_import.append(onnx.helper.make_opsetid("TRT", 1))
    onnx.save(model, "m.onnx")
    refused = refusal("run", "in.png", "--model", "m.onnx")
    assert "needs the custom operator TRT:EfficientNMS_TRT" in refused
    assert "damaged" not in refused
