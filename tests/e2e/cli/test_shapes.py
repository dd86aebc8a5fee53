"""Running at the picture's aspect ratio, and the tools that tune a model to a machine."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image
from support import tiny_models
from support.cli import box, iou, only_box, refusal, run, vidette
from support.media import ffmpeg, moving, picture


def input_size(model, sample, *arguments):
    vidette("inspect", model, "--sample", sample, "--dump-input", "input.png", *arguments)
    return Image.open("input.png").size


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
@pytest.mark.parametrize(
    ("size", "red", "shape"),
    [
        ((512, 320), (384, 128, 64, 64), (256, 160)),
        ((256, 512), (64, 448, 64, 64), (128, 256)),
        # Ten rows of padding above it, so the cells lie twenty pixels higher in the picture.
        ((512, 280), (128, 108, 64, 64), (256, 160)),
        ((512, 512), (448, 448, 64, 64), (256, 256)),
    ],
)
def test_built_in_anchors_follow_the_picture(backend, size, red, shape):
    model = tiny_models.cell_finder("cells.onnx")
    picture(size, red).save("in.png")
    assert input_size(model, "in.png", "--backend", backend) == shape
    only_box(run("in.png", model, "--backend", backend)[0], red, 0.01)


def test_the_shape_can_be_turned_off_or_set(finder):
    model = tiny_models.cell_finder("cells.onnx")
    picture((512, 256), (64, 64, 64, 64)).save("in.png")
    assert input_size(model, "in.png", "--input-shape", "native") == (256, 256)
    assert input_size(model, "in.png", "--input-shape", "128x64") == (128, 64)
    only_box(run("in.png", model, "--input-shape", "native")[0], (64, 64, 64, 64), 0.01)
    assert "fails on a 512x512" in refusal(
        "run", "in.png", "--model", model, "--input-shape", "512x512"
    )
    for shape, cause in (
        ("64x64", "takes only"),
        ("wide", "expected auto"),
        ("0x9", "expected auto"),
    ):
        assert cause in refusal(
            "run", "in.png", "--model", finder, "--input-shape", shape, status=2
        )


def test_a_graph_that_would_go_wrong_keeps_its_own_shape(finder):
    picture((512, 256), (64, 64, 64, 64)).save("in.png")
    scaled = tiny_models.cell_finder("fractions.onnx", fractions=True)
    assert input_size(scaled, "in.png") == (256, 256)
    only_box(run("in.png", scaled)[0], (64, 64, 64, 64), 0.01)
    assert input_size(finder, "in.png") == (320, 320)


def test_without_a_cache_to_write_to_it_says_so_and_runs(monkeypatch):
    Path("cache").write_text("")
    monkeypatch.setenv("VIDETTE_CACHE", "cache")
    picture((512, 256), (64, 64, 64, 64)).save("in.png")
    done = vidette("run", "in.png", "--model", tiny_models.cell_finder("cells.onnx"), "--json", "-")
    assert "runs at its native input shape" in done.stderr
    only_box(json.loads(done.stdout), (64, 64, 64, 64), 0.01)


@pytest.mark.parametrize("name", ["detect/yolox_nano.onnx", "agpl/yolov8n_int8.onnx"])
def test_real_detectors_find_the_same_people_at_either_shape(shared, name):
    model, image = shared / "models" / name, shared / "data/images/bus.jpg"
    fixed = ("--backend", "onnxruntime")
    width, height = input_size(model, image, *fixed)
    assert 0.75 <= width / height < 0.8
    trimmed, square = (
        run(image, model, *fixed, "--input-shape", shape)[0]["objects"]
        for shape in ("auto", "native")
    )
    sure = [found for found in square if found["confidence"] > 0.6]
    assert len(sure) >= 4
    for found in sure:
        assert max(iou(box(found), box(other)) for other in trimmed) > 0.85


def test_int8_is_calibrated_on_a_video_and_reports_its_cost(shared):
    ffmpeg("-i", shared / "data/video/vtest.avi", "-frames:v", 12, "-crf", 15, "street.mp4")
    model = shared / "models/detect/yolox_nano.onnx"
    arguments = ("compile", model, "small.vdtm", "--backend", "onnxruntime", "--precision", "int8")
    assert "needs a video" in refusal(*arguments, status=2)
    messages = vidette(*arguments, "--calibrate", "street.mp4").stderr
    kept, wanted = map(int, re.search(r"keeps (\d+) of the float model's (\d+)", messages).groups())
    assert sorted(path.name for path in Path().glob("small*")) == [
        "small.vdtm",
        "small.vdtm.manifest.json",
    ]
    assert Path("small.vdtm").stat().st_size < model.stat().st_size / 2
    assert input_size("small.vdtm", "street.mp4") == (416, 320)

    before, after = (run("street.mp4", one, "--no-track")[1::2] for one in (model, "small.vdtm"))
    found = [
        any(a["label"] == b["label"] and iou(box(a), box(b)) >= 0.5 for b in theirs["objects"])
        for ours, theirs in zip(before, after, strict=True)
        for a in ours["objects"]
    ]
    assert (kept, wanted) == pytest.approx((sum(found), len(found)), abs=1)


def test_bench_compares_settings_and_advises(finder):
    done = vidette("bench", moving("in.mkv", 30), "--model", finder, "--frames", 24, "--rounds", 1)
    assert "left out" not in done.stderr
    report = done.stdout
    rows = {line[:28].strip(): line[28:].split() for line in report.splitlines()}
    assert rows["as chosen"][1:] == ["100%", "100%"]
    assert rows["--interval 3"][1] == "33%"
    assert any(name.startswith("--backend") for name in rows)
    assert "To infer on every frame" in report
