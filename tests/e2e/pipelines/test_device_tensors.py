"""Tensors on Mesa's software Vulkan driver, and what leaves it."""

from pathlib import Path

import numpy as np
import pytest
from support import tiny_models
from support.cli import only_box
from support.media import clip, ffmpeg, moving, red_at
from support.pipelines import PUBLISH, bytes_moved, failure_of, published, records_of, split

pytestmark = pytest.mark.usefixtures("software_gpu")

SHAPE = ("n", 3, 64, 64)
TENSOR = 4 * 3 * 64 * 64
STRICT = "require-zero-copy=true"


@pytest.fixture
def start():
    """Four tensors of random values, which go through a model that gives 2x + 1."""
    tiny_models.affine("first.onnx", 2, 1, SHAPE)
    tiny_models.affine("second.onnx", 3, -2, SHAPE)
    np.random.default_rng(1).random((4, 3, 64, 64), np.float32).tofile("in.raw")
    caps = "neural-network/tensors,type=FLOAT32,dimensions=<<1,3,64,64>>"
    source = f"filesrc location=in.raw blocksize={TENSOR} ! {caps}"
    return f"{source} ! vdtinfer name=a model=first.onnx device=gpu"


def assert_both_models_ran():
    given, made = (np.fromfile(f"{name}.raw", np.float32) for name in ("in", "out"))
    assert made == pytest.approx(6 * given + 1, abs=1e-5)


def test_a_tensor_goes_from_model_to_model_and_is_read_only_by_a_reader(start):
    both = f"{start} ! vdtinfer name=b model=second.onnx device=gpu {STRICT}"
    assert bytes_moved(f"{both} ! fakesink") == {"a": 4 * TENSOR, "b": 0}
    assert bytes_moved(f"{both} ! filesink location=out.raw") == {"a": 4 * TENSOR, "b": 4 * TENSOR}
    assert_both_models_ran()


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("", "device=cpu", "a tensor is on webgpu:0 and the model on cpu"),
        ("", "device=gpu batch-size=2", "batches are made and split on the host"),
        ("batch-size=2 batch-timeout=5000", "device=gpu", "batches are made and split on the host"),
    ],
)
def test_a_trip_to_the_host_is_right_counted_and_can_be_forbidden(start, first, second, reason):
    both = f"{start} {first} ! vdtinfer name=b model=second.onnx {second}"
    assert bytes_moved(f"{both} ! filesink location=out.raw")["a"] >= 8 * TENSOR
    assert_both_models_ran()
    assert reason in failure_of(f"{both} {STRICT} ! fakesink")


def test_the_split_chain_decodes_what_is_on_the_device(finder):
    chain = split(finder, infer="device=gpu")
    records = records_of(f"vdtsource location={moving('in.mkv')} ! {chain} ! text/x-raw")
    assert len(records) == 20
    for index, record in enumerate(records):
        only_box(record, red_at(index), 2)


def test_raw_outputs_stay_on_the_device_only_where_that_is_asked_for():
    tiny_models.affine("raw.onnx", 2, 1, SHAPE)
    infer = f"vdtsource location={clip('in.mp4', frames=3)} ! vdtinfer name=a model=raw.onnx"
    infer += " module=raw"

    def outcome(options, publish=PUBLISH):
        moved = bytes_moved(f"{infer} {options} ! {publish}")["a"]
        return moved / 3 / TENSOR, published()[0]["tensors"][0]

    moved, tensor = outcome("device=gpu")
    assert (moved, tensor["storage"], "device" in tensor) == (2, "cpu", False)
    moved, tensor = outcome("device=gpu device-tensors=true")
    assert (moved, tensor["storage"], tensor["device"]) == (1, "gpu", "webgpu:0")
    bulk = PUBLISH.replace("method=", "bulk=true method=")
    moved, tensor = outcome("device=gpu device-tensors=true", bulk)
    assert moved == 2
    assert tensor["values"] == pytest.approx(outcome("device=cpu", bulk)[1]["values"], abs=1e-5)


def test_prototypes_of_masks_are_read_only_for_a_frame_with_objects():
    model = tiny_models.mask_finder("masks.onnx")
    ffmpeg("-i", moving("in.mkv"), "-frames:v", 1, "red.png")
    ffmpeg("-f", "lavfi", "-i", "color=gray:320x200", "-frames:v", 1, "blank.png")
    moved = {}
    for name in ("red", "blank"):
        infer = f"vdtsource location={name}.png ! vdtinfer name=a model={model} input-shape=native"
        moved[name] = bytes_moved(f"{infer} device=gpu ! {PUBLISH}")["a"]
        (record,) = published()
        assert ("mask" in str(record)) == (name == "red")
        assert [record] == records_of(f"{infer} device=cpu")
    assert moved["red"] - moved["blank"] == 4 * 32 * 32 * 32


def test_the_whole_pipeline_moves_no_frame_and_no_unread_tensor(finder):
    """Detecting, tracking, classifying, a raw model, a callback, publishing and drawing."""
    tiny_models.affine("raw.onnx", 2, 1, SHAPE)
    classifier = tiny_models.colour_embedder("embed.onnx")
    ffmpeg("-i", moving("small.mkv"), "-vf", "scale=1920:1200:flags=neighbor", "in.mkv")
    gpu = f"device=gpu {STRICT}"
    Path("info.json").write_text('{"input": {"normalization": "0..1"}}')
    Path("callback.py").write_text(
        "def process(frame):\n    return {'seen': len(frame['objects'])}"
    )
    steps = [
        "vdtsource location=in.mkv ! videoconvert ! video/x-raw,format=NV12 ! glupload",
        f"vdtdetect name=detect model={finder} inference-interval=5 {gpu}",
        "vdttrack",
        f"vdtclassify name=classify model={classifier} module=embedding model-info=info.json {gpu}",
        f"vdtinfer name=raw model=raw.onnx module=raw device-tensors=true {gpu}",
        "vdtpython module=callback.py",
        "vdtpublish method=file file-path=out.jsonl",
        f"vdtoverlay name=draw {STRICT} ! fakesink",
    ]
    moved = bytes_moved(" ! ".join(steps))
    records = published()
    assert len(records) == 20
    assert {record["custom"]["seen"] for record in records} == {1}
    assert {record["tensors"][0]["device"] for record in records} == {"webgpu:0"}
    # Each model's small picture comes down as RGBA, and goes up as its tensor.
    assert moved["detect"] == 4 * (320 * 200 * 4 + 3 * 320 * 320 * 4 + 7 * 3 * 4)
    assert moved["raw"] == 20 * (64 * 40 * 4 + TENSOR)
    assert 0 < moved["classify"] <= 4 * (128 * 256 * 4 + 3 * 128 * 256 * 4 + 192 * 4)
    assert sum(moved.values()) < 20 * 1920 * 1200 * 1.5 / 5
