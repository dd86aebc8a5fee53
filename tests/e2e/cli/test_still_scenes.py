"""--skip-still on files."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
from support.cli import command, notes, parse_records, refusal, run, vidette
from support.processes import events
from support.still_scenes import RATE, X264, clock, parked, walker, yard

GATE = ("--line", "gate=50%,0,50%,100%")
X265 = ("libx265", "-preset", "ultrafast", "-x265-params")


def sequences(records):
    return [record["sequence"] for record in records]


def crossings(records):
    return [(event["label"], event["direction"]) for event in events(records)]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("camera.mp4", (*X264, "-g", 50, "-bf", 0)),
        ("b-frames.mkv", (*X264, "-g", 50)),
        ("open.ts", (*X264, "-x264-params", "keyint=50:open-gop=1:b-adapt=0")),
        ("deep.mp4", (*X264, "-g", 50, "-pix_fmt", "yuv420p10le")),
        ("bare.h264", (*X264, "-g", 50)),
        ("open.mp4", (*X265, "keyint=50:scenecut=0:log-level=none")),
        ("old.avi", ("mpeg4", "-g", 50, "-q:v", 5)),
        ("old.mpg", ("mpeg2video", "-g", 15, "-bf", 2, "-q:v", 5)),
        ("web.webm", ("libvpx-vp9", "-g", 50, "-deadline", "realtime", "-cpu-used", 8)),
    ],
)
def test_a_movement_is_decoded_from_its_start_and_the_rest_is_not(finder, name, codec):
    video = yard(name, 500, parked, walker(230, 290), codec=codec)
    whole, skipping = (run(video, finder, flag, *GATE) for flag in ("--motion", "--skip-still"))
    assert len(whole) == 500
    assert len(skipping) < 280
    assert crossings(skipping) == crossings(whole) != []
    assert set(range(229, 292)) | {499} <= set(sequences(skipping))
    assert all(a["pts_ns"] < b["pts_ns"] for a, b in pairwise(skipping))
    for record in skipping:
        # Pictures that follow a keyframe but are shown before it are counted late.
        slack = 0 if 229 <= record["sequence"] < 292 else 4e9 / RATE
        assert abs(record["pts_ns"] - whole[record["sequence"]]["pts_ns"]) <= slack
        assert [one["tracking_id"] for one in record["objects"] if one["label"] == "blue"] == [1]
    assert "damaged" not in notes(video, finder, "--skip-still")


def test_what_passes_between_two_keyframes_shows_in_the_sizes_of_packets(finder):
    records = run(yard("in.mp4", 400, walker(210, 240)), finder, "--skip-still", *GATE)
    assert set(range(210, 241)) <= set(sequences(records))
    assert len(crossings(records)) == 1
    assert len(records) < 200


def test_a_cameras_clock_is_no_movement(finder):
    records = run(yard("in.mp4", 1000, clock, walker(700, 760)), finder, "--skip-still", *GATE)
    assert len(crossings(records)) == 1
    assert len(records) < 400


def test_tracks_and_stays_outlast_keyframes_that_are_far_apart(finder):
    video = yard("in.mp4", 1250, parked, codec=(*X264, "-g", 400))
    zone = ("--zone", "bay=50%,50%,100%,50%,100%,100%,50%,100%", "--dwell", "30s")
    records = run(video, finder, "--skip-still", *zone)
    assert len(records) < 500
    assert {one["tracking_id"] for record in records for one in record["objects"]} == {1}
    assert [event["type"] for event in events(records)].count("dwell") == 1


@pytest.mark.parametrize(
    "codec", [("mjpeg", "-q:v", 4), (*X264, "-x264-params", "keyint=25:intra-refresh=1:bframes=0")]
)
def test_video_without_keyframes_to_go_back_to_loses_nothing(finder, codec):
    video = yard("in.mkv", 250, walker(150, 200), codec=codec)
    records = run(video, finder, "--skip-still", *GATE)
    assert set(range(149, 202)) <= set(sequences(records))
    assert len(crossings(records)) == 1
    assert ("every frame is decoded" in notes(video, finder, "--skip-still")) == (
        codec[0] == "mjpeg"
    )


def test_it_is_a_key_and_a_property_and_a_source_can_turn_it_off(finder):
    yard("in.mp4", 250)
    sources = {"a": "in.mp4", "b": {"location": "in.mp4", "skip-still": False}}
    job = {"sources": sources, "stages": str(finder), "skip-still": True, "outputs": {"json": "-"}}
    Path("job.json").write_text(json.dumps(job))
    names = [record["source"] for record in parse_records(vidette("run", "job.json").stdout)]
    assert names.count("a") < 125 < names.count("b") == 250
    source = ("vdtsource", "location=in.mp4", "skip-still=true")
    shown = command("gst-launch-1.0", "-v", *source, "!", "fakesink", "silent=false").stdout
    assert shown.count("chain") == names.count("a")


def test_what_needs_every_frame_is_refused(finder):
    job = ("run", yard("in.mp4", 3), "--model", finder, "--skip-still")
    assert "every frame" in refusal(*job, "--out", "out.mp4", status=2)
    assert "FFmpeg" in refusal(*job, "--reader", "gstreamer", status=2)
