"""Inference and decoding on Mesa's software Vulkan driver, against the CPU."""

import json
import platform
import re
from pathlib import Path

import numpy as np
import pytest
from support import tiny_models
from support.cli import box, iou, notes, only_box, refusal, run, vidette
from support.media import ffmpeg, moving, red_at

GPU = ("--device", "gpu")
PLAIN = ("--model-info", '{"input": {"normalization": "0..1"}}')
CPU = ("--device", "cpu", "--input-shape", "native")


def assert_same_objects(gpu, cpu, least_iou=0.999, scores=0.001):
    assert len(gpu) == len(cpu) >= 3
    for own, other in zip(gpu, cpu, strict=True):
        assert own["label"] == other["label"]
        assert iou(box(own), box(other)) > least_iou
        assert own["confidence"] == pytest.approx(other["confidence"], abs=scores)


@pytest.fixture
def bus(shared):
    return shared / "data/images/bus.jpg"


@pytest.fixture
def no_driver(monkeypatch):
    monkeypatch.setenv("VK_DRIVER_FILES", "absent.json")


def test_a_detector_and_a_chained_model_give_the_cpus_results(software_gpu, bus, yolox):
    chain = ("--then", tiny_models.colour_embedder("embed.onnx"), "--module", "embedding")
    chain += (*PLAIN, "--bulk")
    gpu = run(bus, yolox, *chain, "--batch-size", 4, *GPU)[0]["objects"]
    cpu = run(bus, yolox, *CPU, *chain)[0]["objects"]
    assert_same_objects(gpu, cpu)
    for own, other in zip(gpu, cpu, strict=True):
        assert own["embedding"]["values"] == pytest.approx(other["embedding"]["values"], abs=0.002)


def test_a_segmenter_gives_the_cpus_masks(software_gpu):
    model = tiny_models.segmenter("segmenter.onnx")
    gpu, cpu = (run(moving("in.mkv"), model, *PLAIN, "--bulk", *device) for device in (GPU, CPU))
    assert "counts" in json.dumps(cpu)
    assert gpu == cpu


def test_litert_computes_in_fp32_and_takes_no_software_driver_unasked(
    software_gpu, shared, monkeypatch
):
    """The model is small, because LiteRT gives up on a driver that compiles for too long."""
    model = shared / "models/mediapipe/face_detection_short_range.tflite"
    face = shared / "data/images/grace_hopper.bmp"
    (cpu,) = run(face, model, "--backend", "litert", *CPU)[0]["objects"]
    (gpu,) = run(face, model, *GPU)[0]["objects"]
    assert box(gpu) == pytest.approx(box(cpu), abs=0.02)
    assert gpu["confidence"] == pytest.approx(cpu["confidence"], abs=2e-4)
    monkeypatch.delenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER")
    assert "is a software driver" in refusal("run", face, "--model", model, *GPU)


def test_fp16_and_compiling_succeed(software_gpu, bus, yolox):
    cpu = run(bus, yolox, *CPU, "--confidence", 0.5)[0]["objects"]
    vidette("compile", yolox, "half.vdtm", *GPU, "--precision", "fp16")
    assert Path("half.vdtm").stat().st_size < 0.6 * yolox.stat().st_size
    assert "on webgpu:0" in vidette("inspect", "half.vdtm").stdout
    assert_same_objects(run(bus, "half.vdtm", "--confidence", 0.5)[0]["objects"], cpu, 0.97, 0.03)
    assert "no bf16 mode" in refusal("run", bus, "--model", yolox, *GPU, "--precision", "bf16")


def test_auto_passes_over_a_software_driver(software_gpu, yolox, monkeypatch):
    monkeypatch.setenv("VIDETTE_CACHE", "cache")
    done = vidette("inspect", yolox, "-v")
    assert "skipped onnxruntime (webgpu:0), which is emulated in software" in done.stderr
    assert " on cpu" in done.stdout
    assert "webgpu" not in vidette("inspect", yolox, "-v").stderr


def test_auto_says_when_the_gpu_that_won_is_gone(software_gpu, bus, yolox, monkeypatch):
    monkeypatch.setenv("VIDETTE_CACHE", "cache")
    run(bus, yolox, "--backend", "onnxruntime")
    (trial,) = Path("cache/trials").iterdir()
    trial.write_text(trial.read_text()[:-1] + "1")
    monkeypatch.setenv("VK_DRIVER_FILES", "absent.json")
    assert "ran on the GPU before, but cannot now" in notes(bus, yolox, "--backend", "onnxruntime")
    assert trial.read_text().endswith("1")


def test_a_software_driver_is_said_and_must_be_allowed(software_gpu, finder, monkeypatch):
    assert "which is emulated in software" in notes(moving("in.mkv"), finder, *GPU)
    for second in ("gpu:1", "GPU.1"):
        assert "Vulkan finds 1" in refusal("run", "in.mkv", "--model", finder, "--device", second)
    monkeypatch.delenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER")
    assert "is a software driver" in refusal("run", "in.mkv", "--model", finder, *GPU)


