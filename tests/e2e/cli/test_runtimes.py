"""Precision, and other versions of ONNX Runtime."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import tiny_models
from support.cli import box, iou, only_box, refusal, run, vidette
from support.media import RED, picture


def with_runtime(path=f"{sys.prefix}/lib/libonnxruntime.so"):
    """By default the environment's own, which is older."""
    return {**os.environ, "VIDETTE_ONNXRUNTIME": path}


def test_bf16_finds_the_same_or_is_refused_where_the_processor_lacks_it(shared, yolox):
    image = shared / "data/images/bus.jpg"
    if "bf16" not in Path("/proc/cpuinfo").read_text():
        assert "in bf16" in refusal("run", image, "--model", yolox, "--precision", "bf16")
        return
    full, half = (run(image, yolox, "--precision", name)[0]["objects"] for name in ("fp32", "bf16"))
    assert half != full
    for one in full:
        assert one["confidence"] < 0.4 or max(iou(box(one), box(other)) for other in half) > 0.9


def test_a_precision_that_cannot_be_had_is_never_replaced(finder):
    picture().save("in.png")
    job = ("run", "in.png", "--model", finder, "--precision")
    assert "no bf16 mode" in refusal(*job, "bf16", "--backend", "onnxruntime")
    assert "fp16" in refusal(*job, "int4", status=2)


def test_the_trial_decides_a_fusion_for_each_version(shared, yolox):
    def log(**options):
        image = shared / "data/images/bus.jpg"
        one = ("--backend", "onnxruntime", "--workers", 3, "--threads", 1)
        return vidette("run", image, "--model", yolox, *one, "-v", **options).stderr

    log()
    for trial in (log(env=with_runtime()), log()):
        assert "QuickGeluFusion" in trial
        assert trial.count("tried onnxruntime") == 2
    # Only the winner is loaded, whichever that was.
    assert log().count("tried onnxruntime") == 1


def test_a_runtime_that_is_missing_is_named(finder):
    job = ("inspect", finder, "--backend", "onnxruntime")
    done = vidette(*job, env=with_runtime("/none.so"), status=1)
    assert "/none.so" in done.stderr


@pytest.fixture
def compiled_earlier(_in_own_folder):
    picture().save("in.png")
    tiny_models.finder("m.onnx", (320, 320))
    Path("info.json").write_text('{"labels": ["a", "b", "c"]}')
    arguments = ("--backend", "onnxruntime", "--batch", 4, "--model-info", "info.json")
    vidette("compile", "m.onnx", "m.vdtm", *arguments, env=with_runtime())
    Path("info.json").unlink()
    return "m.vdtm"


@pytest.mark.parametrize("absent", [(), ("precision", "input_shapes")], ids=["now", "released"])
def test_a_model_compiled_before_an_upgrade_is_rebuilt_once(compiled_earlier, absent):
    path = Path("m.vdtm.manifest.json")
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps({key: manifest[key] for key in manifest if key not in absent}))
    stored = Path(compiled_earlier).read_bytes()
    first, second = (vidette("inspect", compiled_earlier) for _ in range(2))
    assert "Compiling it again from" in first.stderr
    assert "again" not in second.stderr
    assert "float32[4,3,320,320]" in second.stdout
    (record,) = run("in.png", compiled_earlier)
    only_box(record, RED, 1)
    assert (record["objects"][0]["label"], record["objects"][0]["stage"]) == ("a", "m")
    assert Path(compiled_earlier).read_bytes() == stored


def test_without_its_source_it_runs_as_it_is(compiled_earlier):
    Path("m.onnx").unlink()
    assert "runs as it is" in vidette("inspect", compiled_earlier).stderr
    only_box(run("in.png", compiled_earlier)[0], RED, 1)
