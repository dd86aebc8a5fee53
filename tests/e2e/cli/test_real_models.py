"""Every real detector, classifier and label file, with nothing configured."""

import pytest
from support.cli import box, iou, refusal, run, vidette
from support.scoring import coco_metrics

PEOPLE = [(50, 394, 164, 504), (219, 403, 128, 453), (686, 451, 125, 424)]


@pytest.mark.parametrize(
    ("name", "backends"),
    [
        ("detect/yolox_nano.onnx", "onnxruntime openvino"),
        ("agpl/yolov8n_int8.onnx", "onnxruntime openvino"),
        ("agpl/yolov5n-int8.tflite", "litert openvino"),
        ("agpl/yolov8n_int8.tflite", "auto"),
        ("agpl/yolov8n_256_quant_pc_ii_seg_coco-st.tflite", "litert openvino"),
        ("agpl/yolov8n_256_quant_pc_uf_pose_coco-st.tflite", "litert openvino"),
    ],
)
def test_every_detector_finds_the_people(shared, name, backends):
    for backend in backends.split():
        arguments = ("--backend", backend, "--classes", "person")
        objects = run(shared / "data/images/bus.jpg", shared / "models" / name, *arguments)[0][
            "objects"
        ]
        for person in PEOPLE:
            assert max(iou(box(found), person) for found in objects) > 0.6


def best_class(shared, model, *arguments):
    return run(shared / "data/images/parrot.jpg", model, *arguments)[0]["classifications"][0][
        "label"
    ]


@pytest.mark.parametrize("backend", ["litert", "openvino"])
def test_a_tflite_classifier_brings_its_own_labels(shared, backend):
    model = shared / "models/classify/mobilenet_v2_1.0_224_quant.tflite"
    assert best_class(shared, model, "--backend", backend) == "macaw"


def test_a_compiled_tflite_model_keeps_its_quantisation(shared):
    vidette("compile", shared / "models/classify/mobilenet_v2_1.0_224_quant.tflite", "m.vdtm")
    assert best_class(shared, "m.vdtm") == "macaw"


@pytest.mark.parametrize(
    "labels",
    [
        "dlstreamer/imagenet_2012.txt",
        "qualcomm/json/classification.json",
        "qualcomm/legacy/classification.labels",
        "ultralytics/ImageNet.yaml",
    ],
)
def test_a_bare_classifier_asks_for_the_one_missing_fact(shared, labels):
    model = shared / "models/classify/mobilenet_v2_quant.onnx"
    advice = refusal("run", shared / "data/images/parrot.jpg", "--model", model).split("'")[1]
    assert advice == '{"input": {"normalization": "imagenet"}}'
    assert "macaw" in best_class(
        shared, model, "--model-info", advice, "--labels", shared / "data/labels" / labels
    )


@pytest.mark.parametrize(
    ("option", "name"),
    [
        ("--labels", "dlstreamer/coco_80cl.txt"),
        ("--labels", "dlstreamer/model_proc/yolo-v8.json"),
        ("--labels", "qualcomm/json/yolov8.json"),
        ("--labels", "qualcomm/legacy/detection.labels"),
        ("--labels", "ultralytics/coco.yaml"),
        ("--model-info", "dlstreamer/model_proc/yolo-x.json"),
    ],
)
def test_coco_names_in_every_form(shared, yolox, option, name):
    arguments = (
        "--backend",
        "onnxruntime",
        "--confidence",
        "0.4",
        option,
        shared / "data/labels" / name,
    )
    objects = run(shared / "data/images/bus.jpg", yolox, *arguments)[0]["objects"]
    assert [found["label"] for found in objects] == ["bus", "person", "person", "person"]


@pytest.mark.parametrize(
    ("option", "name", "cause"),
    [
        ("--labels", "data/labels/coral/coco_labels.txt", "names 90"),
        ("--labels", "data/labels/tf/mscoco_label_map.pbtxt", "has ids up to 90"),
        ("--labels", "data/labels/qualcomm/legacy/yamnet.labels", "has ids up to 520"),
        ("--labels", "models/audio/yamnet_class_map.csv", "has ids up to 520"),
        ("--model-info", "data/labels/dlstreamer/model_proc/mask-rcnn.json", '"mask_rcnn"'),
        ("--model-info", "data/labels/dlstreamer/model_proc/yolo-v4-tf.json", '"yolo_v4"'),
    ],
)
def test_another_models_description_is_refused(shared, yolox, option, name, cause):
    assert cause in refusal(
        "run", "in.png", "--model", yolox, "--backend", "onnxruntime", option, shared / name
    )


def test_a_model_that_no_backend_loads_gives_each_ones_reason(shared):
    message = refusal("inspect", shared / "models/superres/legacy_2017_unloadable.onnx")
    assert "Missing opset" in message
    assert "openvino: " in message


def test_eval_agrees_with_pycocotools(shared, yolox):
    annotations = shared / "data/coco/instances.json"
    rows = vidette(
        "eval", annotations, "--model", yolox, "--confidence", "0.01"
    ).stdout.splitlines()
    expected = coco_metrics(
        annotations, run(shared / "data/coco/images", yolox, "--confidence", "0.01")
    )
    # Records are rounded, which can move a box across one of the thresholds of overlap.
    assert [float(row.split()[-1]) for row in rows[:12]] == pytest.approx(expected, abs=0.1)
    assert expected[0] == pytest.approx(29.2, abs=0.5)
