"""Models that other people trained give their answers with --model alone, or say why they cannot.

The answers are those of shared/models/zoo/README.md, from independent decodings in NumPy.
"""

from itertools import groupby

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageDraw, ImageFont
from support.cli import box, iou, refusal, run, vidette

BUS, FACE, SQUAT = "bus.jpg", "grace_hopper.bmp", "squat.bmp"


@pytest.fixture
def zoo(shared):
    return shared / "models/zoo"


@pytest.fixture
def images(shared):
    return shared / "data/images"


def alone(picture, model, *arguments):
    """The backend is named only to spare the race between them."""
    backend = {".onnx": "onnxruntime", ".tflite": "litert"}.get(model.suffix, "auto")
    return run(picture, model, "--backend", backend, "--workers", 1, *arguments)[0]


def places(found):
    return {point.get("name"): (point["x"], point["y"]) for point in found["keypoints"]}


@pytest.mark.parametrize(
    ("model", "picture", "label", "score", "expected"),
    [
        ("deimv2_femto.onnx", BUS, "0", 0.84, (48, 379, 186, 528)),
        ("fastestdet.onnx", BUS, "person", 0.89, (43, 391, 174, 516)),
        ("nanodet_m_320.onnx", BUS, "bus", 0.76, (-1, 221, 797, 508)),
        ("qai_face_det_lite.onnx", FACE, "face", 0.82, (180, 108, 167, 231)),
        ("qai_face_det_lite.onnx", BUS, "face", 0.54, (269, 419, 38, 52)),
        ("scrfd_500m_kps.onnx", FACE, "face", 0.80, (180, 121, 171, 212)),
        ("seeed_yolov5_person.onnx", BUS, "0", 0.79, (41, 397, 178, 495)),
        ("ssd_mobilenet_v1_meta.tflite", BUS, "person", 0.83, (51, 375, 170, 520)),
        ("ssd_tf2_meta_znis.tflite", BUS, "siddhilaxmi", 0.53, (260, 64, 547, 619)),
        ("ultraface_rfb_320.onnx", FACE, "face", 1, (172, 121, 184, 213)),
        ("yolo26n-pose_full_int.tflite", BUS, "person", 0.91, (49, 398, 184, 510)),
        ("yolo26n_int8.onnx", BUS, "bus", 0.93, (10, 220, 803, 547)),
        ("yolo_fastestv2.onnx", BUS, "bus", 0.83, (40, 216, 754, 544)),
        ("yolov8_face_lite_t.onnx", FACE, "face", 0.82, (182, 121, 164, 211)),
        ("yunet_2021_120x160.onnx", FACE, "face", 1, (185, 86, 161, 260)),
    ],
)
def test_boxes(zoo, images, model, picture, label, score, expected):
    objects = alone(images / picture, zoo / model, "--input-shape", "native")["objects"]
    found = max(objects, key=lambda own: iou(box(own), expected))
    assert iou(box(found), expected) > 0.94
    assert (found["label"], found["confidence"]) == (label, pytest.approx(score, abs=0.03))
    assert len(objects) < 10


@pytest.mark.parametrize(
    ("model", "picture", "expected", "tolerance"),
    [
        ("scrfd_500m_kps.onnx", FACE, {"right_eye": (225, 195), "left_eye": (305, 193)}, 2),
        ("posenet_353_481_quant.tflite", SQUAT, {"nose": (291, 208)}, 8),
        (
            "st_movenet_heatmaps.tflite",
            SQUAT,
            {"nose": (276, 197), "left_knee": (297, 400), "right_knee": (214, 413)},
            12,  # A cell of its maps.
        ),
    ],
)
def test_keypoints(zoo, images, model, picture, expected, tolerance):
    found = places(alone(images / picture, zoo / model)["objects"][0])
    for name, place in expected.items():
        assert found[name] == pytest.approx(place, abs=tolerance)


def test_the_face_mesh_on_a_crop_and_after_a_detector(zoo, images):
    mesh = zoo / "face_landmark.tflite"
    Image.open(images / FACE).crop((115, 80, 418, 383)).save("face.png")
    nose = alone("face.png", mesh)["objects"][0]["keypoints"][1]
    assert (nose["x"] + 115, nose["y"] + 80) == pytest.approx((267, 246), abs=1)
    (record,) = run(images / FACE, zoo / "scrfd_500m_kps.onnx", "--then", mesh)
    points = record["objects"][0]["objects"][0]["keypoints"]
    assert (len(points), points[1]["x"], points[1]["y"]) == pytest.approx((468, 267, 246), abs=4)