def test_without_a_driver_the_error_says_what_is_lacking(no_driver, finder):
    job = ("run", moving("in.mkv"), "--model", finder)
    assert "Vulkan finds no GPU" in refusal(*job, *GPU)
    assert "'vidette devices add cuda'" in refusal(*job, "--device", "cuda")
    assert "no vulkan device" in refusal(
        "run", lossless("in.mkv"), *job[2:], "--video-decoder", "vulkan"
    )
    assert "no  onnxruntime webgpu      Vulkan finds no GPU" in vidette("devices").stdout
    assert "expected cuda, tensorrt" in refusal("devices", "add", "abacus", status=2)


def test_without_a_driver_auto_loads_nothing_for_a_gpu(bus, yolox, monkeypatch):
    if "ok  drivers" in vidette("devices").stdout:
        pytest.skip("this machine has a GPU")
    monkeypatch.setenv("VIDETTE_CACHE", "cache")
    monkeypatch.setenv("LD_DEBUG", "files")
    loaded = vidette("run", bus, "--model", yolox).stderr
    assert "libonnxruntime" in loaded
    assert "webgpu.so" not in loaded
    assert "libvulkan" not in loaded


def lossless(source):
    """FFmpeg decodes FFV1 in compute shaders, so any Vulkan driver can."""
    codec = ("-c:v", "ffv1", "-level", 3, "-coder", 1, "-slices", 4, "-g", 1)
    ffmpeg("-i", source, *codec, "-pix_fmt", "yuv420p", "ffv1.mkv")
    return "ffv1.mkv"


def test_a_named_decoder_gives_the_same_frames_or_an_error(software_gpu, finder):
    video = lossless(moving("in.mkv"))
    records = run(video, finder, "--video-decoder", "vulkan")
    assert records == run(video, finder, "--video-decoder", "software")
    only_box(records[19], red_at(19), 2)
    ffmpeg("-i", video, "-c:v", "libx264", "h264.mp4")
    assert "vulkan cannot decode its" in refusal(
        "run", "h264.mp4", "--model", finder, "--video-decoder", "vulkan"
    )


def test_video_hardware_that_fails_its_trial_is_passed_over(software_gpu, finder):
    large = ("-vf", "scale=1280:800", "-c:v", "libx264")
    ffmpeg("-i", moving("in.mkv"), *large, "short.mp4")
    assert "a decoder" not in vidette("run", "short.mp4", "--model", finder, "-v").stderr
    ffmpeg("-r", "1/4", "-i", "in.mkv", *large, "large.mp4")
    job = ("run", "large.mp4", "--model", finder, "--json", "-", "--out", "out.mp4", "-v")
    done = vidette(*job)
    assert re.findall("skipped a decoder: .*?(cuda|vaapi|vulkan)", done.stderr) == ["cuda", "vaapi"]
    assert "decoding with software" in done.stderr
    assert "encoding with x264enc" in done.stderr
    plain = vidette(*job, "--video-decoder", "software", "--software-encoder")
    assert "skipped a decoder" not in plain.stderr
    assert plain.stdout == done.stdout


def test_each_step_is_tested_against_the_cpu(software_gpu, finder):
    report = vidette("devices", "test", "--model", finder).stdout
    passed = {
        line[6:34].strip() for line in report.split("RESULT")[1].splitlines() if "ok " in line
    }
    assert {" ".join(row.split()) for row in passed} == {
        "inference webgpu:0",
        "device tensors webgpu:0",
        "preprocessing opengl",
        "drawing opengl",
    }


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the simulator is for x86-64")
def test_an_added_provider_runs_and_compiles(bus, yolox, monkeypatch):
    monkeypatch.setenv("VIDETTE_CACHE", "cache")
    assert vidette("devices", "add", "qnn").stdout.startswith("ok  onnxruntime qnn:0")
    chip = ("--backend", "onnxruntime", "--backend-option", "soc_model=57")
    compiled = vidette("compile", yolox, "model.vdtm", "--device", "npu", *chip)
    assert "an NPU has no fp32" in compiled.stderr
    assert b"EPContext" in Path("model.vdtm").read_bytes()
    sure = ("--confidence", 0.5)
    cpu = run(bus, yolox, *CPU, *sure)[0]["objects"]
    assert_same_objects(run(bus, "model.vdtm", *chip, *sure)[0]["objects"], cpu, 0.95, 0.04)
    op = tiny_models.Builder()
    op("Conv", "x", np.ones((1, 3, 1, 1)), name="y")
    forms = ({"x": (1, [1, 3, "h", "w"])}, {"y": (1, [1, 1, "h", "w"])})
    job = ("--model", op.save("open.onnx", *forms), "--module", "raw", "--device", "qnn")
    assert "supports any operator of this model" in refusal("run", bus, *job)
