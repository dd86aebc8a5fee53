"""Real weights on real pictures, against published or independently measured answers."""

import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from support.cli import ROOT, VIDETTE, command, only_box, run
from support.media import audio_bytes, ffmpeg, first_frame, frame_times
from support.scoring import hota, read_mot

# YOLOX-Nano through OpenCV and ONNX Runtime.
BUS = [
    ("bus", 0.91, (13, 231, 788, 504)),
    ("person", 0.85, (50, 394, 164, 504)),
    ("person", 0.81, (219, 403, 128, 453)),
    ("person", 0.69, (686, 451, 125, 424)),
]


def test_yolox_agrees_with_the_reference(shared, yolox):
    objects = run(
        shared / "data/images/bus.jpg", yolox, "--input-shape", "native", "--confidence", "0.3"
    )[0]["objects"]
    for found, (label, score, rect) in zip(objects, BUS, strict=True):
        assert (found["label"], found["confidence"]) == (label, pytest.approx(score, abs=0.02))
        only_box({"objects": [found]}, rect, 2)


def test_tracking_holds_its_own_in_every_kind_of_scene(shared):
    # The best of eight other trackers on each, at the full rate and on every third frame.
    best_peers = {
        "KITTI-0008-car-rrc": (82.3, 71.1),
        "AICity-S03c010-yolo": (46.9, 46.6),
        "MOT17-13-yolox": (67.9, 42.6),
        "MOT20-01-yolox": (76.6, 77.4),
        "dancetrack0018-yolox": (84.0, 78.8),
        "TUD-Campus": (53.4, 48.6),
    }
    arguments = ("--no-peers", "--data", shared / "data", "--json", "hota.json", *best_peers)
    command(sys.executable, "-B", ROOT / "bench/track_accuracy.py", *arguments, timeout=300)
    scores = json.loads(Path("hota.json").read_text())["Vidette"]
    for index, rate in enumerate(("full", "third")):
        leads = {name: scores[rate][name] - peers[index] for name, peers in best_peers.items()}
        assert min(leads.values()) > -4, leads
        assert np.mean(list(leads.values())) > 1, leads


def test_the_main_job(shared, yolox):
    arguments = ("--classes", "person", "--mot", "out.txt", "--out", "out.mp4")
    true_counts = {300: (14, 18), 384: (14, 18), 560: (15, 19)}
    lines = [f"--line={x}={x},0,{x},100%" for x in true_counts]
    records = run(shared / "data/video/vtest.avi", yolox, *arguments, *lines, timeout=600)
    print(records[-1]["zones"])
    for line in records[-1]["zones"]:
        assert (line["in"], line["out"]) == pytest.approx(true_counts[int(line["name"])], abs=1)
    assert hota(read_mot(shared / "data/mot/PETS09-S2L1/gt.txt"), read_mot("out.txt")) >= 49.1 + 5
    assert frame_times("out.mp4") == pytest.approx([index / 10 for index in range(795)])
    # Drawing must never reach the frames that the decoder still predicts from.
    ffmpeg("-i", shared / "data/video/vtest.avi", "-c", "copy", "-frames:v", 40, "start.avi")
    undrawn = run("start.avi", yolox, "--classes", "person", *lines)
    assert [record["objects"] for record in undrawn] == [
        record["objects"] for record in records[:40]
    ]


def test_a_phone_clip(shared, yolox):
    source = shared / "data/video/iphone_rotated.mov"
    records = run(source, yolox, "--out", "out.mp4", "--interval", "5")
    assert (records[0]["width"], records[0]["height"]) == (320, 568)
    assert abs(first_frame("out.mp4") - first_frame(source)).mean() < 6
    assert frame_times("out.mp4") == pytest.approx(frame_times(source), abs=1e-3)
    assert audio_bytes("out.mp4") in audio_bytes(source)


def test_memory_is_bounded_and_flat(shared, yolox):
    def peak_megabytes(loops):
        ffmpeg("-stream_loop", loops - 1, "-i", "once.mp4", "-c", "copy", "in.mp4")
        arguments = [
            "taskset",
            "-c",
            cores,
            VIDETTE,
            "run",
            "in.mp4",
            "--model",
            yolox,
            "--json",
            "out.jsonl",
        ]
        report = command(*arguments, "--profile").stderr
        return int(re.search(r"Peak memory: (\d+) MB", report)[1])

    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    source = shared / "data/video/vtest.avi"
    ffmpeg("-i", source, "-frames:v", 60, "-s", "1920x1080", "-preset", "veryfast", "once.mp4")
    short, long = peak_megabytes(1), peak_megabytes(10)
    assert long < min(400, short + 25)