def test_names(zoo, images):
    best = alone(images / "parrot.jpg", zoo / "mobile_object_labeler.tflite")["classifications"][0]
    assert (best["class_id"], best["label"]) == (564, "Parrot")
    classes = alone(images / FACE, zoo / "selfie_segmentation.tflite")["segmentation"]["classes"]
    areas = {own["label"]: own["mask"]["area"] for own in classes}
    assert areas["selfie"] == pytest.approx(177_708, rel=0.001)
    letter = alone(images / BUS, zoo / "difabled_detect.tflite")["objects"][0]
    assert (letter["class_id"], letter["label"]) == (4, "E")


@pytest.mark.parametrize(
    ("model", "factor"),
    [("FSRCNN_x2.pb", 2), ("qai_xlsr.onnx", 4), ("qai_quicksrnetsmall_w8a8.tflite", 4)],
)
def test_enlargements_are_nearer_the_truth_than_bicubic(zoo, images, model, factor):
    large = Image.open(images / "parrot.jpg").resize((512, 384), Image.BOX)
    small = large.resize((128, 96), Image.BOX)
    small.save("small.png")
    alone("small.png", zoo / model, "--out", "out.png")
    truth = large.resize((128 * factor, 96 * factor), Image.BOX)

    def error(picture):
        return np.mean((np.asarray(picture.convert("RGB"), float) - np.asarray(truth)) ** 2)

    assert error(Image.open("out.png")) < 0.95 * error(small.resize(truth.size, Image.BICUBIC))


def plate():
    whole = Image.new("RGBA", (440, 140), (20, 60, 170))
    ImageDraw.Draw(whole).rounded_rectangle((4, 4, 435, 135), 10, outline="white", width=4)
    letters = Image.new("RGBA", (620, 140))
    font = ImageFont.load_default(125)
    ImageDraw.Draw(letters).text((70, -8), "A B25847", font=font, stroke_width=2)
    whole.alpha_composite(letters.resize((430, 140)))
    return whole


def test_a_slanted_plate_is_found_straightened_and_read(shared, zoo, images):
    street = Image.open(images / BUS).convert("RGBA")
    slant = (2.2, 0.5, -1010, -0.4, 2.2, -1260)
    street.alpha_composite(plate().transform(street.size, Image.AFFINE, slant, Image.BICUBIC))
    street.convert("RGB").save("in.png")
    reader = shared / "models/ocr/ch_PP-OCRv4_rec_infer.onnx"
    found = run("in.png", zoo / "retinaplate.onnx", "--then", reader)[0]["objects"][0]
    assert (found["label"], found["text"][-6:]) == ("plate", "B25847")


def test_lprnet_reads_what_a_greedy_decoding_does(zoo):
    crop = plate().convert("RGB").resize((94, 24), Image.BOX)
    crop.save("in.png")
    session = onnxruntime.InferenceSession(zoo / "lprnet.onnx")
    pixels = (np.asarray(crop, np.float32)[..., ::-1].transpose(2, 0, 1)[None] - 127.5) / 127.5
    scores = session.run(None, {session.get_inputs()[0].name: pixels})[0].squeeze()
    ids = [own for own, _ in groupby(scores.argmax(0)) if own != len(scores) - 1]
    # 31 provinces come before the digits and the letters.
    latin = "".join("0123456789ABCDEFGHJKLMNPQRSTUVWXYZIO"[own - 31] for own in ids if own >= 31)
    text = alone("in.png", zoo / "lprnet.onnx")["text"]
    assert len(text) == len(ids) > 2
    assert text.encode("ascii", "ignore").decode() == latin


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("person-detection-retail-0013.xml", "IR version 3"),
        ("posenet_353_481_decoder.tflite", "needs the custom operator PosenetDecoderOp"),
    ],
)
def test_refusals(zoo, images, model, cause):
    refused = refusal("run", images / BUS, "--model", zoo / model)
    assert cause in refused
    assert "damaged" not in refused
    assert cause in vidette("inspect", zoo / model, status=1).stderr


@pytest.mark.parametrize("backend", ["litert", "openvino"])
def test_a_broken_model_is_refused_or_warned_of(zoo, images, backend):
    """LiteRT gives other nonsense each time."""
    model = zoo / "yolo11n-seg_int8.tflite"
    told = vidette("run", images / BUS, "--model", model, "--backend", backend, status=None).stderr
    assert "no known family decodes" in told or "may be wrong" in told
