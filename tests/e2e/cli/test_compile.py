import json
from pathlib import Path

import onnx
import pytest
from support import tiny_models
from support.cli import only_box, refusal, run, vidette
from support.media import RED, clip, picture


@pytest.fixture(params=["onnxruntime", "openvino"])
def compiled(request, _in_own_folder):
    clip("in.mp4", frames=7)
    tiny_models.finder("m.onnx", (320, 320))
    Path("info.json").write_text('{"labels": ["a", "b", "c"]}')
    arguments = ("--backend", request.param, "--batch", "4", "--model-info", "info.json")
    vidette("compile", "m.onnx", "out/m.vdtm", *arguments)
    return "out/m.vdtm"


def test_a_compiled_model_stands_alone(compiled):
    for name in ("m.onnx", "info.json"):
        Path(name).unlink()
    assert "float32[4,3,320,320]" in vidette("inspect", compiled).stdout
    records = run("in.mp4", compiled)
    assert [record["objects"][0]["label"] for record in records] == ["a"] * 7
    only_box(records[-1], RED, 1)


def test_a_stale_one_is_refused(compiled):
    manifest = Path(compiled + ".manifest.json")
    original = json.loads(manifest.read_text())
    for key, cause in [
        ("instruction_sets", "another kind"),
        ("sha256", "not the file"),
    ]:
        manifest.write_text(json.dumps({**original, key: "other"}))
        assert cause in refusal("run", "in.mp4", "--model", compiled)
    manifest.write_text(json.dumps({**original, "backend_version": "other"}))
    assert len(run("in.mp4", compiled)) == 7
    tiny_models.finder("m.onnx", (64, 64))
    assert "m.onnx has changed. Run 'vidette compile' again" in refusal(
        "run", "in.mp4", "--model", compiled
    )


@pytest.mark.parametrize("backend", ["onnxruntime", "openvino"])
def test_an_input_shape_fixes_dynamic_axes(backend):
    model = tiny_models.finder("m.onnx")
    vidette("compile", model, "m.vdtm", "--backend", backend, "--input-shape", "images:2,3,128,128")
    assert "float32[2,3,128,128]" in vidette("inspect", "m.vdtm").stdout


def test_what_cannot_be_compiled_is_refused(finder):
    assert ".vdtm" in refusal("compile", finder, "m.mxr", status=2)
    assert "such as images" in refusal(
        "compile", finder, "m.vdtm", "--input-shape", "x:1,3", status=2
    )
    fixed = ("compile", finder, "m.vdtm", "--backend", "onnxruntime")
    assert "cannot be changed" in refusal(*fixed, "--input-shape", "images:1,3,64,64")
    assert "no fp16" in refusal(*fixed, "--precision", "fp16")
    assert not list(Path().iterdir())


def test_weights_in_a_file_of_their_own_go_into_the_compiled_model(finder):
    Path("source").mkdir()
    onnx.save(onnx.load(finder), "source/m.onnx", save_as_external_data=True, location="m.data")
    vidette("compile", "source/m.onnx", "out/m.vdtm", "--backend", "onnxruntime")
    Path("source/m.data").unlink()
    picture().save("in.png")
    assert "source/m.data, which is missing" in refusal("run", "in.png", "--model", "source/m.onnx")
    Path("source/m.onnx").unlink()
    only_box(run("in.png", "out/m.vdtm")[0], RED, 0.01)
    assert sorted(path.name for path in Path("out").iterdir()) == ["m.vdtm", "m.vdtm.manifest.json"]
