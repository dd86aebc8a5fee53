"""Every recipe in examples/pipelines, on real models where there is one."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from support import tiny_models
from support.cli import ROOT, command
from support.media import first_frame, frame_times
from support.pipelines import published

FOLDER = ROOT / "examples/pipelines"
YOLOX = "models/detect/yolox_nano.onnx"
CLASSIFIER = "models/classify/mobilenet_v2_1.0_224_quant.tflite"


def people(record):
    return [found for found in record["objects"] if found["label"] == "person"]


def classified(record):
    return any(person.get("classifications") for person in people(record))


# The arguments after the input, and what the first record must hold.
RECIPES = {
    "any-task": (
        ["models/agpl/yolov8n_256_quant_pc_ii_seg_coco-st.tflite"],
        lambda r: r["objects"][0]["mask"],
    ),
    "attach-and-draw": ([YOLOX], people),
    "bypass": ([YOLOX], people),
    "daisy-chain": (
        [YOLOX, "models/pose/movenet_single_pose_lightning_ptq.tflite"],
        lambda r: "keypoints" in str(people(r)),
    ),
    "filter-and-crop": (
        [YOLOX, "person", CLASSIFIER],
        lambda r: classified(r) and people(r) == r["objects"],
    ),
    "mask-over-video": ([YOLOX], None),
    "muxed-streams": (["STREET", YOLOX], people),
    "results-to-file": ([YOLOX], people),
    "shared-model": (["STREET", YOLOX], people),
    "sound": (["models/audio/yamnet.tflite"], lambda r: r["classifications"]),
    "super-resolution": (["models/superres/espcn_x3.onnx"], None),
    "tensors-between-models": (
        ["first.onnx", "second.onnx"],
        lambda r: r["classifications"][0]["class_id"] == 2,
    ),
    "track-and-classify": (
        [YOLOX, CLASSIFIER],
        lambda r: classified(r) and r["custom"]["person"] == len(people(r)),
    ),
    "upstream-decoder": (["models/agpl/yolov8n_int8.onnx", 640, "names.txt"], people),
}


def write_inputs():
    Path("names.txt").write_text("person\n" + "other\n" * 79)
    scores = np.float32([[0, 0.1, 0.9]])
    tiny_models.fixed(
        "first.onnx", {"unused": np.zeros((1, 5), np.float32), "scores": scores}, (1, 3, 32, 32)
    )
    op = tiny_models.Builder()
    op("Identity", "scores", name="classes")
    op.save(
        "second.onnx",
        {"scores": (TensorProto.FLOAT, [1, 3])},
        {"classes": (TensorProto.FLOAT, [1, 3])},
    )


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.sh")))
def test_recipe(examples, shared, street, name):
    write_inputs()
    words, holds = RECIPES[name]
    arguments = [
        street if word == "STREET" else shared / word if "/" in str(word) else word
        for word in words
    ]
    script = examples / "pipelines" / f"{name}.sh"
    command(
        script,
        shared / "data/audio/Dog1.wav" if name == "sound" else street,
        *arguments,
        timeout=60,
    )
    if holds:
        records = published()
        assert holds(records[0])
        assert name == "sound" or len(records) == 8
    if "out.mp4" in script.read_text():
        assert len(frame_times("out.mp4")) == 8
    if name == "mask-over-video":
        changed = (
            np.abs(
                np.asarray(first_frame("out.mp4"), int) - np.asarray(first_frame(street), int)
            ).max(axis=2)
            > 60
        )
        assert 0.005 < changed.mean() < 0.1
    if name == "super-resolution":
        assert np.asarray(first_frame("out.mp4")).shape == (3 * 576, 3 * 768, 3)
