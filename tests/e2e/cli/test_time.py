"""Time and sound: each frame once and in order, and an output that keeps both."""

from pathlib import Path

import pytest
from support.cli import run
from support.media import audio_bytes, clip, frame_times, probe

TONE = ("-f", "lavfi", "-i", "sine=duration=2")


def seconds(records):
    assert [record["sequence"] for record in records] == list(range(len(records)))
    return [record["pts_ns"] / 1e9 for record in records]


@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [
        ("b-frames.mp4", "25", ("-bf", "3")),
        ("ntsc.mp4", "30000/1001", ()),
        ("variable.mp4", "25", ("-vf", "setpts=(N*N/200+N/25)/TB", "-fps_mode", "passthrough")),
        ("an-hour.mkv", "25", ("-vf", "setpts=PTS+gt(N\\,20)*3600/TB", "-fps_mode", "passthrough")),
    ],
)
def test_times_are_the_files_own(finder, name, rate, options):
    expected = frame_times(clip(name, *options, frames=40, rate=rate))
    assert seconds(run(name, finder, "--out", "out.mp4")) == pytest.approx(expected, abs=1e-4)
    assert frame_times("out.mp4") == pytest.approx(expected, abs=1e-3)


def test_a_jump_is_one_discontinuity(finder):
    clip("in.mkv", "-vf", "setpts=PTS+gt(N\\,9)*3600/TB", "-fps_mode", "passthrough", frames=20)
    ids = [record["objects"][0]["tracking_id"] for record in run("in.mkv", finder)]
    assert ids == [1] * 10 + [2] * 10


def test_repeated_timestamps_lose_no_frame(finder):
    clip("in.mkv", "-bf", "0", "-bsf:v", "setts=ts=floor(N/2)*2", frames=20)
    assert len(run("in.mkv", finder, "--out", "out.mp4")) == 20
    times = frame_times("out.mp4")
    assert len(set(times)) == 20
    assert times[-1] == pytest.approx(0.76, abs=0.04)


def test_a_clock_that_steps_back_keeps_time_rising(finder):
    clip("late.ts", "-g", "1", "-output_ts_offset", "3600", frames=25)
    clip("early.ts", "-g", "1", frames=25)
    Path("in.ts").write_bytes(Path("late.ts").read_bytes() + Path("early.ts").read_bytes())
    records = run("in.ts", finder, "--out", "out.mp4")
    times = frame_times("out.mp4")
    assert len(set(times)) == len(records) == 50
    assert times[-1] - times[0] == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("out", ["out.mp4", "out.mkv"])
def test_aac_is_kept_bit_for_bit(finder, out):
    clip("in.mp4", "-c:a", "aac", before=TONE, frames=50)
    run("in.mp4", finder, "--out", out)
    # The encoder's priming packet lies before the start, and may be left out.
    kept = audio_bytes(out)
    assert audio_bytes("in.mp4").endswith(kept)
    assert len(kept) > 0.97 * len(audio_bytes("in.mp4"))
    assert frame_times(out)[0] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("in.mkv", "libopus"), ("in.avi", "pcm_mulaw"), ("in.mov", "pcm_s16le"), ("in.ts", "aac")],
)
def test_other_sound_is_kept_too(finder, name, codec):
    clip(name, "-c:a", codec, "-bf", "0", before=TONE, frames=50)
    run(name, finder, "--out", "out.mp4")
    (sound,) = probe("out.mp4", "stream=codec_name,duration", "a")["streams"]
    assert sound["codec_name"] == "aac"
    assert float(sound["duration"]) == pytest.approx(2, abs=0.15)
    assert len(frame_times("out.mp4")) == 50


def test_sound_that_stops_early_stalls_nothing(finder):
    clip("in.mp4", before=TONE, frames=400)
    assert len(run("in.mp4", finder, "--out", "out.mp4", "--interval", "20")) == 400
    assert len(frame_times("out.mp4")) == 400
