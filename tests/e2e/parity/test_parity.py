"""The same exported file and pictures give what the training tools give.

These need PyTorch, so they run only under `scripts/test --parity`. Ultralytics' trained weights are
the shared YOLOv8n; its other architectures get seeded weights.
"""

import json
import shutil
import wave
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import timm
import torch
import transformers
from PIL import Image
from pycocotools import mask as rle
from support import cli, tiny_models
from support.cli import box, iou, vidette
from transformers import audio_utils
from ultralytics import YOLO
from ultralytics.data.augment import LetterBox

PICTURES = ["bus.jpg", "cat_720p.jpg", "parrot.jpg", "face.jpg"]


@pytest.fixture
def pictures(shared, _in_own_folder):
    """As PNG, so that both sides start from the same pixels."""
    for name in PICTURES:
        Image.open(shared / "data/images" / name).convert("RGB").save(f"{name}.png")
    return [f"{name}.png" for name in PICTURES]


def run(*arguments, **options):
    return cli.run(*arguments, "--input-shape", "native", **options)


def match_boxes(record, expected, threshold, margin=0.02):
    """`expected` holds class, score and corners. A box near the threshold may fall either side."""
    ours = [(found["class_id"], found["confidence"], box(found)) for found in record["objects"]]
    theirs = []
    for label, score, (left, top, right, bottom) in expected:
        left, top = max(left, 0), max(top, 0)
        right, bottom = min(right, record["width"]), min(bottom, record["height"])
        if right > left and bottom > top:
            theirs.append((label, score, (left, top, right - left, bottom - top)))
    matches = []
    for mine, others in ((ours, theirs), (theirs, ours)):
        for label, score, rect in (entry for entry in mine if entry[1] > threshold + margin):
            overlap, other = max(
                (iou(rect, entry[2]), entry[1]) for entry in others if entry[0] == label
            )
            matches.append((overlap, abs(other - score)))
    return matches


def assert_parity(matches):
    overlaps, differences = zip(*matches, strict=True)
    print(f"{len(matches) // 2}: IoU >= {min(overlaps):.4f}, scores within {max(differences):.4f}")
    assert min(overlaps) >= 0.98
    assert max(differences) <= 0.02


def assert_same_classes(record, probabilities):
    found = record["classifications"]
    assert found[0]["class_id"] == int(probabilities.argmax())
    worst = max(
        abs(entry["confidence"] - float(probabilities[entry["class_id"]])) for entry in found
    )
    print(f"scores within {worst:.4f}")
    assert worst <= 0.02


def export(checkpoint):
    return vidette("models", "export", checkpoint, "--out", "exported", timeout=1800).stdout.strip()


def seeded(architecture, pictures):
    """Random weights, with batch statistics from real pictures so that scores depend on them."""
    torch.manual_seed(0)
    model = YOLO(architecture)
    images = [Image.open(name).resize((320, 320)) for name in pictures]
    batch = torch.stack([timm.data.transforms.MaybeToTensor()(image) for image in images])
    for module in model.model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
            module.weight.data.fill_(0.3)  # With more, a deep random network is chaotic.
    model.model.train()(batch)
    model.model.eval()
    return model


def sharpened(model, pictures):
    """Scales the class logits so that a few anchors of each level score well, and none 1."""
    head = model.model.model[-1]
    boxed = [LetterBox((320, 320))(image=np.array(Image.open(name))) for name in pictures]
    batch = torch.from_numpy(np.stack(boxed)).permute(0, 3, 1, 2) / 255
    for index, branch in enumerate([*head.cv3, *(getattr(head, "one2one_cv3", None) or [])]):
        last, seen = branch[-1], []
        last.bias.data.zero_()
        with (
            last.register_forward_hook(lambda *call, seen=seen: seen.append(call[2])),
            torch.no_grad(),
        ):
            model.model(batch)
        if seen:
            best = seen[0].amax(1).flatten().topk(12).values
            gain = (3 + index % 3 / 4) / (best[0] - best[-1])
            last.weight.data *= gain
            last.bias.data.fill_(-1 - gain * best[-1])
    return model


def compare_with_ultralytics(path, pictures, size=640, threshold=0.25):
    theirs = YOLO(path, task="detect")
    matches = []
    for name in pictures:
        boxes = theirs.predict(
            name, conf=threshold, iou=0.45, imgsz=size, rect=False, verbose=False
        )[0].boxes
        expected = zip(
            boxes.cls.int().tolist(), boxes.conf.tolist(), boxes.xyxy.tolist(), strict=True
        )
        record = run(name, path, "--confidence", threshold, "--backend", "onnxruntime")[0]
        matches += match_boxes(record, expected, threshold)
    assert_parity(matches)


def test_trained_yolov8(shared, pictures):
    compare_with_ultralytics(shutil.copy(shared / "models/agpl/yolov8n_int8.onnx", "."), pictures)


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("yolo11n.yaml", {}),
        ("yolov5n.yaml", {"dynamic": True}),
        ("yolo26n.yaml", {"nms": False}),
        ("yolov8n.yaml", {"nms": True, "iou": 0.45}),
    ],
)
def test_seeded_detectors(pictures, architecture, options):
    model = sharpened(seeded(architecture, pictures), pictures)
    compare_with_ultralytics(
        model.export(format="onnx", simplify=False, imgsz=320, **options), pictures, 320
    )


def test_a_seeded_ultralytics_classifier(pictures):
    model = seeded("yolo11n-cls.yaml", pictures)
    model.model.model[-1].linear.weight.data *= 100
    model.model.args = {"imgsz": 224}
    torch.save(
        {"model": model.model, "train_args": {"imgsz": 224, "task": "classify"}}, "seeded.pt"
    )
    path = export("seeded.pt")
    for name in pictures:
        expected = YOLO(path, task="classify").predict(name, verbose=False)[0].probs.data
        assert_same_classes(run(name, path, "--confidence", "0")[0], expected)


