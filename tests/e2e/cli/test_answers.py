"""Counts, events, tracks and snapshots, from flags and from a job file."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image
from support.cli import ROOT, parse_records, refusal, run, table, vidette
from support.media import ffmpeg, moving, picture

JOB_SCHEMA = json.loads((ROOT / "share/job.schema.json").read_text())
GATE = "gate=100,0,100,100%"


@pytest.fixture
def walk():
    """Four seconds. The centre starts at x=50, goes 4 a frame, and is at y=68."""
    return moving("walk.mkv", 40, rate=10)


def test_counts_have_a_row_for_each_period_direction_and_class(walk, finder):
    arguments = (
        "--counts",
        "c.csv",
        "--every",
        "1500ms",
        "--start-time",
        "2026-02-28 23:59:58-05:00",
    )
    run(walk, finder, "--classes", "red,blue", "--line", GATE, *arguments)
    rows = table("c.csv")
    assert len(rows) == 3 * 2 * 2
    assert [
        (r["time_s"], r["direction"], r["label"], r["count"]) for r in rows if r["count"] != "0"
    ] == [("1.500", "in", "red", "1")]
    assert (rows[-1]["time"], rows[-1]["duration_s"]) == ("2026-03-01T00:00:01.000-05:00", "1.000")


def test_events_have_stable_ids_and_a_track_has_its_story(walk, finder):
    zone = "=yard=80,0,140,0,140,200,80,200"
    arguments = (
        "--line",
        GATE,
        f"--zone={zone}",
        "--dwell",
        "1s",
        "--events",
        "e.csv",
        "--tracks",
        "t.csv",
        "--snapshots",
        "best",
    )
    records = run(walk, finder, *arguments)
    events = table("e.csv")
    assert [(e["type"], e["count"]) for e in events] == [
        ("enter", ""),
        ("occupancy", "1"),
        ("crossing", ""),
        ("dwell", ""),
        ("leave", ""),
        ("occupancy", "0"),
    ]
    assert events[0]["name"] == "'=yard"
    assert len({e["id"] for e in events}) == 6
    assert run(walk, finder, *arguments) == records
    (track,) = table("t.csv")
    assert [track[key] for key in ("label", "time_s", "end_time_s", "frames", "crossings")] == [
        "red",
        "0.000",
        "3.900",
        "40",
        "gate:in",
    ]
    crop = np.array(Image.open(track["snapshot"]), int)
    assert np.abs(crop[8:-8, 10:-10] - (255, 0, 0)).max() < 40
    assert np.abs(crop[0, 0] - 90).max() < 30


def test_lines_lie_in_the_upright_picture_and_are_drawn(walk, finder):
    ffmpeg("-i", walk, "-crf", 5, "-pix_fmt", "yuv420p", "flat.mp4")
    ffmpeg("-display_rotation", 90, "-i", "flat.mp4", "-c", "copy", "turned.mp4")
    records = run("turned.mp4", finder, "--line", "up=0,200,100%,200", "--out", "out.mp4")
    assert records[-1]["zones"] == [{"name": "up", "in": 1, "out": 0}]
    ffmpeg("-i", "out.mp4", "-frames:v", 1, "first.png")
    assert np.abs(np.array(Image.open("first.png"), int)[200, 180] - (255, 220, 0)).max() < 70


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--line", "a=1,2,3"), "3 coordinates"),
        (("--line", "a=0.5,0,0.5,1"), "like 50%"),
        (("--line", "a=5,5,5,5"), "no length"),
        (("--zone", "a=0,0,5,5,9,9"), "no area"),
        (("--line", "1,2,3,4"), "NAME="),
        (("--line", GATE, "--line", GATE), "twice"),
        (("--line", GATE, "--no-track"), "tracking"),
        (("--counts", "c.csv"), "no line or zone"),
        (("--start-time", "01/02/2026"), "2026-03-01"),
        (("--blur", "redd", "--out", "o.png"), "nearest is 'red'"),
        (("--blur", "red", "--classes", "blue", "--out", "o.png"), "filters out"),
        (("--blur", "red"), "no video or image"),
        (("--events", "in.png"), "overwrite"),
        (("in_0.jpg", "--snapshots", "."), "overwrite"),
    ],
)
def test_wrong_usage(finder, arguments, words):
    picture().save("in.png")
    picture().save("in_0.jpg")
    assert words in refusal("run", "in.png", *arguments, "--model", finder, status=2)


def test_the_documented_job_gives_each_source_its_own(walk, finder, monkeypatch):
    text = (ROOT / "docs/job-file.md").read_text().split("```yaml\n")[1].split("```")[0]

    for old, new in (
        ("person", "red"),
        ("helmet", "green"),
        ("car, truck", "red"),
        ("for: 3s", "for: 1s"),
    ):
        text = text.replace(old, new)
    Path("site").mkdir()
    Path("site/job.yaml").write_text(text)
    for name in ("yolo.onnx", "green.onnx"):
        shutil.copy(finder, f"site/{name}")
    for name in ("gate.mp4", "yard.mp4"):
        shutil.copy(walk, f"site/{name}")
    monkeypatch.setenv("CLIPS", ".")
    vidette("run", "site/job.yaml")
    events = [e for e in table("site/events.csv") if e["type"] in ("rule", "crossing")]
    assert sorted((e["source"], e["name"]) for e in events) == [
        ("gate", "barrier"),
        ("yard", "no-green"),
    ]
    (alarm,) = (e for e in events if e["type"] == "rule")
    assert Image.open(alarm["snapshot"]).size == (320, 200)
    assert Path("site/yard-annotated.mp4").exists()


def test_a_job_in_json_passes_the_schema_and_equals_the_flags(walk, finder):
    job = {
        "sources": [walk],
        "stages": [{"model": str(finder), "classes": ["red"], "interval": 2}],
        "lines": {"gate": {"points": [[100, 0], [100, "100%"]], "anchor": "foot"}},
        "outputs": {"json": "-"},
    }
    jsonschema.validate(job, JOB_SCHEMA)
    Path("job.json").write_text(json.dumps(job))
    flags = run(
        walk, finder, "--classes", "red", "--interval", 2, "--line", GATE, "--anchor", "foot"
    )
    assert parse_records(vidette("run", "job.json").stdout) == flags


def test_json_escapes_in_a_job_keep_their_meaning(walk, finder):
    name = "caf\u00e9 \U0001f6aa \\ud83d"
    job = {"sources": {name: walk}, "stages": str(finder), "outputs": {"json": "-"}}
    Path("job.json").write_text(json.dumps(job))
    assert parse_records(vidette("run", "job.json").stdout)[0]["source"] == name


def test_the_schema_and_the_reader_know_the_same_keys():
    parts = JOB_SCHEMA["$defs"]
    for text, schema in (
        ("zzz: 1", JOB_SCHEMA),
        ("sources: [{zzz: 1}]", parts["source"]["anyOf"][1]),
        ("stages: {zzz: 1}", parts["stage"]["anyOf"][1]),
        ("outputs: {zzz: 1}", parts["outputs"]),
        ("rules: {a: {zzz: 1}}", parts["rules"]["additionalProperties"]),
        ("zones: {a: {zzz: 1}}", parts["zones"]["additionalProperties"]["anyOf"][1]),
    ):
        Path("job.yaml").write_text(text)
        known = re.search(", of (.*)", refusal("nvr", "job.yaml", status=2))[1]
        assert set(known.split(", ")) == set(schema["properties"])


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        (
            "stages:\n  - clases: a",
            "line 3: there is no key 'clases' here. The nearest is 'classes'",
        ),
        ("stages:\n  - confidence: 25", "line 3: confidence is '25'"),
        (
            "rules:\n  a: {zone: yrad}\nzones:\n  yard: 0,0,9,0,9,9",
            "line 3: the rule 'a' names the zone 'yrad'",
        ),
        ("outputs:\n  json: ${ABSENT}", "line 3: the environment variable ABSENT"),
        ("outputs:\n  every: ${SECRET}", "line 3: every is '${SECRET}'"),
        ("outputs:\n  json: job.yaml", "the job file itself"),
        ("sources: b", "line 2: 'sources' is given twice"),
        ("lines: " + "[" * 5000, "not valid YAML"),
    ],
)
def test_an_error_in_a_job_file_gives_its_line(monkeypatch, rest, words):
    monkeypatch.setenv("SECRET", "hunter2")
    Path("job.yaml").write_text(f"sources: a.mp4\n{rest}\n")
    assert words in refusal("run", "job.yaml", status=2)


def test_a_folder_run_resumes_with_each_row_once(finder):
    Path("in/sub").mkdir(parents=True)
    for name in ("a.png", 'sub/b,"\n.png', "c.png"):
        picture().save(f"in/{name}")
    arguments = (
        "run",
        "in",
        "--model",
        finder,
        "--out",
        "out",
        "--csv",
        "o.csv",
        "--json",
        "o.jsonl",
    )
    vidette(*arguments)
    rows = sorted(row["source"] for row in table("o.csv"))
    untouched = Path("out/a.png").stat().st_mtime_ns
    Path("out/c.png").unlink()
    with open("o.jsonl", "a") as file:
        file.write('{"schema":1,"sou')
    assert "2 of 3 files" in vidette(*arguments).stderr
    assert Path("out/a.png").stat().st_mtime_ns == untouched
    assert Path("out/c.png").exists()
    assert sorted(row["source"] for row in table("o.csv")) == rows
    assert (
        sorted(json.loads(line)["source"] for line in Path("o.jsonl").read_text().splitlines())
        == rows
    )
    Path("o.csv").unlink()
    for changed in ((), ("--restart",), ("--confidence", "0.3")):
        assert "earlier run" not in vidette(*arguments, *changed).stderr
