"""Cameras that are absent, restart, fall silent or ask for a login."""

import itertools
import json
import signal
import socket
import time
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from support.cameras import BALL, Camera
from support.cli import VIDETTE, only_box, table
from support.media import RED, SPOKEN, ffmpeg, picture, probe
from support.processes import Process, Run, event_types, events, free_port


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def test_a_camera_that_is_absent_restarts_and_comes_back_changed(model):
    camera = Camera()
    run = Run(camera.url, *model, "--events", "events.csv", "--out", "out.mp4")
    run.await_event("offline")
    assert run.metrics()[f'source_online{{source="{camera.url}"}}'] == 0

    camera.start()
    only_box(run.await_frames(10)[-1], RED, 4)
    camera.stop()
    run.await_event("offline", 2)
    time.sleep(4)  # Long enough for the longest pause between attempts.
    larger = (128, 96, 192, 128)
    camera.start("h265", image=picture((640, 400), larger))
    returned = time.time()
    second = run.await_frames(10, generation=1)
    run.finish()

    assert seconds_of(second[0]["utc"]) - returned < 5
    assert (second[0]["sequence"], second[0]["width"]) == (0, 640)
    only_box(second[-1], larger, 8)
    assert second[-1]["objects"][0]["tracking_id"] == 2
    kinds = ["offline", "online", "offline", "online"]
    assert event_types(run.records()) == kinds
    rows = table("events.csv")
    assert [row["type"] for row in rows] == kinds
    assert len({row["id"] for row in rows}) == 4
    assert seconds_of(rows[-1]["time"]) == pytest.approx(seconds_of(second[0]["utc"]), abs=0.01)
    assert f"{camera.url} is offline: cannot connect" in run.messages()
    assert run.messages().count("is online") == 2
    times = [record["pts_ns"] for record in run.records()]
    assert times == sorted(set(times))
    steps = [b["pts_ns"] - a["pts_ns"] for a, b in itertools.pairwise(second)]
    assert sorted(steps)[len(steps) // 2] == pytest.approx(50e6, rel=0.01)
    shown = probe("out.mp4", "frame=width")["frames"]
    assert {frame["width"] for frame in shown} == {320}
    assert len(shown) >= 20


def test_a_silent_camera_is_noticed_and_spares_the_other(model):
    silent, healthy = Camera().start(), Camera().start()
    run = Run(silent.url, healthy.url, *model, "--timeout", "2s", "--telemetry", "health.jsonl")
    run.await_frames(10, silent.url)
    silent.server.send(signal.SIGSTOP)  # Its sockets stay open.
    run.await_event("offline", source=silent.url)
    time.sleep(3)
    metrics = run.metrics()
    silent.server.send(signal.SIGCONT)
    run.await_frames(5, silent.url, generation=1)
    run.finish()

    assert "no data received for 2 s" in events(run.records(silent.url))[1]["reason"]
    assert metrics[f'stage_age_seconds{{source="{silent.url}",stage="decode_output"}}'] > 4.5
    assert metrics[f'stage_age_seconds{{source="{healthy.url}",stage="decode_output"}}'] < 2
    others = run.records(healthy.url)
    assert event_types(others) == ["online"]
    assert len(others) > 0.9 * 20 * (others[-1]["pts_ns"] - others[0]["pts_ns"]) / 1e9

    readings = [json.loads(line) for line in Path("health.jsonl").read_text().splitlines()]
    bad = [
        one for one in readings if one["source"] == silent.url and one["counters"]["disconnects"]
    ]
    assert not bad[0]["online"]
    assert bad[0]["continuous"]["stages"]["input"]["stalled"]
    good = [one for one in readings if one["source"] == healthy.url][-1]["continuous"]
    assert good["stages"]["input"]["fps"] == pytest.approx(20, rel=0.2)
    spans = [good["latency"][name]["mean_ms"] for name in ("decoder", "input_decode")]
    assert 0 < spans[0] < spans[1] < good["latency"]["input_delivery"]["mean_ms"]
    assert good["latency"]["input_swap"]["p99_ms"] is None


def test_attempts_are_at_most_three_seconds_apart(model):
    with socket.create_server(("127.0.0.1", free_port())) as server:
        server.settimeout(30)
        Run(f"rtsp://127.0.0.1:{server.getsockname()[1]}/cam", *model)
        times = []
        while not times or times[-1] - times[0] < 9:
            server.accept()[0].close()
            times.append(time.monotonic())
    assert max(b - a for a, b in itertools.pairwise(times)) < 3
    assert len(times) < 40


@pytest.mark.parametrize("written", ["s3@cr#e%t/x", "s3%40cr%23e%25t%2Fx"])
def test_a_password_may_hold_anything_and_appears_nowhere(model, written):
    camera = Camera("admin", "s3@cr#e%t/x").start()
    right = camera.url.replace("://", f"://admin:{written}@")
    wrong = camera.url.replace("://", f"://admin:{written}-no@")
    files = ("--events", "e.csv", "--telemetry", "t.jsonl", "--snapshots", "best", "--out", "out")
    run = Run(right, wrong, *model, *files)
    run.await_frames(25, camera.url)
    run.await_event("offline", source=camera.url + "-2")
    metrics = str(run.metrics())
    run.finish()
    assert "the login is missing or was refused" in run.messages()
    made = [*Path("best").iterdir(), *Path("out").iterdir()]
    assert len(made) == 2
    texts = [Path(name).read_text() for name in (run.out, run.err, "e.csv", "t.jsonl")]
    for text in (*texts, metrics, str(made)):
        assert not any(part in text for part in ("s3@", "s3%", "e%t", "admin"))


@pytest.mark.parametrize("codec", ["pcm_mulaw", "aac"])
def test_sound_is_kept_and_its_loss_does_not_hold_up_the_video(model, codec):
    ffmpeg("-f", "lavfi", "-i", "sine=440:d=2", "tone.wav")
    camera = Camera().start(sound=("tone.wav", codec))
    run = Run(camera.url, *model, "--out", "out.mkv")
    run.await_frames(30)
    camera.stop()
    camera.start()
    run.await_frames(120, generation=1)
    run.finish()
    assert len(probe("out.mkv", "frame=width")["frames"]) > 0.9 * len(run.frames())
    ffmpeg("-i", "out.mkv", "-t", 1, "-ac", 1, "-ar", 8000, "-f", "s16le", "heard.raw")
    heard = np.fromfile("heard.raw", np.int16)
    assert np.abs(np.fft.rfft(heard, 8000)).argmax() == pytest.approx(440, abs=3)


def test_a_sound_model_hears_a_camera(model, shared):
    camera = Camera().start(sound=(shared / SPOKEN, "pcm_alaw"))
    job = {
        "sources": {"yard": camera.url},
        "stages": [str(model[1]), str(shared / "models/audio/yamnet.tflite")],
        "outputs": {"json": "-"},
    }
    Path("job.json").write_text(json.dumps(job))
    run = Process(VIDETTE, "run", "job.json").start()
    run.until(lambda: sum('"Speech"' in line for line in run.lines()) >= 3)
    assert run.stop() == 0
    records = [json.loads(line) for line in run.lines()]
    assert {(record["source"], "utc" in record) for record in records} == {("yard", True)}
    assert {"width" in record for record in records} == {True, False}


def test_counts_come_as_each_period_of_the_clock_ends(model):
    line = ("--line", "gate=50%,0,50%,100%", "--classes", "red")
    run = Run(BALL.format(60), *model, *line, "--counts", "counts.csv", "--every", "2s")
    run.until(lambda: Path("counts.csv").exists() and len(table("counts.csv")) >= 6)
    run.finish()
    rows = table("counts.csv")
    crossings = [event for event in events(run.records()) if event["type"] == "crossing"]
    assert sum(int(row["count"]) for row in rows) == len(crossings) > 0
    for row in rows[2:-2]:
        assert float(row["duration_s"]) == pytest.approx(2, abs=0.1)
        assert (seconds_of(row["time"]) + 0.01) % 2 < 0.02
