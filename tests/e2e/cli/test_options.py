"""An option means the same at every door."""

import json
import os
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
import vidette as api
from PIL import Image
from support import tiny_models
from support.cli import notes, parse_records, refusal, run, vidette
from support.media import clip, picture
from support.pipelines import records_of

COMMA = "red, crimson"


def job(*arguments, **keys):
    Path("job.yaml").write_text(json.dumps(keys, default=str))
    return vidette("run", "job.yaml", *arguments, status=None)


def overlapping():
    """Three boxes of one class, of which the first two overlap by 0.6."""
    output = np.zeros((1, 5, 8400), np.float32)
    output[0, :, :3] = np.transpose(
        [[100, 300, 80, 80, 0.9], [120, 300, 80, 80, 0.8], [400, 300, 80, 80, 0.7]]
    )
    return tiny_models.fixed("m.onnx", {"output0": output})


@pytest.mark.parametrize(
    ("key", "value", "scores"),
    [("nms-threshold", 0.7, [9, 8, 7]), ("nms-threshold", 0.5, [9, 7]), ("results", 1, [9])],
)
def test_flags_jobs_python_and_elements_agree(key, value, scores):
    model = overlapping()
    picture().save("in.png")
    in_job = job(sources="in.png", stages={"model": model, key: value}, outputs={"json": "-"})
    for (record,) in (
        run("in.png", model, f"--{key}", value),
        parse_records(in_job.stdout),
        records_of(f"vdtsource location=in.png ! vdtinfer model={model} {key}={value}"),
    ):
        assert [round(10 * found["confidence"]) for found in record["objects"]] == scores
    counts = [
        len(frame.boxes) for frame in api.run("in.png", model, **{key.replace("-", "_"): value})
    ]
    assert counts == [len(scores)]


def test_a_job_can_ask_for_batches(finder):
    batches = ("--batch-size", 5, "--batch-timeout", "5s", "--workers", 1, "--overload", "wait")
    report = vidette("run", clip("in.mp4", frames=20), "--model", finder, *batches, "--profile")
    assert re.search(r"infer finder .*% +(\d+) ", report.stderr)[1] == "4"


def test_a_label_with_a_comma(finder):
    Path("names.json").write_text(json.dumps([COMMA, "green", "blue"]))
    meter = tiny_models.meter("meter.onnx")
    picture().save("in.png")
    stages = [
        {"model": finder, "labels": "names.json", "classes": [COMMA]},
        {"then": meter, "on": [COMMA]},
    ]
    done = job(sources="in.png", stages=stages, outputs={"json": "-"})
    flags = ("--labels", "names.json", "--classes", f"{COMMA},blue", "--then", meter, "--on", COMMA)
    chain = (
        f'vdtinfer model="{finder}" labels=names.json classes="{COMMA}" ! '
        f'vdtclassify model={meter} object-class="{COMMA}"'
    )
    for (record,) in (
        parse_records(done.stdout),
        run("in.png", finder, *flags),
        records_of(f"vdtsource location=in.png ! {chain}"),
    ):
        (found,) = record["objects"]
        assert found["label"] == COMMA
        assert found["objects"]

    striped = np.array(picture())
    striped[48:112:2, 64:160, 0] = 200
    Image.fromarray(striped).save("in.png")
    run("in.png", finder, "--labels", "names.json", "--blur", COMMA, "--out", "out.png")
    assert np.abs(np.diff(np.asarray(Image.open("out.png"), int)[70:90, 110, 0])).max() < 20


def test_a_source_turns_off_an_output_and_tracking(finder):
    clip("in.mp4")
    sources = {
        "a": "in.mp4",
        "b": {"location": "in.mp4", "track": False, "outputs": {"csv": False}},
    }
    done = job(sources=sources, stages=finder, outputs={"json": "-", "csv": "a.csv"})
    tracked = {r["source"]: "tracking_id" in r["objects"][0] for r in parse_records(done.stdout)}
    assert tracked == {"a": True, "b": False}
    assert {line[0] for line in Path("a.csv").read_text().splitlines()[1:]} == {"a"}


