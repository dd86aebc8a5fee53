"""Rules on crossings, counts and hours, with their pictures and clips, and what is left out."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from PIL import Image
from support.cli import ROOT, command, notes, refusal, run, table, vidette
from support.media import ffmpeg, moving, picture, probe
from support.road import drive, write_records

GATE = {"gate": {"points": "50%,0,50%,100%", "directions": ["east", "west"]}}
YARD = {"yard": "300,0,700,0,700,600,300,600"}


def job_file(source, **job):
    job = {"sources": [source], **job, "outputs": {"events": "e.csv", **job.get("outputs", {})}}
    Path("job.json").write_text(json.dumps(job))
    return "job.json"


def firings(source, **job):
    path = job_file(source, **job)
    jsonschema.validate(
        json.loads(Path(path).read_text()), json.loads((ROOT / "share/job.schema.json").read_text())
    )
    vidette("run", path)
    return [row for row in table("e.csv") if row["type"] == "rule"]


def test_a_rule_on_a_line_fires_for_its_direction_and_classes():
    write_records("r.jsonl", [drive(0), drive(1, -100, 100), drive(2, -100, 500, "bus")], 12)
    rules = {
        "any": {"line": "gate"},
        "wrong way": {"line": "gate", "direction": "west", "classes": "car"},
        "inward": {"line": "gate", "direction": "in"},
    }
    assert sorted(
        (row["name"], row["tracking_id"]) for row in firings("r.jsonl", lines=GATE, rules=rules)
    ) == [
        ("any", "1"),
        ("any", "2"),
        ("any", "3"),
        ("inward", "1"),
        ("wrong way", "2"),
    ]


def test_at_least_fires_once_for_each_crowd():
    # Each is in the yard from 2.7 s to 6.8 s after its start.
    starts = (0, 1, 2, 3, 20, 21, 40, 41, 42)
    write_records("r.jsonl", [drive(start, y=50 + 60 * i) for i, start in enumerate(starts)], 55)
    rules = {
        "crowd": {"zone": "yard", "at-least": 3},
        "long": {"zone": "yard", "at-least": 3, "for": "2500ms"},
    }
    assert [
        (row["name"], round(float(row["time_s"])), row["count"])
        for row in firings("r.jsonl", zones=YARD, rules=rules)
    ] == [
        ("crowd", 5, "3"),
        ("long", 7, "3"),
        ("crowd", 45, "3"),
    ]


@pytest.mark.parametrize(
    ("start", "fired"),
    [
        ("2026-03-28T04:59:50Z", ["1"]),  # The night ends at 05:00 UTC in winter,
        ("2026-03-29T03:59:50Z", ["1"]),  # and an hour sooner once the clocks have changed.
        ("2026-03-29T04:59:50Z", []),
        ("2026-03-28T21:59:50", ["2"]),  # Without an offset, it is on the rule's clock.
    ],
)
def test_when_follows_the_named_clock(start, fired):
    write_records("r.jsonl", [drive(0), drive(10)], 20)
    night = {
        "line": "gate",
        "when": {"days": ["fri", "sat"], "hours": "22:00-06:00", "time-zone": "Europe/Berlin"},
    }
    rows = firings({"location": "r.jsonl", "start-time": start}, lines=GATE, rules={"night": night})
    assert [row["tracking_id"] for row in rows] == fired


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"line": "gat"}, "nearest is 'gate'"),
        ({"line": "gate", "direction": "north"}, "east, west, in, out"),
        ({"direction": "in"}, "no line"),
        ({"line": "gate", "for": "3s"}, "cannot have 'for'"),
        ({"faster-than": 50}, "need 'ground'"),
        ({"when": "22:00-06:00 Europe/Berln"}, "not known"),
        ({"when": "22:00-06:00"}, "start-time"),
        ({"clip": "5s"}, "no folder"),
        ({"publish": "https://127.0.0.1:1/x#sign=ABSENT"}, "ABSENT"),
        ({"publish": "mqtt://127.0.0.1:1/x#format=slack"}, "record or compact"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(rule, words):
    assert words in refusal("run", job_file("a.mp4", lines=GATE, rules={"a": rule}), status=2)


def packets(path):
    listing = command(
        "ffmpeg", "-v", "error", "-i", path, "-map", "0:v", "-f", "framemd5", "-"
    ).stdout
    return [line.split()[-1] for line in listing.splitlines() if not line.startswith("#")]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", ("libx264", "-bf", 2)),
        ("a.ts", ("libx264", "-bf", 2)),
        ("a.mkv", ("libx265",)),
        ("a.avi", ("msmpeg4", "-q:v", 2)),
    ],
)
def test_a_rule_saves_its_picture_and_the_very_frames_around_it(finder, name, codec):
    for index in range(100):
        picture(red=(10 + 2 * index, 48, 60, 40)).save(f"{index}.png")
    sound = ("-f", "lavfi", "-i", "sine=d=10")
    ffmpeg(
        "-framerate",
        10,
        "-i",
        "%d.png",
        *sound,
        "-c:v",
        *codec,
        "-g",
        10,
        "-pix_fmt",
        "yuv420p",
        name,
    )
    rules = {"over": {"line": "gate", "clip": {"before": "2s", "after": "1s"}}}
    outputs = {"clips": "clips", "snapshots": "pictures"}
    (row,) = firings(
        name, stages=str(finder), lines={"gate": "150,0,150,100%"}, rules=rules, outputs=outputs
    )
    whole, clip = packets(name), packets(row["clip"])
    first, at = whole.index(clip[0]), 10 * float(row["time_s"])
    assert at - 31 <= first <= at - 20
    assert at + 9 <= first + len(clip) <= at + 15
    assert clip[:25] == whole[first : first + 25]
    assert probe(row["clip"], "stream=codec_type", "a:0")
    marked = np.asarray(Image.open(row["snapshot"]), int)
    assert marked[180, 150, 0] - marked[180, 150, 2] > 100  # The line.
    assert marked[:14, :150].max() > 200 > 60 > marked[:14, :150].min()  # The caption.


def test_what_is_ignored_small_or_unsure_is_dropped_but_still_hidden(finder):
    walk = moving("walk.mkv", 40, rate=10)
    records = run(walk, finder, "--ignore", "0,0,100,0,100,200,0,200")
    assert all(own["x"] + own["width"] / 2 > 100 for record in records for own in record["objects"])
    assert sum(bool(record["objects"]) for record in records) == pytest.approx(27, abs=1)
    picture().save("a.png")
    assert run("a.png", finder, "--confidence", 0.95, "--class-confidence", "red=0.5")[0]["objects"]
    for choice in (
        ("--class-confidence", "red=0.95"),
        ("--min-size", "red=100"),
        ("--ignore", "0,0,300,0,0,300"),
    ):
        assert (
            run("a.png", finder, *choice, "--pixelate", "red", "--out", "o.png")[0]["objects"] == []
        )
        assert Image.open("o.png").convert("RGB").getpixel((65, 49)) != (255, 0, 0)
    assert "nearest is 'red'" in refusal(
        "run", "a.png", "--model", finder, "--min-size", "rad=9", status=2
    )


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("--zone=z=0,0,100%,0,0,100%,100%,100%", "edges of the zone 'z' cross"),
        ("--zone=z=600,400,1200,400,1200,900", "outside the 320x200 picture"),
        ("--line=l=320,0,320,200", "outside the 320x200 picture"),
        ("--line=l=100,0,100,1080", "reaches far outside"),
        ("--ignore=600,400,1200,400,1200,900", "outside"),
        ("--zone=z=-5,-5,325,-5,325,205,-5,205", None),
    ],
)
def test_an_odd_shape_gets_one_note(finder, shape, words):
    said = [
        line
        for line in notes(moving("walk.mkv", 3), finder, shape).splitlines()
        if "walk.mkv" in line
    ]
    assert [words in line for line in said] == ([True] if words else [])