def outputs(path, pixels):
    session = onnxruntime.InferenceSession(path)
    return [
        torch.from_numpy(array) for array in session.run(None, {"pixel_values": pixels.numpy()})
    ]


def compare_with_transformers(path, pictures, threshold):
    processor = transformers.AutoImageProcessor.from_pretrained(Path(path).parent)
    matches = []
    for name in pictures:
        image = Image.open(name)
        logits, boxes = outputs(path, processor(image, return_tensors="pt").pixel_values)
        given = transformers.utils.ModelOutput(logits=logits, pred_boxes=boxes)
        (found,) = processor.post_process_object_detection(given, threshold, [image.size[::-1]])
        expected = zip(*(found[key].tolist() for key in ("labels", "scores", "boxes")), strict=True)
        matches += match_boxes(run(name, path, "--confidence", threshold)[0], expected, threshold)
    assert_parity(matches)


def test_trained_detr(pictures):
    path = export("hf:facebook/detr-resnet-50")
    record = json.loads(Path("exported/export.json").read_text())
    assert record["revision"] == "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
    assert record["source_sha256"]["model.safetensors"].startswith("830f5e2eeaad")
    compare_with_transformers(path, pictures, 0.7)


@pytest.mark.parametrize("name", ["microsoft/resnet-50", "google/vit-base-patch16-224"])
def test_trained_transformers_classifiers(pictures, name):
    path = export(f"hf:{name}")
    processor = transformers.AutoImageProcessor.from_pretrained("exported")
    for picture in pictures:
        (logits,) = outputs(path, processor(Image.open(picture), return_tensors="pt").pixel_values)
        # The catalog's entry is the same weights, exported without PyTorch.
        for model in [path, "resnet-50"] if "resnet" in name else [path]:
            assert_same_classes(
                run(picture, model, "--confidence", "0", timeout=600)[0], logits[0].softmax(0)
            )


def test_a_trained_timm_classifier(pictures):
    path = export("hf:timm/resnet18.a1_in1k")
    config = json.loads(Path("exported/config.json").read_text())["pretrained_cfg"]
    transform = timm.data.create_transform(**timm.data.resolve_data_config(config))
    for name in pictures:
        (logits,) = outputs(path, transform(Image.open(name))[None])
        assert_same_classes(run(name, path, "--confidence", "0")[0], logits[0].softmax(0))
    assert run("parrot.jpg.png", path)[0]["classifications"][0]["label"] == "macaw"


@pytest.mark.parametrize("task", ["seg", "pose", "obb"])
def test_seeded_masks_keypoints_and_angles(pictures, task):
    model = sharpened(seeded(f"yolo11n-{task}.yaml", pictures), pictures)
    path = model.export(format="onnx", simplify=False, imgsz=320)
    compared = 0
    for name in pictures:
        options = {"conf": 0.25, "iou": 0.45, "rect": False, "retina_masks": True, "verbose": False}
        (theirs,) = YOLO(path, task=model.task).predict(name, **options)
        results = theirs.obb if task == "obb" else theirs.boxes
        objects = run(name, path, "--backend", "onnxruntime", "--bulk")[0]["objects"]
        for found in objects[:3]:
            index = int((results.conf - found["confidence"]).abs().argmin())
            assert int(results.cls[index]) == found["class_id"]
            if task == "obb":
                x, y, width, height = box(found)
                ours = [x + width / 2, y + height / 2, width * height]
                x, y, width, height, angle = results.xywhr[index].tolist()
                assert ours == pytest.approx([x, y, width * height], rel=0.01, abs=2)
                assert np.sin(2 * (angle - found["angle"])) == pytest.approx(0, abs=0.02)
            elif task == "pose":
                ours = np.array([(point["x"], point["y"]) for point in found["keypoints"]])
                ours = ours.clip(0, theirs.orig_shape[::-1])
                assert ours == pytest.approx(theirs.keypoints.xy[index].numpy(), abs=2)
            else:
                area = float(theirs.masks.data[index].sum())
                assert rle.area(found["mask"]) == pytest.approx(
                    area, abs=0.05 * found["width"] * found["height"]
                )
            compared += 1
    assert compared > 0


@pytest.mark.parametrize(("filters", "scale"), [("librosa", "slaney"), ("torchaudio", "htk")])
def test_log_mel_features(shared, filters, scale):
    op, form = tiny_models.Builder(), (1, [1, 80, 101])
    op("Identity", "mel", name="same")
    op.save("echo.onnx", {"mel": form}, {"same": form})
    mel = {"bands": 80, "fft": 400, "low_hz": 0, "high_hz": 8000, "filters": filters}
    mel |= {"power": True, "centered": True, "decibels": True, "offset": 1e-10}
    info = json.dumps({"family": "raw", "input": {"audio": {"mel": mel}}})
    speech = shared / "data/audio/sense_and_sensibility_01_austen_64kb-0880.wav"
    (ours,) = run(speech, "echo.onnx", "--model-info", info, "--bulk")[0]["tensors"]
    with wave.open(str(speech)) as file:
        samples = np.frombuffer(file.readframes(16000), "<i2") / 32768
    norm = "slaney" if scale == "slaney" else None
    bank = audio_utils.mel_filter_bank(201, 80, 0, 8000, 16000, norm, scale)
    window = audio_utils.window_function(400)
    theirs = audio_utils.spectrogram(
        samples, window, 400, 160, power=2, mel_filters=bank, log_mel="dB"
    )
    assert np.array(ours["values"]) == pytest.approx(theirs.ravel(), abs=0.02)