def test_python_takes_the_options_of_sources_and_outputs(finder):
    os.mkdir("frames")
    for number in range(3):
        picture().save(f"frames/{number}.png")
    assert [frame.pts for frame in api.run("frames", finder, fps=2, csv="a.csv")] == [0, 0.5, 1]
    assert len(Path("a.csv").read_text().splitlines()) == 4


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"batch_size": 0}, "batch_size is '0'; expected a number from 1 to 256"),
        ({"tile_sise": 3}, "'tile_sise' here. The nearest is 'tile_size'"),
        ({"motion": {"a": 1}}, "motion is a dict"),
    ],
)
def test_python_errors_speak_of_arguments(finder, options, said):
    with pytest.raises(api.UsageError) as error:
        api.run("in.png", finder, **options)
    assert not re.search("YAML|line 1|dash|--", str(error.value))
    assert said in str(error.value)


def test_check_loads_the_models_and_writes_nothing(finder):
    clip("in.mp4")
    checked = ("--check", "--json", "out/a.jsonl", "--out", "out.mp4")
    assert notes("in.mp4", finder, *checked) == "note: the job is valid"
    assert not list(Path().glob("out*"))
    zones = {"door": {"points": "0,0,9,0,9,9", "classes": ["rde"]}}
    done = job("--check", sources="rtsp://127.0.0.1:1/a", stages=finder, zones=zones)
    assert (done.returncode, "The nearest is 'red'" in done.stderr) == (2, True)
    assert "absent.mp4" in refusal("run", "absent.mp4", "--model", finder, "--check")
    assert "Not a directory" in refusal(
        "run", "in.mp4", "--model", finder, "--check", "--csv", "in.mp4/a"
    )


def test_one_output_that_fails_spares_the_others(finder):
    clip("in.mp4", frames=50)
    sources = {"full": {"location": "in.mp4", "outputs": {"json": "/dev/full"}}, "fine": "in.mp4"}
    done = job(sources=sources, stages=finder, outputs={"json": "a.jsonl", "csv": "a.csv"})
    assert (done.returncode, done.stderr.count("No space left")) == (1, 1)
    assert len(Path("a.jsonl").read_text().splitlines()) == 50
    assert len(Path("a.csv").read_text().splitlines()) == 101


@pytest.mark.parametrize("changed", ["weights.bin", "m.onnx.json", "names.txt"])
def test_resuming_notices_every_file_of_the_model(finder, changed):
    outside = {"location": "weights.bin", "size_threshold": 1000}
    onnx.save(onnx.load(finder), "m.onnx", save_as_external_data=True, **outside)
    Path("names.txt").write_text("a\nb\nc\n")
    Path("m.onnx.json").write_text('{"labels": "names.txt"}')
    os.mkdir("in")
    picture().save("in/a.png")
    arguments = ("in", "m.onnx", "--json", "a.jsonl", "--backend", "onnxruntime")
    assert "earlier run" not in notes(*arguments)
    assert "earlier run" in notes(*arguments)
    os.utime(changed, (1, 1))
    assert "earlier run" not in notes(*arguments)


def test_quiet_and_verbose(finder):
    clip("in.mp4")
    assert vidette("run", "in.mp4", "--model", finder, "--fps", 1, "-q").stderr == ""
    assert "absent" in refusal("-q", "run", "absent", "--model", finder)
    log = vidette("run", "in.mp4", "--model", finder, "--fps", 1, "-v", "--csv", "a.csv").stderr
    for said in (
        "vdtmodel .*runs on",
        "vdtinfer .*sink has video/x-raw",
        "vdtsource .*FFmpeg reads",
        "vdtoutput .*a.csv",
        r"(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z note: ",
    ):
        assert re.search(said, log)
