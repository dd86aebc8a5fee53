"""Masks, poses, faces, text and super-resolution on real weights, with nothing configured."""

import csv
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle
from support import yolo_reference
from support.cli import box, iou, run, vidette
from support.media import ffmpeg
from support.scoring import coco_ap

SEG = "agpl/yolov8n_256_quant_pc_ii_seg_coco-st.tflite"
POSE = "agpl/yolov8n_256_quant_pc_uf_pose_coco-st.tflite"


@pytest.fixture
def models(shared):
    return shared / "models"


@pytest.fixture
def images(shared):
    return shared / "data/images"


def points(found):
    return {point["name"]: np.array([point["x"], point["y"]]) for point in found["keypoints"]}


def movenet_reference(images):
    with (images / "movenet_single_pose_lightning_ptq_reference.csv").open() as file:
        rows = list(csv.DictReader(file))
    return np.array([[float(row["keypoint_x"]), float(row["keypoint_y"])] for row in rows])


@pytest.mark.parametrize("kind", ["segm", "keypoints"])
def test_mask_and_keypoint_ap_agree_with_a_decoding_in_python(shared, models, kind):
    model = models / (SEG if kind == "segm" else POSE)
    annotations = shared / "data/coco" / ("instances.json" if kind == "segm" else "keypoints.json")
    folder = shared / "data/coco/images"
    records = run(folder, model, "--confidence", "0.05", "--bulk", "--backend", "litert")
    ours = coco_ap(annotations, kind, {Path(r["source"]).name: r["objects"] for r in records})
    theirs = coco_ap(annotations, kind, yolo_reference.predict(model, folder, 0.05))
    print(f"{kind}: {ours:.2f} against {theirs:.2f}")
    assert theirs > 10
    assert ours == pytest.approx(theirs, abs=1)


@pytest.mark.parametrize("name", ["deeplabv3_257_mv_gpu", "deeplabv3_mnv2_dm05_pascal_quant"])
def test_deeplab_paints_the_bus_and_the_people(models, images, name):
    (record,) = run(images / "bus.jpg", models / f"segment/{name}.tflite", "--bulk")
    masks = {c["class_id"]: rle.decode(c["mask"]) for c in record["segmentation"]["classes"]}
    assert (sum(masks.values()) == 1).all()
    assert masks[6][450, 500] and masks[15][560, 130] and masks[0][1000, 400]  # noqa: PT018


def test_movenet_agrees_with_its_makers_reference(models, images):
    model = models / "pose/movenet_single_pose_lightning_ptq.tflite"
    found = np.array(list(points(run(images / "squat.bmp", model)[0]["objects"][0]).values()))
    errors = abs(found / (500, 610) - movenet_reference(images))
    # Its heat maps have cells of 0.02, and another resize moves an uncertain point by one or two.
    assert errors.max() < 0.05
    assert errors.mean() < 0.015


@pytest.mark.parametrize("backend", ["litert", "openvino"])
def test_blazepose_finds_the_joints_that_movenet_does(models, images, backend):
    chain = ("--then", models / "mediapipe/pose_landmark_lite.tflite", "--backend", backend)
    (record,) = run(images / "squat.bmp", models / "mediapipe/pose_detection.tflite", *chain)
    (body,) = record["objects"][0]["objects"]
    found = points(body)
    assert len(found) == 33
    assert body["mask"]["area"] > 30_000
    for name, index in {"nose": 0, "right_shoulder": 6, "left_knee": 13, "right_ankle": 16}.items():
        assert found[name] / (500, 610) == pytest.approx(movenet_reference(images)[index], abs=0.05)


@pytest.mark.parametrize(
    "name",
    [
        "mediapipe/face_detection_short_range.tflite",
        "mediapipe/face_detection_full_range.tflite",
        "face/yunet_n_320_320.onnx",
    ],
)
def test_face_detectors_find_the_eyes(models, images, name):
    (face,) = run(images / "grace_hopper.bmp", models / name, "--confidence", 0.5)[0]["objects"]
    assert face["label"] == "face"
    assert iou(box(face), (170, 115, 185, 220)) > 0.6
    assert points(face)["right_eye"] == pytest.approx((222, 192), abs=12)
    assert points(face)["left_eye"] == pytest.approx((303, 188), abs=12)


@pytest.mark.parametrize(
    "detector", ["face/yunet_n_320_320.onnx", "mediapipe/face_detection_short_range.tflite"]
)
def test_a_tilted_face_is_named_from_a_gallery(models, images, detector):
    Path("known/Grace Hopper").mkdir(parents=True)
    shutil.copy(images / "grace_hopper.bmp", "known/Grace Hopper")
    shutil.copy(images / "squat.bmp", "known/athlete.bmp")
    Image.open(images / "grace_hopper.bmp").rotate(20).resize((400, 469)).save("tilted.png")
    chain = ("--confidence", 0.5, "--then", models / "face/mobilefacenet_fp32.onnx")
    (face,) = run("tilted.png", models / detector, *chain, "--gallery", "known")[0]["objects"]
    assert face["classifications"][0]["label"] == "Grace Hopper"
    assert face["classifications"][0]["confidence"] > 0.85
    assert math.degrees(face["crops"][0]["angle"]) == pytest.approx(-22, abs=6)
    stranger = run(images / "face.jpg", models / detector, *chain, "--gallery", "known")[0]
    assert stranger["objects"][0]["embedding"] == {"size": 128}
    assert "classifications" not in stranger["objects"][0]


def test_a_person_is_found_again_in_a_mirror(models, images, yolox):
    bus = Image.open(images / "bus.jpg")
    Path("known").mkdir()
    bus.crop((50, 394, 214, 898)).save("known/coat.png")
    bus.crop((219, 403, 347, 856)).save("known/jacket.png")
    bus.transpose(Image.FLIP_LEFT_RIGHT).save("mirror.png")
    chain = ("--then", models / "reid/osnet_x0_25_msmt17.onnx", "--gallery", "known")
    people = run("mirror.png", yolox, "--classes", "person", *chain)[0]["objects"]
    people.sort(key=lambda person: -person["x"])
    names = [p["classifications"][0]["label"] for p in people if "classifications" in p]
    assert names == ["coat", "jacket"]


@pytest.mark.parametrize("backend", ["litert", "openvino"])
def test_palm_then_hand(shared, models, backend):
    ffmpeg("-i", shared / "data/video/book.mkv", "-ss", 0.7, "-frames:v", 20, "book.mkv")
    chain = ("--then", models / "mediapipe/hand_landmark_lite.tflite", "--confidence", 0.7)
    palms = models / "mediapipe/palm_detection_lite.tflite"
    records = run("book.mkv", palms, "--confidence", 0.5, *chain, "--backend", backend)
    pairs = [(p, p["objects"][0]) for r in records for p in r["objects"] if "objects" in p]
    assert len(pairs) >= 15
    # The two models find the knuckles apart from each other.
    gaps = [
        np.linalg.norm(points(palm)["middle_mcp"] - points(hand)["middle_mcp"]) / palm["width"]
        for palm, hand in pairs
    ]
    assert np.median(gaps) < 0.2


@pytest.mark.parametrize("turn", [0, 12, 180])
def test_text_is_found_turned_upright_and_read(models, images, turn):
    Image.open(images / "scenetext01.jpg").rotate(turn, Image.BICUBIC, expand=True).save("in.png")
    chain = ["--then", models / "ocr/ch_ppocr_mobile_v2.0_cls_infer.onnx"] if turn == 180 else []
    chain += ["--then", models / "ocr/ch_PP-OCRv4_rec_infer.onnx", "--backend", "onnxruntime"]
    (record,) = run("in.png", models / "ocr/ch_PP-OCRv4_det_infer.onnx", *chain)
    texts = {line.get("text", "").replace(" ", "") for line in record["objects"]}
    assert texts >= {"NOTICE", "DOUBLE", "PARKING", "PROHIBITED", "ATALLTIMES"}


def test_a_reader_alone_reads_a_whole_picture(models, images):
    model = models / "ocr/ch_PP-OCRv4_rec_infer.onnx"
    word = images / "scenetext_word02.jpg"
    assert "Text:\n  HERE\n" in vidette("run", word, "--model", model).stderr
    assert run(word, model, "--pattern", "[a-z]+", "--confidence", 0)[0]["text"] == "here"


@pytest.mark.parametrize("size", [(510, 750), (150, 90)])
def test_super_resolution_beats_plain_scaling_without_seams(models, images, size):
    sharp = Image.open(images / "parrot.jpg").crop((0, 150, size[0], 150 + size[1]))
    small = sharp.resize((size[0] // 3, size[1] // 3), Image.BICUBIC)
    small.save("small.png")
    vidette("run", "small.png", "--model", models / "superres/espcn_x3.onnx", "--out", "big.png")

    def error(image):
        return np.mean((np.array(image.convert("L"), float) - np.array(sharp.convert("L"))) ** 2)

    assert error(Image.open("big.png")) < error(small.resize(size, Image.BILINEAR))
    assert abs(np.array(Image.open("big.png"), float) - np.array(sharp)).mean() < 8
